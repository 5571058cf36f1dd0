// The article view: the highlighted text, its legend and slider, and the explanation of a span.

const RULES = new Map([
  ["repetition", "Decided by how often the phrase occurs in this article."],
  ["seen_span", "Decided by the same phrase in the model’s training data."],
  ["nesting", "Decided with the help of a highlight around or inside this one."],
]);
const MAX_EXPLAINED = 3;
// Here the filters are above the text, and start folded so that it shows on the first screen.
const NARROW = matchMedia("screen and (max-width: 48rem)");

// Outlives a view, so that the reader's choice holds from one article to the next.
let lowestScore = THRESHOLD;

// `spans` are the pipeline's results. `gold` spans have the same keys, but no score.
function articleView({ text, spans, gold }) {
  const all = inUtf16(text, [
    ...spans.map((span) => ({ ...span, isGold: false })),
    ...(gold ?? []).map((span) => ({ ...span, isGold: true })),
  ]);
  const hidden = new Set();
  const body = element("div", { class: "text", dir: "auto" });
  const status = element("span", { class: "status", role: "status" });
  const notes = element("div", { class: "notes" });
  const legend = legendOf(all, hidden, draw);
  const tooltip = tooltipFor(body);

  function draw() {
    const scoring = all.filter((span) => span.isGold || span.score >= lowestScore);
    if (gold) compareWithGold(scoring);
    const shown = scoring.filter((span) => !hidden.has(span.entity_group));
    const { nodes, spansOf } = drawHighlights(text, shown);
    body.replaceChildren(nodes);
    tooltip.reset(spansOf);
    legend.update(scoring);
    status.textContent = gold ? verdictCounts(shown) : shownCount(shown.length, all.length);
    notes.replaceChildren(caution(lowestScore));
    if (gold) {
      notes.prepend(element("p", {}, "Gold spans are lined above the text, predictions below."));
    }
  }

  const filters = [legend.node, spans.length > 0 && scoreSlider(draw)];
  const controls = all.length
    ? element("details", { class: "controls", open: !NARROW.matches }, element("summary", {}, status), filters)
    : element("div", { class: "controls" }, status);
  NARROW.onchange = () => (controls.open = !NARROW.matches);
  draw();
  const side = element("aside", { class: "side" }, controls, notes);
  return element("div", { class: "article" }, side, body, tooltip.node);
}

function shownCount(shown, all) {
  if (all === 0) return "No techniques found";
  return shown === all ? counted(all, "highlight") : `${whole(shown)} of ${counted(all, "highlight")}`;
}

function verdictCounts(spans) {
  const count = (verdict) => whole(spans.filter((span) => span.verdict === verdict).length);
  const list = (...verdicts) => verdicts.map((verdict) => `${count(verdict)} ${verdict}`).join(", ");
  return (
    `Predicted: ${list("correct", "wrong technique", "not in gold")}\n` +
    `Gold: ${list("found", "missed")}`
  );
}

function countByTechnique(spans) {
  const counts = new Map();
  for (const span of spans) counts.set(span.entity_group, (counts.get(span.entity_group) ?? 0) + 1);
  return counts;
}

function legendOf(spans, hidden, redraw) {
  const commonestFirst = [...countByTechnique(spans)].sort((a, b) => b[1] - a[1]);
  const entries = commonestFirst.map(([label]) => {
    const box = element("input", { type: "checkbox", onchange: () => hide([label], !box.checked) });
    return { label, box, count: element("span", { class: "count" }) };
  });
  const labels = entries.map((entry) => entry.label);
  const toggleAll = element("button", {
    type: "button",
    class: "link",
    onclick: () => hide(labels, hidden.size === 0),
  });

  function hide(chosen, isHidden) {
    for (const label of chosen) hidden[isHidden ? "add" : "delete"](label);
    redraw();
  }

  function update(scoring) {
    const predicted = countByTechnique(scoring.filter((span) => !span.isGold));
    const gold = countByTechnique(scoring.filter((span) => span.isGold));
    for (const { label, box, count } of entries) {
      const goldCount = gold.size ? ` · gold ${whole(gold.get(label) ?? 0)}` : "";
      box.checked = !hidden.has(label);
      count.textContent = whole(predicted.get(label) ?? 0) + goldCount;
    }
    toggleAll.textContent = hidden.size ? "Show all" : "Hide all";
  }

  const rows = entries.map(({ label, box, count }) => {
    const name = element("span", { class: "name" }, techniqueOf(label).name);
    return element("label", {}, box, swatch(label), name, count);
  });
  const attributes = { class: "legend", role: "group", "aria-label": "Techniques" };
  return { node: element("div", attributes, rows, rows.length > 1 && toggleAll), update };
}

