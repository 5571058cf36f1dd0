// What every view uses. A page's scripts are joined into one module, this one first.

const main = document.querySelector("main");

function pageData(name) {
  return JSON.parse(document.getElementById(`data-${name}`).textContent);
}

// The only way that views make elements. Strings become text nodes, never markup.
function element(tag, attributes, ...children) {
  const node = document.createElement(tag);
  // After Back, a browser would refill a field without telling the page.
  if (["input", "select", "textarea"].includes(tag)) node.autocomplete = "off";
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...children.flat(Infinity).filter(Boolean));
  return node;
}

function button(words, onclick, attributes = {}) {
  return element("button", { type: "button", onclick, ...attributes }, words);
}

function saveFile(blob, name) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

// The reader's choices and place. They outlive a view, and hold from one article to the next.
const memory = { lowestScore: 0, hiddenTechniques: [], hiddenVoices: [], isShaded: false };

// Makes `memory` last through a reload or Back, in this tab alone. `versions` gives what to store,
// and then smaller stand-ins for a browser that has no room.
function keepMemory(versions) {
  const key = `propaganda 1 ${location.pathname}`;
  const succeeds = (action) => {
    try {
      action();
      return true;
    } catch {
      return false; // Storage is full, or the browser forbids it.
    }
  };
  const store = () =>
    [...versions(), {}].some((kept) => succeeds(() => sessionStorage.setItem(key, JSON.stringify(kept))));
  succeeds(() => Object.assign(memory, JSON.parse(sessionStorage.getItem(key))));
  addEventListener("pagehide", store);
  // A phone may discard a hidden tab without another word.
  document.addEventListener("visibilitychange", store);
}

const WHOLE = new Intl.NumberFormat("en");
const whole = (number) => WHOLE.format(number);
const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
const percent = (fraction) => `${Math.round(fraction * 100)}%`;
const decimal = (rate) => rate.toFixed(rate > 0 && rate < 1 ? 2 : 1);
const listed = (words) => new Intl.ListFormat("en-GB").format(words);

const TECHNIQUES = new Map(pageData("techniques").map((entry) => [entry.label, entry]));
const COLOURS = 7;

// A gold span may have no label.
function techniqueOf(label) {
  return TECHNIQUES.get(label) ?? { name: "Any technique", slot: COLOURS - 1 };
}

const colourOf = (label) => `var(--colour-${techniqueOf(label).slot % COLOURS})`;

// Few colours stay apart for every reader, so each is used twice: solid, then dashed.
function strokeOf(label) {
  const colour = colourOf(label);
  const isDashed = Math.floor(techniqueOf(label).slot / COLOURS) % 2 === 1;
  return isDashed
    ? `repeating-linear-gradient(90deg, ${colour} 0 5px, transparent 5px 8px)`
    : `linear-gradient(${colour}, ${colour})`;
}

function coloured(node, label) {
  node.style.setProperty("--colour", colourOf(label));
  node.style.setProperty("--stroke", strokeOf(label));
  return node;
}

const swatch = (label) => coloured(element("span", { class: "swatch" }), label);
