// The article view in a notebook. It takes the place of the plain highlights beside its frame.

import { articleView } from "./article/view.js";
import { main, pageData } from "./base/page.js";

const MAX_FRAME_HEIGHT = 900;

/**
 * Light ink means a dark theme. The paper is that of the nearest pane that has any.
 * @param {HTMLElement} frame
 */
function followTheme(frame) {
  const [red, green, blue] = parent
    .getComputedStyle(frame)
    .color.match(/[\d.]+/g)
    ?.map(Number) ?? [0, 0, 0];
  /** @type {(pane: HTMLElement | null) => string} */
  const paperOf = (pane) => {
    const paper = pane ? parent.getComputedStyle(pane).backgroundColor : "";
    return pane && paper === "rgba(0, 0, 0, 0)" ? paperOf(pane.parentElement) : paper;
  };
  const { style } = document.documentElement;
  style.colorScheme = red + green + blue > 382 ? "dark" : "light";
  style.setProperty("--paper", paperOf(frame));
}

/** @param {HTMLElement} frame */
function takeOver(frame) {
  /** @type {HTMLElement} */ (frame.previousElementSibling).style.display = "none";
  frame.style.display = "block";
  main.classList.add("framed");
  main.append(articleView(pageData("article")).node);
  new ResizeObserver(() => {
    frame.style.height = `${Math.min(main.offsetHeight + 1, MAX_FRAME_HEIGHT)}px`;
  }).observe(main);
  followTheme(frame);
  // However a notebook changes its theme, the frame's colour changes, and that ends a transition.
  frame.style.transition = "color 50ms";
  frame.ontransitionend = () => followTheme(frame);
}

if (frameElement) takeOver(/** @type {HTMLElement} */ (frameElement));
