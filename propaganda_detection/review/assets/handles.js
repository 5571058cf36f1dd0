// Two knobs on the current highlight, which drag its ends with a mouse or a finger.

// `onDrag(side, offset)` is called on the way, and `onDrop(isCancelled)` at the end.
function handlesFor(view, offsetAt, onDrag, onDrop) {
  function handle(side) {
    const node = element("div", { class: `handle ${side}`, title: `Drag to move the ${side}`, hidden: true });
    let lift = null;
    node.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      event.preventDefault();
      // The knob is off the line, so that a finger does not hide the words.
      const { top, height } = node.getBoundingClientRect();
      lift = event.clientY - (top + height / 2);
      node.setPointerCapture(event.pointerId);
    });
    node.addEventListener("pointermove", (event) => {
      if (lift === null) return;
      view.node.classList.add("dragging");
      const offset = offsetAt(event.clientX, event.clientY - lift);
      if (offset !== null) onDrag(side, side === "end" ? Math.max(offset - 1, 0) : offset);
    });
    for (const type of ["pointerup", "pointercancel"]) {
      node.addEventListener(type, () => {
        if (lift === null) return;
        lift = null;
        view.node.classList.remove("dragging");
        onDrop(type === "pointercancel");
      });
    }
    return view.node.appendChild(node);
  }

  const handles = { start: handle("start"), end: handle("end") };

  function place() {
    const marks = [...view.node.querySelectorAll("mark.current")];
    const frame = view.node.getBoundingClientRect();
    for (const [side, node] of Object.entries(handles)) {
      const index = side === "start" ? 0 : -1;
      const mark = marks.at(index);
      const line = mark && [...mark.getClientRects()].at(index);
      node.hidden = !line;
      if (!line) continue;
      const isLeftward = (directionOf(mark.textContent) ?? mark.closest("[dir]").dir) === "rtl";
      node.style.left = `${((side === "start") === isLeftward ? line.right : line.left) - frame.left}px`;
      node.style.top = `${line.top - frame.top}px`;
      node.style.height = `${line.height}px`;
    }
  }

  new ResizeObserver(place).observe(view.node);
  return { place };
}
