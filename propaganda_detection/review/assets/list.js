// The list of articles, which the server searches and sends a page at a time.

const ARTICLE_STATUS = { new: "To do", started: "Started", done: "✓ Done" };

const addressOf = (key) => `#article-${key}`;
const nameOf = ({ title, id }) => title || (/^\d+$/.test(id) ? `Article ${id}` : id);
const factsOf = ({ facts }) => facts.map(([name, value]) => element("bdi", {}, `${name}: ${value}`));

function sampleNote() {
  if (!REVIEW.sample) return null;
  const { perGroup, groupBy, population, least } = REVIEW.sample;
  const size = groupBy.length ? `up to ${whole(perGroup)} for each ${listed(groupBy)}` : whole(Math.min(perGroup, population));
  const need = `To correct the model’s rates takes at least ${least}${groupBy.length ? " of each group" : ""}, or all that there are.`;
  return element("p", { class: "quiet" }, `A random sample: ${size}, out of ${counted(population, "article")}. Read them in this order. ${need}`);
}

function listRow(row) {
  return element("li", {},
    element("span", { class: "quiet number" }, whole(row.number)),
    element("div", {},
      element("a", { href: addressOf(row.key), dir: "auto" }, nameOf(row)),
      element("small", { dir: "auto", class: "opening" }, row.opening),
      element("small", { class: "facts" }, factsOf(row)),
    ),
    element("span", { class: `stage ${row.status}` }, ARTICLE_STATUS[row.status]),
  );
}

function overviewOf({ total, done, next }) {
  const lead = next ? `${counted(total - done, "article")} left` : total === 1 ? "The article is done" : `All ${whole(total)} articles are done`;
  return [
    element("h1", { tabindex: -1 }, lead),
    element("progress", { max: total, value: done, "aria-label": "Articles done" }),
    element("p", { class: "quiet" }, `${whole(done)} of ${whole(total)} done. Your decisions are in `, element("code", {}, REVIEW.file), "."),
    sampleNote(),
    element("div", { class: "actions" },
      next && button(done ? "Go on reviewing" : "Start reviewing", () => (location.hash = addressOf(next)), { class: "primary" }),
      done > 0 && button(`Download a report of ${counted(done, "finished article")}`, () => downloadReport(null), { class: !next && "primary" }),
    ),
  ];
}

async function listView() {
  const place = (memory.list ??= { query: "", show: "all", start: 0 });
  const [overview, rows, pager] = [element("div", {}), element("ol", { class: "articles" }), element("div", { class: "turning" })];
  const search = element("input", { type: "search", placeholder: "Search titles and ids", "aria-label": "Search titles and ids", value: place.query });
  const kinds = { all: "All", left: "Not done", done: "Done" };
  const show = element("select", { "aria-label": "Show" }, Object.entries(kinds).map(([value, name]) => element("option", { value, selected: value === place.show }, name)));
  const tools = element("div", { class: "tools" }, search, show);
  let requests = 0;

  async function load(start) {
    const request = ++requests;
    const page = await fetchSaved("list", Object.assign(place, { query: search.value.toWellFormed(), show: show.value, start }));
    if (request !== requests) return;
    const end = page.start + page.rows.length;
    const turn = (name, to, isIdle) =>
      control(name, name, () => load(to).then(() => tools.scrollIntoView(), showFailure), { isIdle });
    redraw(overview, overviewOf(page.progress));
    rows.replaceChildren(...page.rows.map(listRow));
    redraw(pager,
      element("span", { role: "status" }, page.matches ? `${whole(page.start + 1)}–${whole(end)} of ${whole(page.matches)}` : "No article matches"),
      page.matches > page.pageSize && [turn("Previous", page.start - page.pageSize, page.start === 0), turn("Next", end, end === page.matches)],
    );
  }

  tools.addEventListener("input", () => load(0).catch(showFailure));
  await load(place.start);
  return element("div", { class: "overview" }, overview, tools, rows, pager);
}
