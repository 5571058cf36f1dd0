// Keys and clicks. A decision brings up the next thing to decide under the same finger, so the
// second half of a double click, tap or press does nothing.

import { closest, isTyping } from "../base/dom.js";

/** @import { Way } from "./steps.js" */
/** @typedef {(() => unknown) | false | null | undefined} Action */

const DOUBLE_CLICK_MILLISECONDS = 500;
const DOUBLE_PRESS_MILLISECONDS = 300;
const SAME_SPOT_PIXELS = 32;

/** @type {{ time: number, x: number, y: number, name?: string } | undefined} */
let lastClick;
/** @type {{ time: number, key: string, isDoubled: boolean } | undefined} */
let lastPress;

/** @param {MouseEvent} click */
function isDoubled({ detail, timeStamp, clientX, clientY }) {
  // Enter or Space made this click.
  if (detail === 0) return lastPress?.isDoubled && timeStamp - lastPress.time < DOUBLE_CLICK_MILLISECONDS;
  if (detail > 1) return true;
  // Not every phone counts its taps.
  if (!lastClick || timeStamp - lastClick.time >= DOUBLE_CLICK_MILLISECONDS) return false;
  return Math.hypot(clientX - lastClick.x, clientY - lastClick.y) < SAME_SPOT_PIXELS;
}

/** @param {MouseEvent} event */
function screenClick(event) {
  const target = closest(event.target, "button, dialog");
  const { control: name, repeats } = target?.dataset ?? {};
  const goesOn = repeats !== undefined && name === lastClick?.name;
  if (target && event.isTrusted && !goesOn && isDoubled(event)) event.stopImmediatePropagation();
  else lastClick = { time: event.timeStamp, x: event.clientX, y: event.clientY, name };
}

/** @param {KeyboardEvent} event */
function notePress({ key, repeat, timeStamp }) {
  const isSoon = lastPress?.key === key && timeStamp - lastPress.time < DOUBLE_PRESS_MILLISECONDS;
  lastPress = { time: timeStamp, key, isDoubled: repeat || isSoon };
}

/** @type {(action: () => unknown) => () => unknown} */
export const oncePerPress = (action) => () => lastPress?.isDoubled || action();

/**
 * On a keyboard of another script, a key keeps the meaning of its place.
 * @param {KeyboardEvent} event
 */
function nameOf({ key, code }) {
  if (key.length > 1) return key;
  return (key > "\u024f" && code.startsWith("Key") ? code[3] : key).toLowerCase();
}

/**
 * A button with `data-repeats` may still be pressed again and again.
 * @param {(name: string, event: KeyboardEvent) => Action} actionOf What a key does now, if anything.
 * @param {(way: Way) => void} reverse
 */
export function listenForGestures(actionOf, reverse) {
  addEventListener("click", screenClick, true);
  addEventListener("keydown", notePress, true);
  addEventListener("keydown", (event) => {
    if (event.altKey || event.defaultPrevented || isTyping(event)) return;
    const [name, isChord] = [nameOf(event), event.ctrlKey || event.metaKey];
    if (name.startsWith("Arrow") && closest(event.target, "input")) return;
    const isHistory = isChord ? name === "z" || name === "y" : name === "u";
    const action = isHistory
      ? () => reverse(event.shiftKey || name === "y" ? "redo" : "undo")
      : !isChord && actionOf(name, event);
    if (!action) return;
    event.preventDefault();
    action();
  });
}
