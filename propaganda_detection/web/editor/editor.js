// The editor of the paste box and the review page: which span she is at, and what each of her
// actions does to it. It keeps no decision: it reads them from its page, and hands it each step.

import { isShown, reveal } from "../article/filters.js";
import { inOrderOfNames } from "../article/marks.js";
import { articleView } from "../article/view.js";
import { closest, controlIn, element, refresh } from "../base/dom.js";
import { alerts } from "./bar.js";
import { askTechnique } from "./dialogs.js";
import { oncePerPress } from "./gestures.js";
import { handlesFor } from "./handles.js";
import { keyGuide, panelContents } from "./panel.js";
import { sightOf } from "./sight.js";
import { isAdded, isSameDecision, newId } from "./steps.js";
import { wordsOf } from "./words.js";

/** @import { Article, Bounds, Child, Decision, Edit, Mark, Side, Status } from "../types.js" */
/** @import { Action } from "./gestures.js" */
/** @typedef {Omit<Mark, "label"> & Decision & { id: string }} Span */
/**
 * Words for a new highlight. Until `isDrawn` they are the browser's selection, which a redraw would end.
 * @typedef {Bounds & { isDrawn: boolean, isAnchored?: boolean }} Draft
 */
/** @typedef {{ spans: Span[], undecided: Span[], current?: Span, draft: Draft | null }} State */
/**
 * @typedef {object} Actions
 * @property {(status: Status) => void} decide
 * @property {(isOnward: boolean) => void} step
 * @property {() => Promise<void>} relabel
 * @property {(side: Side, grows: boolean) => void} resize
 * @property {() => void} moveHere
 * @property {() => void} add
 * @property {() => void} cancel
 */
/**
 * @typedef {object} Host
 * @property {() => Record<string, Decision>} decisions Every span by its id, also the undecided.
 * @property {(id: string, span: Decision) => Partial<Mark>} factsOf Such as its score and voice.
 * @property {(edits: Record<string, Edit>, done: boolean | null) => void} takeStep
 * @property {(state: State) => Child} resting What the panel says while she is at no span.
 * @property {(state: State) => void} [onDraw]
 * @property {boolean} [hasFilters] Spans that they hide are out of her reach, and stay undecided.
 * @property {string[][]} [furtherKeys]
 */

const NOTES = { suggested: "?", kept: "✓", rejected: "✗" };

// A page has one editor at a time, and listeners of its own would keep old ones alive.
let latest = { onCover() {}, onSelect() {} };
new ResizeObserver(() => latest.onCover()).observe(alerts);
document.addEventListener("selectionchange", () => latest.onSelect());

/**
 * @param {Omit<Article, "spans">} article
 * @param {Host} host
 */
