// The page: a bar that says what is saved and what is left, over the list or one article.

const bar = element("div", { class: "top-bar" });
const barControls = element("nav", { "aria-label": "Review" });
const saveStatus = element("span", { class: "saved", role: "status" });
const where = element("div", { class: "where" });
const alerts = element("div", { role: "alert" });
const content = element("div", {});
let editor = null;
let failure = "";
let spanToShow = null;
let shownAlerts = "";
let visits = 0;

function showFailure(error) {
  failure = error.message;
  drawBar();
}

const warningOf = (...parts) => element("p", { class: "alert" }, parts);

// About the refused steps of one article.
function refusalWarning() {
  const [{ step: { article }, cause }] = stored.refusals;
  const steps = stored.refusals.map(({ step }) => step).filter((step) => step.article === article);
  const answer = (action) => () => {
    stored.refusals = stored.refusals.filter(({ step }) => step.article !== article);
    action?.();
    storeSteps();
  };
  const lead = `${counted(steps.length, "change")} of yours ${steps.length === 1 ? "was" : "were"} not saved`;
  if (cause) return warningOf(`${lead}: ${cause}.`, button("OK", answer()));
  if (article !== editor?.key) return warningOf(`${lead}.`, element("a", { href: addressOf(article) }, "See why"), button("Ignore", answer()));
  const hasSpans = steps.some((step) => Object.keys(step.spans).length > 0);
  return warningOf(
    `${lead}: another tab changed this article first. You now see its version.`,
    button(hasSpans ? "Keep that version" : "OK", answer()),
    hasSpans && button("Use mine instead", answer(() => editor.insist(steps))),
  );
}

function drawAlerts() {
  const { problem } = saving;
  const { refusals } = stored;
  // Only when they change, or a screen reader would hear them again at every retry.
  if (shownAlerts === (shownAlerts = JSON.stringify([problem, refusals, refusals.length && editor?.key, failure]))) return;
  redraw(alerts,
    problem && warningOf(`Not saved: ${problem}. Keep this tab open: it holds your changes, and keeps trying.`),
    refusals.length > 0 && refusalWarning(),
    failure && !problem && warningOf(`That did not work: ${failure}.`, button("OK", () => showFailure({ message: "" }))),
  );
}

function drawBar() {
  const stuck = stored.refusals.length + (saving.problem ? stored.outbox.length : 0);
  const status = stuck ? `${whole(stuck)} not saved` : stored.outbox.length ? "Saving…" : "✓ Saved";
  if (saveStatus.textContent !== status) saveStatus.textContent = status;
  saveStatus.classList.toggle("error", stuck > 0);
  drawAlerts();
  barControls.hidden = !editor;
  if (!editor) return;
  const { total, done, next } = editor.progress();
  const isDone = editor.state().done;
  const reversal = (name, sign, title) =>
    control(name, [element("span", { class: "sign" }, sign), element("span", { class: "word" }, title)], () => reverse(name), { "aria-label": title, class: name, isIdle: !stored[name].length });
  const primary = (words, action, options) => control("finish", words, onSingleClick(action), { class: "primary", ...options });
  const onceSaved = { isIdle: stored.outbox.length > 0 };
  const finish = !isDone
    ? primary("Mark as done", () => editor.actions.finish(), { key: "D" })
    : next
      ? primary("Next article", goOn, onceSaved)
      : primary("Download report", () => downloadReport(total > 1 ? null : editor.key), onceSaved);
  const left = [whole(total - done), element("span", { class: "noun" }, total - done === 1 ? " article" : " articles"), " left"];
  refresh(where, total > 1 && element("a", { href: "#list" }, "← ", done < total ? left : "All done"), saveStatus);
  refresh(barControls, where, reversal("undo", "↶", "Undo"), reversal("redo", "↷", "Redo"), finish);
}

function reverse(name) {
  const step = reverseStep(name);
  if (!step) return;
  const [id] = Object.keys(step.spans);
  if (step.article === editor?.key) return editor.start(id);
  spanToShow = id;
  location.hash = addressOf(step.article);
}

function goOn() {
  const { total, next } = editor.progress();
  if (total > 1) location.hash = next ? addressOf(next) : "#list";
}

