// What lasts through a reload or Back, in this tab alone.

import { pageData } from "./page.js";

// A report that is made again is another edition, and starts as its command asked. A notebook has none.
const EDITION = pageData("edition");
/** @type {[key: string, part: object][]} */
const parts = [];
/** @type {(() => unknown)[]} */
const notes = [];

/** @param {() => void} action */
function succeeds(action) {
  try {
    action();
    return true;
  } catch {
    return false; // Storage is full, or the browser forbids it.
  }
}

/**
 * An object to change in place. If room runs out, those that come first are kept.
 * @template {object} Part
 * @param {string} name
 * @param {Part} part What it holds on a first visit.
 */
export function remembered(name, part, { comesFirst = false } = {}) {
  if (!EDITION) return part;
  const key = `propaganda ${location.pathname} ${EDITION} ${name}`;
  succeeds(() => Object.assign(part, JSON.parse(sessionStorage.getItem(key) ?? "{}")));
  parts.splice(comesFirst ? 0 : parts.length, 0, [key, part]);
  return part;
}

/**
 * For what is noted only as she leaves.
 * @param {() => unknown} note
 */
export const onLeaving = (note) => notes.push(note);

/** Whether all of it could be stored. */
export function storeMemory() {
  for (const [key] of parts) succeeds(() => sessionStorage.removeItem(key));
  return parts.map(([key, part]) => succeeds(() => sessionStorage.setItem(key, JSON.stringify(part)))).every(Boolean);
}

// A phone may discard a hidden tab without another word.
for (const type of ["pagehide", "visibilitychange"]) {
  addEventListener(type, () => {
    for (const note of notes) note();
    storeMemory();
  });
}