export function editorFor(article, host) {
  const words = wordsOf(article.text);
  const panel = element("div", {
    class: "controls editor",
    role: "group",
    "aria-label": "Decide on a highlight",
    tabindex: -1,
  });
  const view = articleView(
    { ...article, spans: allSpans() },
    {
      isPlain: !host.hasFilters,
      panel: [panel, keyGuide(host.furtherKeys ?? [])],
      notes: NOTES,
      onChoose,
      onJump,
      onFilter: draw,
    },
  );
  const sight = sightOf(view, words, panel);
  const handles = handlesFor(view, words, sight, () => draft ?? state().current, moveTo);
  /** @type {string | undefined} */
  let currentId;
  /** @type {Draft | null} */
  let draft = null;
  // She came to the panel from a name in the text, and goes back there once she has decided.
  let isVisitingPanel = false;
  let drawn = "";

  /** @returns {Span[]} */
  function allSpans() {
    return Object.entries(host.decisions())
      .filter(([id, span]) => !(isAdded(id) && span.status === "rejected"))
      .map(([id, span]) => ({ ...host.factsOf(id, span), ...span, id }))
      .sort(inOrderOfNames);
  }

  /** @returns {State} */
  function state() {
    const spans = host.hasFilters ? allSpans().filter(isShown) : allSpans();
    const undecided = spans.filter((span) => span.status === "suggested");
    return { spans, undecided, draft, current: spans.find((span) => span.id === currentId) };
  }

  function drawPanel() {
    const now = state();
    refresh(panel, panelContents(now, words, actions, host.resting));
    host.onDraw?.(now);
    view.node.classList.toggle("selecting", Boolean(draft && !draft.isDrawn));
  }

  function draw() {
    drawPanel();
    /** @type {Mark[]} */
    const marks = allSpans().map((span) => ({ ...span, isCurrent: span.id === currentId && !draft?.isDrawn }));
    if (draft?.isDrawn) marks.push({ start: draft.start, end: draft.end, label: null, isDraft: true, isCurrent: true });
    // A save changes nothing that is shown, and must not end a selection that she has begun since.
    const drawing = JSON.stringify(marks);
    if (drawing !== drawn) view.update(marks);
    drawn = drawing;
    handles.place();
  }

  /** @param {Span} [span] */
  const focusName = (span) => span && view.drawnOf(span)?.tag?.focus({ preventScroll: true });

  /** @param {string} [id] */
  function goTo(id) {
    const isInText = isVisitingPanel || Boolean(view.focused());
    [currentId, draft, isVisitingPanel] = [id, null, false];
    const wanted = host.hasFilters && allSpans().find((span) => span.id === id);
    if (wanted) reveal(wanted);
    draw();
    sight.showCurrent();
    if (isInText) focusName(state().current);
  }

  /** @type {(mark: Mark, isByKey: boolean) => void} */
  function onChoose({ id }, isByKey) {
    if (draft?.isDrawn) return;
    if (!isByKey || id !== currentId) return goTo(id);
    controlIn(panel, "technique")?.focus({ preventScroll: true });
    isVisitingPanel = true;
  }

  /** @param {Mark} mark */
  function onJump({ id }) {
    goTo(id);
    focusName(state().current);
  }

  /** @type {(bounds: Bounds | null, isAnchored?: boolean) => void} */
  function setDraft(bounds, isAnchored) {
    if (!bounds) return;
    draft = { start: bounds.start, end: bounds.end, isDrawn: true, isAnchored };
    getSelection()?.removeAllRanges();
    draw();
    sight.showCurrent();
    // Enter must name these words, and not press whichever button she used last.
    if (!closest(document.activeElement, ".ends")) controlIn(panel, "name")?.focus({ preventScroll: true });
  }

  /** @type {(changes: Record<string, Partial<Decision>>, done?: boolean | null) => void} */
  function change(changes, done = null) {
    const now = host.decisions();
    const edits = Object.entries(changes)
      .map(
        ([id, fields]) =>
          /** @type {[string, Edit]} */ ([id, { before: now[id] ?? null, after: { ...now[id], ...fields } }]),
      )
      .filter(([, { before, after }]) => !isSameDecision(before, after));
    if (edits.length || done !== null) host.takeStep(Object.fromEntries(edits), done);
  }

  /**
   * To correct a suggestion is to accept it as corrected.
   * @type {(id: string, bounds: Bounds, label?: string) => void}
   */
  function correct(id, { start, end }, label) {
    change({ [id]: { start, end, ...(label && { label }), status: "kept" } });
    getSelection()?.removeAllRanges();
    goTo(id);
  }

  /** @param {Bounds | null} bounds */
  function moveTo(bounds) {
    if (draft) setDraft(bounds);
    else if (bounds && currentId) correct(currentId, bounds);
  }

  /** @type {Actions} */
  const actions = {
    decide(status) {
      const { spans, current } = state();
      if (!current || draft) return;
      const here = spans.indexOf(current);
      const next = [...spans.slice(here + 1), ...spans.slice(0, here)].find((span) => span.status === "suggested");
      if (isVisitingPanel) focusName(current);
      change({ [current.id]: { status } });
      goTo(next?.id);
    },
    step(isOnward) {
      const { spans, current } = state();
      const here = current ? spans.indexOf(current) : isOnward ? -1 : 0;
      goTo(spans.at((here + (isOnward ? 1 : -1)) % spans.length)?.id);
    },
    async relabel() {
      const chosen = draft ? undefined : state().current;
      const bounds = draft ?? chosen;
      if (!bounds) return;
      if (draft && !draft.isDrawn) setDraft(draft);
      const answer = askTechnique(words.quote(bounds), chosen?.label);
      sight.showCurrent();
      const label = await answer;
      if (label) correct(chosen?.id ?? newId(), bounds, label);
    },
    resize(side, grows) {
      const span = draft ?? state().current;
      if (span) moveTo(words.resized(span, side, grows));
    },
    moveHere: () => currentId && draft && correct(currentId, draft),
    add: () => (draft ? actions.relabel() : setDraft(sight.firstWord())),
    cancel() {
      getSelection()?.removeAllRanges();
      goTo(draft || isVisitingPanel ? currentId : undefined);
    },
  };

  /** @type {(isRightward: boolean, isShifted: boolean) => void} */
  function arrow(isRightward, isShifted) {
    const isOnward = isRightward !== sight.isCurrentLeftward();
    if (isShifted) actions.resize("end", isOnward);
    else if (draft) setDraft(words.beside(draft, isOnward));
    else actions.step(isRightward);
  }

  /** @type {(name: string, event: KeyboardEvent) => Action} */
  function actionOf(name, { shiftKey, target }) {
    const moving = draft?.isDrawn && draft;
    // While she selects, the arrows are the browser's.
    const isSelecting = draft && !draft.isDrawn;
    /** @type {Record<string, Action>} */
    const keys = {
      a: oncePerPress(() => actions.decide("kept")),
      r: oncePerPress(() => actions.decide("rejected")),
      t: oncePerPress(actions.relabel),
      n: oncePerPress(actions.add),
      s: () => actions.resize("start", !shiftKey),
      e: () => actions.resize("end", !shiftKey),
      ArrowLeft: !isSelecting && (() => arrow(false, shiftKey)),
      ArrowRight: !isSelecting && (() => arrow(true, shiftKey)),
      ArrowUp: moving && (() => setDraft(sight.wordOnNextLine(moving, false))),
      ArrowDown: moving && (() => setDraft(sight.wordOnNextLine(moving, true))),
      Enter: draft && !closest(target, "a, button, summary") && actions.relabel,
      Escape: actions.cancel,
    };
    return keys[name];
  }

  // The first click puts a drawn draft on a word, and the second stretches it to another.
  view.body.addEventListener("click", ({ clientX, clientY }) => {
    if (!draft || !getSelection()?.isCollapsed) return;
    if (!draft.isDrawn) return actions.cancel();
    const word = sight.wordAt(clientX, clientY);
    if (word && draft.isAnchored)
      setDraft({ start: Math.min(draft.start, word.start), end: Math.max(draft.end, word.end) });
    else setDraft(word, true);
  });
  latest = {
    onCover: () => sight.isCurrentOnScreen() && sight.showCurrent(),
    // The words stay when the selection ends, as it does on a phone with a tap on any button.
    onSelect() {
      const selection = view.node.isConnected && view.geometry.selection();
      const bounds = selection && words.around(selection);
      if (!bounds) return;
      draft = { ...bounds, isDrawn: false };
      drawPanel();
    },
  };

  draw();
  return {
    node: view.node,
    actionOf,
    allSpans,
    state,
    draw,
    goTo,
    /**
     * One step for every undecided span in sight.
     * @type {(status: Status, done?: boolean) => void}
     */
    decideRest(status, done) {
      change(Object.fromEntries(state().undecided.map(({ id }) => [id, { status }])), done);
      goTo();
    },
  };
}

/** @typedef {ReturnType<typeof editorFor>} Editor */
