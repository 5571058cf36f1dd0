// Where to look first: the few strongest highlights, each a jump into the text.

import { control, element, redraw } from "../base/dom.js";
import { coloured, techniqueOf } from "../base/techniques.js";
import { directionOf, overlap } from "../base/text.js";
import { scoreText, shortened } from "../base/wording.js";
import { areRanked, isRejected, voiceRemark } from "./marks.js";

/** @import { Drawn, Mark } from "../types.js" */

const MAX_PASSAGES = 5;
// Fewer highlights are seen at a glance.
const MIN_SPANS = 4;
const CONTEXT = 32;
const LONGEST_QUOTE = 110;

/** @param {Mark[]} spans */
export const needsGuide = (spans) => spans.length >= MIN_SPANS && areRanked(spans);

/**
 * No place is listed twice, and nor is a phrase that recurs.
 * @type {(text: string, spans: Drawn[]) => Drawn[]}
 */
function strongest(text, spans) {
  /** @param {Drawn} span */
  const phraseOf = (span) => text.slice(span.start, span.end).toLowerCase();
  const scored = spans.filter((span) => span.score !== undefined && !isRejected(span));
  /** @type {Drawn[]} */
  const best = [];
  for (const span of scored.sort((a, b) => (b.score ?? 0) - (a.score ?? 0))) {
    if (!best.some((other) => overlap(span, other) > 0 || phraseOf(span) === phraseOf(other))) best.push(span);
    if (best.length === MAX_PASSAGES) break;
  }
  return best;
}

/**
 * A short span gets whole words of its sentence around it.
 * @type {(text: string, span: Drawn) => HTMLElement}
 */
function excerptOf(text, { start, end }) {
  const words = text.slice(start, end);
  const room = Math.max(0, Math.min(CONTEXT, (LONGEST_QUOTE - 40 - words.length) / 2));
  const [lead, trail] = [text.slice(Math.max(start - room, 0), start), text.slice(end, end + room)];
  const before = lead.replace(start > room ? /^.*(?:[.!?]["”]?\s|\n)|^\S*/s : /^.*(?:[.!?]["”]?\s|\n)/s, "");
  const after = trail.replace(
    end + room < text.length ? /(?:[.!?]["”]?\s|\n).*$|\S*$/s : /(?:[.!?]["”]?\s|\n).*$/s,
    "",
  );
  const dir = directionOf(before + words + after) ?? "ltr";
  return element(
    "span",
    { class: "excerpt", dir },
    before,
    element("strong", {}, shortened(words, LONGEST_QUOTE)),
    after,
  );
}

/** @type {(text: string, jumpTo: (span: Mark) => void) => { node: HTMLElement, update: (shown: Drawn[]) => void }} */
export function passageList(text, jumpTo) {
  const list = element("ol", {});
  const heading = element("h2", { id: "passages" }, "Strongest passages");

  /** @type {(span: Drawn, index: number) => HTMLElement} */
  function entryOf(span, index) {
    const key = String(index + 1);
    const facts = [techniqueOf(span.label).name, scoreText(span.score ?? 1), voiceRemark(span), span.place];
    const content = [
      element("span", { class: "rank", "aria-hidden": "true" }, key),
      excerptOf(text, span),
      element("small", {}, facts.filter(Boolean).join(" · ")),
    ];
    const jump = control(`passage-${key}`, content, () => jumpTo(span.source), { "aria-keyshortcuts": key });
    return element("li", {}, coloured(jump, span.label));
  }

  const hint = element("p", { class: "quiet hint" }, "Press a number to jump to its passage.");
  return {
    node: element("nav", { class: "passages", "aria-labelledby": heading.id }, heading, list, hint),
    update(shown) {
      const entries = strongest(text, shown).map(entryOf);
      hint.hidden = entries.length === 0;
      redraw(list, entries.length ? entries : element("li", { class: "quiet" }, "None is left in sight."));
    },
  };
}
