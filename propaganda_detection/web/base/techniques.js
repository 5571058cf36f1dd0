// Each technique's name, definition and colour.

import { element } from "./dom.js";
import { pageData } from "./page.js";
import { listed } from "./wording.js";

/** @typedef {{ label?: string, name: string, slot: number, definition?: string, example?: string }} Technique */
/** @typedef {string | null} Label */

const COLOURS = 7;
/** @type {Technique[]} */
const KNOWN = pageData("techniques");
/** @type {Map<Label | undefined, Technique>} */
const TECHNIQUES = new Map(KNOWN.map((entry) => [entry.label, entry]));

/** @type {(label: Label) => Technique} */
export const techniqueOf = (label) => TECHNIQUES.get(label) ?? { name: label ?? "Any technique", slot: COLOURS - 1 };

/** @param {Label[]} labels */
export const techniqueNames = (labels) => listed(labels.map((label) => techniqueOf(label).name));

/** @param {Label} label */
const colourOf = (label) => `var(--colour-${techniqueOf(label).slot % COLOURS})`;

/**
 * Few colours stay apart for every reader, so each is used twice: solid, then dashed.
 * @param {Label} label
 */
export function strokeOf(label) {
  const colour = colourOf(label);
  const isDashed = Math.floor(techniqueOf(label).slot / COLOURS) % 2 === 1;
  return isDashed
    ? `repeating-linear-gradient(90deg, ${colour} 0 5px, transparent 5px 8px)`
    : `linear-gradient(${colour}, ${colour})`;
}

/** @type {(node: HTMLElement, label: Label) => HTMLElement} */
export function coloured(node, label) {
  node.style.setProperty("--colour", colourOf(label));
  node.style.setProperty("--stroke", strokeOf(label));
  return node;
}

/** @param {Label} label */
export const swatch = (label) => coloured(element("span", { class: "swatch" }), label);
