// The figures of a comparison. Charts are tables, so that their numbers can be read out and copied.

// `tables` has the rates of all techniques together, and then those of each.
const figures = pageData("figures");
const GROUPS_AT_FIRST = 20;
const VOICE_NAMES = { own: "Own voice", quoted: "Quoted", both: "Both voices" };

const rateText = (rate) => (rate == null ? "–" : decimal(rate));
const rangeText = (low, high, format) => high != null && `${format(low)} to ${format(high)}`;
const techniqueNames = (labels) => listed(labels.map((label) => techniqueOf(label).name));

function tableName({ technique, isWeak }) {
  const labels = technique === null ? figures.only : [technique];
  return (labels.length ? techniqueNames(labels) : "All techniques") + (isWeak ? " †" : "");
}

const weakNote = (tables) => tables.some((table) => table.isWeak) && element("p", { class: "quiet" }, figures.weakNote);

// The head is repeated on every printed sheet, so on paper it starts with the table's `subject`.
function tableHead(subject, cells) {
  const running = element("tr", { class: "printed" }, element("th", { colspan: cells.length }, subject));
  return element("thead", {}, subject && running, element("tr", {}, cells));
}

function chart(subject, [name, ...headings], rows) {
  const heading = (words, kind) => element("th", { scope: "col", class: kind }, words);
  const cells = [heading(name, false), heading("", "plot"), ...headings.map((words) => heading(words, "figure"))];
  return element("table", { class: "chart" }, tableHead(subject, cells), element("tbody", {}, rows));
}

// Each of `cells` is a figure and the remark under it.
function chartRow(name, shapes, cells) {
  const cell = ([figure, remark], index) =>
    element("td", { class: index ? "detail" : "figure" }, element("span", {}, figure), remark && element("small", {}, remark));
  const plot = element("td", { class: "plot" }, element("div", {}, shapes));
  return element("tr", {}, element("th", { scope: "row" }, name), plot, cells.map(cell));
}

const rateCell = ({ rate, low, high }) => [rateText(rate), rangeText(low, high, decimal) || "too few"];

function ratioCell({ ratio, ratioLow, ratioHigh }) {
  const format = (value) => value.toFixed(2);
  return [ratio == null ? "–" : `× ${format(ratio)}`, rangeText(ratioLow, ratioHigh, format)];
}

function shape(kind, from, to) {
  const node = element("span", { class: kind });
  node.style.left = `${from * 100}%`;
  if (to !== undefined) node.style.width = `${(to - from) * 100}%`;
  return node;
}

function techniqueChart() {
  const rates = ({ total }) => [total.own.rate ?? 0, total.quoted.rate ?? 0];
  const sum = (table) => rates(table)[0] + rates(table)[1];
  const ranked = figures.tables.filter((table) => table.technique !== null).sort((a, b) => sum(b) - sum(a));
  if (ranked.length === 0) return null;
  const edge = sum(ranked[0]) || 1;
  const rows = ranked.map((table) => {
    const [own, both] = [rates(table)[0] / edge, sum(table) / edge];
    const bars = [shape("bar", 0, own), shape("bar quoted", own, both)].map((bar) => coloured(bar, table.technique));
    const heading = element("span", { title: techniqueOf(table.technique).definition ?? false }, tableName(table));
    return chartRow(heading, bars, [rateCell(table.total.own), rateCell(table.total.quoted)]);
  });
  return element(
    "section",
    { id: "techniques" },
    element("h2", {}, `${figures.unit}, by technique`),
    chart(null, ["Technique", VOICE_NAMES.own, VOICE_NAMES.quoted], rows),
    element("p", { class: "quiet" }, "The pale part of a bar is quoted speech. Under each rate is its 95% interval."),
    weakNote(ranked),
  );
}

function groupRows(groups, voice, other) {
  const ranked = groups.toSorted((a, b) => (b[voice].rate ?? -1) - (a[voice].rate ?? -1));
  const largest = (value) => Math.max(0, ...ranked.flatMap((group) => [value(group[voice]) ?? 0, group[other].rate ?? 0]));
  // A tiny group's huge interval runs off the edge, so that it does not squash the others.
  const widest = largest((row) => row.high ?? row.rate);
  const edge = Math.min(widest, 2 * largest((row) => row.rate)) || widest || 1;
  return ranked.map((group) => {
    const { rate, low, high, note } = group[voice];
    const sizes = [counted(group.articles, "article"), group.reviewed && `${whole(group.reviewed)} reviewed`];
    const remarks = [...sizes, group.leftOut && `${whole(group.leftOut)} left out`].filter(Boolean).join(", ");
    return chartRow(
      [element("bdi", {}, group.name), element("small", {}, remarks), note && element("small", {}, note)],
      [
        group[other].rate != null && shape("dot beside", group[other].rate / edge),
        high != null && shape(high > edge ? "interval cut" : "interval", Math.max(low, 0) / edge, Math.min(high / edge, 1)),
        rate != null && shape("dot", rate / edge),
      ],
      [rateCell(group[voice]), rateCell(group[other]), figures.reference && ratioCell(group[voice])].filter(Boolean),
    );
  });
}

