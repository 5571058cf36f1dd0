// The controls that choose which spans an article view shows. Their state is in `memory`.

const VOICES = new Map([
  [false, "The writer’s own words"],
  [true, "In quotation marks"],
]);

const lowestScore = () => Math.max(memory.lowestScore, THRESHOLD);
const scoresEnough = (span) => scoreOf(span) >= lowestScore();
const techniqueKey = (span) => span.entity_group;
const voiceKey = (span) => Boolean(span.quoted);
const isChosen = (span) =>
  !memory.hiddenTechniques.includes(techniqueKey(span)) && !memory.hiddenVoices.includes(voiceKey(span));

function countBy(keyOf, spans) {
  const counts = new Map();
  for (const key of spans.map(keyOf)) counts.set(key, (counts.get(key) ?? 0) + 1);
  return counts;
}

// `update` takes the spans that score enough, and counts them.
function filtersFor(spans, hasSentences, redraw) {
  const labels = [...countBy(techniqueKey, spans)].sort((a, b) => b[1] - a[1]).map(([label]) => label);
  const named = (label) => [label, [swatch(label), element("span", { class: "name" }, techniqueOf(label).name)]];
  const lists = [
    checklist("Techniques", new Map(labels.map(named)), techniqueKey, "hiddenTechniques", redraw),
    checklist("Whose words", spans.length ? VOICES : new Map(), voiceKey, "hiddenVoices", redraw),
  ];
  return {
    nodes: [
      ...lists.map((list) => list.node),
      spans.some((span) => span.score != null) && scoreSlider(redraw),
      hasSentences && shadingSwitch(redraw),
    ],
    update: (scoring) => lists.forEach((list) => list.update(scoring)),
  };
}

// A box for each key of `names`. `memory[setting]` lists the keys that are hidden.
function checklist(title, names, keyOf, setting, redraw) {
  const keys = [...names.keys()];
  const isHidden = (key) => memory[setting].includes(key);
  const entries = keys.map((key) => {
    const box = element("input", { type: "checkbox", onchange: () => hide([key], !box.checked) });
    return { key, box, count: element("span", { class: "count" }) };
  });
  const toggleAll = button("", () => hide(keys, !keys.some(isHidden)), { class: "link" });

  function hide(chosen, hides) {
    memory[setting] = [...memory[setting].filter((key) => !chosen.includes(key)), ...(hides ? chosen : [])];
    redraw();
  }

  function update(scoring) {
    const predicted = countBy(keyOf, scoring.filter((span) => !span.isGold && !isRejected(span)));
    const gold = countBy(keyOf, scoring.filter((span) => span.isGold));
    for (const { key, box, count } of entries) {
      const goldCount = gold.size ? ` · gold ${whole(gold.get(key) ?? 0)}` : "";
      box.checked = !isHidden(key);
      count.textContent = whole(predicted.get(key) ?? 0) + goldCount;
    }
    toggleAll.textContent = keys.some(isHidden) ? "Show all" : "Hide all";
  }

  const rows = entries.map(({ key, box, count }) => element("label", {}, box, names.get(key), count));
  const attributes = { class: "legend", role: "group", "aria-label": title };
  return { node: rows.length > 0 && element("div", attributes, rows, rows.length > 2 && toggleAll), update };
}

function scoreSlider(redraw) {
  const value = element("span", { class: "count" }, lowestScore().toFixed(2));
  const input = element("input", { type: "range", min: THRESHOLD, max: 1, step: 0.01, value: lowestScore() });
  input.addEventListener("input", () => {
    memory.lowestScore = input.valueAsNumber;
    value.textContent = lowestScore().toFixed(2);
    redraw();
  });
  return element("label", { class: "slider" }, element("span", {}, "Lowest score"), value, input);
}

function shadingSwitch(redraw) {
  const onchange = ({ target }) => {
    memory.isShaded = target.checked;
    redraw();
  };
  return element(
    "label",
    { class: "shading" },
    element("input", { type: "checkbox", checked: memory.isShaded, onchange }),
    element("span", {}, "Shade sentences", element("small", {}, "The deeper the shade, the likelier a technique.")),
  );
}
