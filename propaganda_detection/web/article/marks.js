// What a span's score, status and voice mean for how it is shown.

/** @import { Mark, Voice } from "../types.js" */

const WEAK_SCORE = 0.4;

/** @type {Record<Voice, { name: string, where: string }>} */
export const VOICES = {
  own: { name: "The writer’s own words", where: "in the writer’s own words" },
  quoted: { name: "In quotation marks", where: "in quotation marks" },
  reported: { name: "Reported speech", where: "in reported speech" },
};

/** @param {Mark} span */
export const isRejected = (span) => span.status === "rejected";

/**
 * A span that a person made or kept is drawn in full, whatever the model thought of it.
 * @param {Mark} span
 */
export const weightOf = (span) => (span.status === "kept" ? 1 : (span.score ?? 1));

/** @param {Mark} span */
export const isWeak = (span) => weightOf(span) < WEAK_SCORE;

/**
 * Such as "quoted: Ann Lee". The writer's own words need no remark.
 * @param {Mark} span
 */
export const voiceRemark = ({ voice, speaker }) => [voice !== "own" && voice, speaker].filter(Boolean).join(": ");

/**
 * The order of the names in the text, and so of Tab. No decision changes it.
 * @type {(a: Mark, b: Mark) => number}
 */
export const inOrderOfNames = (a, b) => a.end - b.end || b.start - a.start || (b.score ?? 0) - (a.score ?? 0);

/**
 * Whether the scores tell the spans apart. Those that a language model labelled may all have one.
 * @param {Mark[]} spans
 */
export const areRanked = (spans) => new Set(spans.flatMap(({ score }) => score ?? [])).size > 1;
