// The report: a summary, and behind its links an article that is drawn only when it is opened.

import { caution } from "../article/cautions.js";
import { APPLIED } from "../article/filters.js";
import { VOICES } from "../article/marks.js";
import { articleView } from "../article/view.js";
import { element } from "../base/dom.js";
import { onLeaving, remembered } from "../base/memory.js";
import { main, pageData } from "../base/page.js";
import { techniqueNames } from "../base/techniques.js";
import { directionOf } from "../base/text.js";
import { counted, decimal, listed, whole } from "../base/wording.js";
import { figureSections, totals } from "./charts.js";
import { pagedList } from "./list.js";
import { figures, PARTS, VOICE_NAMES } from "./tables.js";

/** @import { Article, Child, Filters } from "../types.js" */
/** @import { Heading, Row } from "./list.js" */
/**
 * @typedef {Article & { number: number, id: string, title: string | null, words: number,
 *   columns: [string, string][], warnings: string[] }} Stored
 */

/**
 * @type {{ read: number, leftOut: number, spans: number, foreign: number, model: string | null,
 *   isEnglishOnly: boolean, review: "finished" | "unfinished" | null, offered: Filters[] }}
 */
const summary = pageData("summary");
/** @type {Row[][]} */
const [rows, leftOut] = [pageData("rows"), pageData("leftOut")];
const texts = new Map(/** @type {Stored[]} */ (pageData("texts")).map((article) => [article.number, article]));
const isSingle = summary.read === 1 && summary.leftOut === 0;
const { review } = summary;

const ENGLISH_ONLY = summary.isEnglishOnly && "This model is English-only; --model multilingual reads other languages.";

/** @param {Filters} filters */
function conditionsOf({ techniques, voices, threshold }) {
  if (techniques?.length === 0 || voices?.length === 0) return "of no kind at all";
  const conditions = [
    techniques && `of ${techniqueNames(techniques)}`,
    voices &&
      listed(
        voices.map((voice) => VOICES[voice].where),
        "disjunction",
      ),
    threshold > 0 && `with a score of ${threshold} or more`,
  ];
  return conditions.filter(Boolean).join(", ");
}

/** Every filter that shaped the highlights. */
function filterText() {
  const [applied, offered] = [conditionsOf(APPLIED), summary.offered.map(conditionsOf)];
  const exception = review && APPLIED.threshold > 0 ? ", unless a reader accepted them" : "";
  const where = offered.length > 1 ? " in some articles" : "";
  const sentences = [
    applied && `Filtered: only highlights ${applied}${exception}.`,
    ...offered.map(
      (conditions) => conditions && `Filtered${where}: the reader was offered only suggestions ${conditions}.`,
    ),
  ];
  return sentences.filter(Boolean).join(" ");
}

/** @param {...(string | false)} sentences */
function notice(...sentences) {
  const words = sentences.filter(Boolean).join(" ");
  return words && element("p", { class: "omissions" }, words);
}

function omissions() {
  const { read, foreign } = summary;
  return notice(
    filterText(),
    summary.leftOut > 0 &&
      `Left out of every figure: ${counted(summary.leftOut, "article")}, listed below with the cause.`,
    leftOut.length < summary.leftOut && `That list stops at ${whole(leftOut.length)}.`,
    foreign > 0 && `Not in English, so the model’s measured accuracy does not apply: ${counted(foreign, "article")}.`,
    foreign > 0 && ENGLISH_ONLY,
    texts.size < read &&
      `The figures cover every article that was read, but only the ${whole(texts.size)} with the most highlights can be opened.`,
    rows.length < read && `The list of articles stops at ${whole(rows.length)}.`,
  );
}

/** @param {...Child} own */
function facts(...own) {
  const badge =
    review && element("span", { class: `badge ${review}` }, review === "finished" ? "Reviewed" : "Unfinished review");
  const all = [...own, summary.model && `Model: ${summary.model}`];
  return element(
    "p",
    { class: "facts" },
    badge,
    all.map((fact) => fact && element("bdi", {}, fact)),
  );
}

