// The question that she is asked when her decisions and another tab's differ.

import { button, element } from "../base/dom.js";
import { techniqueOf } from "../base/techniques.js";
import { counted, shortened } from "../base/wording.js";
import { noteChange, steps, unsaved } from "./saving.js";
import { addressOf } from "./session.js";

/** @import { Child } from "../types.js" */
/** @import { Clash, Verdict } from "./saving.js" */

const LONGEST_QUOTE = 60;

/** @param {Verdict} verdict */
const quoted = ({ words }) => ["“", element("bdi", {}, shortened(words, LONGEST_QUOTE)), "”"];

/** @param {Verdict} verdict */
function worded({ status, label }) {
  const { name } = techniqueOf(label);
  return { kept: `accepted as ${name}`, rejected: `rejected as ${name}`, suggested: "undecided" }[status];
}

/** @param {Clash["spans"][string]} pair */
function lineOf({ mine, theirs }) {
  const other = theirs && [
    "; the other tab’s is ",
    worded(theirs),
    theirs.words !== mine.words && [", on ", quoted(theirs)],
  ];
  return element("li", {}, quoted(mine), ": yours is ", worded(mine), other, ".");
}

/** @type {(article: string, usesMine: boolean, finishes?: boolean) => void} */
function settle(article, usesMine, finishes = true) {
  const { spans, done } = unsaved.clashes[article];
  delete unsaved.clashes[article];
  /** @param {Verdict} verdict */
  const bare = ({ start, end, label, status }) => ({ start, end, label, status });
  const edits = Object.entries(spans).map(([id, { mine, theirs }]) => [
    id,
    { before: theirs && bare(theirs), after: bare(mine) },
  ]);
  if (usesMine) steps.take({ article, spans: Object.fromEntries(edits), done: null });
  if (done && finishes) steps.take({ article, spans: {}, done: true });
  noteChange();
}

export const clashCount = () =>
  Object.values(unsaved.clashes).reduce((count, { spans }) => count + (Object.keys(spans).length || 1), 0);

/**
 * About one article at a time, and first about the one that is open.
 * @type {(openKey?: string) => Child}
 */
export function clashNotice(openKey) {
  const article = openKey && unsaved.clashes[openKey] ? openKey : Object.keys(unsaved.clashes)[0];
  if (!article) return null;
  const { name, spans, done, cause } = unsaved.clashes[article];
  const where = article !== openKey && [" in ", element("a", { href: addressOf(article), dir: "auto" }, name)];
  const pairs = Object.values(spans);
  const dismiss = button("OK", () => settle(article, false, false));
  if (cause) return [element("p", {}, "A change", where, ` was not saved: ${cause}.`), dismiss];
  if (!pairs.length)
    return [
      element("p", {}, "“Done” was not saved", where, ": there are suggestions that you have not decided."),
      dismiss,
    ];
  return [
    element(
      "p",
      {},
      `Not saved, as another tab got there first: ${counted(pairs.length, "decision")}`,
      where,
      ".",
      done && " “Done” is saved with your answer.",
    ),
    element("ul", {}, pairs.map(lineOf)),
    button("Use mine", () => settle(article, true)),
    button("Keep the other tab’s", () => settle(article, false)),
  ];
}
