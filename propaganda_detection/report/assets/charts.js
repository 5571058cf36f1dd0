// The summary's charts. Each is a table, so that its figures can be read out and copied.

const GROUPS_AT_FIRST = 20;

function chart(headings, rows) {
  const cells = headings.map((heading) => element("th", { scope: "col" }, heading));
  const head = element("thead", {}, element("tr", {}, cells));
  return element("table", { class: "chart" }, head, element("tbody", {}, rows));
}

function chartRow(name, shapes, figure, detail) {
  return element(
    "tr",
    {},
    element("th", { scope: "row" }, name),
    element("td", { class: "plot" }, element("div", {}, shapes)),
    element("td", { class: "figure" }, figure),
    element("td", { class: "detail" }, detail),
  );
}

function shape(kind, from, to) {
  const node = element("span", { class: kind });
  node.style.left = `${from * 100}%`;
  if (to !== undefined) node.style.width = `${(to - from) * 100}%`;
  return node;
}

function techniqueChart(total) {
  const ranked = [...total.techniques].sort((a, b) => b[1].spans - a[1].spans);
  const rows = ranked.map(([label, { spans, rate }]) => {
    const { name, definition } = techniqueOf(label);
    const bar = coloured(shape("bar", 0, rate / ranked[0][1].rate), label);
    const heading = element("span", { title: definition ?? false }, name);
    return chartRow(heading, bar, decimal(rate), whole(spans));
  });
  return element(
    "section",
    { id: "techniques" },
    element("h2", {}, "Highlights per 1,000 words, by technique"),
    chart(["Technique", "", "Rate", "Highlights"], rows),
  );
}

function groupRows(groups, label) {
  const ranked = groups
    .map((group) => ({ ...group, ...(new Map(group.techniques).get(label) ?? group.all) }))
    .sort((a, b) => b.rate - a.rate);
  // A tiny group's huge interval runs off the edge, so that it does not squash the others.
  const widest = Math.max(...ranked.map((group) => group.high ?? group.rate));
  const edge = Math.min(widest, 2 * ranked[0].rate) || widest || 1;
  return ranked.map(({ name, articles, rate, low, high }) => {
    const hasInterval = high !== null;
    const kind = high > edge ? "interval cut" : "interval";
    return chartRow(
      [element("bdi", {}, name), element("small", {}, counted(articles, "article"))],
      [hasInterval && shape(kind, low / edge, Math.min(high / edge, 1)), shape("dot", rate / edge)],
      decimal(rate),
      hasInterval ? `${decimal(low)} to ${decimal(high)}` : "too few",
    );
  });
}

function groupChart({ groups, groupBy, total }) {
  const labels = [null, ...total.techniques.map(([label]) => label)];
  const largestFirst = [...groups].sort((a, b) => b.articles - a.articles);
  const names = labels.map((label) => (label === null ? "All techniques" : techniqueOf(label).name));
  const options = names.map((name) => element("option", {}, name));
  const choice = element("select", { "aria-label": "Technique", onchange: draw }, options);
  const holder = element("div", {});
  let limit = GROUPS_AT_FIRST;

  function draw() {
    const rows = groupRows(largestFirst.slice(0, limit), labels[choice.selectedIndex]);
    holder.replaceChildren(chart([groupBy, "", "Rate", "95% interval"], rows));
    if (groups.length <= limit) return;
    const onclick = () => {
      limit = Infinity;
      draw();
    };
    const more = element("button", { type: "button", class: "link", onclick }, "Show all");
    holder.append(element("p", {}, `The ${limit} largest of ${whole(groups.length)} groups. `, more));
  }

  draw();
  return element(
    "section",
    { id: "groups" },
    element("header", {}, element("h2", {}, `Highlights per 1,000 words, by ${groupBy}`), choice),
    holder,
    element(
      "p",
      { class: "quiet" },
      "An interval allows for the luck of which articles were collected, not for the model’s " +
        "mistakes. Where two overlap widely, the difference may be chance.",
    ),
  );
}
