// The explanation of the spans under the pointer, or of the span whose tag has the focus.

import { closest, element, redraw } from "../base/dom.js";
import { swatch, techniqueOf } from "../base/techniques.js";
import { counted, scoreText } from "../base/wording.js";
import { VOICES } from "./marks.js";

/** @import { Child, Drawn, Mark } from "../types.js" */

const RULES = new Map([
  ["repetition", "Decided by how often the phrase occurs in this article."],
  ["seen_span", "Decided by the same phrase in the model’s training data."],
  ["nesting", "Decided with the help of a highlight around or inside this one."],
]);
const MAX_EXPLAINED = 3;
const GAP = 6;

/** @param {Child} words */
const note = (words) => words && element("p", { class: "quiet" }, words);

/** @param {Drawn} span */
function explanation({ label, score, status, isGold, voice = "own", speaker, repeats, rule = "" }) {
  const { name, definition, example } = techniqueOf(label);
  const standing = isGold ? "gold" : score !== undefined && status !== "kept" && `score ${scoreText(score)}`;
  return element(
    "div",
    {},
    element(
      "p",
      { class: "heading" },
      swatch(label),
      element("strong", {}, name),
      element("span", { class: "count" }, standing),
    ),
    definition && element("p", {}, definition),
    note(example && `Example: “${example}”`),
    note(voice !== "own" && `These words are ${VOICES[voice].where}.`),
    note(speaker && ["Speaker: ", element("bdi", {}, speaker)]),
    note(repeats && `The phrase appears at least ${counted(repeats, "more time")}.`),
    note(RULES.get(rule)),
  );
}

/** The part of this window that the reader can see. A notebook's panes may hide some of its frame. */
function visibleBand() {
  const band = {
    top: Number.parseFloat(getComputedStyle(document.documentElement).scrollPaddingTop) || 0,
    bottom: innerHeight,
  };
  if (!frameElement) return band;
  const frameTop = frameElement.getBoundingClientRect().top;
  /** @param {{ top: number, bottom: number }} edges */
  const clip = ({ top, bottom }) => {
    band.top = Math.max(band.top, top - frameTop);
    band.bottom = Math.min(band.bottom, bottom - frameTop);
  };
  clip({ top: 0, bottom: parent.innerHeight });
  for (let pane = frameElement.parentElement; pane && pane !== parent.document.body; pane = pane.parentElement) {
    if (parent.getComputedStyle(pane).overflowY !== "visible") clip(pane.getBoundingClientRect());
  }
  return band;
}

/**
 * @param {HTMLElement} body The text.
 * @param {(target: Element) => Drawn[] | undefined} spansOf
 * @param {(span: Mark, isByKey: boolean) => void} [onChoose] Takes a click or Enter, in place of the explanation.
 */
export function tooltipFor(body, spansOf, onChoose) {
  const node = element("div", { class: "tooltip", id: "tooltip", role: "tooltip", hidden: true });
  /** @type {HTMLElement | null} */
  let anchor = null;

  /** @param {EventTarget | null} target */
  const anchorIn = (target) => closest(target, "mark, .tag");

  function close() {
    node.hidden = true;
    anchor?.removeAttribute("aria-describedby");
    for (const piece of (anchor && spansOf(anchor)?.[0].pieces) ?? []) piece.classList.remove("lit");
    anchor = null;
  }

  /** @param {HTMLElement | null} target */
  function open(target) {
    close();
    const spans = target && spansOf(target);
    // An editor's panel explains its current span.
    if (!spans || spans[0].isCurrent) return;
    anchor = target;
    anchor.setAttribute("aria-describedby", node.id);
    for (const piece of spans[0].pieces) piece.classList.add("lit");
    const more = spans.length - MAX_EXPLAINED;
    redraw(node, spans.slice(0, MAX_EXPLAINED).map(explanation), note(more > 0 && `And ${more} more.`));
    node.hidden = false;
    place(anchor, spans[0]);
  }

  /**
   * Under the whole span, or over it where the view ends, from the side where its paragraph starts.
   * @type {(target: HTMLElement, span: Drawn) => void}
   */
  function place(target, { pieces, tag }) {
    const [first, last, own] = [pieces[0], tag ?? target, target].map((part) => part.getBoundingClientRect());
    const [frame, text] = [node.parentElement ?? body, body].map((part) => part.getBoundingClientRect());
    const [band, { offsetWidth: width, offsetHeight: height }] = [visibleBand(), node];
    const below = last.bottom + GAP;
    const fitting = [below, first.top - height - GAP].find((top) => top >= band.top && top + height <= band.bottom);
    // A notebook's frame would cut it off, where a page can scroll.
    const top = fitting ?? (frameElement || below > band.bottom ? Math.max(band.top, band.bottom - height) : below);
    const left = closest(target.parentElement, "[dir]")?.dir === "rtl" ? own.right - width : own.left;
    node.style.top = `${top - frame.top}px`;
    node.style.left = `${Math.max(Math.min(left, text.right - width), text.left) - frame.left}px`;
  }

  /** @type {(target: HTMLElement | null, isByKey: boolean) => void} */
  function choose(target, isByKey) {
    const span = target && spansOf(target)?.[0];
    if (!span || !onChoose) return open(target);
    close();
    onChoose(span.source, isByKey);
  }

  /**
   * When the pointer rests on no span, the one that the keyboard is on is explained.
   * @param {HTMLElement | null} target
   */
  function hover(target) {
    const wanted = target ?? anchorIn(body.querySelector(".tag:focus-visible"));
    if (wanted !== anchor) open(wanted);
  }

  // Not "pointerover", which also fires when Tab scrolls the text under a still pointer.
  body.addEventListener("pointermove", ({ pointerType, buttons, target }) => {
    if (pointerType === "mouse") hover(buttons ? null : anchorIn(target));
  });
  body.addEventListener("pointerleave", ({ pointerType }) => pointerType === "mouse" && hover(null));
  body.addEventListener("click", ({ target }) => {
    const endsSelection = !getSelection()?.isCollapsed && !closest(target, ".tag");
    if (!endsSelection) choose(anchorIn(target), false);
  });
  body.addEventListener("focusin", ({ target }) => {
    const tag = anchorIn(target);
    // The browser would scroll only after this, and leave the explanation out of sight.
    if (tag?.matches(":focus-visible") && !tag.matches(".current")) tag.scrollIntoView({ block: "nearest" });
    open(tag);
  });
  body.addEventListener("focusout", close);
  body.addEventListener("keydown", (event) => {
    if (!["Enter", " "].includes(event.key) || event.ctrlKey || event.metaKey || !anchorIn(event.target)) return;
    event.preventDefault();
    choose(anchorIn(event.target), true);
  });
  return { node, open, close };
}
