// The page of `propaganda compare`: a report's figures without its articles.

import { element } from "../base/dom.js";
import { main, pageData } from "../base/page.js";
import { whole } from "../base/wording.js";
import { figureSections, totals } from "./charts.js";
import { figures } from "./tables.js";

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
