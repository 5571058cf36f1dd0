// The sections of figures that a report and a comparison have in common.

import { element, redraw } from "../base/dom.js";
import { coloured, techniqueOf } from "../base/techniques.js";
import { groupChart } from "./groups.js";
import {
  chart,
  choices,
  figures,
  PARTS,
  rateCell,
  rateText,
  shape,
  tableName,
  tableOf,
  techniqueMenu,
  VOICE_NAMES,
  weakNote,
} from "./tables.js";

/** @import { Table } from "../types.js" */

function techniqueChart() {
  /** @type {(table: Table, parts?: number) => number} */
  const sum = ({ total }, parts = PARTS.length) =>
    PARTS.slice(0, parts).reduce((sum, voice) => sum + (total[voice].rate ?? 0), 0);
  const ranked = figures.tables.filter((table) => table.technique !== null).sort((a, b) => sum(b) - sum(a));
  if (ranked.length === 0) return null;
  const edge = sum(ranked[0]) || 1;
  const rows = ranked.map((table) => ({
    name: element("span", { title: techniqueOf(table.technique).definition }, tableName(table)),
    shapes: PARTS.map((voice, index) =>
      coloured(shape(`bar ${voice}`, sum(table, index) / edge, sum(table, index + 1) / edge), table.technique),
    ),
    cells: PARTS.map((voice) => rateCell(voice, table.total[voice])),
  }));
  const key = [
    PARTS.includes("quoted") && "The pale part of a bar is quoted speech. ",
    PARTS.includes("reported") && "The hollow part is reported speech. ",
  ];
  return element(
    "section",
    { id: "techniques" },
    element("h2", {}, `${figures.unit}, by technique`),
    chart(null, "Technique", rows),
    element("p", { class: "quiet" }, key, "Each rate comes with its 95% interval."),
    weakNote(ranked),
  );
}

function timeChart() {
  const holder = element("div", { class: "over-time" });
  const choice = techniqueMenu(
    "time",
    figures.tables.filter((table) => table.overTime),
    draw,
  );

  // As pictures, in which nothing can run.
  function draw() {
    const table = tableOf(choices.time);
    const pictures = table.overTime?.map((svg, index) =>
      element("img", {
        class: index ? "narrow" : "wide",
        alt: `${tableName(table)} over time`,
        src: `data:image/svg+xml,${encodeURIComponent(svg)}`,
      }),
    );
    redraw(holder, element("p", { class: "quiet subject" }, tableName(table)), pictures);
  }

  draw();
  return element("section", { id: "time" }, element("header", {}, element("h2", {}, "Over time"), choice), holder);
}

/** @param {...string[]} leading Each is a name and its value. */
export function totals(...leading) {
  const table = tableOf(figures.technique);
  const subject = figures.technique ? `${tableName(table)}: ` : "";
  const rates = PARTS.map((voice) => [
    `${subject}${VOICE_NAMES[voice]}, per 1,000 words${table.isWeak && !subject ? " †" : ""}`,
    rateText(table.total[voice].rate),
  ]);
  const tiles = [...leading, ...rates].map(([name, value]) =>
    element("div", {}, element("dt", {}, name), element("dd", {}, value)),
  );
  return element("dl", { class: "totals" }, tiles);
}

export const figureSections = () => [
  element("p", { class: "basis" }, figures.notes.join(" ")),
  figures.groupBy.length > 0 && figures.tables[0].groups.length > 0 && groupChart(),
  figures.tables.some((table) => table.overTime) && timeChart(),
  techniqueChart(),
];
