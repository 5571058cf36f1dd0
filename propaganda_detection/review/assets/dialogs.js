// Questions that need an answer before she goes on.

// Resolves to the value of the chosen button, or to null. `choices` are [value, content, attributes].
function ask(title, introduction, choices, kind = "") {
  const dialog = element("dialog", { class: kind, "aria-label": title });
  let answer = null;
  const choose = (value) =>
    onSingleClick(() => {
      answer = value;
      dialog.close();
    });
  const buttons = choices.map(([value, content, attributes]) => button(content, choose(value), attributes));
  dialog.append(
    element("div", {},
      element("header", {}, element("h2", {}, title), button("Cancel", choose(null), { class: "link" })),
      introduction,
      element("div", { class: "choices" }, buttons),
    ),
  );
  dialog.addEventListener("click", (event) => event.target === dialog && choose(null)(event));
  dialog.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const here = buttons.indexOf(document.activeElement);
    const onward = [...buttons.slice(here + 1), ...buttons.slice(0, here + 1)];
    const byLetter = () => onward.find((node) => node.textContent[0].toLowerCase() === event.key.toLowerCase());
    const target = { ArrowDown: onward[0], ArrowUp: onward.at(-2) }[event.key] ?? byLetter();
    if (!target) return;
    event.preventDefault();
    target.focus();
  });
  document.body.append(dialog);
  dialog.showModal();
  (buttons.find((node) => node.ariaCurrent) ?? buttons[0]).focus();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(answer);
    });
  });
}

function askTechnique(words, currentLabel) {
  const choices = REVIEW.labels.map((label) => {
    const { name, definition } = techniqueOf(label);
    const content = [element("strong", {}, swatch(label), element("bdi", {}, name)), definition && element("small", {}, definition)];
    return [label, content, { "aria-current": label === currentLabel && "true" }];
  });
  return ask("Which technique is this?", quotation(words), choices, "techniques");
}

function askAboutUndecided(count) {
  const them = count === 1 ? "it" : "them";
  return ask(
    `${counted(count, "suggestion")} still to decide`,
    element("p", {}, "An article is done once every suggestion is accepted or rejected."),
    [
      ["show", `Show ${them} to me`, { class: "primary" }],
      ["reject", `Reject ${them}, and mark as done`],
    ],
  );
}

function quotation(words) {
  const shown = words.length > 160 ? `${words.slice(0, 100)} … ${words.slice(-50)}`.toWellFormed() : words;
  return element("blockquote", { dir: directionOf(words) ?? "ltr" }, shown);
}
