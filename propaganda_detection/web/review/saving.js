// Steps on their way to the file. Each waits in the outbox, which survives a reload, until the
// server says that it is on disk.

import { remembered, storeMemory } from "../base/memory.js";
import { offsetsOf } from "../base/text.js";
import { complain } from "../editor/bar.js";
import { causeOf, downloadReport, post, Refusal } from "../editor/requests.js";
import { afterStep, historyOf, isSameDecision } from "../editor/steps.js";
import { nameOf, REVIEW } from "./session.js";

/** @import { Decision, Step } from "../types.js" */
/** @import { Stacks } from "../editor/steps.js" */
/** @import { Opened, Saved } from "./session.js" */
/** @typedef {Decision & { words: string }} Verdict */
/**
 * What left the outbox unsaved for one article, until she has answered. With no `cause`, the
 * article had changed elsewhere. `done` says that she had marked it so.
 * @typedef {{ name: string, spans: Record<string, { mine: Verdict, theirs: Verdict | null }>,
 *   done: boolean, cause?: string }} Clash
 */

const RETRY_MILLISECONDS = 2000;

export const unsaved = remembered("unsaved", {
  outbox: /** @type {Step[]} */ ([]),
  clashes: /** @type {Record<string, Clash>} */ ({}),
});
const stacks = remembered("steps", /** @type {Stacks} */ ({ undo: [], redo: [] }));

/** A `problem` holds up the outbox. */
export const saving = {
  problem: "",
  /** @type {(answer?: Saved) => void} */
  onChange: () => {},
};
let answers = 0;
/** @type {Promise<void> | null} */
let sending = null;
let retry = 0;

export const steps = historyOf(stacks, (step) => {
  unsaved.outbox.push(step);
  noteChange();
  flush();
});

/** @param {Saved} [answer] */
export function noteChange(answer) {
  storeMemory();
  saving.onChange(answer);
}

/** Resolves once the outbox is empty or held up. */
export function flush() {
  clearTimeout(retry);
  sending ??= sendOutbox().finally(() => {
    sending = null;
  });
  return sending;
}

async function sendOutbox() {
  while (unsaved.outbox.length) {
    const [step] = unsaved.outbox;
    let answer;
    try {
      const { isConflict, content } = await post("change", { review: REVIEW.id, ...step });
      answer = JSON.parse(content);
      unsaved.outbox.shift();
      if (isConflict) divide(step, answer);
    } catch (error) {
      if (!(error instanceof Refusal && error.status === 422)) {
        saving.problem = causeOf(error);
        retry = setTimeout(flush, RETRY_MILLISECONDS);
        return saving.onChange();
      }
      unsaved.outbox.shift();
      clashOf(step, "an article").cause = error.message;
    }
    [saving.problem, answers] = ["", answers + 1];
    noteChange(answer);
  }
}

/** @type {(step: Step, name: string) => Clash} */
function clashOf(step, name) {
  unsaved.clashes[step.article] ??= { name, spans: {}, done: false };
  const clash = unsaved.clashes[step.article];
  // She marked the article as done with this step in it, so that waits for her answer too.
  for (const later of [step, ...unsaved.outbox.filter(({ article }) => article === step.article)]) {
    clash.done = later.done ?? clash.done;
    if (later.done) later.done = null;
  }
  stacks.undo = stacks.undo.filter(({ article }) => article !== step.article);
  stacks.redo = stacks.redo.filter(({ article }) => article !== step.article);
  return clash;
}

/**
 * Holds back the edits of a step that another tab overtook, and sends its others again.
 * @type {(step: Step, now: Opened) => void}
 */
function divide(step, now) {
  const wasFinishing = step.done;
  const [clash, { quote }] = [clashOf(step, nameOf(now)), offsetsOf(now.text)];
  /** @param {Decision} span */
  const worded = (span) => ({ ...span, words: quote(span) });
  const edits = Object.entries(step.spans);
  const free = edits.filter(
    ([id, { before, after }]) => !now.spans[id] || [before, after].some((span) => isSameDecision(span, now.spans[id])),
  );
  // The same step would be refused again, for ever.
  const sent = new Map(free.length < edits.length || wasFinishing ? free : []);
  for (const [id, { after }] of edits.filter(([id]) => !sent.has(id))) {
    clash.spans[id] = { mine: worded(after), theirs: now.spans[id] ? worded(now.spans[id]) : null };
  }
  if (sent.size) unsaved.outbox.unshift({ ...step, spans: Object.fromEntries(sent) });
}

/**
 * The saved state of an article, with the steps that are still on their way.
 * @param {Saved} saved
 */
export function withOutbox({ key, spans, done }) {
  const waiting = unsaved.outbox.filter((step) => step.article === key);
  return {
    spans: waiting.reduce(afterStep, spans),
    done: waiting.findLast((step) => step.done !== null)?.done ?? done,
  };
}

/**
 * Asks again if a save overtook the request, as the answer may then be from before that save.
 * @type {(path: string, body: object) => Promise<any>}
 */
export async function fetchSaved(path, body) {
  await flush();
  for (;;) {
    const before = answers;
    const { content } = await post(path, { review: REVIEW.id, ...body });
    if (before === answers) return JSON.parse(content);
  }
}

/** @param {string | null} article Null for all that are done. */
export async function downloadSaved(article) {
  await flush();
  if (unsaved.outbox.length) complain("No report, as it would lack the changes that are not saved.");
  else await downloadReport("report", { review: REVIEW.id, article });
}

// Where a browser forbids storage, this still guards the outbox.
addEventListener("beforeunload", (event) => {
  if (unsaved.outbox.length + Object.keys(unsaved.clashes).length > 0) event.preventDefault();
});
