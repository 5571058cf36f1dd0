// Numbers and lists as the pages write them.

const WHOLE = new Intl.NumberFormat("en");

/** @param {number} number */
export const whole = (number) => WHOLE.format(number);

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number} fraction */
export const percent = (fraction) => `${Math.round(fraction * 100)}%`;

/** @param {number} rate */
export const decimal = (rate) => rate.toFixed(rate >= 0.005 && rate < 1 ? 2 : 1);

/**
 * Rounded down, so that a span never vanishes when the slider reaches the score it shows.
 * @param {number} score
 */
export const scoreText = (score) => (Math.floor(score * 100 + 1e-9) / 100).toFixed(2);

/** @type {(words: string[], type?: "conjunction" | "disjunction") => string} */
export const listed = (words, type = "conjunction") => new Intl.ListFormat("en-GB", { type }).format(words);

/** @type {(words: string, limit: number) => string} */
export const shortened = (words, limit) =>
  words.length > limit ? `${words.slice(0, 0.6 * limit)} … ${words.slice(-0.3 * limit)}`.toWellFormed() : words;