function scoreSlider(redraw) {
  const value = element("span", { class: "count" }, lowestScore.toFixed(2));
  const range = { min: THRESHOLD, max: 1, step: 0.01, value: lowestScore };
  const input = element("input", { type: "range", ...range });
  input.addEventListener("input", () => {
    lowestScore = input.valueAsNumber;
    value.textContent = lowestScore.toFixed(2);
    redraw();
  });
  return element("label", { class: "slider" }, element("span", {}, "Lowest score"), value, input);
}

function explanation(span) {
  const { name, definition, example } = techniqueOf(span.entity_group);
  // Rounded down, so that a span never vanishes when the slider reaches the score it shows.
  const score = span.isGold ? "gold" : `score ${(Math.floor(span.score * 100 + 1e-9) / 100).toFixed(2)}`;
  const repeats = span.occurrences?.length;
  const note = (words) => words && element("p", { class: "quiet" }, words);
  return element(
    "div",
    {},
    element(
      "p",
      { class: "heading" },
      swatch(span.entity_group),
      element("strong", {}, name),
      element("span", { class: "count" }, score),
    ),
    definition && element("p", {}, definition),
    note(example && `Example: “${example}”`),
    note(repeats && `The phrase appears at least ${counted(repeats, "more time")}.`),
    note(RULES.get(span.rule)),
  );
}

// Explains the spans under the pointer, or the span whose tag has the focus.
function tooltipFor(body) {
  const node = element("div", { class: "tooltip", id: "tooltip", role: "tooltip", hidden: true });
  let spansOf = new Map();
  let anchor = null;
  let lit = [];

  function close() {
    node.hidden = true;
    anchor?.removeAttribute("aria-describedby");
    for (const mark of lit) mark.classList.remove("lit");
    [anchor, lit] = [null, []];
  }

  function open(event) {
    close();
    const target = event.target.closest("mark, .tag");
    const spans = spansOf.get(target)?.slice().reverse();
    if (!spans) return;
    [anchor, lit] = [target, spans[0].marks];
    anchor.setAttribute("aria-describedby", node.id);
    for (const mark of lit) mark.classList.add("lit");
    node.replaceChildren(...spans.slice(0, MAX_EXPLAINED).map(explanation));
    if (spans.length > MAX_EXPLAINED) {
      node.append(element("p", { class: "quiet" }, `And ${spans.length - MAX_EXPLAINED} more.`));
    }
    node.hidden = false;
    place(event.clientY);
  }

  // Under the line that the pointer is on, or over it where the window ends.
  function place(pointerY) {
    const lines = [...anchor.getClientRects()];
    const line = lines.find((rect) => pointerY <= rect.bottom) ?? lines.at(-1);
    const frame = node.parentElement.getBoundingClientRect();
    const [under, over] = [line.bottom + 6, line.top - node.offsetHeight - 6];
    const top = under + node.offsetHeight > innerHeight && over >= 0 ? over : under;
    const left = Math.min(line.left - frame.left, body.offsetWidth - node.offsetWidth);
    node.style.top = `${top - frame.top}px`;
    node.style.left = `${Math.max(left, 0)}px`;
  }

  for (const type of ["mouseover", "focusin", "click"]) body.addEventListener(type, open);
  for (const type of ["mouseleave", "focusout"]) body.addEventListener(type, close);
  // Assigned, not added: a page has one view at a time, and a listener would keep old ones alive.
  document.onkeydown = (event) => {
    if (event.key === "Escape") close();
  };
  return {
    node,
    reset(drawn) {
      close();
      spansOf = drawn;
    },
  };
}
