// A list to sort and filter. Only one page of it is in the document, except on paper.

import { button, element, redraw } from "../base/dom.js";
import { remembered } from "../base/memory.js";
import { whole } from "../base/wording.js";
import { tableHead } from "./tables.js";

/** @typedef {{ number: number } & Record<string, any>} Row */
/**
 * A `key` of the rows, with a `format` if it holds figures.
 * @typedef {{ key: string, title: string, format?: (value: number) => string, cell?: (row: Row) => HTMLElement }} Heading
 */

const ROWS_PER_PAGE = 50;
const collator = new Intl.Collator("en", { numeric: true });
/** @type {Record<string, string>} These have no accent that comes off. */
const PLAIN = { "‘": "'", "’": "'", "“": '"', "”": '"', ø: "o", ł: "l", đ: "d", ı: "i", ß: "ss" };

/** @param {string} words */
const searchable = (words) =>
  words
    .toLowerCase()
    .normalize("NFKD")
    .replace(/\p{Mn}|[‘’“”øłđıß]/gu, (character) => PLAIN[character] ?? "");

/**
 * Every word must be there, in any order and however its accents were typed.
 * @type {(rows: Row[], query: string) => Row[]}
 */
function matching(rows, query) {
  const wanted = searchable(query).split(/\s+/).filter(Boolean);
  if (!wanted.length) return rows;
  return rows.filter((row) => {
    row.searched ??= searchable([row.title, row.id, row.group, row.opening, row.error].join("\n"));
    return wanted.every((word) => row.searched.includes(word));
  });
}

/** @type {(row: Row, column: Heading) => HTMLElement} */
function cellOf(row, { key, title, format, cell }) {
  if (format) return element("td", { class: "figure", "data-title": title }, format(row[key]));
  return cell?.(row) ?? element("td", {}, element("bdi", {}, row[key]));
}

/**
 * `subject` heads every printed sheet.
 * @param {{ id: string, title: string, subject: string, rows: Row[], columns: Heading[], sortedBy: string }} list
 */
export function pagedList({ id, title, subject, rows, columns, sortedBy }) {
  /** @param {string} key */
  const hasFigures = (key) => columns.some((column) => column.key === key && column.format);
  const state = remembered(id, { key: sortedBy, isDescending: hasFigures(sortedBy), wanted: "", first: 0 });
  const headings = columns.map(({ key, title, format }) => {
    // A browser does not repeat a button on each sheet.
    const printed = element("span", { class: "printed" }, title);
    return element(
      "th",
      { scope: "col", class: format && "figure" },
      button(title, () => sortBy(key)),
      printed,
    );
  });
  const search = element("input", {
    type: "search",
    value: state.wanted,
    placeholder: "Filter the list",
    "aria-label": `Filter the list: ${title}`,
    spellcheck: "false",
  });
  search.addEventListener("input", () => show({ wanted: search.value, first: 0 }));
  const running = element("span", {});
  const body = element("tbody", {});
  const position = element("span", { role: "status" });
  const previous = button("Previous", () => turnBy(-ROWS_PER_PAGE));
  const next = button("Next", () => turnBy(ROWS_PER_PAGE));
  const table = element("table", { class: "list", tabindex: -1 }, tableHead(running, headings), body);
  const section = element(
    "section",
    { id },
    element("header", {}, element("h2", {}, title), search),
    table,
    element("nav", { class: "pager", "aria-label": `Pages: ${title}` }, position, previous, next),
  );

  /**
   * Figures start with the largest, and names with A. A second click turns the order round.
   * @param {string} key
   */
  function sortBy(key) {
    Object.assign(state, { key, isDescending: key === state.key ? !state.isDescending : hasFigures(key) });
    sort();
    show({ first: 0 });
  }

  function sort() {
    const { key, isDescending } = state;
    /** @type {(a: any, b: any) => number} */
    const compare = hasFigures(key) ? (a, b) => a - b : collator.compare;
    rows.sort((a, b) => (isDescending ? -1 : 1) * compare(a[key], b[key]) || a.number - b.number);
    for (const [index, heading] of headings.entries()) {
      heading.ariaSort = columns[index].key === key ? (isDescending ? "descending" : "ascending") : null;
    }
  }

  /** @param {number} step */
  function turnBy(step) {
    show({ first: state.first + step });
    table.focus({ preventScroll: true });
    section.scrollIntoView();
  }

  /** @param {Partial<typeof state>} [change] */
  function show(change, length = ROWS_PER_PAGE) {
    Object.assign(state, change);
    const [found, wanted] = [matching(rows, state.wanted), state.wanted.trim()];
    const first = state.first < found.length && length < Infinity ? state.first : 0;
    const page = found.slice(first, first + length);
    redraw(
      body,
      page.map((row) =>
        element(
          "tr",
          {},
          columns.map((column) => cellOf(row, column)),
        ),
      ),
    );
    running.textContent = [subject, wanted && `Only rows that contain “${wanted}”.`].filter(Boolean).join(" ");
    position.textContent = page.length
      ? `${whole(first + 1)} to ${whole(first + page.length)} of ${whole(found.length)}`
      : "No article matches";
    previous.disabled = first === 0;
    next.disabled = first + length >= found.length;
    previous.hidden = next.hidden = previous.disabled && next.disabled;
  }

  sort();
  show();
  addEventListener("beforeprint", () => show({}, Infinity));
  addEventListener("afterprint", () => show());
  return section;
}
