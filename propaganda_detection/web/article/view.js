// The article view: the highlighted text, its strongest passages, and its filters and notes.

import { controlIn, element, isTyping, redraw } from "../base/dom.js";
import { NARROW } from "../base/page.js";
import { offsetsOf } from "../base/text.js";
import { counted, whole } from "../base/wording.js";
import { caution } from "./cautions.js";
import { filterControls, filtersOn, isShown, scoresEnough, shaded } from "./filters.js";
import { geometryOf } from "./geometry.js";
import { compareWithGold, verdictCounts } from "./gold.js";
import { blocksOf, drawHighlights, outermostFirst } from "./highlights.js";
import { isRejected } from "./marks.js";
import { needsGuide, passageList } from "./passages.js";
import { tooltipFor } from "./tooltip.js";

/** @import { Article, Child, Drawn, Mark } from "../types.js" */
/** @import { Notes } from "./highlights.js" */
/**
 * @typedef {object} ViewOptions
 * @property {Child} [panel] Goes beside the text.
 * @property {boolean} [isPlain] Draws every span, with no filters or cautions.
 * @property {string | null} [review] Whether a reader's review of the spans is "finished" or "unfinished".
 * @property {Notes} [notes]
 * @property {(span: Mark, isByKey: boolean) => void} [onChoose]
 * @property {(span: Mark) => void} [onJump] Brings a passage into sight, in the view's place.
 * @property {() => void} [onFilter]
 */

/**
 * @param {Article} article
 * @param {ViewOptions} options
 */
export function articleView({ text, spans, gold, sentences = [], isForeign }, options = {}) {
  const { panel, isPlain, review, notes = { suggested: "· unchecked" }, onChoose, onJump, onFilter } = options;
  const offsets = offsetsOf(text);
  const blocks = blocksOf(text);
  const body = element(
    "div",
    { class: "text" },
    blocks.map((block) => block.node),
  );
  const status = element("span", { class: "status", role: "status" });
  const cautions = element("div", { class: "notes" });
  const filters = filterControls(sentences.length > 0, () => {
    draw();
    onFilter?.();
  });
  const passages = needsGuide(spans) ? passageList(text, onJump ?? jumpTo) : null;
  /** @type {ReturnType<typeof drawHighlights>} */
  let drawing = { spansOf: new Map(), runs: [] };
  const tooltip = tooltipFor(body, (target) => drawing.spansOf.get(target), onChoose);

  /** @type {(marks: Mark[], isGold?: boolean) => Drawn[]} */
  const placed = (marks, isGold = false) =>
    marks.map((source) => {
      const [start, end] = [offsets.unitOf(source.start), offsets.unitOf(source.end)];
      return { ...source, start, end, source, isGold, lane: 0, pieces: [] };
    });
  const [golden, shades] = [placed(gold ?? [], true), placed(sentences)];
  /** @type {Drawn[]} */
  let all = [];
  /** @type {Drawn[]} */
  let shown = [];

  function draw() {
    if (gold) compareWithGold(all.filter(scoresEnough));
    shown = isPlain ? all : all.filter(isShown);
    const [real, visible] = [all, shown].map((some) => some.filter((span) => !span.isDraft));
    tooltip.close();
    drawing = drawHighlights(text, blocks, shown, shaded(shades, real), notes);
    passages?.update(visible);
    if (isPlain) return;
    filters.update(real);
    const standing = visible.filter((span) => !isRejected(span)).length;
    status.textContent = gold ? verdictCounts(shown) : shownCount(standing, real.length, isForeign, review);
    const { threshold, techniques } = filtersOn(real);
    redraw(
      cautions,
      gold && element("p", {}, "Gold spans are lined above the text, predictions below."),
      caution({ lowestScore: threshold, only: techniques, isForeign, review }),
    );
  }

  /** @param {Mark} mark */
  const drawnOf = (mark) => shown.find(({ source }) => source === mark || (mark.id && source.id === mark.id));
  const focused = () => document.activeElement && drawing.spansOf.get(document.activeElement)?.[0].source;

  /** @param {Mark[]} marks */
  function update(marks) {
    const focus = focused();
    all = [...placed(marks), ...golden].sort(outermostFirst);
    draw();
    if (focus) drawnOf(focus)?.tag?.focus({ preventScroll: true });
    tooltip.close();
  }

  /** @param {Mark} mark */
  function jumpTo(mark) {
    const { pieces, tag } = drawnOf(mark) ?? {};
    pieces?.[0].scrollIntoView({ block: "center" });
    tag?.focus({ preventScroll: true });
    tooltip.open(tag ?? null);
  }

  update(spans);
  // On a phone the filters are above the text, and start folded so that it shows on the first screen.
  const controls = element(
    "details",
    { class: "controls", open: !NARROW.matches },
    element("summary", {}, status),
    filters.nodes,
  );
  const side = element("aside", { class: "side" }, panel, !isPlain && [controls, cautions]);

  // Assigned, not added: a page has one view at a time, and a listener would keep old ones alive.
  NARROW.onchange = () => controls.toggleAttribute("open", !NARROW.matches);
  document.onpointerdown = tooltip.close;
  document.onkeydown = (event) => {
    if (event.key === "Escape") tooltip.close();
    if (!passages?.node.isConnected || isTyping(event) || event.ctrlKey || event.metaKey || event.altKey) return;
    controlIn(passages.node, `passage-${event.key}`)?.click();
  };

  return {
    node: element("div", { class: passages ? "article guided" : "article" }, passages?.node, side, body, tooltip.node),
    body,
    geometry: geometryOf(offsets, () => drawing.runs),
    drawnOf,
    focused,
    update,
  };
}

/** @type {(shown: number, all: number, isForeign?: boolean, review?: string | null) => string} */
function shownCount(shown, all, isForeign, review) {
  if (all > 0) return shown === all ? counted(all, "highlight") : `${whole(shown)} of ${counted(all, "highlight")}`;
  if (review) return review === "finished" ? "No highlights were kept" : "No highlights so far";
  return isForeign ? "No highlights, in a text that does not look like English" : "No techniques found";
}
