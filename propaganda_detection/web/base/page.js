// The page's root, and the data that Python wrote into it.

export const main = /** @type {HTMLElement} */ (document.querySelector("main"));

/** @param {string} name */
export function pageData(name) {
  return JSON.parse(document.getElementById(`data-${name}`)?.textContent ?? "null");
}

export const NARROW = matchMedia("screen and (max-width: 48rem)");
