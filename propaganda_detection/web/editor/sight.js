// Which words are where on the screen, and keeping the current ones uncovered.

import { NARROW } from "../base/page.js";
import { bar } from "./bar.js";

/** @import { articleView } from "../article/view.js" */
/** @import { Bounds } from "../types.js" */
/** @import { Words } from "./words.js" */
/** @typedef {ReturnType<typeof articleView>} View */

// Knobs and names need room around the words.
const [ROOM_ABOVE, ROOM_BELOW] = [20, 40];

/** @type {(low: number, value: number, high: number) => number} */
const distanceFrom = (low, value, high) => Math.max(low - value, value - high, 0);

/**
 * @param {View} view
 * @param {Words} words
 * @param {HTMLElement} panel
 */
export function sightOf({ body, geometry }, words, panel) {
  const currentPieces = () => [...body.querySelectorAll("mark.current")];

  /** The part of the window that no bar, notice, or phone's panel or dialog covers. */
  function clearBand() {
    const dialog = document.querySelector("dialog[open]");
    const cover = NARROW.matches ? (dialog ?? panel).getBoundingClientRect().top : innerHeight;
    const stuckAt = Number.parseFloat(getComputedStyle(bar).top);
    return { top: stuckAt + (dialog && NARROW.matches ? 0 : bar.offsetHeight), bottom: cover };
  }

  /**
   * By the words' own boxes: where two scripts meet, a caret's place may be at either end of a run.
   * @type {(x: number, y: number) => Bounds | null}
   */
  function wordAt(x, y) {
    const offset = geometry.offsetNear(x, y);
    let best = { word: /** @type {Bounds | null} */ (null), distance: Infinity };
    for (const word of offset === null ? [] : words.near(offset)) {
      for (const { left, right, top, bottom } of geometry.rectsOf(word)) {
        const distance = distanceFrom(left, x, right) + 1000 * distanceFrom(top, y, bottom);
        if (distance < best.distance) best = { word, distance };
      }
    }
    return best.word;
  }

  return {
    wordAt,

    isCurrentOnScreen: () =>
      currentPieces().some((piece) => distanceFrom(0, piece.getBoundingClientRect().top, innerHeight) === 0),

    isCurrentLeftward: () => currentPieces()[0]?.closest("[dir]")?.getAttribute("dir") === "rtl",

    showCurrent() {
      const pieces = currentPieces();
      if (!pieces.length) return;
      // The filters below the panel may have scrolled it away.
      panel.parentElement?.scrollTo(0, 0);
      const [{ top }, { bottom }] = [pieces[0], pieces[pieces.length - 1]].map((piece) =>
        piece.getBoundingClientRect(),
      );
      const band = clearBand();
      if (top >= band.top + ROOM_ABOVE && bottom <= band.bottom - ROOM_BELOW) return;
      const spare = band.bottom - band.top - (bottom - top);
      scrollBy(0, top - band.top - Math.max(Math.min(ROOM_ABOVE, spare), spare / 3, 0));
    },

    /** @type {(span: Bounds, isBelow: boolean) => Bounds | null} */
    wordOnNextLine(span, isBelow) {
      const [{ left, top, height }] = geometry.rectsOf(span);
      const step = (isBelow ? 1 : -1) * Number.parseFloat(getComputedStyle(body).lineHeight);
      for (let lines = 1; lines <= 3; lines++) {
        const y = top + height / 2 + lines * step;
        const word = wordAt(left + 2, y);
        const line = word && geometry.rectsOf(word)[0];
        if (line && distanceFrom(line.top, y, line.bottom) === 0) return word;
      }
      return words.beside(span, isBelow);
    },

    firstWord() {
      const [{ left, width, top }, band] = [body.getBoundingClientRect(), clearBand()];
      for (let y = band.top + 50; top <= band.top && y < band.bottom; y += 15) {
        const word = wordAt(left + width / 2, y);
        if (word) return word;
      }
      return words.at(0);
    },
  };
}

/** @typedef {ReturnType<typeof sightOf>} Sight */
