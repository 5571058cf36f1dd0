// The review page: a bar that says what is saved and what is left, over the list or one article.

import { button, control, element, redraw, refresh } from "../base/dom.js";
import { onLeaving, remembered } from "../base/memory.js";
import { main } from "../base/page.js";
import { whole } from "../base/wording.js";
import { alerts, bar, complain, historyButtons, notify } from "../editor/bar.js";
import { listenForGestures, oncePerPress } from "../editor/gestures.js";
import { causeOf } from "../editor/requests.js";
import { articlePage } from "./article.js";
import { clashCount, clashNotice } from "./clashes.js";
import { listView } from "./list.js";
import { downloadSaved, fetchSaved, saving, steps, unsaved } from "./saving.js";
import { addressOf, nameOf, REVIEW } from "./session.js";

/** @import { Way } from "../editor/steps.js" */

// Nobody reads an article in this time, so "done" is then still meant for the one before.
const GLANCE_MILLISECONDS = 1000;

const saveStatus = element("span", { class: "saved", role: "status" });
const where = element("div", { class: "where" });
const content = element("div", {});
/** Where to put her when that article is next opened. */
const place = remembered("place", /** @type {{ key?: string, id?: string, top?: number }} */ ({}));
/** @type {ReturnType<typeof articlePage> | null} */
let article = null;
let isUnread = false;
let visits = 0;

function drawNotices() {
  const { problem } = saving;
  const stuck = clashCount() + (problem ? unsaved.outbox.length : 0);
  const status = stuck ? `${whole(stuck)} not saved` : unsaved.outbox.length ? "Saving…" : "✓ Saved";
  if (saveStatus.textContent !== status) saveStatus.textContent = status;
  saveStatus.classList.toggle("error", stuck > 0);
  notify("problem", problem && `Not saved: ${problem}. Keep this tab open: it holds your changes, and keeps trying.`);
  notify("clash", clashNotice(article?.key));
}

function drawBar() {
  drawNotices();
  bar.hidden = !article;
  if (!article) return;
  const { total, done, next } = article.progress();
  const onceSaved = { class: "primary", isIdle: unsaved.outbox.length > 0 };
  const download = () => downloadSaved(total > 1 ? null : (article?.key ?? null));
  const onward = !article.isDone()
    ? control("finish", "Mark as done", finish, { class: "primary", key: "D", isIdle: isUnread })
    : control("finish", next ? "Next article" : "Download report", next ? goOn : download, onceSaved);
  const left = [
    whole(total - done),
    element("span", { class: "noun" }, total - done === 1 ? " article" : " articles"),
    " left",
  ];
  refresh(where, total > 1 && element("a", { href: "#list" }, "← ", done < total ? left : "All done"), saveStatus);
  refresh(bar, where, historyButtons(steps, reverse), onward);
}

const finish = () => isUnread || article?.finish();

function goOn() {
  const { total, next } = article?.progress() ?? REVIEW.progress;
  if (total === 1) return;
  isUnread = true;
  location.hash = next ? addressOf(next) : "#list";
}

/** @param {Way} way */
function reverse(way) {
  const step = steps.reverse(way);
  if (!step) return;
  const [id] = Object.keys(step.spans);
  if (step.article === article?.key) return article.editor.goTo(id);
  Object.assign(place, { key: step.article, id, top: undefined });
  location.hash = addressOf(step.article);
}

async function navigate() {
  const visit = ++visits;
  const [, key] = location.hash.split("#article-");
  const { id, top } = place.key === key ? place : { id: undefined, top: undefined };
  article = null;
  complain();
  drawBar();
  redraw(content, element("p", { class: "quiet loading" }, key ? "Reading the article…" : "Loading…"));
  try {
    const [opened, list] = key ? [await fetchSaved("open", { article: key }), null] : [null, await listView()];
    if (visit !== visits) return;
    article = opened && articlePage(opened, goOn);
    redraw(content, list ?? article?.nodes);
    document.title = `${opened ? nameOf(opened) : "Articles"} · Review`;
  } catch (error) {
    if (visit !== visits) return;
    redraw(
      content,
      element("h1", { tabindex: -1 }, "Cannot open this"),
      element("p", { class: "error" }, `The cause: ${causeOf(error)}.`),
      element(
        "p",
        { class: "actions" },
        button("Try again", navigate),
        key && element("a", { href: "#list" }, "All articles"),
      ),
    );
  }
  drawBar();
  content.querySelector("h1")?.focus({ preventScroll: true });
  scrollTo(0, 0);
  article?.editor.goTo(id ?? article.editor.state().undecided[0]?.id);
  if (top !== undefined) scrollTo(0, top);
  place.key = undefined;
  setTimeout(() => {
    isUnread &&= visit !== visits;
    drawBar();
  }, GLANCE_MILLISECONDS);
}

/** She may have worked on this article in another tab. */
async function catchUp() {
  const answer = article && (await fetchSaved("open", { article: article.key }).catch(() => null));
  if (answer) saving.onChange(answer);
}

saving.onChange = (answer) => {
  article?.update(answer);
  drawBar();
};
listenForGestures(
  (name, event) => (name === "d" ? oncePerPress(finish) : article?.editor.actionOf(name, event)),
  reverse,
);
addEventListener("focus", catchUp);
addEventListener("hashchange", navigate);
onLeaving(
  () => article && Object.assign(place, { key: article.key, id: article.editor.state().current?.id, top: scrollY }),
);

history.scrollRestoration = "manual";
main.classList.add("editing", "review");
main.append(alerts, bar, content);
if (!location.hash) {
  const { total, next, first } = REVIEW.progress;
  history.replaceState(null, "", next || total === 1 ? addressOf(next ?? first) : "#list");
}
navigate();
