// The reader's steps, and how to take them back.

/** @import { Decision, Edit, Step } from "../types.js" */
/** @typedef {"undo" | "redo"} Way */
/** @typedef {Record<Way, Step[]>} Stacks */

const MAX_STEPS = 500;

/** @type {(a?: Decision | null, b?: Decision | null) => boolean} */
export const isSameDecision = (a, b) =>
  a?.start === b?.start && a?.end === b?.end && a?.label === b?.label && a?.status === b?.status;

/** @param {string} id */
export const isAdded = (id) => id.startsWith("added-");

// Not `randomUUID`, which a page on another machine's address does not have.
export const newId = () => `added-${crypto.getRandomValues(new BigUint64Array(1))[0].toString(16)}`;

/** @type {(spans: Record<string, Decision>, step: Step) => Record<string, Decision>} */
export const afterStep = (spans, step) => ({
  ...spans,
  ...Object.fromEntries(Object.entries(step.spans).map(([id, { after }]) => [id, after])),
});

/**
 * Nothing is ever deleted, so an added span is undone by rejecting it.
 * @type {(edit: Edit) => Edit}
 */
const reversed = ({ before, after }) => ({ before: after, after: before ?? { ...after, status: "rejected" } });

/** @type {(stack: Step[], step: Step) => void} */
function push(stack, step) {
  stack.push(step);
  stack.splice(0, stack.length - MAX_STEPS);
}

/**
 * @param {Stacks} stacks
 * @param {(step: Step) => void} apply Makes a step count, wherever the page keeps them.
 */
export const historyOf = (stacks, apply) => ({
  /** @param {Step} step */
  take(step) {
    stacks.redo = [];
    push(stacks.undo, step);
    apply(step);
  },

  /** @param {Way} way */
  can: (way) => stacks[way].length > 0,

  /**
   * Takes back the last step of a stack, and returns the step that did so.
   * @param {Way} way
   */
  reverse(way) {
    const step = stacks[way].pop();
    if (!step) return null;
    const spans = Object.fromEntries(Object.entries(step.spans).map(([id, edit]) => [id, reversed(edit)]));
    const reversal = { article: step.article, spans, done: step.done === null ? null : !step.done };
    push(stacks[way === "undo" ? "redo" : "undo"], reversal);
    apply(reversal);
    return reversal;
  },
});

/** @typedef {ReturnType<typeof historyOf>} History */
