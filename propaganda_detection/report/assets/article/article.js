// The article view: the highlighted text, with its filters and notes beside it.

// Here the filters are above the text, and start folded so that it shows on the first screen.
const NARROW = matchMedia("screen and (max-width: 48rem)");

// `spans` are the pipeline's results, and `gold` spans have the same keys but no score. Offsets count
// code points, in and out. Of the options, `panel` goes beside the text, `filters: false` draws
// every span and nothing else, `onDraw` gets the spans that are shown, and the rest are the tooltip's.
function articleView({ text, spans, gold, sentences, isForeign, isReviewed }, options = {}) {
  const { panel, onDraw, filters: hasFilters = true } = options;
  const blocks = blocksOf(text);
  const shades = inUtf16(text, sentences ?? []);
  const body = element("div", { class: "text" }, blocks.map((block) => block.node));
  const status = element("span", { class: "status", role: "status" });
  const notes = element("div", { class: "notes" });
  const tooltip = tooltipFor(body, options);
  let all = placed(spans);
  let shown, starts;
  const filters = hasFilters && filtersFor(all, shades.length > 0, draw);

  function placed(predicted) {
    const side = (spans, isGold) => inUtf16(text, spans).map((span) => Object.assign(span, { isGold }));
    return [...side(predicted, false), ...side(gold ?? [], true)].sort(inReadingOrder);
  }

  function draw() {
    const scoring = filters ? all.filter(scoresEnough) : all;
    if (gold) compareWithGold(scoring);
    shown = filters ? scoring.filter(isChosen) : all;
    tooltip.close();
    const drawn = drawHighlights(text, blocks, shown, memory.isShaded ? shades : []);
    starts = drawn.starts;
    tooltip.follow(drawn.spansOf);
    onDraw?.(shown.map((span) => span.source));
    if (!filters) return;
    filters.update(scoring);
    const standing = shown.filter((span) => !isRejected(span));
    status.textContent = gold ? verdictCounts(shown) : shownCount(standing.length, all.length, { isForeign, isReviewed });
    notes.replaceChildren(caution({ lowestScore: lowestScore(), isForeign, isReviewed }));
    if (gold) notes.prepend(element("p", {}, "Gold spans are lined above the text, predictions below."));
  }

  const isSame = (a, b) => a === b || (a.id !== undefined && a.id === b.id);
  const tagFor = (source) => shown.find((span) => isSame(span.source, source))?.tag;

  draw();
  const side = element("aside", { class: "side" }, panel, filters && [controlsOf(status, filters.nodes), notes]);
  return {
    node: element("div", { class: "article" }, side, body, tooltip.node),
    tagOf: tagFor,
    update(changed) {
      const focused = tooltip.focused();
      all = placed(changed);
      draw();
      if (focused) tagFor(focused.source)?.focus({ preventScroll: true });
      tooltip.close();
    },
    focus(source) {
      tagFor(source)?.scrollIntoView({ block: "nearest" });
      tagFor(source)?.focus();
    },
    selection() {
      const units = selectedUnits(starts);
      return units && { start: inCodePoints(text, units.start), end: inCodePoints(text, units.end) };
    },
    offsetAt(x, y) {
      const unit = unitAt(starts, x, y);
      return unit === null ? null : inCodePoints(text, unit);
    },
  };
}

function controlsOf(status, filters) {
  if (!filters.some(Boolean)) return element("div", { class: "controls" }, status);
  const controls = element("details", { class: "controls", open: !NARROW.matches }, element("summary", {}, status), filters);
  NARROW.onchange = () => (controls.open = !NARROW.matches);
  return controls;
}

function shownCount(shown, all, { isForeign, isReviewed }) {
  if (all > 0) return shown === all ? counted(all, "highlight") : `${whole(shown)} of ${counted(all, "highlight")}`;
  if (isReviewed) return "No highlights were kept";
  return isForeign ? "No highlights, in a text that does not look like English" : "No techniques found";
}

function verdictCounts(spans) {
  const count = (verdict) => whole(spans.filter((span) => span.verdict === verdict).length);
  const list = (...verdicts) => verdicts.map((verdict) => `${count(verdict)} ${verdict}`).join(", ");
  return (
    `Predicted: ${list("correct", "wrong technique", "not in gold")}\n` +
    `Gold: ${list("found", "missed")}`
  );
}
