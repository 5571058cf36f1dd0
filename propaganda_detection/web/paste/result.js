// The result under the box: the editor, and the download of what she has made of it.

import { filtersOn } from "../article/filters.js";
import { control, element, refresh } from "../base/dom.js";
import { haveSameBounds } from "../base/text.js";
import { counted } from "../base/wording.js";
import { bar, historyButtons } from "../editor/bar.js";
import { editorFor } from "../editor/editor.js";
import { downloadReport, post } from "../editor/requests.js";
import { decisions, steps, suggestionOf } from "./ledger.js";

/** @import { State } from "../editor/editor.js" */
/** @import { Way } from "../editor/steps.js" */
/** @import { Bounds, Decision, Mark } from "../types.js" */
/** @import { Reading } from "./ledger.js" */

/** @type {(reading: Reading, heading: string) => { nodes: HTMLElement[], editor: ReturnType<typeof editorFor>, reverse: (way: Way) => void }} */
export function resultOf(reading, heading) {
  const { text, title, places, warnings } = reading;
  /** @type {Map<string, Partial<Mark>>} The voice and place of words that she chose herself. */
  const described = new Map();

  /** @param {Bounds} bounds */
  function describe({ start, end }) {
    const key = `${start} ${end}`;
    if (!described.has(key)) {
      described.set(key, {});
      post("page/describe", { text, places, start, end }).then(
        ({ content }) => described.set(key, JSON.parse(content)) && editor.draw(),
        () => {}, // The name then lacks its remark. The report gets it from the server again.
      );
    }
    return described.get(key);
  }

  /** @type {(id: string, span: Decision) => Partial<Mark>} */
  function factsOf(id, span) {
    const suggestion = suggestionOf(id);
    if (!suggestion || !haveSameBounds(suggestion, span)) return { score: suggestion?.score, ...describe(span) };
    return suggestion.label === span.label ? suggestion : { ...suggestion, rule: undefined, repeats: undefined };
  }

  /** @param {State} state */
  function resting({ undecided }) {
    const advice = undecided.length
      ? "Choose a highlight to accept, reject or change it. Until all are decided, a report is marked as unfinished."
      : "Select words to add a highlight.";
    const rest =
      undecided.length === 1 ? "Accept the one that is left" : `Accept the ${undecided.length} that are left`;
    const acceptRest = control("rest", rest, () => editor.decideRest("kept"));
    return [element("p", { class: "advice quiet" }, advice), undecided.length > 0 && acceptRest];
  }

  function download() {
    const [all, { spans, undecided }] = [editor.allSpans(), editor.state()];
    downloadReport("page/report", {
      text,
      title,
      places,
      warnings,
      spans: spans.map(({ start, end, label, status }) => ({ start, end, label, status })),
      finished: undecided.length === 0 && all.some(({ status }) => status !== "suggested"),
      filters: filtersOn(all.filter(({ status }) => status !== "rejected")),
    });
  }

  /** @param {Way} way */
  function reverse(way) {
    const step = steps.reverse(way);
    if (step) editor.goTo(Object.keys(step.spans)[0]);
  }

  const name = element("h2", { class: "where result-heading" }, element("bdi", {}, heading));

  /** @param {State} state */
  function drawBar({ spans }) {
    const count = counted(spans.filter(({ status }) => status !== "rejected").length, "highlight");
    const words = ["Download", element("span", { class: "noun" }, ` a report of ${count}`)];
    refresh(
      bar,
      name,
      historyButtons(steps, reverse),
      control("download", words, download, { class: "primary", "aria-label": `Download a report of ${count}` }),
    );
  }

  bar.replaceChildren(); // Its buttons are the last result's.
  const editor = editorFor(reading, {
    decisions,
    factsOf,
    takeStep: (spans) => steps.take({ article: "", spans, done: null }),
    resting,
    onDraw: drawBar,
    hasFilters: true,
  });
  const notes = [...warnings, reading.notice].flatMap((words) =>
    words ? element("p", { class: "omissions" }, words) : [],
  );
  return { nodes: [...notes, editor.node], editor, reverse };
}