/** @param {Row} row */
function nameCell(row) {
  const name = element("bdi", {}, row.name);
  const detail = row.title ? row.id : row.opening;
  return element(
    "th",
    { scope: "row" },
    texts.has(row.number) ? element("a", { href: `#article-${row.number}` }, name) : name,
    detail && element("small", {}, element("bdi", {}, detail)),
  );
}

function lists() {
  for (const row of [...rows, ...leftOut]) row.name = row.title ?? (row.id.trim() || `(article ${row.number})`);
  /** @type {Heading[]} */
  const naming = [{ key: "name", title: "Article", cell: nameCell }];
  if (figures.groupBy.length) naming.push({ key: "group", title: figures.groupBy.join(" and ") });
  const dagger = figures.tables[0].isWeak ? " †" : "";
  const voices = PARTS.filter((voice) => rows.every((row) => typeof row[voice] === "number"));
  const measures = [
    { key: "words", title: "Words", format: whole },
    { key: "spans", title: "Highlights", format: whole },
    ...voices.map((voice) => ({ key: voice, title: `${VOICE_NAMES[voice]} per 1,000${dagger}`, format: decimal })),
  ];
  /** @type {Heading} */
  const cause = { key: "error", title: "Cause", cell: (row) => element("td", { class: "error" }, row.error) };
  return [
    {
      id: "articles",
      title: "Articles",
      subject: filterText(),
      rows,
      columns: [...naming, ...measures],
      sortedBy: "spans",
    },
    {
      id: "left-out",
      title: "Left out",
      subject: "Left out.",
      rows: leftOut,
      columns: [...naming, cause],
      sortedBy: "name",
    },
  ].map((list) => list.rows.length > 0 && pagedList(list));
}

function summaryView() {
  const { read, foreign, spans } = summary;
  return element(
    "div",
    { class: "summary" },
    element("h1", {}, "Propaganda techniques"),
    facts(counted(figures.tables[0].total.words, "word")),
    totals(["Articles", whole(read)], ["Highlights", whole(spans)]),
    omissions(),
    caution({ lowestScore: APPLIED.threshold, only: APPLIED.techniques, isForeign: 2 * foreign > read, review }),
    figureSections(),
    lists(),
  );
}

/** @param {Stored} article */
function unfinishedText({ spans }) {
  const unchecked = spans.filter(({ status }) => status === "suggested").length;
  const rest = unchecked
    ? `${whole(unchecked)} of ${counted(spans.length, "highlight")} ${unchecked === 1 ? "is" : "are"} unchecked`
    : "it may lack highlights";
  return `Nobody has finished reviewing this article: ${rest}.`;
}

/** @param {Stored} article */
function articlePage(article) {
  const name = article.title ?? (article.id || `Article ${article.number}`);
  const columns = article.columns.map(([name, value]) => `${name}: ${value}`);
  return element(
    "div",
    {},
    !isSingle && element("a", { href: "#summary", class: "link" }, "← All articles"),
    element("h1", { tabindex: -1, dir: directionOf(name) ?? "ltr" }, name),
    facts(article.title && article.id && `id: ${article.id}`, ...columns, counted(article.words, "word")),
    notice(
      review === "unfinished" && unfinishedText(article),
      filterText(),
      Boolean(article.isForeign) && ENGLISH_ONLY,
    ),
    article.warnings.map((warning) => notice(warning)),
    articleView(article, { review }).node,
  );
}

const overview = isSingle ? null : summaryView();
/** @type {Record<number, number>} By view: the summary, as 0, or an article's number. */
const scrolls = remembered("scrolls", {});
/** @type {number | null} */
let view = null;

function notePlace() {
  if (view !== null) scrolls[view] = scrollY;
}

function navigate() {
  const article = texts.get(isSingle ? 1 : Number(location.hash.replace("#article-", "")));
  const former = view;
  notePlace();
  view = article?.number ?? 0;
  main.replaceChildren(article ? articlePage(article) : (overview ?? ""));
  /** @type {HTMLElement | null} */ (main.querySelector(article ? "h1" : `a[href="#article-${former}"]`))?.focus({
    preventScroll: true,
  });
  scrollTo(0, scrolls[view] ?? 0);
}

onLeaving(notePlace);
history.scrollRestoration = "manual";
addEventListener("hashchange", navigate);
navigate();
