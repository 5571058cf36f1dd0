// The only way that pages make elements. Strings become text nodes, never markup.

/** @import { Child } from "../types.js" */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: any) => unknown)>} Attributes */

/** @type {(child: Child) => (Node | string)[]} */
const flattened = (child) => (Array.isArray(child) ? child.flatMap(flattened) : child ? [child] : []);

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {...Child} children
 */
export function element(tag, attributes, ...children) {
  const node = document.createElement(tag);
  // After Back, a browser would refill a field without telling the page.
  if (["input", "select", "textarea"].includes(tag)) node.setAttribute("autocomplete", "off");
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name.slice(2), value);
    else if (value !== false && value !== undefined) node.setAttribute(name, value === true ? "" : String(value));
  }
  for (const child of flattened(children)) node.append(child);
  return node;
}

/** @type {(content: Child, onclick: (event: MouseEvent) => unknown, attributes?: Attributes) => HTMLButtonElement} */
export const button = (content, onclick, attributes = {}) =>
  element("button", { type: "button", onclick, ...attributes }, content);

/**
 * A button that keeps the focus when it is drawn again. Unlike a disabled one, an idle one can hold it.
 * @param {string} name
 * @param {Child} content
 * @param {() => unknown} action
 * @param {{ key?: string, isIdle?: boolean } & Attributes} options
 */
export function control(name, content, action, { key, isIdle = false, ...attributes } = {}) {
  const hint = key && element("kbd", { "aria-hidden": "true" }, key);
  return button([content, hint], () => isIdle || action(), {
    "data-control": name,
    "aria-keyshortcuts": key,
    "aria-disabled": isIdle && "true",
    ...attributes,
  });
}

/** @type {(holder: Element, name: string) => HTMLElement | null} */
export const controlIn = (holder, name) => holder.querySelector(`[data-control="${CSS.escape(name)}"]`);

/** @type {(target: EventTarget | null, selector: string) => HTMLElement | null} */
export const closest = (target, selector) => (target instanceof Element ? target.closest(selector) : null);

/** @type {(event: KeyboardEvent) => boolean} */
export const isTyping = ({ target }) => Boolean(closest(target, "textarea, select, input[type=search], dialog"));

/** @type {(holder: Element, change: () => void) => void} */
function keepingFocus(holder, change) {
  const name = holder.contains(document.activeElement) && document.activeElement?.getAttribute("data-control");
  change();
  // Never another button: Enter would then do what she did not choose.
  if (name) (controlIn(holder, name) ?? closest(holder, "[tabindex]"))?.focus({ preventScroll: true });
}

/** @type {(holder: Element, ...children: Child[]) => void} */
export const redraw = (holder, ...children) =>
  keepingFocus(holder, () => holder.replaceChildren(...flattened(children)));

/**
 * Leaves the children that look the same, so their actions must not hold a state. A button that is
 * replaced while it is pressed loses its click, and a server may answer at any time.
 * @type {(holder: Element, ...children: Child[]) => void}
 */
export function refresh(holder, ...children) {
  const [stale, fresh] = [[...holder.childNodes], flattened(children)];
  keepingFocus(holder, () => {
    for (const [index, node] of fresh.entries()) {
      if (!stale[index]) holder.append(node);
      else if (typeof node === "string" || !stale[index].isEqualNode(node)) stale[index].replaceWith(node);
    }
    for (const node of stale.slice(fresh.length)) node.remove();
  });
}
