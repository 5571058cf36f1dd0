// Offsets into a text, and its direction.

/** @import { Bounds } from "../types.js" */

const LETTER = /\p{L}/gu;
const RIGHT_TO_LEFT = /(?=\p{L})[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufeff\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/gu;

/**
 * By most of the letters, where a browser goes by the first. Null without letters.
 * @param {string} words
 */
export function directionOf(words) {
  const leftward = words.match(RIGHT_TO_LEFT)?.length;
  if (!leftward) return words.search(LETTER) < 0 ? null : "ltr";
  return 2 * leftward > (words.match(LETTER)?.length ?? 0) ? "rtl" : "ltr";
}

/** @param {string} words */
export const lastDirectionOf = (words) => directionOf(words.slice(-40).match(LETTER)?.at(-1) ?? "");

/**
 * How many items at the start of a sorted list pass a test.
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item, index: number) => boolean} passes
 */
export function countLeading(items, passes) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(items[middle], middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * Python's offsets count code points and JavaScript's count UTF-16 units: an emoji is 1 against 2.
 * @param {string} text
 */
export function offsetsOf(text) {
  const pairs = Array.from(text.matchAll(/[\u{10000}-\u{10ffff}]/gu), (match) => match.index);
  /** @param {number} point */
  const unitOf = (point) => point + countLeading(pairs, (unit, index) => unit - index < point);
  return {
    unitOf,
    /** @param {number} unit */
    pointOf: (unit) => unit - countLeading(pairs, (pair) => pair < unit),
    /** @param {Bounds} bounds */
    quote: ({ start, end }) => text.slice(unitOf(start), unitOf(end)),
  };
}

/** @type {(a: Bounds, b: Bounds) => number} */
export const overlap = (a, b) => Math.max(0, Math.min(a.end, b.end) - Math.max(a.start, b.start));

/** @type {(a: Bounds, b: Bounds) => boolean} */
export const haveSameBounds = (a, b) => a.start === b.start && a.end === b.end;
