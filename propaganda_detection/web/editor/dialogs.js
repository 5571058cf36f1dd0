// Questions that need an answer before she goes on.

import { button, element } from "../base/dom.js";
import { pageData } from "../base/page.js";
import { swatch, techniqueOf } from "../base/techniques.js";
import { directionOf } from "../base/text.js";
import { shortened } from "../base/wording.js";

/** @import { Attributes } from "../base/dom.js" */
/** @import { Child } from "../types.js" */

/** @type {string[]} */
const LABELS = pageData("labels");

/** @param {string} words */
export const quotation = (words) => element("blockquote", { dir: directionOf(words) ?? "ltr" }, shortened(words, 160));

/**
 * Resolves to the value of the chosen button, or to null.
 * @param {string} title
 * @param {Child} introduction
 * @param {[value: string, content: Child, attributes?: Attributes][]} choices
 * @returns {Promise<string | null>}
 */
export function ask(title, introduction, choices, kind = "") {
  const dialog = element("dialog", { class: kind, "aria-label": title });
  const buttons = choices.map(([value, content, attributes]) => button(content, () => dialog.close(value), attributes));
  const cancel = button("Cancel", () => dialog.close(), { class: "link" });
  dialog.append(
    element("header", {}, element("h2", {}, title), cancel, introduction),
    element("div", { class: "choices" }, buttons),
  );
  dialog.addEventListener("click", ({ target }) => target === dialog && dialog.close());
  dialog.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const here = buttons.indexOf(/** @type {HTMLButtonElement} */ (document.activeElement));
    const onward = [...buttons.slice(here + 1), ...buttons.slice(0, here + 1)];
    const byLetter = () => onward.find((node) => node.textContent[0].toLowerCase() === event.key.toLowerCase());
    const target = { ArrowDown: onward[0], ArrowUp: onward.at(-2) }[event.key] ?? byLetter();
    if (!target) return;
    event.preventDefault();
    target.focus();
  });
  document.body.append(dialog);
  dialog.showModal();
  (buttons.find((node) => node.ariaCurrent) ?? buttons[0]).focus();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue || null);
    });
  });
}

/** @type {(words: string, currentLabel?: string | null) => Promise<string | null>} */
export function askTechnique(words, currentLabel) {
  /** @type {(label: string) => [string, Child, Attributes]} */
  const choiceOf = (label) => {
    const { name, definition } = techniqueOf(label);
    const content = [
      element("strong", {}, swatch(label), element("bdi", {}, name)),
      definition && element("small", {}, definition),
    ];
    return [label, content, { "aria-current": label === currentLabel && "true" }];
  };
  return ask("Which technique is this?", quotation(words), LABELS.map(choiceOf), "techniques");
}
