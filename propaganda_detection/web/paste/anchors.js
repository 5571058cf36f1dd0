// Finds a place of one text again in an edited copy, by its words and those around them. White
// space and the shape of quotation marks do not count.

import { countLeading } from "../base/text.js";

/** @import { Bounds } from "../types.js" */
/** @typedef {{ letters: string, offsets: number[] }} Squeezed Each UTF-16 unit has its offset in the text. */

const MAX_CONTEXT = 300;
// Fewer letters, of a span and around it, may recur by chance.
const MIN_EVIDENCE = 16;
const SAMPLES = 100;
const SAMPLE_LENGTH = 16;
const MIN_SHARED = 0.4;

/** @type {(text: string) => Squeezed} */
export function squeezed(text) {
  const plain = text.replace(/[‘’]/g, "'").replace(/[“”]/g, '"');
  const offsets = [];
  let offset = 0;
  for (const character of plain) {
    if (/\S/.test(character)) offsets.push(...Array(character.length).fill(offset));
    offset++;
  }
  return { letters: plain.replace(/\s/g, ""), offsets };
}

/**
 * Whether much of the shorter text is in the longer. Two articles with one quotation in common are not.
 * @type {(a: Squeezed, b: Squeezed) => boolean}
 */
export function areVersions(a, b) {
  const [short, long] = [a.letters, b.letters].sort((a, b) => a.length - b.length);
  const length = Math.min(SAMPLE_LENGTH, Math.ceil(short.length / 2));
  const starts = Array.from({ length: SAMPLES }, (_, index) =>
    Math.round((index * (short.length - length)) / (SAMPLES - 1)),
  );
  return starts.filter((start) => long.includes(short.slice(start, start + length))).length >= MIN_SHARED * SAMPLES;
}

/**
 * How far two texts agree from a place in each. To end together is worth a few letters.
 * @type {(a: string, here: number, b: string, there: number, step: number) => number}
 */
function agreement(a, here, b, there, step) {
  let count = 0;
  for (; count < MAX_CONTEXT && a[here + count * step] === b[there + count * step]; count++) {
    if (a[here + count * step] === undefined) return count + MIN_EVIDENCE / 2;
  }
  return count;
}

/** @type {(letters: string, words: string) => number[]} */
function occurrences(letters, words) {
  const found = [];
  for (let at = letters.indexOf(words); at >= 0; at = letters.indexOf(words, at + 1)) found.push(at);
  return found;
}

/**
 * The occurrence in `b` whose surroundings are most like those in `a`. Among equals, the Nth stays the Nth.
 * @type {(a: string, start: number, length: number, b: string) => number | null}
 */
function counterpart(a, start, length, b) {
  const words = a.slice(start, start + length);
  const nth = occurrences(a, words).indexOf(start);
  const candidates = occurrences(b, words).map((at, index) => ({
    at,
    evidence: length + agreement(a, start - 1, b, at - 1, -1) + agreement(a, start + length, b, at + length, 1),
    distance: Math.abs(index - nth),
  }));
  const [best] = candidates.sort((x, y) => y.evidence - x.evidence || x.distance - y.distance);
  return best?.evidence >= MIN_EVIDENCE ? best.at : null;
}

/** @type {(bounds: Bounds, from: Squeezed, to: Squeezed) => Bounds | null} */
export function relocated(bounds, from, to) {
  const [start, end] = [bounds.start, bounds.end].map((offset) =>
    countLeading(from.offsets, (other) => other < offset),
  );
  const length = end - start;
  if (length === 0) return null;
  /** @param {number} at */
  const placed = (at) => ({ start: to.offsets[at], end: to.offsets[at + length - 1] + 1 });
  if (from.letters === to.letters) return placed(start);
  const at = counterpart(from.letters, start, length, to.letters);
  // Both ways, or a decision on a deleted phrase would land on the same phrase elsewhere.
  return at !== null && counterpart(to.letters, at, length, from.letters) === start ? placed(at) : null;
}
