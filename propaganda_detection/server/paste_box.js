// The server's page. It follows the report's scripts, and shows their article view.

const SERVER = pageData("server");

// A browser's spelling check may send the text to its maker.
const box = element("textarea", { id: "box", rows: 8, spellcheck: "false", oninput: describe });
const boxLabel = element("label", { for: "box", class: "box-label" });
const chooser = element("input", { type: "file", accept: SERVER.suffixes.join(), hidden: true });
const message = element("span", { id: "message", role: "status" });
const outdated = element("p", { class: "omissions", role: "status", hidden: true });
const result = element("div", {});
let pending = new AbortController();
// The last file that was read. Only it knows the pages or times of its text.
let opened = null;

// As a text box holds it.
const boxed = (text) => text.replace(/\r\n?/g, "\n");
const holdsSample = () => box.value === boxed(SERVER.sample);

function say(words, isProblem = false) {
  message.textContent = words ?? "";
  message.className = isProblem ? "error" : "quiet";
}

// Names the text in the box, and marks a result that no longer belongs to it.
function describe() {
  const { answer } = memory;
  boxLabel.textContent = holdsSample() ? "An invented sample. Paste your own article to replace it." : "Your article";
  box.classList.toggle("sample", holdsSample());
  box.dir = directionOf(box.value.slice(0, 5000)) ?? "ltr";
  const isEdited = answer?.article && boxed(answer.article.text) !== box.value.toWellFormed();
  outdated.hidden = !(isEdited || (answer?.article && answer.model !== SERVER.model));
  outdated.textContent = `This result is outdated: the ${isEdited ? "text" : "model"} has changed. Press “Find techniques” again.`;
  result.classList.toggle("outdated", !outdated.hidden);
}

// The response's body, or null once the reader has been told why there is none.
async function post(route, type, body, failure, signal) {
  try {
    const response = await fetch(`page/${route}`, { method: "POST", headers: { "Content-Type": type }, body, signal });
    if (response.ok) return await response.blob();
    say(`${failure}: ${(await response.json()).error}.`, true);
  } catch {
    if (!signal?.aborted) say("No answer. Is “propaganda serve” still running?", true);
  }
  return null;
}

// Highlights must never be taken for those of a text that has since been sent or cleared.
function discardResult() {
  pending.abort();
  pending = new AbortController();
  memory.answer = null;
  showAnswer();
}

const spanKey = ({ start, end, entity_group }) => JSON.stringify([start, end, entity_group]);

async function read(route, type, body, doing) {
  discardResult();
  const { signal } = pending;
  say(doing);
  const reply = await post(route, type, body, "Not read", signal);
  const answer = reply && JSON.parse(await reply.text());
  if (!answer || signal.aborted) return null;
  // To ask about the same text again brings back no highlight that she removed.
  const { text, keys } = memory.removed ?? {};
  if (text && text === answer.article?.text) {
    for (const span of answer.article.spans) if (keys.includes(spanKey(span))) span.state = "rejected";
  }
  memory.answer = { ...answer, model: SERVER.model };
  return answer;
}

async function readBox() {
  const text = box.value.toWellFormed();
  if (opened?.text === text) return readFile(opened.file);
  if (!text.trim()) {
    discardResult();
    return say("Paste an article first.", true);
  }
  if (await read("text", "application/json", JSON.stringify({ text }), "Reading…")) showAnswer();
}

async function readFile(file) {
  if (file.size > SERVER.maxFileBytes) {
    return say(`Not read: ${file.name} is over the limit of ${whole(SERVER.maxFileBytes)} bytes.`, true);
  }
  const route = `file?${new URLSearchParams({ name: file.name })}`;
  const answer = await read(route, "application/octet-stream", file, `Reading ${file.name}…`);
  if (!answer) return;
  box.value = answer.article?.text ?? "";
  opened = { file, text: box.value };
  showAnswer();
}

function showAnswer() {
  const { article, notice } = memory.answer ?? {};
  say(notice, true);
  result.replaceChildren(...(article ? correctable(article) : []));
  describe();
}

// The article view, in which a wrong highlight can be removed and the rest downloaded.
function correctable(article) {
  let kept = [];
  const download = button("", () => downloadReport(article, kept));
  const hint = element("p", {}, "Choose a wrong highlight to remove it. The report holds those that are left in sight.");
  const toggle = (span) => {
    span.state = isRejected(span) ? undefined : "rejected";
    memory.removed = { text: article.text, keys: article.spans.filter(isRejected).map(spanKey) };
    view.update(article.spans);
  };
  const view = articleView(article, {
    panel: element("div", { class: "keeping" }, download, article.spans.length > 0 && hint),
    actions: (span) => button(`${isRejected(span) ? "Restore" : "Remove"} this highlight`, () => toggle(span)),
    onDraw(shown) {
      kept = shown.filter((span) => !isRejected(span));
      download.textContent = `Download a report of ${counted(kept.length, "highlight")}`;
    },
  });
  const name = article.text === SERVER.sample ? "The sample’s result" : article.title || "Result";
  return [element("h2", { class: "result-heading" }, element("bdi", {}, name)), view.node];
}

async function downloadReport({ text, title, spans: all }, spans) {
  const hides = (hidden, keyOf) => all.some((span) => hidden.includes(keyOf(span)));
  const { hiddenTechniques, hiddenVoices } = memory;
  const shownTechniques = [...new Set(all.map(techniqueKey))].filter((label) => !hiddenTechniques.includes(label));
  const filters = {
    threshold: lowestScore(),
    techniques: hides(hiddenTechniques, techniqueKey) ? shownTechniques : null,
    quoted: hides(hiddenVoices, voiceKey) ? !hiddenVoices.includes(true) : null,
  };
  const body = JSON.stringify({ text, title: title || "Reviewed article", spans, ...filters });
  const report = await post("report", "application/json", body, "No report");
  if (report) saveFile(report, "reviewed-report.html");
}

function clear() {
  box.value = "";
  memory.removed = null;
  discardResult();
  box.focus();
}

function takeFiles(event, files) {
  if (files.length === 0) return;
  event.preventDefault();
  if (files.length > 1) say("Choose one file at a time. For many, use “propaganda detect”.", true);
  else readFile(files[0]);
}

box.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) readBox();
});
// Wherever she clicked, a paste takes the sample's place.
box.addEventListener("paste", () => holdsSample() && box.select());
chooser.addEventListener("change", (event) => {
  takeFiles(event, [...chooser.files]);
  chooser.value = ""; // Or the same file could not be chosen again.
});
addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  main.classList.add("dropping");
});
for (const type of ["dragleave", "drop"]) addEventListener(type, () => main.classList.remove("dropping"));
addEventListener("drop", (event) => takeFiles(event, event.dataTransfer.files));

main.append(
  element("h1", {}, "Find propaganda techniques"),
  element(
    "p",
    { class: "intro" },
    "Paste a news article, or drop a file: text, a saved page, PDF, Word or subtitles. ",
    "It goes only to the computer that serves this page.",
  ),
  boxLabel,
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
  outdated,
  result,
);
keepMemory(() => [memory, { ...memory, answer: null }, { ...memory, answer: null, removed: null }].map((kept) => ({ ...kept, text: box.value })));
box.value = memory.text ?? SERVER.sample;
showAnswer();
if (holdsSample() && !memory.answer) readBox();
