// The controls beside the text. They only show a state and call the editor's `actions`.

const STATUS_WORDS = { suggested: "Suggested by the model", kept: "✓ Accepted", rejected: "✗ Rejected" };
const KEY_GUIDE = [
  ["A, R", "Accept, reject"],
  ["← →", "Previous, next highlight"],
  ["T", "Change the technique"],
  ["S, E", "One more word at the start, end"],
  ["Shift+S, E", "One word less"],
  ["N", "New highlight; arrows move it"],
  ["U, Shift+U", "Undo, redo"],
  ["D", "Mark as done"],
];

// A button that keeps the focus when it is drawn again. Unlike a disabled one, an idle one can hold it.
function control(name, content, action, { key, isIdle = false, ...attributes } = {}) {
  const hint = key && element("kbd", { "aria-hidden": "true" }, key);
  return button([content, hint].flat(), (event) => isIdle || action(event), {
    "data-control": name,
    "aria-keyshortcuts": key ?? false,
    "aria-disabled": isIdle && "true",
    ...attributes,
  });
}

// The second click of a double one would land on whatever the first brought up, unread.
const onSingleClick = (action) => (event) => event.detail > 1 || action();

function keepingFocus(holder, change) {
  const name = holder.contains(document.activeElement) && document.activeElement.dataset.control;
  change();
  if (name) (holder.querySelector(`[data-control="${name}"]`) ?? holder.querySelector("button"))?.focus({ preventScroll: true });
}

const redraw = (holder, ...children) => keepingFocus(holder, () => holder.replaceChildren(...children.flat().filter(Boolean)));

// Leaves the children that look the same, so their actions must not hold a state. A button that
// is replaced while it is pressed loses its click, and the server may answer at any time.
function refresh(holder, ...children) {
  const [stale, fresh] = [[...holder.children], children.flat().filter(Boolean)];
  keepingFocus(holder, () => {
    fresh.forEach((node, index) => stale[index]?.isEqualNode(node) || (stale[index] ? stale[index].replaceWith(node) : holder.append(node)));
    for (const node of stale.slice(fresh.length)) node.remove();
  });
}

function endControls(span, words, actions) {
  const side = (name, title) => {
    const step = (grows) =>
      control(`${name}-${grows}`, grows ? "+ word" : "− word", () => actions.resize(name, grows), {
        "aria-label": `One word ${grows ? "more" : "less"} at the ${name}`,
        title: `One word ${grows ? "more" : "less"} at the ${name}`,
        isIdle: !words.resized(span, name, grows),
      });
    return element("div", {}, element("span", {}, title), step(true), step(false));
  };
  return element("div", { class: "ends" }, side("start", "Start"), side("end", "End"));
}

function spanControls(span, words, actions) {
  const { name, definition } = techniqueOf(span.label);
  const score = span.status === "suggested" && span.score != null && `score ${span.score.toFixed(2)}`;
  const facts = [span.isAdded ? "✓ Added by you" : STATUS_WORDS[span.status], score, span.quoted && "quoted"];
  const verdict = (status, content, key) =>
    control(status, content, () => actions.decide(status), { key, class: status, "aria-pressed": String(span.status === status) });
  return [
    control("technique", [swatch(span.label), element("bdi", {}, name), element("span", { class: "change" }, "Change")], actions.relabel, { key: "T", class: "technique" }),
    element("div", { class: "pair verdicts" }, verdict("kept", "✓ Accept", "A"), verdict("rejected", span.isAdded ? "✗ Remove" : "✗ Reject", "R")),
    endControls(span, words, actions),
    element("div", { class: "about", "aria-live": "polite" },
      quotation(words.quote(span)),
      definition && element("p", { class: "definition" }, definition),
      element("p", { class: "quiet standing" }, facts.filter(Boolean).join(" · ")),
    ),
  ];
}

function draftControls(draft, overlapped, words, actions) {
  return [
    element("div", { class: "pair verdicts" },
      control("name", "Choose technique", actions.relabel, { key: "T", class: "primary" }),
      control("cancel", "Cancel", actions.cancel),
    ),
    overlapped && control("move", ["Move “", element("bdi", {}, techniqueOf(overlapped.label).name), "” to these words"], actions.moveHere, { class: "move" }),
    endControls(draft, words, actions),
    element("div", { class: "about", "aria-live": "polite" },
      quotation(words.quote(draft)),
      draft.isDrawn && element("p", { class: "quiet" }, "Click or tap its first word, then its last."),
    ),
  ];
}

function restingControls({ spans, undecided, done }, actions) {
  const kept = spans.filter((span) => span.status === "kept").length;
  const [lead, advice] = done
    ? [`Done, with ${counted(kept, "highlight")}.`, "You can still change it."]
    : undecided.length
      ? ["Choose a highlight to decide on it.", ""]
      : [spans.length ? "Every suggestion is decided." : "The model suggests nothing here.", "Read on for what it missed: select words to add a highlight. Then mark the article as done."];
  return [
    element("p", { class: "advice", "aria-live": "polite" }, element("strong", {}, lead), " ", advice),
    done && control("reopen", "Mark as not done", actions.reopen),
  ];
}

// `state` has the `spans` in reading order, those `undecided`, the `current` one, a `draft`, and `done`.
function panelContents(state, words, actions) {
  const { spans, undecided, current, draft } = state;
  if (draft) {
    const overlapped = current && current.start < draft.end && draft.start < current.end && current;
    return [element("header", {}, element("strong", {}, "New highlight")), ...draftControls(draft, overlapped, words, actions)];
  }
  const move = (name, sign, step) =>
    control(name, sign, () => actions.step(step), { "aria-label": `${name} highlight`, title: `${name} highlight`, isIdle: !spans.length, class: "arrow" });
  const left = undecided.length ? `${whole(undecided.length)} left to decide` : "None left";
  return [
    element("header", {},
      element("strong", { class: "left" }, left),
      move("Previous", "‹", -1),
      move("Next", "›", 1),
      control("add", "+ Add", actions.add, { "aria-label": "Add a highlight", title: "Add a highlight (N)" }),
    ),
    ...(current ? spanControls(current, words, actions) : restingControls(state, actions)),
  ];
}

function guide() {
  const rows = KEY_GUIDE.flatMap(([keys, effect]) => [element("dt", {}, keys), element("dd", {}, effect)]);
  return element("div", { class: "guide" },
    element("p", {}, "Did the model miss something? Select the words to add a highlight."),
    element("details", { class: "keys" }, element("summary", {}, "Keyboard"), element("dl", {}, rows)),
  );
}
