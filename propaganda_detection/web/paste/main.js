// The paste box. It only ever holds her own text: an invented sample is a result to look at, under an empty box.

import { button, element, redraw } from "../base/dom.js";
import { onLeaving, remembered, storeMemory } from "../base/memory.js";
import { main, pageData } from "../base/page.js";
import { directionOf } from "../base/text.js";
import { counted, whole } from "../base/wording.js";
import { alerts, bar, complain } from "../editor/bar.js";
import { listenForGestures } from "../editor/gestures.js";
import { causeOf, post } from "../editor/requests.js";
import { areVersions, squeezed } from "./anchors.js";
import { hasDecisions, reading, turnTo } from "./ledger.js";
import { resultOf } from "./result.js";

/** @import { Reading } from "./ledger.js" */

/** @type {{ sample: string, model: string, suffixes: string[], maxFileBytes: number }} */
const SERVER = pageData("server");

const typed = remembered("box", { text: /** @type {string | null} */ (null) }, { comesFirst: true });
// A browser's spelling check may send the text to its maker.
const box = element("textarea", {
  id: "box",
  rows: 6,
  spellcheck: "false",
  placeholder: "Paste it here",
  oninput: describe,
});
const chooser = element("input", { type: "file", accept: SERVER.suffixes.join(), hidden: true });
const message = element("span", { id: "message", class: "quiet", role: "status" });
const outdated = element("p", { class: "omissions", role: "status", hidden: true });
const holder = element("div", { class: "result" });
/** @type {ReturnType<typeof resultOf> | null} */
let result = null;
let pending = new AbortController();

/**
 * As a text box holds it.
 * @param {string} text
 */
const boxed = (text) => text.replace(/\r\n?/g, "\n");
const showsSample = () => reading()?.text === SERVER.sample;

/** Marks a result that no longer belongs to the text in the box. */
function describe() {
  const shown = reading();
  box.dir = directionOf(box.value.slice(0, 5000)) ?? "ltr";
  const isEdited = shown && boxed(shown.text) !== box.value.toWellFormed();
  outdated.hidden = !shown || showsSample() || !(isEdited || shown.model !== SERVER.model);
  outdated.textContent = `This result is outdated: the ${isEdited ? "text" : "model"} has changed. Press “Find techniques” again.`;
  holder.classList.toggle("outdated", !outdated.hidden);
}

function showResult() {
  const shown = reading();
  result = shown && resultOf(shown, showsSample() ? "Sample" : shown.title || "Result");
  bar.hidden = !result;
  redraw(holder, result?.nodes);
  describe();
}

/** @param {Reading | null} next */
function accept(next) {
  const { carried, left } = turnTo(next);
  message.textContent = [
    carried > 0 && `${counted(carried, "earlier decision")} kept.`,
    left > 0 && `${counted(left, "decision")} set aside, as the words have changed.`,
  ]
    .filter(Boolean)
    .join(" ");
  showResult();
}

function stopReading() {
  pending.abort();
  pending = new AbortController();
  message.textContent = "";
  complain();
}

/**
 * Nothing of hers is touched until there is something to put in its place.
 * @type {(route: string, body: object, doing: string) => Promise<Reading | null>}
 */
async function read(route, body, doing) {
  stopReading();
  const stopper = pending;
  message.textContent = doing;
  try {
    const { content } = await post(`page/${route}`, body, stopper);
    return stopper.signal.aborted ? null : JSON.parse(content);
  } catch (error) {
    if (!stopper.signal.aborted) complain(`Not read: ${causeOf(error)}.`);
    return null;
  } finally {
    if (stopper === pending) message.textContent = "";
  }
}

async function readBox() {
  const [text, earlier] = [box.value.toWellFormed(), reading()];
  if (!text.trim()) return complain("Paste an article first.");
  // A file is never read twice. Its pages or times fit its text alone, but its warnings fit any edit of it.
  const isUnchanged = earlier && boxed(earlier.text) === text;
  const answer = await read(
    "text",
    isUnchanged ? { text: earlier.text, places: earlier.places } : { text },
    "Reading…",
  );
  const isVersion = earlier && areVersions(squeezed(earlier.text), squeezed(text));
  if (answer) accept(isVersion ? { ...answer, title: earlier.title, warnings: earlier.warnings } : answer);
}

/** @param {File} file */
async function readFile(file) {
  if (file.size > SERVER.maxFileBytes) {
    return complain(`Not read: ${file.name} is over the limit of ${whole(SERVER.maxFileBytes)} bytes.`);
  }
  const before = box.value;
  const bytes = await file.arrayBuffer().catch(() => null);
  if (!bytes) return complain(`Not read: ${file.name} is a folder, or was moved or changed.`);
  const answer = await read(
    `file?${new URLSearchParams({ name: file.name })}`,
    new Blob([bytes]),
    `Reading ${file.name}…`,
  );
  if (!answer) return;
  if (box.value === before) box.value = answer.text;
  accept(answer);
}

async function readSample() {
  const answer = await read("text", { text: SERVER.sample }, "Reading the sample…");
  if (answer) accept(answer);
}

function clear() {
  box.value = "";
  stopReading();
  accept(null);
  box.focus();
}

/** @type {(event: Event, files?: FileList | null) => void} */
function takeFiles(event, files) {
  if (!files?.length) return;
  event.preventDefault();
  if (files.length > 1) complain("Choose one file at a time. For many, use “propaganda detect”.");
  else readFile(files[0]);
}

box.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) readBox();
});
chooser.addEventListener("change", (event) => {
  takeFiles(event, chooser.files);
  chooser.value = ""; // Or the same file could not be chosen again.
});
addEventListener("dragover", (event) => {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  main.classList.add("dropping");
});
for (const type of ["dragleave", "drop"]) addEventListener(type, () => main.classList.remove("dropping"));
addEventListener("drop", (event) => takeFiles(event, event.dataTransfer?.files));
listenForGestures(
  (name, event) => result?.editor.actionOf(name, event),
  (way) => result?.reverse(way),
);
const noteText = () => Object.assign(typed, { text: box.value });
onLeaving(noteText);
// A very long text may leave the browser no room for her decisions.
addEventListener("beforeunload", (event) => hasDecisions() && noteText() && !storeMemory() && event.preventDefault());

main.classList.add("editing", "paste");
main.append(
  alerts,
  element(
    "div",
    { class: "form" },
    element("h1", {}, "Find propaganda techniques"),
    element(
      "p",
      { class: "quiet" },
      "Paste a news article, or drop a file: text, a saved page, PDF, Word or subtitles. ",
      "It goes only to the computer that serves this page.",
    ),
    element("label", { for: "box" }, "Your article"),
    box,
    element(
      "div",
      { class: "actions" },
      button("Find techniques", readBox, { class: "primary" }),
      button("Open a file", () => chooser.click()),
      button("Clear", clear),
      chooser,
      message,
    ),
  ),
  bar,
  outdated,
  holder,
);
box.value = typed.text ?? "";
showResult();
if (!box.value && (!reading() || (showsSample() && reading()?.model !== SERVER.model))) readSample();
