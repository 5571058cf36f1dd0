// The controls beside the text. They only show a state and call the editor's actions.

import { voiceRemark } from "../article/marks.js";
import { control, element } from "../base/dom.js";
import { swatch, techniqueOf } from "../base/techniques.js";
import { overlap } from "../base/text.js";
import { scoreText, whole } from "../base/wording.js";
import { quotation } from "./dialogs.js";
import { isAdded } from "./steps.js";

/** @import { Bounds, Child, Side, Status } from "../types.js" */
/** @import { Actions, Draft, Span, State } from "./editor.js" */
/** @import { Words } from "./words.js" */

const STATUS_WORDS = { suggested: "Suggested by the model", kept: "✓ Accepted", rejected: "✗ Rejected" };
const KEY_GUIDE = [
  ["A, R", "Accept, reject"],
  ["← →", "Previous, next highlight"],
  ["T", "Change the technique"],
  ["S, E", "One more word at the start, end"],
  ["Shift+S, E", "One word less"],
  ["N", "New highlight; arrows move it"],
  ["U, Shift+U", "Undo, redo"],
];

/** @param {string} title */
const titled = (title) => ({ "aria-label": title, title });

/** @type {(span: Bounds, words: Words, actions: Actions) => Child} */
function endControls(span, words, actions) {
  /** @type {(side: Side, grows: boolean) => Child} */
  const step = (side, grows) =>
    control(`${side}-${grows}`, grows ? "+ word" : "− word", () => actions.resize(side, grows), {
      ...titled(`One word ${grows ? "more" : "less"} at the ${side}`),
      "data-repeats": true,
      isIdle: !words.resized(span, side, grows),
    });
  /** @type {(side: Side, title: string) => Child} */
  const row = (side, title) => element("div", {}, element("span", {}, title), step(side, true), step(side, false));
  return element("div", { class: "ends" }, row("start", "Start"), row("end", "End"));
}

/** @type {(span: Span, words: Words, actions: Actions) => Child} */
function spanControls(span, words, actions) {
  const { name, definition } = techniqueOf(span.label);
  const score = span.status === "suggested" && span.score !== undefined && `score ${scoreText(span.score)}`;
  const facts = [isAdded(span.id) ? "✓ Added by you" : STATUS_WORDS[span.status], score, voiceRemark(span)];
  /** @type {(status: Status, content: string, key: string) => Child} */
  const verdict = (status, content, key) =>
    control(status, content, () => actions.decide(status), {
      key,
      class: status,
      "aria-pressed": String(span.status === status),
    });
  const technique = [swatch(span.label), element("bdi", {}, name), element("span", { class: "change" }, "Change")];
  return [
    control("technique", technique, actions.relabel, { key: "T", class: "technique" }),
    element(
      "div",
      { class: "pair verdicts" },
      verdict("kept", "✓ Accept", "A"),
      verdict("rejected", isAdded(span.id) ? "✗ Remove" : "✗ Reject", "R"),
    ),
    endControls(span, words, actions),
    element(
      "div",
      { class: "about", "aria-live": "polite" },
      quotation(words.quote(span)),
      definition && element("p", { class: "definition" }, definition),
      element("p", { class: "quiet standing" }, facts.filter(Boolean).join(" · ")),
    ),
  ];
}

/** @type {(draft: Draft, current: Span | undefined, words: Words, actions: Actions) => Child} */
function draftControls(draft, current, words, actions) {
  const overlapped = current && overlap(current, draft) > 0 && element("bdi", {}, techniqueOf(current.label).name);
  return [
    element("header", {}, element("strong", {}, "New highlight")),
    element(
      "div",
      { class: "pair verdicts" },
      control("name", "Choose technique", actions.relabel, { key: "T", class: "primary" }),
      control("cancel", "Cancel", actions.cancel),
    ),
    overlapped && control("move", ["Move “", overlapped, "” to these words"], actions.moveHere, { class: "move" }),
    endControls(draft, words, actions),
    element(
      "div",
      { class: "about", "aria-live": "polite" },
      quotation(words.quote(draft)),
      draft.isDrawn && element("p", { class: "quiet" }, "Click or tap its first word, then its last."),
    ),
  ];
}

/** @type {(state: State, words: Words, actions: Actions, resting: (state: State) => Child) => Child} */
export function panelContents(state, words, actions, resting) {
  const { spans, undecided, current, draft } = state;
  if (draft) return draftControls(draft, current, words, actions);
  /** @type {(name: string, sign: string, isOnward: boolean) => Child} */
  const move = (name, sign, isOnward) =>
    control(name, sign, () => actions.step(isOnward), {
      ...titled(`${name} highlight`),
      "data-repeats": true,
      isIdle: !spans.length,
      class: "arrow",
    });
  return [
    element(
      "header",
      {},
      element(
        "strong",
        { class: "left" },
        undecided.length ? `${whole(undecided.length)} left to decide` : "None left",
      ),
      move("Previous", "‹", false),
      move("Next", "›", true),
      control("add", "+ Add", actions.add, titled("Add a highlight")),
      current && control("close", "×", actions.cancel, { ...titled("Close this highlight"), class: "arrow close" }),
    ),
    current ? spanControls(current, words, actions) : resting(state),
  ];
}

/** @param {string[][]} furtherKeys */
export function keyGuide(furtherKeys) {
  const rows = [...KEY_GUIDE, ...furtherKeys].map(([keys, effect]) => [
    element("dt", {}, keys),
    element("dd", {}, effect),
  ]);
  return element("details", { class: "keys" }, element("summary", {}, "Keyboard"), element("dl", {}, rows));
}
