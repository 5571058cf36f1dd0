// A text's words, by which the ends of a span move.

import { countLeading, offsetsOf } from "../base/text.js";

/** @import { Bounds, Side } from "../types.js" */
/** @typedef {ReturnType<typeof wordsOf>} Words */

// More than fit on a line.
const NEIGHBOURS = 60;

/** @param {string} text */
function segment(text) {
  const pieces = [];
  let position = 0;
  // Line by line: some browsers take time for each segment in proportion to the whole string.
  const segmenter = new Intl.Segmenter(undefined, { granularity: "word" });
  for (const line of text.split(/(?<=\n)/)) {
    for (const { segment, isWordLike } of segmenter.segment(line)) {
      const start = position;
      position += [...segment].length;
      if (/[^\s\p{Cc}]/u.test(segment)) pieces.push({ start, end: position, isWordLike });
    }
  }
  const words = pieces.filter((piece) => piece.isWordLike);
  return { pieces, words: words.length ? words : pieces };
}

/** @type {(first?: Bounds | null, last?: Bounds | null) => Bounds | null} */
const between = (first, last) =>
  first && last && first.start < last.end ? { start: first.start, end: last.end } : null;
/** @type {(items: Bounds[], side: Side, offset: number) => Bounds | undefined} */
const firstPast = (items, side, offset) => items[countLeading(items, (item) => item[side] <= offset)];
/** @type {(items: Bounds[], side: Side, offset: number) => Bounds | undefined} */
const lastBefore = (items, side, offset) => items[countLeading(items, (item) => item[side] < offset) - 1];
/** @param {Bounds | undefined} word */
const alone = (word) => between(word, word);

/** @param {string} text */
export function wordsOf(text) {
  /** @type {ReturnType<typeof segment> | undefined} */
  let segments;
  // Not before she edits: a reader of a long text should not wait for it.
  const segmented = () => {
    segments ??= segment(text);
    return segments;
  };

  return {
    quote: offsetsOf(text).quote,

    /**
     * The word at an offset, or else the one before it.
     * @param {number} offset
     */
    at: (offset) => alone(lastBefore(segmented().words, "start", offset + 1) ?? segmented().words[0]),

    /** @type {(span: Bounds, isOnward: boolean) => Bounds | null} */
    beside: ({ start, end }, isOnward) =>
      alone(
        isOnward ? firstPast(segmented().words, "start", end - 1) : lastBefore(segmented().words, "end", start + 1),
      ),

    /** @type {(offset: number) => Bounds[]} */
    near(offset) {
      const index = countLeading(segmented().words, (word) => word.start < offset);
      return segmented()
        .words.slice(Math.max(index - NEIGHBOURS, 0), index + NEIGHBOURS)
        .flatMap((word) => alone(word) ?? []);
    },

    /**
     * Whole words, and no white space at the ends. Punctuation stays if it was selected.
     * @param {Bounds} selection
     */
    around: ({ start, end }) =>
      between(firstPast(segmented().pieces, "end", start), lastBefore(segmented().pieces, "start", end)),

    /**
     * With one word more or less on one side, if there is such a span.
     * @type {(span: Bounds, side: Side, grows: boolean) => Bounds | null}
     */
    resized(span, side, grows) {
      const word = (grows === (side === "end") ? firstPast : lastBefore)(segmented().words, side, span[side]);
      return stretched(span, side, word);
    },
  };
}

/**
 * With one side on a word, unless that lies past the other side.
 * @type {(span: Bounds, side: Side, word?: Bounds | null) => Bounds | null}
 */
export const stretched = (span, side, word) => (side === "start" ? between(word, span) : between(span, word));
