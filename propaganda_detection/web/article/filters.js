// The reader's choice of which spans to see, which holds from one article to the next.

import { control, element, redraw } from "../base/dom.js";
import { remembered } from "../base/memory.js";
import { pageData } from "../base/page.js";
import { swatch, techniqueOf } from "../base/techniques.js";
import { overlap } from "../base/text.js";
import { whole } from "../base/wording.js";
import { areRanked, isRejected, VOICES, weightOf } from "./marks.js";

/** @import { Child, Drawn, Filters, Mark, Voice } from "../types.js" */
/** @typedef {"label" | "voice"} Facet */
/** @typedef {string | null} Key */

/** @type {Filters} What the command left out before the page was written. */
export const APPLIED = pageData("filters");

const chosen = remembered("filters", {
  lowestScore: 0,
  isShaded: false,
  hidden: /** @type {Record<Facet, Key[]>} */ ({ label: [], voice: [] }),
});

/** @type {(span: Mark, facet: Facet) => Key} */
const keyOf = (span, facet) => (facet === "label" ? span.label : (span.voice ?? "own"));
/** @type {(span: Mark, facet: Facet) => boolean} */
const passes = (span, facet) => !chosen.hidden[facet].includes(keyOf(span, facet));
const lowestScore = () => Math.max(chosen.lowestScore, APPLIED.threshold);

/** @param {Mark} span */
export const scoresEnough = (span) => weightOf(span) >= lowestScore();
/** @param {Mark} span */
export const isShown = (span) => span.isDraft || (scoresEnough(span) && passes(span, "label") && passes(span, "voice"));

/**
 * Lifts whichever filters hide this span.
 * @param {Mark} span
 */
export function reveal(span) {
  chosen.lowestScore = Math.min(chosen.lowestScore, Math.floor(weightOf(span) * 100) / 100);
  for (const facet of /** @type {Facet[]} */ (["label", "voice"])) {
    chosen.hidden[facet] = chosen.hidden[facet].filter((key) => key !== keyOf(span, facet));
  }
}

/**
 * The command's filters, narrowed by those of the reader's that hide any of these spans.
 * @type {(spans: Mark[]) => Filters}
 */
export function filtersOn(spans) {
  /** @type {<Name extends string>(facet: Facet, keys: Name[]) => Name[] | null} */
  const left = (facet, keys) =>
    spans.every((span) => passes(span, facet)) ? null : keys.filter((key) => !chosen.hidden[facet].includes(key));
  return {
    threshold: lowestScore(),
    techniques: left("label", [...new Set(spans.flatMap(({ label }) => label ?? []))]) ?? APPLIED.techniques,
    voices: left("voice", /** @type {Voice[]} */ (Object.keys(VOICES))) ?? APPLIED.voices,
  };
}

/**
 * The sentences to shade. One with spans goes with them; one without goes by its own technique and voice.
 * @type {(sentences: Drawn[], spans: Drawn[]) => Drawn[]} Both are in order of their starts.
 */
export function shaded(sentences, spans) {
  if (!chosen.isShaded) return [];
  let next = 0;
  /** @type {Drawn[]} */
  let inside = [];
  return sentences.filter((sentence) => {
    while (spans[next]?.start < sentence.end) inside.push(spans[next++]);
    inside = inside.filter((span) => overlap(span, sentence) > 0);
    if (inside.length) return inside.some((span) => isShown(span) && !isRejected(span));
    const { techniques, voices } = APPLIED;
    const wasAskedFor =
      techniques?.includes(sentence.label ?? "") !== false && voices?.includes(sentence.voice ?? "own") !== false;
    return wasAskedFor && isShown(sentence);
  });
}

/** @type {(spans: Mark[], facet: Facet) => Map<Key, number>} */
function countBy(spans, facet) {
  const counts = new Map();
  for (const span of spans) counts.set(keyOf(span, facet), (counts.get(keyOf(span, facet)) ?? 0) + 1);
  return counts;
}

/**
 * A box for each technique or voice. Its count is of the spans that pass every other filter.
 * @param {string} title
 * @param {Facet} facet
 * @param {() => void} onChange
 */
