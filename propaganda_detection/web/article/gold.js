// Predictions against gold spans.

import { whole } from "../base/wording.js";

/** @import { Drawn, Verdict } from "../types.js" */

/**
 * Gives each span a verdict, by what it overlaps on the other side.
 * @param {Drawn[]} spans In order of their starts.
 */
export function compareWithGold(spans) {
  /** @type {Drawn[]} */
  let open = [];
  for (const span of spans) {
    span.verdict = span.isGold ? "missed" : "not in gold";
    open = open.filter((other) => other.end > span.start);
    for (const other of open.filter((other) => other.isGold !== span.isGold)) {
      const [gold, predicted] = span.isGold ? [span, other] : [other, span];
      if (gold.label === null || gold.label === predicted.label) {
        gold.verdict = "found";
        predicted.verdict = "correct";
      } else if (predicted.verdict !== "correct") {
        predicted.verdict = "wrong technique";
      }
    }
    open.push(span);
  }
}

/** @param {Drawn[]} spans */
export function verdictCounts(spans) {
  /** @param {...Verdict} verdicts */
  const list = (...verdicts) =>
    verdicts
      .map((verdict) => `${whole(spans.filter((span) => span.verdict === verdict).length)} ${verdict}`)
      .join(", ");
  return `Predicted: ${list("correct", "wrong technique", "not in gold")}\nGold: ${list("found", "missed")}`;
}
