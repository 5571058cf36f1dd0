// The list of articles, which the server searches and sends a page at a time.

import { button, control, element, redraw } from "../base/dom.js";
import { remembered } from "../base/memory.js";
import { counted, listed, whole } from "../base/wording.js";
import { complain } from "../editor/bar.js";
import { causeOf } from "../editor/requests.js";
import { downloadSaved, fetchSaved } from "./saving.js";
import { addressOf, factsOf, nameOf, REVIEW } from "./session.js";

/** @import { Progress, Row } from "./session.js" */

const ARTICLE_STATUS = { new: "To do", started: "Started", done: "✓ Done" };
const KINDS = { all: "All", left: "Not done", done: "Done" };
const place = remembered("list", { query: "", show: "all", start: 0 });

function sampleNote() {
  if (!REVIEW.sample) return null;
  const { perGroup, groupBy, population, least } = REVIEW.sample;
  const size = groupBy.length
    ? `up to ${whole(perGroup)} for each ${listed(groupBy)}`
    : whole(Math.min(perGroup, population));
  return element(
    "p",
    { class: "quiet" },
    `A random sample: ${size}, out of ${counted(population, "article")}. Read them in this order. `,
    groupBy.length > 0 && "Each article’s group is hidden, so that it cannot sway you. ",
    `To correct the model’s rates takes at least ${least}${groupBy.length ? " of each group" : ""}, or all that there are.`,
  );
}

/** @param {Row} row */
const listRow = (row) =>
  element(
    "li",
    {},
    element("span", { class: "quiet number" }, whole(row.number)),
    element(
      "div",
      {},
      element("a", { href: addressOf(row.key), dir: "auto" }, nameOf(row)),
      element("small", { dir: "auto", class: "opening" }, row.opening),
      element("small", { class: "facts" }, factsOf(row)),
    ),
    element("span", { class: `stage ${row.status}` }, ARTICLE_STATUS[row.status]),
  );

/** @param {Progress} progress */
function overviewOf({ total, done, next }) {
  const allDone = total === 1 ? "The article is done" : `All ${whole(total)} articles are done`;
  return [
    element("h1", { tabindex: -1 }, next ? `${counted(total - done, "article")} left` : allDone),
    element("progress", { max: total, value: done, "aria-label": "Articles done" }),
    element(
      "p",
      { class: "quiet" },
      `${whole(done)} of ${whole(total)} done. Your decisions are in `,
      element("code", {}, REVIEW.file),
      ".",
    ),
    sampleNote(),
    element(
      "div",
      { class: "actions" },
      next &&
        button(done ? "Go on reviewing" : "Start reviewing", () => location.assign(addressOf(next)), {
          class: "primary",
        }),
      done > 0 &&
        button(`Download a report of ${counted(done, "finished article")}`, () => downloadSaved(null), {
          class: !next && "primary",
        }),
    ),
  ];
}

export async function listView() {
  const overview = element("div", {});
  const rows = element("ol", { class: "articles" });
  const pager = element("div", { class: "turning" });
  const prompt = "Search titles and ids";
  const search = element("input", { type: "search", placeholder: prompt, "aria-label": prompt, value: place.query });
  const options = Object.entries(KINDS).map(([value, name]) =>
    element("option", { value, selected: value === place.show }, name),
  );
  const show = element("select", { "aria-label": "Show" }, options);
  const tools = element("div", { class: "tools" }, search, show);
  let requests = 0;

  /** @param {unknown} error */
  const fail = (error) => complain(`No list: ${causeOf(error)}.`);
  /** @type {(name: string, to: number, isIdle: boolean) => HTMLElement} */
  const turn = (name, to, isIdle) =>
    control(name, name, () => load(to).then(() => tools.scrollIntoView(), fail), { isIdle, "data-repeats": true });

  /** @param {number} from */
  async function load(from) {
    const request = ++requests;
    /** @type {{ rows: Row[], start: number, pageSize: number, matches: number, progress: Progress }} */
    const page = await fetchSaved(
      "list",
      Object.assign(place, { query: search.value.toWellFormed(), show: show.value, start: from }),
    );
    if (request !== requests) return;
    const { start, matches, pageSize } = page;
    const end = start + page.rows.length;
    redraw(overview, overviewOf(page.progress));
    redraw(rows, page.rows.map(listRow));
    redraw(
      pager,
      element(
        "span",
        { role: "status" },
        matches ? `${whole(start + 1)}–${whole(end)} of ${whole(matches)}` : "No article matches",
      ),
      matches > pageSize && [turn("Previous", start - pageSize, start === 0), turn("Next", end, end === matches)],
    );
  }

  tools.addEventListener("input", () => load(0).catch(fail));
  await load(place.start);
  return element("div", { class: "overview" }, overview, tools, rows, pager);
}
