// Draws spans over a text. They may nest or cross, so the text is cut wherever one starts or ends,
// and each piece gets a line for every span that covers it.

const MAX_LANES = 4;
const MAX_UNBROKEN_TAG = 44;
const WEAK_SCORE = 0.4;
const LOWEST_SHADED_SCORE = 0.2;

const isRejected = (span) => span.state === "rejected";
// A span that a person made or kept has no score, and is drawn in full.
const scoreOf = (span) => span.score ?? 1;
const isWeak = (span) => scoreOf(span) < WEAK_SCORE;

const strongestFirst = (a, b) => a.isGold - b.isGold || isRejected(a) - isRejected(b) || scoreOf(b) - scoreOf(a);
const inReadingOrder = (a, b) => a.start - b.start || b.end - a.end || strongestFirst(a, b);
const innermostFirst = (a, b) => b.start - a.start || a.end - b.end || strongestFirst(a, b);

// Gives each span a verdict, by what it overlaps on the other side. `spans` are in reading order.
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

// Fills the text's blocks, and gives each span its `marks` and `tag`. `spans` are in reading order.
// Returns the spans behind each mark and tag, the leading one first, and where each text node starts.
function drawHighlights(text, blocks, spans, sentences) {
  const spansOf = new Map();
  const starts = new Map();
  const blockAt = new Map(blocks.map(({ start, node }) => [start, node]));
  const shaded = sentences.filter((sentence) => sentence.score >= LOWEST_SHADED_SCORE);
  const sentenceAt = new Map(shaded.map((sentence) => [sentence.start, sentence]));
  const ends = [...spans, ...shaded].flatMap(({ start, end }) => [start, end]);
  const cuts = [...new Set([...blockAt.keys(), ...ends, text.length])].sort((a, b) => a - b);
  let block, holder, sentence;
  let next = 0;
  let open = [];

  for (const { node } of blocks) node.replaceChildren();
  for (let index = 1; index < cuts.length; index++) {
    const [start, end] = [cuts[index - 1], cuts[index]];
    const current = sentenceAt.get(start) ?? (sentence?.end > start ? sentence : undefined);
    if (blockAt.has(start) || current !== sentence) {
      [block, sentence] = [blockAt.get(start) ?? block, current];
      holder = sentence ? block.appendChild(shadeOf(sentence)) : block;
    }
    for (; spans[next]?.start === start; next++) {
      open.push(Object.assign(spans[next], { marks: [], lane: freeLane(spans[next], open) }));
    }
    open = open.toSorted(innermostFirst);
    const words = document.createTextNode(text.slice(start, end));
    starts.set(words, start);
    if (open.length) {
      const mark = holder.appendChild(markOf(words, open));
      spansOf.set(mark, open);
      for (const span of open) span.marks.push(mark);
    } else {
      holder.append(words);
    }
    const ending = open.filter((span) => span.end === end);
    for (const span of ending) {
      span.tag = tagOf(span);
      spansOf.set(span.tag, [span]);
      if (span !== ending[0]) holder.append(element("wbr", {}));
      holder.append(span.tag);
    }
    if (ending.length) holder.append(...tetherOf(text.slice(ending[0].start, end), block.dir));
    open = open.filter((span) => span.end > end);
  }
  return { spansOf, starts };
}

// A span keeps one lane from end to end, and one that finds no free lane still has its tag.
function freeLane(span, open) {
  const taken = new Set(open.filter((other) => other.isGold === span.isGold).map((other) => other.lane));
  let lane = 0;
  while (lane < MAX_LANES && taken.has(lane)) lane++;
  return lane;
}

function shadeOf(sentence) {
  const shade = element("span", { class: "sentence" });
  shade.style.setProperty("--chance", sentence.score);
  return shade;
}

// After words that run against their paragraph, a tag would jump to the far end of their run.
function tetherOf(words, paragraphDirection) {
  const direction = directionOf(words.slice(-40).match(LETTER)?.at(-1) ?? "");
  return direction && direction !== paragraphDirection ? [element("span", { class: `tether-${direction}` })] : [];
}

function weighted(node, span) {
  node.style.setProperty("--weight", scoreOf(span));
  if (span.state) node.dataset.state = span.state;
  return coloured(node, span.entity_group);
}

// Predictions are tinted and lined below; gold spans are lined above.
function markOf(words, spans) {
  const mark = element("mark", { class: spans.some((span) => span.current) && "current" }, words);
  const standing = spans.filter((span) => !isRejected(span));
  const lined = standing.filter((span) => span.lane < MAX_LANES);
  const lanes = (isGold) =>
    Math.max(0, ...lined.filter((span) => span.isGold === isGold).map((span) => span.lane + 1));
  const [above, below] = [lanes(true) * 3, lanes(false) * 3];
  const layers = lined.map((span) => {
    const [side, room] = span.isGold ? ["top", above] : ["bottom", below];
    const size = `100% ${isWeak(span) ? 1 : 2}px`;
    return `${strokeOf(span.entity_group)} left 0 ${side} ${room - span.lane * 3 - 2}px / ${size}`;
  });
  const leader = standing.find((span) => !span.isGold);
  if (leader) layers.push("linear-gradient(var(--tint), var(--tint)) content-box");
  mark.style.background = layers.map((layer) => `${layer} no-repeat`).join() || "none";
  mark.style.padding = `${above}px 0 ${below}px`;
  return weighted(mark, leader ?? spans[0]);
}

// Inline, unlike a real button, so that a line never breaks between a span and its name.
function tagOf(span) {
  const isRight = span.verdict === "correct" || span.verdict === "found";
  const { name } = techniqueOf(span.entity_group);
  const remarks = [span.quoted && "quoted", span.place].filter(Boolean);
  const tag = element(
    "span",
    { role: "button", tabindex: 0, class: "tag", dir: directionOf(name) ?? "ltr" },
    span.isGold && "Gold: ",
    element("span", { class: "name" }, name),
    remarks.map((remark) => element("i", {}, ` · ${remark}`)),
    span.verdict && element("b", {}, ` ${isRight ? "✓" : "✗"} ${span.verdict}`),
    span.note && element("b", {}, ` ${span.note}`),
  );
  const long = tag.textContent.length > MAX_UNBROKEN_TAG;
  for (const [kind, is] of Object.entries({ gold: span.isGold, weak: isWeak(span), current: span.current, long })) {
    if (is) tag.classList.add(kind);
  }
  return weighted(tag, span);
}
