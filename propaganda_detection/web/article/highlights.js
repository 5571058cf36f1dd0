// Draws spans over a text. They may nest or cross, so the text is cut wherever one starts or ends,
// and each piece gets a line for every span that covers it. Offsets here count UTF-16 units.

import { element } from "../base/dom.js";
import { coloured, strokeOf, techniqueOf } from "../base/techniques.js";
import { directionOf, lastDirectionOf } from "../base/text.js";
import { scoreText } from "../base/wording.js";
import { inOrderOfNames, isRejected, isWeak, voiceRemark, weightOf } from "./marks.js";

/** @import { Drawn, Status } from "../types.js" */
/** @typedef {{ start: number, node: HTMLElement }} Block */
/** @typedef {{ start: number, node: Text }} Run */
/** @typedef {Partial<Record<Status, string>>} Notes What a name says of its span's status. */

const BLOCK_LENGTH = 20000;
const MAX_LANES = 4;
const MAX_UNBROKEN_TAG = 40;

/** @type {(a: Drawn, b: Drawn) => number} */
const strongestFirst = (a, b) =>
  Number(a.isGold) - Number(b.isGold) || Number(isRejected(a)) - Number(isRejected(b)) || weightOf(b) - weightOf(a);
/** @type {(a: Drawn, b: Drawn) => number} */
const innermostFirst = (a, b) => b.start - a.start || a.end - b.end || strongestFirst(a, b);
/** @type {(a: Drawn, b: Drawn) => number} */
export const outermostFirst = (a, b) => a.start - b.start || b.end - a.end || (b.score ?? 0) - (a.score ?? 0);

/**
 * Empty elements for runs of paragraphs in one direction. A very long run is cut too, so that the
 * browser lays out only the blocks in view.
 * @param {string} text
 */
export function blocksOf(text) {
  /** @type {Block[]} */
  const blocks = [];
  let start = 0;
  for (const paragraph of text.split("\n")) {
    const last = blocks.at(-1);
    const dir = directionOf(paragraph) ?? last?.node.dir ?? "ltr";
    const isFull = last && start - last.start > BLOCK_LENGTH;
    if (isFull && last.start > 0) last.node.className = "lazy";
    if (isFull || dir !== last?.node.dir) blocks.push({ start, node: element("div", { dir }) });
    start += paragraph.length + 1;
  }
  return blocks;
}

/**
 * Fills the blocks, and gives each span its `pieces` and `tag`. Returns the spans behind each of
 * those, the leading one first, and the text nodes in order.
 * @param {string} text
 * @param {Block[]} blocks
 * @param {Drawn[]} spans Outermost first.
 * @param {Drawn[]} sentences Those to shade.
 * @param {Notes} notes
 */
export function drawHighlights(text, blocks, spans, sentences, notes) {
  /** @type {Map<Element, Drawn[]>} */
  const spansOf = new Map();
  /** @type {Run[]} */
  const runs = [];
  const blockAt = new Map(blocks.map(({ start, node }) => [start, node]));
  const sentenceAt = new Map(sentences.map((sentence) => [sentence.start, sentence]));
  const ends = [...spans, ...sentences].flatMap(({ start, end }) => [start, end]);
  const cuts = [...new Set([...blockAt.keys(), ...ends, text.length])].sort((a, b) => a - b);
  let [block, holder] = [blocks[0].node, blocks[0].node];
  /** @type {Drawn | undefined} */
  let sentence;
  let next = 0;
  /** @type {Drawn[]} */
  let open = [];

  for (const { node } of blocks) node.replaceChildren();
  for (let index = 1; index < cuts.length; index++) {
    const [start, end] = [cuts[index - 1], cuts[index]];
    const current = sentenceAt.get(start) ?? (sentence && sentence.end > start ? sentence : undefined);
    if (blockAt.has(start) || current !== sentence) {
      [block, sentence] = [blockAt.get(start) ?? block, current];
      holder = sentence ? block.appendChild(shadeOf(sentence, start)) : block;
    }
    for (; spans[next]?.start === start; next++) {
      open.push(Object.assign(spans[next], { pieces: [], lane: freeLane(spans[next], open) }));
    }
    const words = document.createTextNode(text.slice(start, end));
    runs.push({ start, node: words });
    if (open.length) {
      const covering = open.toSorted(innermostFirst);
      const piece = holder.appendChild(pieceOf(words, covering));
      spansOf.set(piece, covering);
      for (const span of open) span.pieces.push(piece);
    } else {
      holder.append(words);
    }
    const ending = open.filter((span) => span.end === end).sort(inOrderOfNames);
    for (const span of ending) {
      span.tag = tagOf(span, notes);
      spansOf.set(span.tag, [span]);
      if (span !== ending[0]) holder.append(element("wbr", {}));
      holder.append(span.tag);
    }
    // After words that run against their paragraph, a tag would jump to the far end of their run.
    const direction = ending.length > 0 && lastDirectionOf(text.slice(ending[0].start, end));
    if (direction && direction !== block.dir) holder.append(element("span", { class: `tether-${direction}` }));
    open = open.filter((span) => span.end > end);
  }
  return { spansOf, runs };
}

