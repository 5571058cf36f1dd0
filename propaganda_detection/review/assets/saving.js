// Steps on their way to the file. A step is { article, spans: { key: { before, after } }, done }.
// It waits in the outbox, which survives a reload, until the server says that it is on disk.

const REVIEW = pageData("review");
const RETRY_MILLISECONDS = 2000;
const UNDO_STEPS = 500;
const NO_ANSWER = "“propaganda review” does not answer. Start it again in the terminal";

// A refusal is a step that left the outbox unsaved. It is kept until she has answered it.
const stored = { outbox: [], refusals: [], undo: [], redo: [] };
// A `problem` holds up the outbox.
const saving = { problem: "", answers: 0, onAnswer() {}, onStatus() {} };
let sending = null;
let retry;

try {
  Object.assign(stored, JSON.parse(sessionStorage.getItem(REVIEW.id)));
} catch {
  // Where a browser forbids storage, the warning on leaving still guards the outbox.
}
addEventListener("beforeunload", (event) => stored.outbox.length + stored.refusals.length > 0 && event.preventDefault());

function storeSteps() {
  try {
    sessionStorage.setItem(REVIEW.id, JSON.stringify(stored));
  } catch {
    // As above.
  }
  saving.onStatus();
}

// Throws an error whose message is for the reader. A conflict is an answer, not an error.
async function post(path, body) {
  const response = await fetch(path, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ review: REVIEW.id, ...body }),
  }).catch(() => {
    throw new Error(NO_ANSWER);
  });
  if (response.ok || response.status === 409) return response;
  const { error } = await response.json().catch(() => ({ error: "the server failed; see its terminal" }));
  throw Object.assign(new Error(error), { status: response.status });
}

// Resolves once the outbox is empty or held up.
function flush() {
  clearTimeout(retry);
  sending ??= sendOutbox().finally(() => (sending = null));
  return sending;
}

async function sendOutbox() {
  while (stored.outbox.length) {
    const [step] = stored.outbox;
    try {
      const response = await post("change", step);
      const answer = await response.json();
      stored.outbox.shift();
      if (!response.ok) refuse(step, null);
      [saving.problem, saving.answers] = ["", saving.answers + 1];
      saving.onAnswer(answer);
    } catch (error) {
      if (error.status !== 422) {
        saving.problem = error.message;
        retry = setTimeout(flush, RETRY_MILLISECONDS);
        return saving.onStatus();
      }
      refuse(stored.outbox.shift(), error.message);
      saving.problem = "";
      saving.onAnswer(null);
    }
    storeSteps();
  }
}

// Without a `cause`, another tab got there first.
function refuse(step, cause) {
  const isElsewhere = (other) => other.article !== step.article;
  // She marked the article as done with this step in it, so that waits for her answer too.
  const finishing = stored.outbox.filter((other) => !isElsewhere(other) && other.done);
  stored.outbox = stored.outbox.filter((other) => !finishing.includes(other));
  [stored.undo, stored.redo] = [stored.undo.filter(isElsewhere), stored.redo.filter(isElsewhere)];
  stored.refusals.push(...[step, ...finishing].map((step) => ({ step, cause })));
}

function enqueue(step, history) {
  history.push(step);
  history.splice(0, history.length - UNDO_STEPS);
  stored.outbox.push(step);
  storeSteps();
  flush();
}

function takeStep(step) {
  stored.redo = [];
  enqueue(step, stored.undo);
}

// Takes back the last step of "undo" or of "redo", and returns the step that did so.
function reverseStep(name) {
  const step = stored[name].pop();
  if (!step) return null;
  // The file forgets nothing, so an added span is undone by rejecting it.
  const reversed = ({ before, after }) => ({ before: after, after: before ?? { ...after, status: "rejected" } });
  const spans = Object.fromEntries(Object.entries(step.spans).map(([key, edit]) => [key, reversed(edit)]));
  const reversal = { article: step.article, spans, done: step.done == null ? null : !step.done };
  enqueue(reversal, name === "undo" ? stored.redo : stored.undo);
  return reversal;
}

// The saved state of an article, with the steps that are still on their way.
function withOutbox({ key, spans, done }) {
  const state = { spans: { ...spans }, done };
  for (const step of stored.outbox.filter((step) => step.article === key)) {
    for (const [name, { after }] of Object.entries(step.spans)) state.spans[name] = after;
    state.done = step.done ?? state.done;
  }
  return state;
}

// Asks again if a save overtook the request, as the answer may then be from before that save.
async function fetchSaved(path, body) {
  await flush();
  for (;;) {
    const { answers } = saving;
    const answer = await (await post(path, body)).json();
    if (answers === saving.answers) return answer;
  }
}
