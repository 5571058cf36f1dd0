// What every view uses. A page's scripts are joined into one module, this one first.

const main = document.querySelector("main");

function pageData(name) {
  return JSON.parse(document.getElementById(`data-${name}`).textContent);
}

// The only way that views make elements. Strings become text nodes, never markup.
function element(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...children.flat().filter(Boolean));
  return node;
}

const WHOLE = new Intl.NumberFormat("en");
const whole = (number) => WHOLE.format(number);
const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
const percent = (fraction) => `${Math.round(fraction * 100)}%`;
const decimal = (rate) => rate.toFixed(rate > 0 && rate < 1 ? 2 : 1);

const TECHNIQUES = new Map(pageData("techniques").map((entry) => [entry.label, entry]));
const COLOURS = 7;

// A gold span may have no label.
function techniqueOf(label) {
  return TECHNIQUES.get(label) ?? { name: "Any technique", slot: COLOURS - 1 };
}

const colourOf = (label) => `var(--colour-${techniqueOf(label).slot % COLOURS})`;

// Few colours stay apart for every reader, so each is used twice: solid, then dashed.
function strokeOf(label) {
  const colour = colourOf(label);
  const isDashed = Math.floor(techniqueOf(label).slot / COLOURS) % 2 === 1;
  return isDashed
    ? `repeating-linear-gradient(90deg, ${colour} 0 5px, transparent 5px 8px)`
    : `linear-gradient(${colour}, ${colour})`;
}

function coloured(node, label) {
  node.style.setProperty("--colour", colourOf(label));
  node.style.setProperty("--stroke", strokeOf(label));
  return node;
}

const swatch = (label) => coloured(element("span", { class: "swatch" }), label);

const EVALUATION = pageData("evaluation");
const THRESHOLD = pageData("threshold");

// How often the model is right, at the measured threshold nearest below the reader's.
function accuracy(lowestScore) {
  const rows = (EVALUATION.thresholds ?? [])
    .filter((row) => row.spans > 0)
    .sort((a, b) => a.threshold - b.threshold);
  const row = rows.findLast((row) => row.threshold <= lowestScore + 1e-9) ?? rows[0];
  if (!row) return "How often this model is right was not measured for this page.";
  const scoring = row.threshold > 0 ? ` with a score of ${row.threshold.toFixed(2)} or more` : "";
  const { articles, corpus } = EVALUATION;
  const tested = corpus.endsWith(" articles")
    ? `${whole(articles)} ${corpus}`
    : `${counted(articles, "article")} (${corpus})`;
  return (
    `In a test on ${tested}, ` +
    `${percent(row.precision)} of the model’s highlights${scoring} overlapped a real use of ` +
    `that technique, and they caught ${percent(row.recall)} of the real uses.`
  );
}

function caution(lowestScore) {
  return element(
    "p",
    { class: "caution" },
    element("strong", {}, "A technique does not make a claim false,"),
    " and it may be in a quotation that the writer rejects. ",
    accuracy(lowestScore),
  );
}