function checklist(title, facet, onChange) {
  const node = element("div", { class: "legend", role: "group", "aria-label": title });
  const other = facet === "label" ? "voice" : "label";
  /** @type {Map<Key, { box: HTMLInputElement, count: HTMLElement, row: HTMLElement }>} Rows never move. */
  const entries = new Map();
  /** @param {Key} key */
  const isHidden = (key) => chosen.hidden[facet].includes(key);
  const hidesAny = () => [...entries.keys()].some(isHidden);
  const toggleAll = control("all", "", () => hide([...entries.keys()], !hidesAny()), { class: "link" });

  /** @type {(keys: Key[], hides: boolean) => void} */
  function hide(keys, hides) {
    chosen.hidden[facet] = [...chosen.hidden[facet].filter((key) => !keys.includes(key)), ...(hides ? keys : [])];
    onChange();
  }

  /** @param {Key} key */
  function entryOf(key) {
    /** @type {HTMLInputElement} */
    const box = element("input", { type: "checkbox", onchange: () => hide([key], !box.checked) });
    const count = element("span", { class: "count" });
    const name = facet === "label" ? techniqueOf(key).name : VOICES[/** @type {Voice} */ (key)].name;
    const row = element(
      "label",
      {},
      box,
      facet === "label" && swatch(key),
      element("span", { class: "name" }, name),
      count,
    );
    return { box, count, row };
  }

  /** @param {Drawn[]} spans */
  function update(spans) {
    const present = countBy(spans, facet);
    const commonestFirst = [...present].sort((a, b) => b[1] - a[1]).map(([key]) => key);
    const keys = facet === "label" ? commonestFirst : Object.keys(VOICES).filter((voice) => present.has(voice));
    const fresh = keys.filter((key) => !entries.has(key));
    for (const key of fresh) entries.set(key, entryOf(key));
    if (fresh.length)
      redraw(
        node,
        [...entries.values()].map(({ row }) => row),
        facet === "label" && entries.size > 2 && toggleAll,
      );
    node.hidden = entries.size === 0;

    const passing = spans.filter((span) => scoresEnough(span) && passes(span, other) && !isRejected(span));
    const [predicted, gold] = [false, true].map((isGold) =>
      countBy(
        passing.filter((span) => span.isGold === isGold),
        facet,
      ),
    );
    for (const [key, { box, count }] of entries) {
      box.checked = !isHidden(key);
      count.textContent = whole(predicted.get(key) ?? 0) + (gold.size ? ` · gold ${whole(gold.get(key) ?? 0)}` : "");
    }
    toggleAll.textContent = hidesAny() ? "Show all" : "Hide all";
  }

  return { node, update };
}

/** @param {() => void} onChange */
function scoreSlider(onChange) {
  const value = element("span", { class: "count" });
  const input = element("input", { type: "range", min: APPLIED.threshold, max: 1, step: 0.01 });
  input.addEventListener("input", () => {
    chosen.lowestScore = input.valueAsNumber;
    onChange();
  });
  const node = element("label", { class: "slider" }, element("span", {}, "Lowest score"), value, input);

  /** @param {Drawn[]} spans */
  function update(spans) {
    node.hidden = !areRanked(spans) && chosen.lowestScore === 0 && (node.hidden || !node.isConnected);
    input.valueAsNumber = lowestScore();
    value.textContent = lowestScore().toFixed(2);
  }

  return { node, update };
}

/** @param {() => void} onChange */
function shadingSwitch(onChange) {
  const box = element("input", { type: "checkbox", checked: chosen.isShaded });
  box.addEventListener("change", () => {
    chosen.isShaded = box.checked;
    onChange();
  });
  const meaning = element("small", {}, "Those likelier than not to hold a technique. Each starts with its chance.");
  return element("label", { class: "shading" }, box, element("span", {}, "Shade sentences", meaning));
}

/** @type {(hasSentences: boolean, onChange: () => void) => { nodes: Child[], update: (spans: Drawn[]) => void }} */
export function filterControls(hasSentences, onChange) {
  const parts = [
    checklist("Techniques", "label", onChange),
    checklist("Whose words", "voice", onChange),
    scoreSlider(onChange),
  ];
  return {
    nodes: [parts.map(({ node }) => node), hasSentences && shadingSwitch(onChange)],
    update(spans) {
      for (const part of parts) part.update(spans);
    },
  };
}
