// The text under the highlights: its offsets, its directions, and places in it on the screen.

const BLOCK_LENGTH = 20000;
const LETTER = /\p{L}/gu;
const RIGHT_TO_LEFT = /(?=\p{L})[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufeff\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/gu;

// By most of the letters, where a browser goes by the first. Null without letters.
function directionOf(words) {
  const leftward = words.match(RIGHT_TO_LEFT)?.length;
  if (!leftward) return words.search(LETTER) < 0 ? null : "ltr";
  return 2 * leftward > words.match(LETTER).length ? "rtl" : "ltr";
}

// Python's offsets count code points and JavaScript's count UTF-16 units: an emoji is 1 against 2.
// Each copy keeps its `source`.
function inUtf16(text, spans) {
  const offsets = [...new Set(spans.flatMap((span) => [span.start, span.end]))];
  const units = new Map();
  let point = 0;
  let unit = 0;
  for (const offset of offsets.sort((a, b) => a - b)) {
    for (; point < offset; point++) unit += text.codePointAt(unit) > 0xffff ? 2 : 1;
    units.set(offset, unit);
  }
  return spans.map((source) => ({ ...source, source, start: units.get(source.start), end: units.get(source.end) }));
}

const inCodePoints = (text, unit) => [...text.slice(0, unit)].length;

// Empty elements for runs of paragraphs in one direction. A very long run is cut too, so that the
// browser lays out only the blocks in view.
function blocksOf(text) {
  const blocks = [];
  let start = 0;
  for (const paragraph of text.split("\n")) {
    const last = blocks.at(-1);
    const dir = directionOf(paragraph) ?? last?.node.dir ?? "ltr";
    const isFull = start - last?.start > BLOCK_LENGTH;
    if (isFull && last.start > 0) last.node.className = "lazy";
    if (isFull || dir !== last?.node.dir) blocks.push({ start, node: element("div", { dir }) });
    start += paragraph.length + 1;
  }
  return blocks;
}

// `starts` maps each text node of the article, in order, to its offset. Tags are not among them.
function selectedUnits(starts) {
  const selection = getSelection();
  if (selection.isCollapsed) return null;
  // Firefox makes several ranges of a selection that passes a tag.
  const [first, last] = [selection.getRangeAt(0), selection.getRangeAt(selection.rangeCount - 1)];
  const range = first.cloneRange();
  range.setEnd(last.endContainer, last.endOffset);
  const nodes = [...starts.keys()].filter((node) => range.intersectsNode(node));
  if (nodes.length === 0) return null;
  const [head, tail] = [nodes[0], nodes.at(-1)];
  const start = starts.get(head) + (head === range.startContainer ? range.startOffset : 0);
  const end = starts.get(tail) + (tail === range.endContainer ? range.endOffset : tail.length);
  return start < end ? { start, end } : null;
}

function unitAt(starts, x, y) {
  const caret = document.caretPositionFromPoint?.(x, y) ?? document.caretRangeFromPoint?.(x, y);
  const node = caret?.offsetNode ?? caret?.startContainer;
  return starts.has(node) ? starts.get(node) + (caret.offset ?? caret.startOffset) : null;
}
