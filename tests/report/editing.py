"""A reader's hands on the editor, which the paste box and the review page share."""

import pytest

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=30_000)

# The middle of some words of the article, on the screen.
_PLACE = """words => {
  const walker = document.createTreeWalker(document.querySelector(".text"), NodeFilter.SHOW_TEXT);
  while (!walker.nextNode().data.includes(words) || walker.currentNode.parentNode.closest(".tag"));
  const [range, at] = [new Range(), walker.currentNode.data.indexOf(words)];
  range.setStart(walker.currentNode, at);
  range.setEnd(walker.currentNode, at + words.length);
  const { x, y, width, height } = range.getBoundingClientRect();
  return [x + width / 2, y + height / 2];
}"""


def stop_time(page):
    """The page tells a double press by the clock, so that now moves only when a test says so."""
    page.clock.install(time=0)
    page.clock.pause_at(3600)


def pause(page):
    """Long enough that what she does next is a new action."""
    page.clock.run_for(1100)


def press(page, keys):
    for key in keys.split():
        pause(page)
        page.keyboard.press(key)


def control(page, name):
    pause(page)
    return page.get_by_role("button", name=name).first


def place_of(page, words):
    return page.evaluate(_PLACE, words)


def is_uncovered(page, selector):
    """Whether the words are on the screen, clear of all that lies over the text."""
    words = page.locator(selector).first.bounding_box()
    covers = page.locator(":is(dialog, .alerts, .top-bar, .editor):visible").all()
    top, bottom = words["y"], words["y"] + words["height"]
    return 0 <= top < bottom <= page.viewport_size["height"] and all(
        bottom <= box["y"] or top >= box["y"] + box["height"]
        for box in (cover.bounding_box() for cover in covers)
    )


def open_download(page, button):
    """Takes the tab to the report that the button gives."""
    with page.expect_download() as download:
        button.click()
    path = download.value.path().with_suffix(".html")
    download.value.save_as(path)
    page.goto(path.as_uri())
