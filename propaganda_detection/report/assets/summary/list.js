// A list to sort and filter. Only one page of it is in the document, except on paper.

const ROWS_PER_PAGE = 50;
const collator = new Intl.Collator("en", { numeric: true });

// A column has a `key` of the rows, a `title`, and either a `format` for figures or maybe a `cell`.
// `subject` heads every printed sheet. The reader's place is kept in `memory[id]`.
function pagedList({ id, title, subject, rows, columns, sortedBy }) {
  const columnOf = (key) => columns.find((column) => column.key === key);
  if (!columnOf(memory[id]?.key)) {
    memory[id] = { key: sortedBy, isDescending: Boolean(columnOf(sortedBy).format), wanted: "", first: 0 };
  }
  const state = memory[id];
  const headings = columns.map((column) => {
    const attributes = { scope: "col", class: column.format ? `figure ${column.key}` : false };
    // A browser does not repeat a button on each sheet.
    const printed = element("span", { class: "printed" }, column.title);
    return element("th", attributes, button(column.title, () => sortBy(column)), printed);
  });
  const search = element("input", {
    type: "search",
    value: state.wanted,
    placeholder: "Filter the list",
    "aria-label": `Filter the list: ${title}`,
    spellcheck: "false",
    oninput: () => show({ wanted: search.value, first: 0 }),
  });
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
    element("div", { class: "scrolling" }, table),
    element("nav", { class: "pager", "aria-label": `Pages: ${title}` }, position, previous, next),
  );

  // Figures start with the largest, and names with A. A second click turns the order round.
  function sortBy({ key, format }) {
    Object.assign(state, { key, isDescending: key === state.key ? !state.isDescending : Boolean(format) });
    sort();
    show({ first: 0 });
  }

  function sort() {
    const { key, isDescending } = state;
    const compare = columnOf(key).format ? (a, b) => a - b : collator.compare;
    rows.sort((a, b) => (isDescending ? -1 : 1) * compare(a[key], b[key]) || a.number - b.number);
    for (const [index, heading] of headings.entries()) {
      heading.ariaSort = columns[index].key === key ? (isDescending ? "descending" : "ascending") : null;
    }
  }

  function turnBy(step) {
    show({ first: state.first + step });
    table.focus({ preventScroll: true });
    section.scrollIntoView();
  }

  function cellOf(row, { key, format, cell }) {
    if (format) return element("td", { class: `figure ${key}` }, format(row[key]));
    return cell?.(row) ?? element("td", {}, element("bdi", {}, row[key]));
  }

  function show(change, length = ROWS_PER_PAGE) {
    Object.assign(state, change);
    const wanted = searchable(state.wanted.trim());
    const matching = wanted ? rows.filter((row) => wordsOf(row).includes(wanted)) : rows;
    const first = state.first < matching.length && length < Infinity ? state.first : 0;
    const page = matching.slice(first, first + length);
    body.replaceChildren();
    for (const row of page) body.append(element("tr", {}, columns.map((column) => cellOf(row, column))));
    running.textContent = [subject, wanted && `Only rows that contain “${state.wanted.trim()}”.`].filter(Boolean).join(" ");
    position.textContent = page.length
      ? `${whole(first + 1)} to ${whole(first + page.length)} of ${whole(matching.length)}`
      : "No article matches";
    previous.disabled = first === 0;
    next.disabled = first + length >= matching.length;
    previous.hidden = next.hidden = previous.disabled && next.disabled;
  }

  sort();
  show();
  addEventListener("beforeprint", () => show({}, Infinity));
  addEventListener("afterprint", () => show());
  return section;
}

// A title is found however its quotation marks and accents were typed.
const searchable = (words) => words.normalize("NFKC").toLowerCase().replace(/[‘’]/g, "'").replace(/[“”]/g, '"');

function wordsOf(row) {
  return (row.searched ??= searchable([row.title, row.id, row.group, row.opening, row.error].join("\n")));
}
