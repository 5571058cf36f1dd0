// The article view in a notebook. It takes the place of the plain highlights beside its frame.

const MAX_FRAME_HEIGHT = 900;

// Light ink means a dark theme. The paper is that of the nearest pane that has any.
function followTheme() {
  const styleOf = (node) => parent.getComputedStyle(node);
  const [red, green, blue] = styleOf(frameElement).color.match(/[\d.]+/g).map(Number);
  const scheme = red + green + blue > 382 ? "dark" : "light";
  let pane = frameElement;
  while (pane && styleOf(pane).backgroundColor === "rgba(0, 0, 0, 0)") pane = pane.parentElement;
  const { style } = document.documentElement;
  style.colorScheme = scheme;
  style.setProperty("--paper", pane ? styleOf(pane).backgroundColor : "");
}

if (frameElement) {
  frameElement.previousElementSibling.style.display = "none";
  frameElement.style.display = "block";
  main.classList.add("framed");
  main.append(articleView(pageData("article")).node);
  new ResizeObserver(() => {
    frameElement.style.height = `${Math.min(main.offsetHeight + 1, MAX_FRAME_HEIGHT)}px`;
  }).observe(main);
  followTheme();
  // However a notebook changes its theme, the frame's colour changes, and that ends a transition.
  frameElement.style.transition = "color 50ms";
  frameElement.ontransitionend = followTheme;
}