async function downloadReport(article) {
  await flush();
  if (stored.outbox.length) return;
  try {
    saveFile(await (await post("report", { article })).blob(), "reviewed-report.html");
  } catch (error) {
    showFailure(error);
  }
}

function reviewPage(opened, articleEditor) {
  const { total, next } = opened.progress;
  const note = (...parts) => element("p", { class: "omissions" }, parts);
  const neighbour = (key, words) => key && element("a", { href: addressOf(key) }, words);
  return [
    element("h1", { tabindex: -1, dir: "auto" }, nameOf(opened)),
    element("p", { class: "facts" }, total > 1 && element("span", {}, `Number ${whole(opened.number)} of ${whole(total)}`), factsOf(opened)),
    opened.isForeign && note("This does not look like English, and the model knows only English. Expect poor suggestions."),
    REVIEW.sample && !opened.done && next !== opened.key &&
      note("A sample is random only as far as it is read in order. ", neighbour(next, "Go to the first unfinished article"), "."),
    articleEditor.node,
    element("footer", { class: "actions" },
      button("Download a report of the accepted highlights", () => downloadReport(opened.key)),
      neighbour(opened.previous, "← Previous article"),
      neighbour(opened.following, "Next article →"),
    ),
  ];
}

async function navigate() {
  const visit = ++visits;
  const [, key] = location.hash.split("#article-");
  [editor, failure] = [null, ""];
  drawBar();
  content.replaceChildren(element("p", { class: "quiet loading" }, key ? "Reading the article…" : "Loading…"));
  try {
    const opened = key && (await fetchSaved("open", { article: key }));
    const list = !key && (await listView());
    if (visit !== visits) return;
    editor = key ? editorFor(opened, goOn) : null;
    redraw(content, list || reviewPage(opened, editor));
    document.title = `${key ? nameOf(opened) : "Articles"} · Review`;
  } catch (error) {
    if (visit !== visits) return;
    const ways = element("p", { class: "actions" }, button("Try again", navigate), key && element("a", { href: "#list" }, "All articles"));
    redraw(content, element("h1", { tabindex: -1 }, "Cannot open this"), element("p", { class: "error" }, `The cause: ${error.message}.`), ways);
  }
  drawBar();
  content.querySelector("h1").focus({ preventScroll: true });
  scrollTo(0, 0);
  const place = editor && memory.place?.key === editor.key && memory.place;
  editor?.start(spanToShow ?? place?.id);
  if (place) scrollTo(0, place.top);
  [spanToShow, memory.place] = [null, null];
}

// She may have worked on this article in another tab.
async function catchUp() {
  const asking = editor;
  const answer = asking && (await fetchSaved("open", { article: asking.key }).catch(() => null));
  if (answer && editor === asking) saving.onAnswer(answer);
  drawBar();
}

addEventListener("keydown", (event) => {
  if (event.altKey || event.target.closest("input, select, dialog")) return;
  // On a keyboard of another script, a key keeps the meaning of its place.
  const isOtherScript = event.key.length === 1 && event.key > "\u024f" && event.code.startsWith("Key");
  const name = isOtherScript ? event.code[3].toLowerCase() : event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const isChord = event.ctrlKey || event.metaKey;
  const isHistory = isChord ? name === "z" || name === "y" : name === "u";
  const action = isHistory
    ? () => reverse(event.shiftKey || name === "y" ? "redo" : "undo")
    : !isChord && editor?.actionOf(name, event);
  if (!action) return;
  event.preventDefault();
  action();
});
document.addEventListener("selectionchange", () => editor?.select());
addEventListener("focus", catchUp);
addEventListener("hashchange", navigate);
saving.onStatus = drawBar;
saving.onAnswer = (answer) => (!answer || answer.key === editor?.key) && editor?.accept(answer);

// The panel stays below the bar, which grows with its alerts.
new ResizeObserver(() => main.style.setProperty("--alerts", `${alerts.offsetHeight}px`)).observe(alerts);
keepMemory(() => [{ ...memory, place: editor && { key: editor.key, id: editor.state().current?.id, top: scrollY } }]);
history.scrollRestoration = "manual";
bar.append(barControls, alerts);
main.classList.add("review");
main.append(bar, content);
if (!location.hash) {
  const { total, next, first } = REVIEW.progress;
  history.replaceState(null, "", next || total === 1 ? addressOf(next ?? first) : "#list");
}
navigate();
