// The review that this tab belongs to, and what its server sends.

import { element } from "../base/dom.js";
import { pageData } from "../base/page.js";

/** @import { Decision, Mark } from "../types.js" */
/** @typedef {{ total: number, done: number, first: string, next: string | null }} Progress */
/**
 * @typedef {{ key: string, number: number, id: string, title: string | null, opening: string,
 *   facts: [string, string][], status: "new" | "started" | "done" }} Row
 */
/**
 * @typedef {{ key: string, spans: Record<string, Decision>, about: Record<string, Partial<Mark>>,
 *   done: boolean, progress: Progress }} Saved
 */
/**
 * @typedef {Row & Saved & { text: string, isForeign: boolean, labelledBy: string | null,
 *   previous: string | null, following: string | null }} Opened
 */

/**
 * @type {{ id: string, file: string, progress: Progress,
 *   sample: { groupBy: string[], perGroup: number, population: number, least: number } | null }}
 */
export const REVIEW = pageData("review");

/** @param {string} key */
export const addressOf = (key) => `#article-${key}`;

/** @param {Row} row */
export const nameOf = ({ title, id, number }) =>
  title || (id === "" ? `Article ${number}` : /^\d+$/.test(id) ? `Article ${id}` : id);

/** @param {Row} row */
export const factsOf = ({ facts }) => facts.map(([name, value]) => element("bdi", {}, `${name}: ${value}`));
