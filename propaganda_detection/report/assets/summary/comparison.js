// The page of `propaganda compare`: a report's figures without its articles.

keepMemory(() => [memory]);
const { articles, words } = figures.tables[0].total;
main.append(
  element(
    "div",
    { class: "summary" },
    element("h1", {}, "Propaganda techniques compared"),
    pageData("model") && element("p", { class: "facts" }, `Model: ${pageData("model")}`),
    totals(["Articles", whole(articles)], ["Words", whole(words)]),
    figureSections(),
  ),
);
