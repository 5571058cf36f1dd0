// What a reader must know before she relies on a page.

import { element } from "../base/dom.js";
import { pageData } from "../base/page.js";
import { techniqueOf } from "../base/techniques.js";
import { counted, percent, whole } from "../base/wording.js";

/** @typedef {{ precision: number, recall: number }} Shares */
/**
 * @type {{ corpus?: string, articles?: number, labelledBy?: string,
 *   thresholds?: (Shares & { threshold: number, spans: number })[],
 *   techniques?: Record<string, Shares & { support: number }> }}
 */
const EVALUATION = pageData("evaluation");
// Measured on fewer spans, a share may be off by 14 points or more.
const MIN_MEASURED_SPANS = 50;
const MAX_NAMED_TECHNIQUES = 3;

/** @type {(label: string, lowestScore: number) => string} */
function accuracyOf(label, lowestScore) {
  const { name } = techniqueOf(label);
  const own = new Map(Object.entries(EVALUATION.techniques ?? {})).get(label);
  if (!own || own.support < MIN_MEASURED_SPANS) return `there were too few uses of ${name} to say how well it is found`;
  const right = `highlights of ${name}${lowestScore > 0 ? ", at any score," : ""} were ${percent(own.precision)} right`;
  return `${right}, and covered ${percent(own.recall)} of its real uses`;
}

/**
 * How often the model is right: for each of a few techniques, or for all at the measured threshold
 * nearest below the reader's.
 * @type {(lowestScore: number, only: string[] | null) => string}
 */
function accuracy(lowestScore, only) {
  const { articles = 0, corpus = "", thresholds = [], labelledBy } = EVALUATION;
  if (labelledBy)
    return `These highlights are model-labelled, by ${labelledBy}. How often it is right was not measured.`;
  const rows = thresholds.toSorted((a, b) => a.threshold - b.threshold);
  const row = rows.findLast((row) => row.threshold <= lowestScore + 1e-9) ?? rows[0];
  if (!row) return "How often this model is right was not measured for this page.";
  const test = `In a test on ${
    corpus.endsWith(" articles") ? `${whole(articles)} ${corpus}` : `${counted(articles, "article")} (${corpus})`
  }`;
  if (only?.length && only.length <= MAX_NAMED_TECHNIQUES) {
    const findings = only.map((label) => accuracyOf(label, lowestScore)).join("; ");
    return `${test}, ${findings}.${findings.includes("%") ? " A partial overlap counted in part." : ""}`;
  }
  const scoring = row.threshold > 0 ? ` with a score of ${row.threshold.toFixed(2)} or more` : "";
  if (row.spans < MIN_MEASURED_SPANS) {
    return `${test}, the model made too few highlights${scoring} to say how often they are right.`;
  }
  return (
    `${test}, ${percent(row.precision)} of the model’s highlights${scoring} overlapped a real use of that ` +
    `technique, and they caught ${percent(row.recall)} of the real uses.` +
    (only ? " That is for all techniques together, not only those shown." : "")
  );
}

/** @param {{ lowestScore: number, only: string[] | null, isForeign?: boolean, review?: string | null }} page */
export function caution({ lowestScore, only, isForeign, review }) {
  const reliability = () => {
    if (review === "finished") return "A reader chose which highlights to keep.";
    if (review) return "A highlight marked “unchecked” is only the model’s suggestion, and may well be wrong.";
    if (!isForeign || EVALUATION.labelledBy) return accuracy(lowestScore, only);
    return "For text that is not English, a score does not tell how often the model is right.";
  };
  return element(
    "p",
    { class: "caution" },
    element("strong", {}, "A technique does not make a claim false,"),
    " and it may be in a quotation that the writer rejects. ",
    reliability(),
  );
}
