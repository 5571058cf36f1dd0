// Her decisions in this tab. They follow their words through edits, and wait while she works on
// another article.

import { remembered } from "../base/memory.js";
import { haveSameBounds, overlap } from "../base/text.js";
import { afterStep, historyOf, isAdded, newId } from "../editor/steps.js";
import { areVersions, relocated, squeezed } from "./anchors.js";

/** @import { Stacks } from "../editor/steps.js" */
/** @import { Article, Decision, Mark } from "../types.js" */
/** @typedef {Mark & { label: string }} Suggestion */
/** @typedef {{ key: string, starts: number[], values: (number | string)[] }} Places */
/**
 * @typedef {Omit<Article, "spans"> & { spans: Suggestion[], title: string, model: string,
 *   warnings: string[], places: Places | null, notice: string | null }} Reading
 */
/** @typedef {{ decision: Decision, suggestion?: Suggestion }} Entry */

// The model may draw the same highlight a word longer once its surroundings change.
const MIN_OVERLAP = 0.5;

const open = remembered("result", {
  reading: /** @type {Reading | null} */ (null),
  decided: /** @type {Record<string, Decision>} */ ({}),
});
/** The decisions that are not on the open text, by the text that they are on, the latest first. */
const shelf = remembered("shelf", { versions: /** @type {{ text: string, entries: Entry[] }[]} */ ([]) });
const stacks = remembered("steps", /** @type {Stacks} */ ({ undo: [], redo: [] }));

/** @param {number} index */
const idOf = (index) => `model-${index}`;

export const reading = () => open.reading;
export const hasDecisions = () => Object.keys(open.decided).length + shelf.versions.length > 0;

/** @type {(id: string) => Suggestion | undefined} */
export const suggestionOf = (id) => (isAdded(id) ? undefined : open.reading?.spans[Number(id.split("-")[1])]);

/** @type {() => Record<string, Decision>} */
export function decisions() {
  const spans = open.reading?.spans ?? [];
  const suggested = spans.map(({ start, end, label }, index) => [
    idOf(index),
    { start, end, label, status: "suggested" },
  ]);
  return { ...Object.fromEntries(suggested), ...open.decided };
}

export const steps = historyOf(stacks, (step) => {
  open.decided = afterStep(open.decided, step);
});

/** @type {(a: Suggestion, b: Suggestion) => number} */
const likeness = (a, b) =>
  a.label === b.label ? overlap(a, b) / (Math.max(a.end, b.end) - Math.min(a.start, b.start)) : 0;

/**
 * Each decision takes the place of the suggestion that it answers, so that this does not come back.
 * @type {(spans: Suggestion[], entries: Entry[]) => void}
 */
function decide(spans, entries) {
  /** @param {Entry} entry */
  const answerTo = ({ suggestion, decision }) => {
    const free = spans.map((span, index) => ({
      index,
      share: open.decided[idOf(index)] ? 0 : likeness(span, suggestion ?? decision),
    }));
    return free.reduce((best, other) => (other.share > best.share ? other : best), { index: -1, share: 0 });
  };
  const exactFirst = entries.map((entry) => ({ entry, ...answerTo(entry) })).sort((a, b) => b.share - a.share);
  for (const { entry } of exactFirst) {
    const { decision, suggestion } = entry;
    const { index, share } = answerTo(entry);
    if (share >= MIN_OVERLAP) open.decided[idOf(index)] = decision;
    else open.decided[suggestion ? idOf(spans.push(suggestion) - 1) : newId()] = decision;
  }
}

function shelve() {
  const entries = Object.entries(open.decided)
    .filter(([id, { status }]) => status === "kept" || (status === "rejected" && !isAdded(id)))
    .map(([id, decision]) => ({ decision, suggestion: suggestionOf(id) }));
  if (open.reading && entries.length) shelf.versions.unshift({ text: open.reading.text, entries });
  Object.assign(open, { reading: null, decided: {} });
  Object.assign(stacks, { undo: [], redo: [] });
}

/**
 * Makes this the open text. Returns how many decisions came along, and how many that were open a
 * moment ago are on words that this version lacks.
 * @param {Reading | null} next
 */
export function turnTo(next) {
  const former = open.reading?.text;
  shelve();
  if (!next) return { carried: 0, left: 0 };
  const to = squeezed(next.text);
  /** @type {Entry[]} */
  const carried = [];
  let left = 0;
  for (const version of shelf.versions) {
    const from = squeezed(version.text);
    if (!areVersions(from, to)) continue;
    const newer = [...carried];
    version.entries = version.entries.filter(({ decision, suggestion }) => {
      const bounds = relocated(decision, from, to);
      if (!bounds) return true;
      const origin = suggestion && relocated(suggestion, from, to);
      const isOverruled = newer.some(
        (other) => haveSameBounds(other.decision, bounds) && other.decision.label === decision.label,
      );
      if (!isOverruled)
        carried.push({
          decision: { ...decision, ...bounds },
          suggestion: suggestion && { ...suggestion, ...(origin ?? bounds) },
        });
      return false;
    });
    if (version.text === former) left += version.entries.length;
  }
  shelf.versions = shelf.versions.filter(({ entries }) => entries.length > 0);
  open.reading = next;
  decide(next.spans, carried);
  return { carried: carried.length, left };
}
