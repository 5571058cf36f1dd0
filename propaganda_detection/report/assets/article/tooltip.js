// The explanation of the spans under the pointer, or of the span whose tag has the focus.

const RULES = new Map([
  ["repetition", "Decided by how often the phrase occurs in this article."],
  ["seen_span", "Decided by the same phrase in the model’s training data."],
  ["nesting", "Decided with the help of a highlight around or inside this one."],
]);
const MAX_EXPLAINED = 3;
const GAP = 6;

function explanation(span, actions) {
  const { name, definition, example } = techniqueOf(span.entity_group);
  // Rounded down, so that a span never vanishes when the slider reaches the score it shows.
  const score = span.score != null && `score ${(Math.floor(span.score * 100 + 1e-9) / 100).toFixed(2)}`;
  const repeats = span.occurrences?.length;
  const note = (words) => words && element("p", { class: "quiet" }, words);
  return element(
    "div",
    {},
    element(
      "p",
      { class: "heading" },
      swatch(span.entity_group),
      element("strong", {}, name),
      element("span", { class: "count" }, span.isGold ? "gold" : score),
    ),
    definition && element("p", {}, definition),
    note(example && `Example: “${example}”`),
    note(span.quoted && "These words are in quotation marks."),
    note(repeats && `The phrase appears at least ${counted(repeats, "more time")}.`),
    note(RULES.get(span.rule)),
    actions && element("p", {}, actions(span.source)),
  );
}

// The part of this window that the reader can see. A notebook's panes may hide some of its frame.
function visibleBand() {
  const band = { top: 0, bottom: innerHeight };
  const frameTop = frameElement?.getBoundingClientRect().top;
  const clip = (top, bottom) => {
    band.top = Math.max(band.top, top - frameTop);
    band.bottom = Math.min(band.bottom, bottom - frameTop);
  };
  if (frameElement) clip(0, parent.innerHeight);
  for (let pane = frameElement?.parentElement; pane && pane !== parent.document.body; pane = pane.parentElement) {
    const { top, bottom } = pane.getBoundingClientRect();
    if (parent.getComputedStyle(pane).overflowY !== "visible") clip(top, bottom);
  }
  return band;
}

// A click or Enter calls `onChoose`, or pins the explanation with the buttons from `actions`.
function tooltipFor(body, { onChoose, actions }) {
  const node = element("div", { class: "tooltip", id: "tooltip", hidden: true });
  let spansOf = new Map();
  let anchor = null;
  let isPinned = false;

  const leader = () => spansOf.get(anchor)?.[0];
  const anchorIn = (target) => {
    const found = target.closest("mark, .tag");
    return spansOf.has(found) ? found : null;
  };

  function close() {
    isPinned = false;
    node.hidden = true;
    anchor?.removeAttribute("aria-describedby");
    for (const mark of leader()?.marks ?? []) mark.classList.remove("lit");
    anchor = null;
  }

  function open(target, pointer, pins = false) {
    close();
    if (!target) return;
    [anchor, isPinned] = [target, pins];
    const spans = spansOf.get(anchor);
    anchor.setAttribute("aria-describedby", node.id);
    for (const mark of leader().marks) mark.classList.add("lit");
    node.replaceChildren(...spans.slice(0, MAX_EXPLAINED).map((span) => explanation(span, pins && actions)));
    if (spans.length > MAX_EXPLAINED) {
      node.append(element("p", { class: "quiet" }, `And ${spans.length - MAX_EXPLAINED} more.`));
    }
    node.setAttribute("role", pins ? "dialog" : "tooltip");
    node.ariaLabel = pins ? "Highlight" : null;
    node.hidden = false;
    place(pointer?.clientY);
  }

  // Under the line that the pointer is on, or over it where the view ends, from the side where it starts.
  function place(pointerY) {
    const lines = [...anchor.getClientRects()];
    const line = lines.find((rect) => pointerY <= rect.bottom) ?? lines.at(-1);
    const [frame, text, band] = [node.parentElement.getBoundingClientRect(), body.getBoundingClientRect(), visibleBand()];
    const { offsetWidth: width, offsetHeight: height } = node;
    const fits = (top) => top >= band.top && top + height <= band.bottom;
    const top = [line.bottom + GAP, line.top - height - GAP].find(fits) ?? Math.max(band.top, band.bottom - height);
    const left = anchor.parentElement.closest("[dir]").dir === "rtl" ? line.right - width : line.left;
    node.style.top = `${top - frame.top}px`;
    node.style.left = `${Math.max(Math.min(left, text.right - width) - frame.left, 0)}px`;
  }

  function choose(target, pointer) {
    if (!target || !onChoose) return open(target, pointer, Boolean(target && actions));
    close();
    onChoose(spansOf.get(target)[0].source);
  }

  // When the pointer rests on no span, the one that the keyboard is on is explained.
  function hover(target, pointer) {
    const wanted = target ?? body.querySelector(".tag:focus-visible");
    if (!isPinned && wanted !== anchor) open(wanted, target && pointer);
  }

  // Not "mouseover", which also fires when Tab scrolls the text under a still pointer.
  body.addEventListener("mousemove", (event) => hover(event.buttons ? null : anchorIn(event.target), event));
  body.addEventListener("mouseleave", () => hover(null));
  body.addEventListener("click", (event) => {
    const endsSelection = !getSelection().isCollapsed && !event.target.closest(".tag");
    if (!endsSelection) choose(anchorIn(event.target), event);
  });
  body.addEventListener("focusin", ({ target }) => {
    // The browser would scroll only after this, and leave the explanation out of sight.
    if (target.matches(":focus-visible")) target.scrollIntoView({ block: "nearest" });
    open(anchorIn(target));
  });
  body.addEventListener("focusout", () => isPinned || close());
  body.addEventListener("keydown", (event) => {
    if (!["Enter", " "].includes(event.key) || event.ctrlKey || event.metaKey || !anchorIn(event.target)) return;
    event.preventDefault();
    choose(event.target);
    if (isPinned) node.querySelector("button")?.focus();
  });
  // Assigned, not added: a page has one view at a time, and a listener would keep old ones alive.
  document.onkeydown = ({ key }) => {
    if (key !== "Escape") return;
    if (node.contains(document.activeElement)) leader().tag.focus();
    close();
  };
  document.onpointerdown = ({ target }) => node.contains(target) || close();
  return {
    node,
    close,
    // The span that the reader is at, by its tag or its buttons.
    focused: () => (node.contains(document.activeElement) ? leader() : spansOf.get(document.activeElement)?.[0]),
    follow: (drawn) => (spansOf = drawn),
  };
}
