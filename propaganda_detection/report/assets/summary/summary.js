// The report: a summary, and behind its links an article that is drawn only when it is opened.

const summary = pageData("summary");
const [rows, leftOut] = [pageData("rows"), pageData("leftOut")];
const texts = new Map(pageData("texts").map((article) => [article.number, article]));
const isSingle = summary.read === 1 && summary.leftOut === 0;

const nameOf = (row) => row.title ?? (row.id.trim() || `(article ${row.number})`);

// Every filter that shaped the highlights, as one sentence.
function filterText() {
  const { only } = figures;
  const conditions = [
    only.length > 0 && `of ${techniqueNames(only)}`,
    summary.quoted !== null && (summary.quoted ? "in quotation marks" : "outside quotation marks"),
    THRESHOLD > 0 && `with a score of ${THRESHOLD} or more`,
  ].filter(Boolean);
  return conditions.length > 0 ? `Filtered: only highlights ${conditions.join(", ")}.` : "";
}

const ENGLISH_ONLY = summary.isEnglishOnly && "This model is English-only; --model multilingual reads other languages.";

function notice(...sentences) {
  const words = sentences.filter(Boolean).join(" ");
  return words && element("p", { class: "omissions" }, words);
}

function omissions() {
  const { read, foreign } = summary;
  return notice(
    filterText(),
    summary.leftOut > 0 && `Left out of every figure: ${counted(summary.leftOut, "article")}, listed below with the cause.`,
    leftOut.length < summary.leftOut && `That list stops at ${whole(leftOut.length)}.`,
    foreign > 0 && `Not in English, so the model’s measured accuracy does not apply: ${counted(foreign, "article")}.`,
    foreign > 0 && ENGLISH_ONLY,
    texts.size < read &&
      `The figures cover every article that was read, but only the ${whole(texts.size)} with the most highlights can be opened.`,
    rows.length < read && `The list of articles stops at ${whole(rows.length)}.`,
  );
}

function facts(...own) {
  const model = summary.model && `Model: ${summary.model}`;
  const badge = summary.isReviewed && element("span", { class: "badge" }, "Reviewed");
  return element("p", { class: "facts" }, badge, [...own, model].map((fact) => fact && element("bdi", {}, fact)));
}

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
  for (const row of [...rows, ...leftOut]) row.name = nameOf(row);
  const naming = [{ key: "name", title: "Article", cell: nameCell }];
  if (figures.groupBy.length) naming.push({ key: "group", title: figures.groupBy.join(" and ") });
  const dagger = figures.tables[0].isWeak ? " †" : "";
  const measures = [
    { key: "words", title: "Words", format: whole },
    { key: "spans", title: "Highlights", format: whole },
    { key: "own", title: `Own voice per 1,000${dagger}`, format: decimal },
    { key: "quoted", title: `Quoted per 1,000${dagger}`, format: decimal },
  ];
  const cause = { key: "error", title: "Cause", cell: (row) => element("td", { class: "error" }, row.error) };
  return [
    { id: "articles", title: "Articles", subject: filterText(), rows, columns: [...naming, ...measures], sortedBy: "spans" },
    { id: "left-out", title: "Left out", subject: "Left out.", rows: leftOut, columns: [...naming, cause], sortedBy: "name" },
  ].map((list) => list.rows.length > 0 && pagedList(list));
}

function summaryView() {
  const { read, foreign, spans, isReviewed } = summary;
  return element(
    "div",
    { class: "summary" },
    element("h1", {}, "Propaganda techniques"),
    facts(counted(figures.tables[0].total.words, "word")),
    totals(["Articles", whole(read)], ["Highlights", whole(spans)]),
    omissions(),
    caution({ lowestScore: THRESHOLD, isForeign: 2 * foreign > read, isReviewed }),
    figureSections(),
    lists(),
  );
}

function articlePage(article) {
  const name = article.title ?? (article.id || `Article ${article.number}`);
  const columns = article.columns.map(([name, value]) => `${name}: ${value}`);
  return element(
    "div",
    {},
    !isSingle && element("a", { href: "#summary", class: "link" }, "← All articles"),
    element("h1", { tabindex: -1, dir: directionOf(name) ?? "ltr" }, name),
    facts(article.title && `id: ${article.id}`, ...columns, counted(article.words, "word")),
    notice(filterText(), article.isForeign && ENGLISH_ONLY),
    articleView({ ...article, isReviewed: summary.isReviewed }).node,
  );
}

// A view is the summary, as 0, or an article's number.
let view = null;
const notePlace = () => (memory.scrolls[view] = scrollY);

function navigate() {
  const article = texts.get(isSingle ? 1 : Number(location.hash.replace("#article-", "")));
  const former = view;
  if (former !== null) notePlace();
  view = article?.number ?? 0;
  main.replaceChildren(article ? articlePage(article) : overview);
  main.querySelector(article ? "h1" : `a[href="#article-${former}"]`)?.focus({ preventScroll: true });
  scrollTo(0, memory.scrolls[view] ?? 0);
}

memory.scrolls = {};
keepMemory(() => {
  notePlace();
  return [memory];
});
const overview = isSingle ? null : summaryView();
history.scrollRestoration = "manual";
addEventListener("hashchange", navigate);
navigate();
