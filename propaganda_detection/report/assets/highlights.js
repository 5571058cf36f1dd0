// Draws spans over a text. They may nest or cross, so the text is cut wherever one starts or ends,
// and each piece gets a line for every span that covers it.

const MAX_LANES = 4;
const MAX_UNBROKEN_TAG = 44;
const BLOCK_LENGTH = 20000;

// Python's offsets count code points and JavaScript's count UTF-16 units: an emoji is 1 against 2.
function inUtf16(text, spans) {
  const offsets = [...new Set(spans.flatMap((span) => [span.start, span.end]))];
  const units = new Map();
  let point = 0;
  let unit = 0;
  for (const offset of offsets.sort((a, b) => a - b)) {
    for (; point < offset; point++) unit += text.codePointAt(unit) > 0xffff ? 2 : 1;
    units.set(offset, unit);
  }
  return spans
    .map((span) => ({ ...span, start: units.get(span.start), end: units.get(span.end) }))
    .sort((a, b) => a.start - b.start || b.end - a.end);
}

// Gives each span a verdict, by what it overlaps on the other side. `spans` are in order of start.
function compareWithGold(spans) {
  let open = [];
  for (const span of spans) {
    span.verdict = span.isGold ? "missed" : "not in gold";
    open = open.filter((other) => other.end > span.start);
    for (const other of open.filter((other) => other.isGold !== span.isGold)) {
      const [gold, predicted] = span.isGold ? [span, other] : [other, span];
      if (gold.entity_group === null || gold.entity_group === predicted.entity_group) {
        gold.verdict = "found";
        predicted.verdict = "correct";
      } else if (predicted.verdict !== "correct") {
        predicted.verdict = "wrong technique";
      }
    }
    open.push(span);
  }
}

// Returns the text's nodes, and the spans behind each mark and tag. `spans` are in order of start.
function drawHighlights(text, spans) {
  const nodes = document.createDocumentFragment();
  const spansOf = new Map();
  const cuts = new Set([...spans.flatMap((span) => [span.start, span.end]), text.length]);
  let block = nodes.appendChild(element("div", {}));
  let blockStart = 0;
  let position = 0;
  let next = 0;
  let open = [];

  // A very long text goes into several blocks, so that the browser lays out only those in view.
  function appendPlain(end) {
    const from = Math.max(position, blockStart + BLOCK_LENGTH);
    const lineEnd = from + text.slice(from, end).indexOf("\n") + 1;
    if (lineEnd > from) {
      block.append(text.slice(position, lineEnd));
      block = nodes.appendChild(element("div", { class: "lazy" }));
      position = blockStart = lineEnd;
    }
    block.append(text.slice(position, end));
  }

  for (const cut of [...cuts].sort((a, b) => a - b)) {
    if (open.length) {
      const mark = block.appendChild(markOf(text.slice(position, cut), open));
      spansOf.set(mark, open);
      for (const span of open) span.marks.push(mark);
    } else {
      appendPlain(cut);
    }
    for (const span of open.filter((span) => span.end === cut).reverse()) {
      if (block.lastChild.className.startsWith("tag")) block.append(element("wbr", {}));
      spansOf.set(block.appendChild(tagOf(span)), [span]);
    }
    open = open.filter((span) => span.end > cut);
    for (; spans[next]?.start === cut; next++) {
      const span = spans[next];
      const taken = new Set(open.filter((o) => o.isGold === span.isGold).map((o) => o.lane));
      span.marks = [];
      span.lane = 0;
      while (span.lane < MAX_LANES && taken.has(span.lane)) span.lane++;
      open.push(span);
    }
    position = cut;
  }
  return { nodes, spansOf };
}

// Predictions are tinted and lined below; gold spans are lined above. A span keeps one lane from
// end to end, and one that finds no free lane still has its tag.
function markOf(words, spans) {
  const mark = element("mark", {}, words);
  const lined = spans.filter((span) => span.lane < MAX_LANES);
  const lanes = (isGold) =>
    Math.max(0, ...lined.filter((span) => span.isGold === isGold).map((span) => span.lane + 1));
  const [above, below] = [lanes(true) * 3, lanes(false) * 3];
  const layers = lined.map((span) => {
    const [side, room] = span.isGold ? ["top", above] : ["bottom", below];
    return `${strokeOf(span.entity_group)} left 0 ${side} ${room - span.lane * 3 - 2}px / 100% 2px`;
  });
  const innermost = spans.findLast((span) => !span.isGold);
  if (innermost) {
    mark.style.setProperty("--colour", colourOf(innermost.entity_group));
    layers.push("linear-gradient(var(--tint), var(--tint)) content-box");
  }
  mark.style.background = layers.map((layer) => `${layer} no-repeat`).join();
  mark.style.padding = `${above}px 0 ${below}px`;
  return mark;
}

// Inline, unlike a real button, so that a line never breaks between a span and its name.
function tagOf(span) {
  const isRight = span.verdict === "correct" || span.verdict === "found";
  const tag = element(
    "span",
    { role: "button", tabindex: 0, class: span.isGold ? "tag gold" : "tag" },
    span.isGold && "Gold: ",
    techniqueOf(span.entity_group).name,
    span.verdict && element("b", {}, ` ${isRight ? "✓" : "✗"} ${span.verdict}`),
  );
  tag.classList.toggle("long", tag.textContent.length > MAX_UNBROKEN_TAG);
  return coloured(tag, span.entity_group);
}
