// Calls to the page's own server, and the download of the published report.

import { button, element } from "../base/dom.js";
import { pageData } from "../base/page.js";
import { complain, notify } from "./bar.js";

const COMMAND = `“${pageData("command")}”`;
const PATIENCE_MILLISECONDS = 5000;
const KEPT_DOWNLOAD_MILLISECONDS = 60000;

/** Its message is for the reader. A status of 0 is no answer at all. */
export class Refusal extends Error {
  /** @param {string} message @param {number} status */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** @param {unknown} error */
export const causeOf = (error) => (error instanceof Error ? error.message : String(error));

/** @type {Set<object>} */
const overdue = new Set();

/** @param {AbortController} [stopper] */
function sayWaiting(stopper) {
  const words = `Still waiting for ${COMMAND}. A long text takes time; if this lasts, look at its terminal.`;
  notify("waiting", element("p", {}, words), stopper && button("Stop", () => stopper.abort()));
}

/**
 * Throws a `Refusal`. A conflict is an answer, not an error.
 * @param {string} path
 * @param {object} body A `Blob` is sent as it is, and anything else as JSON.
 * @param {AbortController} [stopper] Lets the reader give up.
 */
export async function post(path, body, stopper) {
  const isRaw = body instanceof Blob;
  const request = {
    method: "POST",
    headers: { "Content-Type": isRaw ? "application/octet-stream" : "application/json" },
    body: isRaw ? body : JSON.stringify(body),
    signal: stopper?.signal,
  };
  const timer = setTimeout(() => overdue.add(request) && sayWaiting(stopper), PATIENCE_MILLISECONDS);
  const { status, content } = await fetch(path, request)
    .then(async (response) => ({ status: response.status, content: await response.text() }))
    .catch(() => ({ status: 0, content: "" }));
  clearTimeout(timer);
  if (overdue.delete(request) && overdue.size === 0) notify("waiting");
  if (status === 200 || status === 409) return { isConflict: status === 409, content };
  if (status === 0) throw new Refusal(`${COMMAND} does not answer. Start it again in the terminal`, status);
  throw new Refusal(
    content.startsWith("{") ? JSON.parse(content).error : "the server failed; see its terminal",
    status,
  );
}

/** @type {(path: string, body: object) => Promise<void>} */
export async function downloadReport(path, body) {
  const stopper = new AbortController();
  complain();
  try {
    const { content } = await post(path, body, stopper);
    const href = URL.createObjectURL(new Blob([content], { type: "text/html" }));
    element("a", { href, download: "propaganda-report.html" }).click();
    setTimeout(() => URL.revokeObjectURL(href), KEPT_DOWNLOAD_MILLISECONDS);
  } catch (error) {
    if (!stopper.signal.aborted) complain(`No report: ${causeOf(error)}.`);
  }
}
