// The figures of a comparison, and what its charts and lists share.

import { element } from "../base/dom.js";
import { remembered } from "../base/memory.js";
import { pageData } from "../base/page.js";
import { techniqueNames } from "../base/techniques.js";
import { decimal } from "../base/wording.js";

/** @import { Child, Column, Estimate, Figures, Table } from "../types.js" */
/** @typedef {{ title: string, figure: string, remark?: string | false }} Cell */

/** @type {Figures} Its `tables` have the rates of all techniques together, and then those of each. */
export const figures = pageData("figures");
export const VOICE_NAMES = { own: "Own voice", quoted: "Quoted", reported: "Reported", both: "All voices" };
export const VOICES = figures.voices;
/** Those that add up to the whole. */
export const PARTS = VOICES.length > 1 ? VOICES.filter((voice) => voice !== "both") : VOICES;

export const choices = remembered("figures", {
  groups: figures.technique ?? null,
  time: figures.technique ?? null,
  voice: figures.voice,
  showsAllGroups: false,
});

/** @type {(technique?: string | null) => Table} */
export const tableOf = (technique) =>
  figures.tables.find((table) => table.technique === technique) ?? figures.tables[0];

/** @param {Table} table */
export function tableName({ technique, isWeak }) {
  const labels = technique === null ? figures.only : [technique];
  return (labels.length ? techniqueNames(labels) : "All techniques") + (isWeak ? " †" : "");
}

/** @param {Table[]} tables */
export const weakNote = (tables) =>
  tables.some((table) => table.isWeak) && element("p", { class: "quiet" }, figures.weakNote);

/** @param {number} [rate] */
export const rateText = (rate) => (rate === undefined ? "–" : decimal(rate));

/** @type {(low: number | undefined, high: number | undefined, format: (value: number) => string) => string | false} */
export const rangeText = (low, high, format) =>
  low !== undefined && high !== undefined && `${format(low)} to ${format(high)}`;

/** @type {(voice: Column, estimate: Estimate) => Cell} */
export const rateCell = (voice, { rate, low, high }) => ({
  title: VOICE_NAMES[voice],
  figure: rateText(rate),
  remark: rangeText(low, high, decimal) || "too few",
});

/**
 * The head is repeated on every printed sheet, so on paper it starts with the table's `subject`.
 * @type {(subject: Child, cells: HTMLElement[]) => HTMLElement}
 */
export function tableHead(subject, cells) {
  const running = element("tr", { class: "printed" }, element("th", { colspan: cells.length }, subject));
  return element("thead", {}, subject && running, element("tr", {}, cells));
}

/**
 * A chart is a table, so that its numbers can be read out and copied.
 * @type {(subject: Child, heading: string, rows: { name: Child, shapes: Child, cells: Cell[] }[]) => HTMLElement}
 */
export function chart(subject, heading, rows) {
  const titles = rows[0].cells.map(({ title }) => element("th", { scope: "col", class: "figure" }, title));
  const head = [element("th", { scope: "col" }, heading), element("td", { class: "plot" }), ...titles];
  /** @type {(cell: Cell, index: number) => HTMLElement} */
  const cellOf = ({ title, figure, remark }, index) =>
    element(
      "td",
      { class: index ? "detail" : "figure", "data-title": title },
      element("span", {}, figure),
      remark && element("small", {}, remark),
    );
  const body = rows.map(({ name, shapes, cells }) =>
    element(
      "tr",
      {},
      element("th", { scope: "row" }, name),
      element("td", { class: "plot" }, element("div", {}, shapes)),
      cells.map(cellOf),
    ),
  );
  const table = element("table", { class: "chart" }, tableHead(subject, head), element("tbody", {}, body));
  table.style.setProperty("--figures", String(titles.length));
  return table;
}

/** @type {(kind: string, from: number, to?: number) => HTMLElement} */
export function shape(kind, from, to) {
  const node = element("span", { class: kind });
  node.style.left = `${from * 100}%`;
  if (to !== undefined) node.style.width = `${(to - from) * 100}%`;
  return node;
}

/**
 * @template {"groups" | "time" | "voice"} Setting
 * @param {string} title
 * @param {Setting} setting
 * @param {[typeof choices[Setting], string][]} entries Each value with its words.
 * @param {() => void} onChange
 */
export function menu(title, setting, entries, onChange) {
  if (!entries.some(([value]) => value === choices[setting])) choices[setting] = entries[0][0];
  const options = entries.map(([value, name]) => element("option", { selected: value === choices[setting] }, name));
  const select = element("select", { "aria-label": title, hidden: entries.length < 2 }, options);
  select.addEventListener("change", () => {
    choices[setting] = entries[select.selectedIndex][0];
    onChange();
  });
  return select;
}

/** @type {(setting: "groups" | "time", tables: Table[], onChange: () => void) => HTMLElement} */
export function techniqueMenu(setting, tables, onChange) {
  // With one technique in the report, "all" would repeat it.
  const distinct = tables.filter((table) => table.technique === null || figures.only.length !== 1);
  return menu(
    "Technique",
    setting,
    distinct.map((table) => [table.technique, tableName(table)]),
    onChange,
  );
}
