// One article of the review: the editor, and what it takes to mark it as done.

import { button, control, element } from "../base/dom.js";
import { counted, whole } from "../base/wording.js";
import { ask } from "../editor/dialogs.js";
import { editorFor } from "../editor/editor.js";
import { downloadSaved, flush, steps, withOutbox } from "./saving.js";
import { addressOf, factsOf, nameOf, REVIEW } from "./session.js";

/** @import { State } from "../editor/editor.js" */
/** @import { Child } from "../types.js" */
/** @import { Opened, Saved } from "./session.js" */

/** @param {number} count */
function askAboutUndecided(count) {
  const them = count === 1 ? "it" : "them";
  const rule = element("p", {}, "An article is done once every suggestion is accepted or rejected.");
  return ask(`${counted(count, "suggestion")} still to decide`, rule, [
    ["show", `Show ${them} to me`, { class: "primary" }],
    ["reject", `Reject ${them}, and mark as done`],
  ]);
}

/** @type {(key: string | null, words: string) => Child} */
const link = (key, words) => key && element("a", { href: addressOf(key) }, words);
/** @param {...Child} parts */
const note = (...parts) => element("p", { class: "omissions" }, parts);

/** @param {Opened} opened */
function headOf(opened) {
  const { total, next } = opened.progress;
  const isOutOfTurn = REVIEW.sample && !opened.done && next !== opened.key;
  return [
    element("h1", { tabindex: -1, dir: "auto" }, nameOf(opened)),
    element(
      "p",
      { class: "facts" },
      total > 1 && element("span", {}, `Number ${whole(opened.number)} of ${whole(total)}`),
      factsOf(opened),
      opened.labelledBy && element("bdi", {}, `Suggestions: model-labelled, by ${opened.labelledBy}`),
    ),
    opened.isForeign &&
      note("This does not look like English, and the model knows only English. Expect poor suggestions."),
    isOutOfTurn &&
      note(
        "A sample is random only as far as it is read in order. ",
        link(next, "Go to the first unfinished article"),
        ".",
      ),
  ];
}

/**
 * @param {Opened} opened
 * @param {() => void} onDone Called once "done" is on disk.
 */
export function articlePage(opened, onDone) {
  const { key } = opened;
  /** @type {Saved} */
  let saved = opened;
  const isDone = () => withOutbox(saved).done;

  /** @param {State} state */
  function resting({ spans, undecided }) {
    const kept = spans.filter((span) => span.status === "kept").length;
    const decided = spans.length ? "Every suggestion is decided." : "The model suggests nothing here.";
    const [lead, advice] = isDone()
      ? [`Done, with ${counted(kept, "highlight")}.`, "You can still change it."]
      : undecided.length
        ? ["Choose a highlight to decide on it.", "Select words to add one."]
        : [decided, "Read on for what it missed: select words to add a highlight. Then mark the article as done."];
    return [
      element("p", { class: "advice", "aria-live": "polite" }, element("strong", {}, lead), " ", advice),
      isDone() && control("reopen", "Mark as not done", () => steps.take({ article: key, spans: {}, done: false })),
    ];
  }

  const editor = editorFor(
    { text: opened.text },
    {
      decisions: () => withOutbox(saved).spans,
      factsOf: (id) => saved.about[id] ?? {},
      takeStep: (spans, done) => steps.take({ article: key, spans, done }),
      resting,
      furtherKeys: [["D", "Mark as done"]],
    },
  );
  const footer = element(
    "footer",
    { class: "actions" },
    button("Download a report of this article", () => downloadSaved(key)),
    link(opened.previous, "← Previous article"),
    link(opened.following, "Next article →"),
  );

  return {
    key,
    editor,
    nodes: [headOf(opened), editor.node, footer],
    isDone,
    progress: () => saved.progress,

    /** @param {Saved} [answer] */
    update(answer) {
      if (answer?.key === key) saved = answer;
      editor.draw();
    },

    async finish() {
      const { undecided } = editor.state();
      if (undecided.length) {
        // On a phone the question covers half the screen, so the words in question come into sight first.
        const answer = askAboutUndecided(undecided.length);
        editor.goTo((editor.state().current ?? undecided[0]).id);
        if ((await answer) === "show") editor.goTo(undecided[0].id);
        if ((await answer) !== "reject") return;
      }
      // Not one that has come in since she was asked.
      if (editor.state().undecided.some(({ id }) => !undecided.some((span) => span.id === id))) return;
      if (!isDone()) editor.decideRest("rejected", true);
      await flush();
      if (saved.done && editor.node.isConnected) onDone();
    },
  };
}
