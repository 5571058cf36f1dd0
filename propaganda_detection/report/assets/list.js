// The list of articles. Only one page of it is in the document, however long it is.

const ROWS_PER_PAGE = 50;
const collator = new Intl.Collator("en", { numeric: true });

function listColumns(groupBy) {
  const columns = [
    { key: "id", title: "Article" },
    groupBy !== null && { key: "group", title: groupBy },
    { key: "words", title: "Words", format: whole },
    { key: "spans", title: "Highlights", format: whole },
    { key: "rate", title: "Per 1,000 words", format: decimal },
  ];
  return columns.filter(Boolean);
}

function listCell(row, { key, format }, hasText) {
  if (format) return element("td", { class: `figure ${key}` }, row.error ? "–" : format(row[key]));
  if (key !== "id") return element("td", {}, row[key]);
  const id = row.id.trim() ? row.id : `(article ${row.number})`;
  return element(
    "th",
    { scope: "row" },
    hasText ? element("a", { href: `#article-${row.number}` }, id) : id,
    element("small", { class: row.error ? "error" : false }, row.error ?? row.opening),
  );
}

function articleList(rows, texts, groupBy) {
  for (const row of rows) row.rate = row.words ? (1000 * row.spans) / row.words : 0;
  const columns = listColumns(groupBy);
  const button = (words, onclick) => element("button", { type: "button", onclick }, words);
  const headings = columns.map((column) => {
    const attributes = { scope: "col", class: column.format ? `figure ${column.key}` : false };
    return element("th", attributes, button(column.title, () => sortBy(column)));
  });
  const search = element("input", {
    type: "search",
    placeholder: "Filter the list",
    "aria-label": "Filter the list",
    spellcheck: "false",
    oninput: filter,
  });
  const body = element("tbody", {});
  const position = element("span", { role: "status" });
  const previous = button("Previous", () => turnTo(first - ROWS_PER_PAGE));
  const next = button("Next", () => turnTo(first + ROWS_PER_PAGE));
  let matching = rows;
  let first = 0;

  // Figures start with the largest, and names with A. A second click turns the order round.
  function sortBy(column) {
    const { key, format } = column;
    const heading = headings[columns.indexOf(column)];
    const isDescending = heading.ariaSort ? heading.ariaSort === "ascending" : Boolean(format);
    for (const other of headings) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", isDescending ? "descending" : "ascending");
    const compare = format ? (a, b) => (a ?? -1) - (b ?? -1) : collator.compare;
    rows.sort((a, b) => (isDescending ? -1 : 1) * compare(a[key], b[key]) || a.number - b.number);
    filter();
  }

  function filter() {
    const wanted = search.value.trim().toLowerCase();
    const has = (value) => value?.toLowerCase().includes(wanted);
    matching = rows.filter((row) => [row.id, row.group, row.opening, row.error].some(has));
    turnTo(0);
  }

  function turnTo(index) {
    first = index;
    const page = matching.slice(first, first + ROWS_PER_PAGE);
    const cells = (row) => columns.map((column) => listCell(row, column, texts.has(row.number)));
    body.replaceChildren(...page.map((row) => element("tr", {}, cells(row))));
    position.textContent = page.length
      ? `${whole(first + 1)} to ${whole(first + page.length)} of ${whole(matching.length)}`
      : "No article matches";
    previous.disabled = first === 0;
    next.disabled = first + ROWS_PER_PAGE >= matching.length;
    previous.hidden = next.hidden = previous.disabled && next.disabled;
  }

  sortBy(columns.find((column) => column.key === "spans"));
  const head = element("thead", {}, element("tr", {}, headings));
  return element(
    "section",
    { id: "articles" },
    element("header", {}, element("h2", {}, "Articles"), search),
    element("div", { class: "scrolling" }, element("table", { class: "list" }, head, body)),
    element("nav", { class: "pager", "aria-label": "Pages" }, position, previous, next),
  );
}
