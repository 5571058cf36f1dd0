// The server's page. It follows the report's scripts, and shows their article view.

// A browser's spelling check may send the text to its maker.
const box = element("textarea", { rows: 8, "aria-label": "Article", spellcheck: "false", dir: "auto" });
const message = element("span", { id: "message", role: "status" });
const result = element("div", {});
let pending = new AbortController();

function say(words, isProblem = false) {
  message.textContent = words;
  message.className = isProblem ? "error" : "quiet";
}

// Highlights must never be taken for those of a text that has since been sent or cleared.
function discardResult() {
  pending.abort();
  pending = new AbortController();
  result.replaceChildren();
  say("");
}

async function analyse() {
  discardResult();
  const { signal } = pending;
  const text = box.value.toWellFormed();
  if (!text.trim()) return say("Paste an article first.", true);
  say("Reading…");
  let response, answer;
  try {
    response = await fetch(location.pathname, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ inputs: text }),
      signal,
    });
    answer = await response.json();
  } catch {
    if (!signal.aborted) say("No answer. Is “propaganda serve” still running?", true);
    return;
  }
  if (!response.ok) return say(`Not read: ${answer.error}.`, true);
  say(response.headers.get("X-Warning") ?? "", true);
  result.replaceChildren(articleView({ text, spans: answer }).node);
}

function clear() {
  discardResult();
  box.value = "";
  box.focus();
}

box.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) analyse();
});
box.value = pageData("sample");
main.append(
  element("h1", {}, "Find propaganda techniques"),
  element("p", { class: "facts" }, "Paste a news article. It goes only to the computer that serves this page."),
  box,
  element(
    "div",
    { class: "actions" },
    element("button", { type: "button", class: "primary", onclick: analyse }, "Find techniques"),
    element("button", { type: "button", onclick: clear }, "Clear"),
    message,
  ),
  result,
);
analyse();