// A menu whose choice is kept in `memory[setting]`. `names` maps each value to its words.
function menu(title, setting, names, redraw) {
  const values = [...names.keys()];
  if (!names.has(memory[setting])) memory[setting] = values[0];
  const options = values.map((value) => element("option", { selected: value === memory[setting] }, names.get(value)));
  const onchange = ({ target }) => {
    memory[setting] = values[target.selectedIndex];
    redraw();
  };
  return element("select", { "aria-label": title, onchange, hidden: values.length < 2 }, options);
}

// With one technique in the report, "all" would repeat it.
const tableChoices = () => figures.tables.filter((table) => table.technique === null || figures.only.length !== 1);
const tableMenu = (setting, redraw) =>
  menu("Technique", setting, new Map(tableChoices().map((table) => [table.technique, tableName(table)])), redraw);
const chosenTable = (setting) => figures.tables.find((table) => table.technique === memory[setting]);

function groupChart() {
  const columns = figures.groupBy.join(" and ");
  const holder = element("div", {});
  memory.voice ??= figures.voice;
  const menus = [tableMenu("groupTechnique", draw), menu("Whose words", "voice", new Map(Object.entries(VOICE_NAMES)), draw)];

  function draw(isWhole = memory.showsAllGroups) {
    const [table, voice] = [chosenTable("groupTechnique"), memory.voice];
    const other = voice === "own" ? "quoted" : "own";
    const groups = table.groups.toSorted((a, b) => b.articles - a.articles).slice(0, isWhole ? Infinity : GROUPS_AT_FIRST);
    const ratio = figures.reference ? [`Ratio to ${figures.reference}`] : [];
    const showAll = () => draw((memory.showsAllGroups = true));
    const parts = [
      element("p", { class: "quiet subject" }, `${tableName(table)}. ●\u00a0${VOICE_NAMES[voice]}, with its 95% interval. ○\u00a0${VOICE_NAMES[other]}.`),
      chart(`${figures.unit}: ${tableName(table)}`, [columns, VOICE_NAMES[voice], VOICE_NAMES[other], ...ratio], groupRows(groups, voice, other)),
      groups.length < table.groups.length &&
        element("p", {}, `The ${groups.length} largest of ${whole(table.groups.length)} groups. `, button("Show all", showAll, { class: "link" })),
      weakNote([table]),
    ];
    holder.replaceChildren(...parts.filter(Boolean));
  }

  draw();
  addEventListener("beforeprint", () => draw(true));
  addEventListener("afterprint", () => draw());
  return element(
    "section",
    { id: "groups" },
    element("header", {}, element("h2", {}, `${figures.unit}, by ${columns}`), menus),
    holder,
    element("p", { class: "quiet" }, "Where two intervals overlap widely, the difference may be chance."),
  );
}

function timeChart() {
  const holder = element("div", { class: "over-time" });
  const choice = tableMenu("timeTechnique", draw);

  // The one piece of markup that a page takes: Python drew it, and escaped the names in it.
  function draw() {
    const table = chosenTable("timeTechnique");
    const [wide, narrow] = table.overTime.map((svg) => new DOMParser().parseFromString(svg, "image/svg+xml").documentElement);
    narrow.classList.add("narrow");
    holder.replaceChildren(element("p", { class: "printed" }, tableName(table)), wide, narrow);
  }

  draw();
  const heading = element("h2", {}, "Over time");
  return element("section", { id: "time" }, element("header", {}, heading, choice), holder);
}

function totals(...leading) {
  const { total, isWeak } = figures.tables[0];
  const rate = (voice) => [`${VOICE_NAMES[voice]}, per 1,000 words${isWeak ? " †" : ""}`, rateText(total[voice].rate)];
  const tile = ([name, value]) => element("div", {}, element("dt", {}, name), element("dd", {}, value));
  return element("dl", { class: "totals" }, [...leading, rate("own"), rate("quoted")].map(tile));
}

function figureSections() {
  return [
    element("p", { class: "basis" }, figures.notes.join(" ")),
    figures.groupBy.length > 0 && figures.tables[0].groups.length > 0 && groupChart(),
    figures.tables[0].overTime && timeChart(),
    techniqueChart(),
  ];
}
