"""The article in a saved web page."""

import warnings
from typing import Any

from propaganda_detection.processing.errors import InputError

MAX_PAGE_BYTES = 20_000_000


def extract_article(data: bytes) -> str:
    """The headline and the body, a paragraph to a line, without menus, scripts or comments."""
    if len(data) > MAX_PAGE_BYTES:
        raise InputError(
            f"the web page has {len(data):,} bytes, over the limit of {MAX_PAGE_BYTES:,}; "
            'save it as "HTML only", or as text'
        )
    try:
        # Its downloader, which is never used here, warns that it has no proxy support.
        with warnings.catch_warnings(action="ignore"):
            import trafilatura
    except ImportError as error:
        raise InputError(
            "reading a web page needs the html extra; "
            'in the project\'s folder, run: pip install ".[html]"'
        ) from error
    page = trafilatura.load_html(data)
    if page is not None:
        headline = _headline(page)
        # With little else on the page, trafilatura would take the menus for the article.
        body = trafilatura.extract(page, include_comments=False, prune_xpath="//nav")
        if body:
            return body if headline in " ".join(body.split()) else f"{headline}\n{body}"
    raise InputError("no article found in the web page; copy its text into a .txt file")


def _headline(page: Any) -> str:
    """The article's heading, or "". trafilatura drops one that stands apart from the body."""
    title = " ".join(page.findtext(".//title", "").split())
    for heading in page.iter("h1"):
        words = " ".join(heading.text_content().split())
        # A site's name can be a heading too, but it is the lesser part of the title.
        if words in title and 2 * len(words) > len(title):
            return words
    return " ".join(page.xpath("string(//article//h1 | //main//h1)").split())
