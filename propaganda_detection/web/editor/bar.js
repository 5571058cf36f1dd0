// The top of the window, wherever she has scrolled to: notices, and under them the page's buttons.

import { button, control, element, redraw } from "../base/dom.js";

/** @import { Child } from "../types.js" */
/** @import { History, Way } from "./steps.js" */

export const alerts = element("div", { class: "alerts", role: "alert" });
export const bar = element("nav", { class: "top-bar", "aria-label": "Review", hidden: true });

/** @type {Map<string, HTMLElement>} */
const notices = new Map();

/**
 * Shows a notice in place of the last of its name. With no content, takes that away.
 * @type {(name: string, ...content: Child[]) => void}
 */
export function notify(name, ...content) {
  const notice = element("div", { class: "alert" }, content);
  // Only when it changes, or a screen reader would hear it again at every retry.
  if (notice.textContent === (notices.get(name)?.textContent ?? "")) return;
  if (notice.textContent) notices.set(name, notice);
  else notices.delete(name);
  redraw(alerts, [...notices.values()]);
}

/** @type {(words?: string | null) => void} */
export const complain = (words) =>
  notify("failure", words && [element("p", {}, words), button("OK", () => complain())]);

/** @type {(history: History, reverse: (way: Way) => void) => Child} */
export function historyButtons(history, reverse) {
  /** @type {(way: Way, sign: string, title: string) => Child} */
  const buttonOf = (way, sign, title) =>
    control(
      way,
      [element("span", { class: "sign" }, sign), element("span", { class: "word" }, title)],
      () => reverse(way),
      {
        "aria-label": title,
        "data-repeats": true,
        class: way,
        isIdle: !history.can(way),
      },
    );
  return [buttonOf("undo", "↶", "Undo"), buttonOf("redo", "↷", "Redo")];
}

// What stays in view stays below the notices.
new ResizeObserver(() => document.documentElement.style.setProperty("--alerts", `${alerts.offsetHeight}px`)).observe(
  alerts,
);
