// One article under review: which span she is at, and what each of her actions does to it.

const DRAFT = Symbol("draft");
TECHNIQUES.set(DRAFT, { name: "New highlight", slot: COLOURS - 1 });
const NOTES = { suggested: "?", kept: "✓", rejected: "✗" };

function editorFor(opened, onDone) {
  const { key, text } = opened;
  const words = wordsOf(text);
  const controls = element("div", { class: "controls editor", role: "group", "aria-label": "Decide on a highlight" });
  const view = articleView({ text, spans: [] }, {
    filters: false,
    panel: [controls, guide()],
    onChoose: (span) => draft?.isDrawn || goTo(span.id, false),
  });
  const handles = handlesFor(view, offsetAt, drag, drop);
  let saved = opened;
  let currentId = null;
  // Words for a new highlight. Until `isDrawn`, they are the browser's selection, which a redraw would end.
  let draft = null;
  let dragged = null;
  let drawn = "";

  function state() {
    const { spans: byId, done } = withOutbox(saved);
    const spans = Object.entries(byId)
      .map(([id, span]) => ({ ...span, id, isAdded: id.startsWith("added-"), quoted: saved.quoted.includes(id), score: saved.scores[id] }))
      .filter((span) => !(span.isAdded && span.status === "rejected"))
      .sort((a, b) => a.start - b.start || b.end - a.end || (b.score ?? 0) - (a.score ?? 0));
    const undecided = spans.filter((span) => span.status === "suggested");
    return { spans, undecided, done, draft, current: spans.find((span) => span.id === currentId) };
  }

  function draw() {
    const now = state();
    refresh(controls, panelContents(now, words, actions));
    const shown = now.spans.map(({ id, start, end, label, status, score, quoted }) => ({
      id, start, end, quoted,
      entity_group: label,
      score: status === "suggested" ? score : null,
      state: status,
      note: NOTES[status],
      current: id === currentId && !draft?.isDrawn,
    }));
    if (draft?.isDrawn) shown.push({ id: "draft", start: draft.start, end: draft.end, entity_group: DRAFT, current: true });
    Object.assign(shown.find((span) => span.current) ?? {}, dragged);
    // A save changes nothing that is shown, and must not end a selection that she has begun since.
    if (drawn !== (drawn = JSON.stringify(shown))) view.update(shown);
    // Also where another span lies inside it, so that she sees what she decides on.
    for (const mark of view.node.querySelectorAll("mark.current")) coloured(mark, draft?.isDrawn ? DRAFT : now.current.label);
    view.node.classList.toggle("selecting", Boolean(draft && !draft.isDrawn));
    handles.place();
  }

  // The part of the window that neither the bar nor a phone's panel covers.
  function clearBand() {
    const covers = getComputedStyle(controls).position === "fixed";
    return { top: bar.getBoundingClientRect().bottom, bottom: covers ? controls.getBoundingClientRect().top : innerHeight };
  }

  function bringIntoSight() {
    const marks = [...view.node.querySelectorAll("mark.current")];
    if (!marks.length) return;
    const [{ top }, { bottom }, band] = [marks[0].getBoundingClientRect(), marks.at(-1).getBoundingClientRect(), clearBand()];
    const room = band.bottom - band.top;
    if (top < band.top + 20 || bottom > band.bottom - 40) scrollBy(0, top - band.top - Math.max(20, (room - (bottom - top)) / 3));
  }

  function goTo(id, scrolls = true) {
    [currentId, draft] = [id, null];
    draw();
    if (scrolls) bringIntoSight();
  }

  function setDraft(bounds, extra = {}) {
    if (!bounds) return;
    draft = { ...bounds, isDrawn: true, ...extra };
    getSelection().removeAllRanges();
    draw();
    bringIntoSight();
  }

  // `changes` has, by span, the fields that change.
  function change(changes, done = null) {
    const now = withOutbox(saved);
    const spans = Object.entries(changes)
      .map(([id, fields]) => [id, { before: now.spans[id] ?? null, after: { ...now.spans[id], ...fields } }])
      .filter(([, { before, after }]) => JSON.stringify(before) !== JSON.stringify(after));
    if (done === now.done) done = null;
    if (spans.length || done !== null) takeStep({ article: key, spans: Object.fromEntries(spans), done });
  }

  // To correct a suggestion is to accept it as corrected.
  function correct(id, fields) {
    change({ [id]: { ...fields, status: "kept" } });
    getSelection().removeAllRanges();
    goTo(id, false);
  }

  // Tags fill much of a phone's line, so one counts as the end of its span.
  function offsetAt(x, y) {
    const tag = document.elementFromPoint(x, y)?.closest(".tag");
    const span = tag && state().spans.find((span) => view.tagOf(span) === tag);
    return span ? span.end : view.offsetAt(x, y);
  }

  function drag(side, offset) {
    const span = draft ?? state().current;
    dragged = (span && words.stretched(span, side, offset)) ?? dragged;
    draw();
  }

  function drop(isCancelled) {
    const [bounds, span] = [dragged, draft ?? state().current];
    dragged = null;
    if (isCancelled || !bounds || (bounds.start === span.start && bounds.end === span.end)) draw();
    else if (draft) setDraft(bounds);
    else correct(currentId, bounds);
  }

  // The word on the nearest line above or below the draft.
  function wordOnNextLine(direction) {
    const mark = view.node.querySelector("mark.current");
    if (!mark) return null;
    const { left, top, height } = mark.getClientRects()[0];
    const lineHeight = parseFloat(getComputedStyle(mark).lineHeight);
    for (let lines = 1; lines <= 3; lines++) {
      const offset = view.offsetAt(left + 2, top + height / 2 + direction * lines * lineHeight);
      const word = offset !== null && words.at(offset);
      if (word && Math.sign(word.start - draft.start) === direction) return word;
    }
    return direction > 0 ? words.next(draft) : words.previous(draft);
  }

  function firstWordInSight() {
    const { left, width, top } = view.node.querySelector(".text").getBoundingClientRect();
    const band = clearBand();
    if (top > band.top) return words.at(0);
    for (let y = band.top + 50; y < band.bottom; y += 15) {
      const offset = view.offsetAt(left + width / 2, y);
      if (offset !== null) return words.at(offset);
    }
    return words.at(state().current?.start ?? 0);
  }

  const actions = {
    decide(status) {
      const { current, undecided } = state();
      if (!current || draft) return;
      change({ [current.id]: { status } });
      const others = undecided.filter((span) => span.id !== current.id);
      goTo((others.find((span) => span.start >= current.start) ?? others[0])?.id);
    },
    step(direction) {
      const { spans, current } = state();
      const here = current ? spans.indexOf(current) : Math.min(-direction, 0);
      goTo(spans.at((here + direction) % spans.length)?.id);
    },
    async relabel() {
      const span = draft ?? state().current;
      const label = span && (await askTechnique(words.quote(span), span.label));
      if (!label) return;
      const id = span.id ?? `added-${crypto.randomUUID().replaceAll("-", "").slice(0, 12)}`;
      correct(id, { start: span.start, end: span.end, label });
    },
    resize(side, grows) {
      const span = draft ?? state().current;
      const bounds = span && words.resized(span, side, grows);
      if (bounds) draft ? setDraft(bounds) : correct(currentId, bounds);
    },
    moveHere: () => correct(currentId, { start: draft.start, end: draft.end }),
    add: () => (draft ? actions.relabel() : setDraft(firstWordInSight())),
    cancel() {
      getSelection().removeAllRanges();
      goTo(currentId, false);
    },
    async finish() {
      const { undecided } = state();
      const answer = undecided.length ? await askAboutUndecided(undecided.length) : "reject";
      if (answer === "show") goTo(undecided[0].id);
      if (answer !== "reject") return;
      change(Object.fromEntries(undecided.map(({ id }) => [id, { status: "rejected" }])), true);
      goTo(null);
      await flush();
      if (saved.done && view.node.isConnected) onDone();
    },
    reopen() {
      change({}, false);
      draw();
    },
  };

  function arrow(name, isShifted) {
    const isLeftward = view.node.querySelector("mark.current")?.closest("[dir]").dir === "rtl";
    const isOnward = (name === "ArrowRight") !== isLeftward;
    if (isShifted) actions.resize("end", isOnward);
    else if (draft) setDraft(isOnward ? words.next(draft) : words.previous(draft));
    else actions.step(name === "ArrowRight" ? 1 : -1);
  }

  // What a key does here, if anything.
  function actionOf(name, { shiftKey, repeat, target }) {
    const once = (action) => () => repeat || action();
    const isSelecting = draft && !draft.isDrawn;
    return {
      a: once(() => actions.decide("kept")),
      r: once(() => actions.decide("rejected")),
      t: once(actions.relabel),
      n: once(actions.add),
      d: once(actions.finish),
      s: () => actions.resize("start", !shiftKey),
      e: () => actions.resize("end", !shiftKey),
      // While she selects, the arrows are the browser's.
      ArrowLeft: !isSelecting && (() => arrow(name, shiftKey)),
      ArrowRight: !isSelecting && (() => arrow(name, shiftKey)),
      ArrowUp: draft?.isDrawn && (() => setDraft(wordOnNextLine(-1))),
      ArrowDown: draft?.isDrawn && (() => setDraft(wordOnNextLine(1))),
      Enter: draft && !target.closest("a, button, summary") && actions.relabel,
      Escape: draft && actions.cancel,
    }[name];
  }

  // The first click puts a drawn draft on a word, and the second stretches it to another.
  view.node.querySelector(".text").addEventListener("click", (event) => {
    if (!draft || !getSelection().isCollapsed) return;
    if (!draft.isDrawn) return actions.cancel();
    const offset = view.offsetAt(event.clientX, event.clientY);
    const word = offset !== null && words.at(offset);
    if (word && draft.isAnchored) setDraft({ start: Math.min(draft.start, word.start), end: Math.max(draft.end, word.end) });
    else setDraft(word, { isAnchored: true });
  });

  return {
    key,
    node: view.node,
    actions,
    actionOf,
    state,
    progress: () => saved.progress,
    start: (id) => goTo(id ?? state().undecided[0]?.id),
    accept(answer) {
      saved = answer ?? saved;
      draw();
    },
    // Stores her side of steps that another tab overtook.
    insist(steps) {
      const spans = steps.flatMap((step) => Object.entries(step.spans)).map(([id, { after }]) => [id, after]);
      const reopens = spans.some(([, span]) => span.status === "suggested");
      change(Object.fromEntries(spans), reopens ? false : null);
      draw();
    },
    // The words stay when the selection ends, as it does on a phone with a tap on any button.
    select() {
      const selection = view.selection();
      const bounds = selection && words.around(selection);
      if (!bounds) return;
      draft = { ...bounds, isDrawn: false };
      refresh(controls, panelContents(state(), words, actions));
      view.node.classList.add("selecting");
    },
  };
}
