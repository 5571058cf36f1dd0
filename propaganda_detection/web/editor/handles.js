// Two knobs on the current highlight, which drag its ends with a mouse or a finger. The text is not
// drawn again until the drop, so no word moves from under the pointer.

import { element, redraw } from "../base/dom.js";
import { directionOf, haveSameBounds } from "../base/text.js";
import { stretched } from "./words.js";

/** @import { Bounds, Side } from "../types.js" */
/** @import { Sight, View } from "./sight.js" */
/** @import { Words } from "./words.js" */

// A hand that only presses a knob still shakes.
const SLACK_PIXELS = 3;

/**
 * @param {View} view
 * @param {Words} words
 * @param {Sight} sight
 * @param {() => Bounds | null | undefined} spanNow
 * @param {(bounds: Bounds) => void} onDrop
 */
export function handlesFor(view, words, sight, spanNow, onDrop) {
  const preview = element("div", { class: "preview" });
  const knobs = { start: knobOf("start"), end: knobOf("end") };
  /** @type {{ span: Bounds, bounds: Bounds, from: PointerEvent, line: DOMRect } | null} */
  let drag = null;

  /** @param {Side} side */
  function knobOf(side) {
    const node = element("div", { class: `handle ${side}`, title: `Drag to move the ${side}`, hidden: true });
    node.addEventListener("pointerdown", (event) => {
      const span = spanNow();
      if (event.button !== 0 || !span) return;
      event.preventDefault();
      drag = { span, bounds: span, from: event, line: node.getBoundingClientRect() };
      node.setPointerCapture(event.pointerId);
    });
    node.addEventListener("pointermove", ({ clientX, clientY }) => {
      if (!drag) return;
      const { span, from, line } = drag;
      const [across, down] = [clientX - from.clientX, clientY - from.clientY];
      if (Math.hypot(across, down) < SLACK_PIXELS && drag.bounds === span) return;
      view.node.classList.add("dragging");
      // The knob is off the line, so that a finger does not hide the words.
      const word = sight.wordAt(line.left + line.width / 2 + across, line.top + line.height / 2 + down);
      drag.bounds = stretched(span, side, word) ?? drag.bounds;
      place();
    });
    for (const type of ["pointerup", "pointercancel"]) {
      node.addEventListener(type, () => {
        const moved = type === "pointerup" && drag && !haveSameBounds(drag.span, drag.bounds) && drag.bounds;
        drag = null;
        view.node.classList.remove("dragging");
        if (moved) onDrop(moved);
        place();
      });
    }
    return node;
  }

  /**
   * Each knob goes by the one character at its end, whichever way the others run.
   * @type {(bounds: Bounds, side: Side) => DOMRect | undefined}
   */
  function edgeOf({ start, end }, side) {
    const character = side === "start" ? { start, end: start + 1 } : { start: end - 1, end };
    const box = view.geometry.rectsOf(character).at(side === "start" ? 0 : -1);
    const nearest = words.quote({ start: side === "start" ? start : Math.max(start, end - 3), end: character.end });
    const letter = nearest.match(/([\p{L}\p{N}])\p{M}*$/u)?.[1];
    const isLeftward = letter ? directionOf(letter) === "rtl" : sight.isCurrentLeftward();
    return box && new DOMRect((side === "start") === isLeftward ? box.right : box.left, box.top, 0, box.height);
  }

  /** @type {(node: HTMLElement, box: DOMRect) => HTMLElement} */
  function moveTo(node, { left, top, width, height }) {
    const frame = view.node.getBoundingClientRect();
    const sizes = { left: left - frame.left, top: top - frame.top, width: width || 2, height };
    for (const [name, size] of Object.entries(sizes)) node.style.setProperty(name, `${size}px`);
    return node;
  }

  function place() {
    const bounds = drag?.bounds ?? spanNow();
    for (const side of /** @type {Side[]} */ (["start", "end"])) {
      const edge = bounds && edgeOf(bounds, side);
      knobs[side].hidden = !edge;
      if (edge) moveTo(knobs[side], edge);
    }
    redraw(preview, drag && view.geometry.rectsOf(drag.bounds).map((box) => moveTo(element("div", {}), box)));
  }

  view.node.append(preview, knobs.start, knobs.end);
  const observer = new ResizeObserver(place);
  for (const node of [view.node, view.body]) observer.observe(node);
  return { place };
}
