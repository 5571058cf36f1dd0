// The report: a summary, and behind its links an article that is drawn only when it is opened.

const summary = pageData("summary");
const rows = pageData("rows");
const texts = new Map(pageData("texts").map((article) => [article.number, article]));
const isSingle = summary.articles === 1 && texts.size === 1;

function omissions() {
  const { articles, failures } = summary;
  const sentences = [
    THRESHOLD > 0 && `Only highlights with a score of ${THRESHOLD} or more are counted.`,
    failures > 0 && `The rates leave out ${counted(failures, "article")} that could not be read.`,
    texts.size < articles - failures &&
      `The figures cover every article that was read, but only the ${whole(texts.size)} with ` +
        "the most highlights can be opened.",
    rows.length < articles && `The list stops at ${whole(rows.length)}.`,
  ].filter(Boolean);
  return sentences.length > 0 && element("p", { class: "omissions" }, sentences.join(" "));
}

function summaryView() {
  const { articles, total, groups, groupBy } = summary;
  const figures = [
    ["Articles", whole(articles)],
    ["Words", whole(total.words)],
    ["Highlights", whole(total.all.spans)],
    ["Per 1,000 words", decimal(total.all.rate)],
  ].map(([name, value]) => element("div", {}, element("dt", {}, name), element("dd", {}, value)));
  return element(
    "div",
    { class: "summary" },
    element("h1", {}, "Propaganda techniques"),
    element("dl", { class: "totals" }, figures),
    caution(THRESHOLD),
    omissions(),
    total.techniques.length > 0 && techniqueChart(total),
    groups.length > 0 && groupChart(summary),
    rows.length > 0 && articleList(rows, texts, groupBy),
  );
}

function articlePage(article) {
  const row = rows.find((row) => row.number === article.number);
  const facts = article.columns.map(([name, value]) => `${name}: ${value}`);
  if (row) facts.push(counted(row.words, "word"));
  return [
    !isSingle && element("a", { href: "#summary" }, "← All articles"),
    element("h1", { tabindex: -1 }, row?.id || `Article ${article.number}`),
    element("p", { class: "facts" }, facts.map((fact) => element("bdi", {}, fact))),
    articleView(article),
  ];
}

const overview = summaryView();
let departure = { scroll: 0, link: null };

function navigate() {
  const article = texts.get(isSingle ? 1 : Number(location.hash.replace("#article-", "")));
  if (article) {
    if (overview.isConnected) departure = { scroll: scrollY, link: document.activeElement };
    main.replaceChildren(element("div", {}, articlePage(article)));
    main.querySelector("h1").focus();
    scrollTo(0, 0);
  } else {
    main.replaceChildren(overview);
    departure.link?.focus();
    scrollTo(0, departure.scroll);
  }
}

history.scrollRestoration = "manual";
addEventListener("hashchange", navigate);
navigate();
