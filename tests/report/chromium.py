"""Fixtures for a headless browser: Chromium, or Firefox with PROPAGANDA_BROWSER=firefox-esr."""

import io
import os
import shutil
from importlib.util import find_spec

import pytest
from pypdf import PdfReader

BROWSER = os.environ.get("PROPAGANDA_BROWSER", "chromium")
PHONE = {"width": 360, "height": 740}
MARKUP = '</script><!--<script>document.title="ran"</script><img src=x onerror="alert(1)">&amp;'
# The words of an article view, without the names that follow the highlights.
_SHOWN_TEXT = """text => {
  const copy = text.cloneNode(true);
  for (const tag of copy.querySelectorAll(".tag")) tag.remove();
  return copy.textContent;
}"""


def chromium_only(what):
    """Skips a test that needs something which Playwright cannot do in a stock Firefox."""
    return pytest.mark.skipif(BROWSER.startswith("firefox"), reason=f"the driver cannot {what}")


def shown_text(page):
    return page.locator(".text").evaluate(_SHOWN_TEXT)


def texts_of(page, selector):
    """The text of every match, once there is one."""
    page.locator(selector).first.wait_for(state="attached")
    return page.locator(selector).all_text_contents()


def printed_sheets(page):
    """The text on each sheet of paper, without the white space that a PDF leaves to guesswork."""
    sheets = PdfReader(io.BytesIO(page.pdf())).pages
    return ["".join(sheet.extract_text().split()) for sheet in sheets]


def scrolls_sideways(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")


# Not for the whole run: while Playwright lives, no other test could start an event loop.
@pytest.fixture(scope="module")
def browser():
    executable = shutil.which(BROWSER)
    if not (executable and find_spec("playwright")):
        stop = pytest.fail if os.environ.get("PROPAGANDA_REQUIRE_BROWSER") == "1" else pytest.skip
        stop(f"needs Debian's {BROWSER} package and playwright")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        if BROWSER.startswith("firefox"):
            # This channel drives a stock Firefox through WebDriver BiDi.
            running = playwright.firefox.launch(channel="moz-firefox", executable_path=executable)
        else:
            running = playwright.chromium.launch(executable_path=executable)
        yield running.new_context(viewport={"width": 1280, "height": 800})
        running.close()


@pytest.fixture
def page(browser):
    """A tab. The test fails on a script error, a dialog or a breach of the page's policy."""
    tab, faults = browser.new_page(), []

    def watch_console(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    tab.on("console", watch_console)
    tab.on("pageerror", lambda error: faults.append(error))
    tab.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    yield tab
    tab.close()
    assert not faults
