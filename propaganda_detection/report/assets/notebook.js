// The article view alone, in a frame that grows to fit it.

main.classList.add("framed");
main.append(articleView(pageData("article")));

const MAX_FRAME_HEIGHT = 900;

new ResizeObserver(() => {
  if (frameElement) frameElement.style.height = `${Math.min(main.offsetHeight + 1, MAX_FRAME_HEIGHT)}px`;
}).observe(main);
