// The groups' rates side by side, with their intervals.

import { button, element, redraw } from "../base/dom.js";
import { counted, whole } from "../base/wording.js";
import {
  chart,
  choices,
  figures,
  menu,
  PARTS,
  rangeText,
  rateCell,
  shape,
  tableName,
  tableOf,
  techniqueMenu,
  VOICE_NAMES,
  VOICES,
  weakNote,
} from "./tables.js";

/** @import { Column, Estimate, Group } from "../types.js" */
/** @import { Cell } from "./tables.js" */

const GROUPS_AT_FIRST = 20;

/** @param {number} factor */
const twoPlaces = (factor) => factor.toFixed(2);
/** @param {number} factor */
const growth = (factor) => `${factor < 1 ? "−" : "+"}${Math.abs(100 * (factor - 1)).toFixed(1)}%`;

/** @type {(title: string, value?: number, low?: number, high?: number) => Cell} */
const factorCell = (title, value, low, high) => ({
  title,
  figure: value === undefined ? "–" : `× ${twoPlaces(value)}`,
  remark: rangeText(low, high, twoPlaces),
});

/** @type {(estimate: Estimate, hasTrend: boolean) => Cell[]} */
function furtherCells(
  { ratio, ratioLow, ratioHigh, trend, trendLow, trendHigh, change, changeLow, changeHigh },
  hasTrend,
) {
  const { reference, period, beforeAfter } = figures;
  const trendCell = {
    title: `Trend a ${period}`,
    figure: trend === undefined ? "–" : growth(trend),
    remark: rangeText(trendLow, trendHigh, growth),
  };
  return [
    ...(reference ? [factorCell(`Ratio to ${reference}`, ratio, ratioLow, ratioHigh)] : []),
    ...(hasTrend ? [trendCell] : []),
    ...(beforeAfter ? [factorCell(`Since ${beforeAfter} / before`, change, changeLow, changeHigh)] : []),
  ];
}

/** @param {Group} group */
function sizeOf({ articles, distinct, reviewed, leftOut }) {
  const reprints = articles - distinct;
  const sizes = [
    counted(articles, "article"),
    reprints && counted(reprints, "reprint"),
    reviewed && `${whole(reviewed)} reviewed`,
  ];
  return [...sizes, leftOut && `${whole(leftOut)} left out`].filter(Boolean).join(", ");
}

/** @type {(groups: Group[], voice: Column, others: Column[]) => Parameters<typeof chart>[2]} */
function rowsOf(groups, voice, others) {
  const ranked = groups.toSorted((a, b) => (b[voice].rate ?? -1) - (a[voice].rate ?? -1));
  /** @param {(estimate: Estimate) => number | undefined} value */
  const largest = (value) =>
    Math.max(
      0,
      ...ranked.flatMap((group) => [value(group[voice]) ?? 0, ...others.map((other) => group[other].rate ?? 0)]),
    );
  // A tiny group's huge interval runs off the edge, so that it does not squash the others.
  const widest = largest((row) => row.high ?? row.rate);
  const edge = Math.min(widest, 2 * largest((row) => row.rate)) || widest || 1;
  const hasTrend = groups.some((group) => group[voice].trend !== undefined);
  return ranked.map((group) => {
    const { rate, low = 0, high, note } = group[voice];
    return {
      name: [element("bdi", {}, group.name), element("small", {}, sizeOf(group)), note && element("small", {}, note)],
      shapes: [
        others.map(
          (other, index) => group[other].rate !== undefined && shape(`dot beside-${index}`, group[other].rate / edge),
        ),
        high !== undefined &&
          shape(high > edge ? "interval cut" : "interval", Math.max(low, 0) / edge, Math.min(high / edge, 1)),
        rate !== undefined && shape("dot", rate / edge),
      ],
      cells: [...[voice, ...others].map((own) => rateCell(own, group[own])), ...furtherCells(group[voice], hasTrend)],
    };
  });
}

export function groupChart() {
  const columns = figures.groupBy.join(" and ");
  const holder = element("div", {});
  const menus = [
    techniqueMenu("groups", figures.tables, draw),
    menu(
      "Whose words",
      "voice",
      VOICES.map((voice) => [voice, VOICE_NAMES[voice]]),
      draw,
    ),
  ];

  function showAll() {
    choices.showsAllGroups = true;
    draw();
  }

  function draw(isWhole = choices.showsAllGroups) {
    const [table, { voice }] = [tableOf(choices.groups), choices];
    const others = PARTS.filter((other) => other !== voice).slice(0, voice === "both" ? 1 : 2);
    const groups = table.groups
      .toSorted((a, b) => b.articles - a.articles)
      .slice(0, isWhole ? Infinity : GROUPS_AT_FIRST);
    const key = others.map((other, index) => ` ${"○◇"[index]}\u00a0${VOICE_NAMES[other]}.`);
    redraw(
      holder,
      element(
        "p",
        { class: "quiet subject" },
        `${tableName(table)}. ●\u00a0${VOICE_NAMES[voice]}, with its 95% interval.`,
        key,
      ),
      groups.length > 0 && chart(`${figures.unit}: ${tableName(table)}`, columns, rowsOf(groups, voice, others)),
      groups.length < table.groups.length &&
        element(
          "p",
          {},
          `The ${groups.length} largest of ${whole(table.groups.length)} groups. `,
          button("Show all", showAll, { class: "link" }),
        ),
      weakNote([table]),
    );
  }

  draw();
  addEventListener("beforeprint", () => draw(true));
  addEventListener("afterprint", () => draw());
  return element(
    "section",
    { id: "groups" },
    element("header", {}, element("h2", {}, `${figures.unit}, by ${columns}`), menus),
    holder,
    element("p", { class: "quiet" }, "Where two intervals overlap widely, the difference may be chance."),
  );
}
