"""The article in a web page."""

import re
import warnings
from typing import Any

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.documents.databases import refuse_database_export
from propaganda_detection.processing.formats.documents.extract import Extract, import_extra

MAX_PAGE_BYTES = 20_000_000
REPORT_HEAD_BYTES = 1000
_REPORT_SIGNS = (
    b'<meta name="generator" content="propaganda-detection"',
    b'href="data:,">\n<title>Propaganda report</title>',  # Reports that name no generator.
)
_FURNITURE = "ancestor::nav or ancestor::footer or ancestor::aside or ancestor::noscript"
_REPEAT_NUMBER = re.compile(r"⸨\d+⸩ ?")
_SHELL_WORDS = 30
_HOME_LINK = "(.//a | ancestor::a)[@href='/' or @rel='home']"


def is_report(head: bytes) -> bool:
    """Whether a page that starts like this is one that this package wrote."""
    return any(sign in head[:REPORT_HEAD_BYTES] for sign in _REPORT_SIGNS)


def read_web_page(data: bytes) -> Extract:
    """The headline and the body, a paragraph to a line, without menus, scripts or comments."""
    if len(data) > MAX_PAGE_BYTES:
        raise InputError(
            f'the web page is over the limit of {MAX_PAGE_BYTES:,} bytes; save it as "HTML only"'
        )
    if is_report(data):
        raise InputError("this is a report of propaganda-detection, not an article")
    # Its downloader, which is never used here, warns that it has no proxy support.
    with warnings.catch_warnings(action="ignore"):
        trafilatura = import_extra("trafilatura", "html")
    page = trafilatura.load_html(data)
    if page is not None:
        factiva_articles = len(page.xpath("//p[contains(@class, 'articleParagraph')]/.."))
        refuse_database_export("\n".join(page.itertext()), factiva_articles)
        title = _words(page.findtext(".//title", ""))
        headline = _headline(page, title)
        has_prose = page.xpath(f"(//p | //article)[normalize-space() and not({_FURNITURE})]")
        _number_repeats(page)
        # With little else on the page, trafilatura would take these for the article.
        body = trafilatura.extract(page, include_comments=False, prune_xpath="//nav | //noscript")
        body = _REPEAT_NUMBER.sub("", body or "")
        # A page that scripts fill in says only "Loading", or asks for JavaScript.
        is_shell = len(body.split()) < _SHELL_WORDS and (not has_prose or "JavaScript" in body)
        if body and not is_shell:
            text = body if headline in _words(body) else f"{headline}\n{body}"
            return Extract(text, headline or title or None)
    raise InputError("no article found in the web page; copy its text into a .txt file")


def _number_repeats(page: Any) -> None:
    """trafilatura drops a paragraph that repeats another, but repetition is a technique."""
    seen = set()
    for number, block in enumerate(page.xpath("(//p | //li | //blockquote | //div)[not(*//*)]")):
        words = _words(block.text_content())
        if words and (key := (block.getparent(), block.tag, block.get("class"), words)) in seen:
            first = block if (block.text or "").strip() or not len(block) else block[0]
            first.text = f"⸨{number}⸩{first.text or ''}"
        elif words:
            seen.add(key)


def _headline(page: Any, title: str) -> str:
    """The article's heading, or "". trafilatura drops one that stands apart from the body."""

    def rank(heading: Any) -> int:
        words = _words(heading.text_content())
        if words in title and 2 * len(words) > len(title):
            return 3
        if heading.xpath("ancestor::article | ancestor::main"):
            return 2
        # A site's name can be a heading too. It links home, or is the lesser part of the title.
        return 0 if words in title or heading.xpath(_HOME_LINK) else 1

    headings = page.xpath(f"//h1[normalize-space() and not({_FURNITURE})]")
    best = max(headings, key=rank, default=None)
    return _words(best.text_content()) if best is not None and rank(best) else ""


def _words(text: str) -> str:
    return " ".join(text.split())