/**
 * A span keeps one lane from end to end, and one that finds no free lane still has its tag.
 * @type {(span: Drawn, open: Drawn[]) => number}
 */
function freeLane(span, open) {
  const taken = new Set(open.filter((other) => other.isGold === span.isGold).map((other) => other.lane));
  let lane = 0;
  while (lane < MAX_LANES && taken.has(lane)) lane++;
  return lane;
}

/** @type {(sentence: Drawn, start: number) => HTMLElement} */
function shadeOf(sentence, start) {
  const chance = weightOf(sentence);
  const shade = element("span", { class: "sentence", "data-chance": start === sentence.start && scoreText(chance) });
  shade.style.setProperty("--chance", String(chance));
  return shade;
}

/** @type {(node: HTMLElement, span: Drawn) => HTMLElement} */
function weighted(node, span) {
  node.style.setProperty("--weight", String(weightOf(span)));
  if (span.status) node.dataset.state = span.status;
  return coloured(node, span.label);
}

/**
 * Predictions are tinted and lined below; gold spans are lined above.
 * @type {(words: Text, spans: Drawn[]) => HTMLElement}
 */
function pieceOf(words, spans) {
  const current = spans.find((span) => span.isCurrent);
  const piece = element("mark", { class: current && "current" }, words);
  const standing = spans.filter((span) => !isRejected(span));
  const lined = standing.filter((span) => span.lane < MAX_LANES);
  const [above, below] = [true, false].map(
    (isGold) => 3 * Math.max(0, ...lined.filter((span) => span.isGold === isGold).map((span) => span.lane + 1)),
  );
  const layers = lined.map((span) => {
    const [side, room] = span.isGold ? ["top", above] : ["bottom", below];
    return `${strokeOf(span.label)} left 0 ${side} ${room - span.lane * 3 - 2}px / 100% ${isWeak(span) ? 1 : 2}px`;
  });
  // The current span leads also where another lies inside it, so that she sees what she decides on.
  const leader = current ?? standing.find((span) => !span.isGold);
  if (leader) layers.push("linear-gradient(var(--tint), var(--tint)) content-box");
  piece.style.background = layers.map((layer) => `${layer} no-repeat`).join() || "none";
  piece.style.padding = `${above}px 0 ${below}px`;
  return weighted(piece, leader ?? spans[0]);
}

/**
 * Inline, unlike a real button, so that a line never breaks between a span and its name.
 * @type {(span: Drawn, notes: Notes) => HTMLElement}
 */
function tagOf(span, notes) {
  const isRight = span.verdict === "correct" || span.verdict === "found";
  const name = span.isDraft ? "New highlight" : techniqueOf(span.label).name;
  const note = span.verdict ? `${isRight ? "✓" : "✗"} ${span.verdict}` : span.status && notes[span.status];
  const tag = element(
    "span",
    { role: "button", tabindex: 0, class: "tag", dir: directionOf(name) ?? "ltr" },
    span.isGold && "Gold: ",
    element("span", { class: "name" }, name),
    [voiceRemark(span), span.place].map((remark) => remark && element("i", {}, " · ", element("bdi", {}, remark))),
    note && element("b", {}, ` ${note}`),
  );
  const long = tag.textContent.length > MAX_UNBROKEN_TAG;
  for (const [kind, is] of Object.entries({ gold: span.isGold, weak: isWeak(span), current: span.isCurrent, long })) {
    if (is) tag.classList.add(kind);
  }
  return weighted(tag, span);
}
