"""The article in a web page."""

import re
import warnings
from typing import Any

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.decoding import not_in_encoding
from propaganda_detection.processing.formats.documents.databases import refuse_database_export
from propaganda_detection.processing.formats.documents.extract import (
    Extract,
    WrongEncoding,
    import_extra,
)
from propaganda_detection.processing.text.counting import count_words

MAX_PAGE_BYTES = 20_000_000
REPORT_HEAD_BYTES = 1000
_REPORT_SIGNS = (
    b'<meta name="generator" content="propaganda-detection"',
    b'href="data:,">\n<title>Propaganda report</title>',  # Reports that name no generator.
)
_FURNITURE = "ancestor::nav or ancestor::footer or ancestor::aside or ancestor::noscript"
_FILLED = f"[normalize-space() and not({_FURNITURE})]"
_BLOCK = "*[self::p or self::li or self::blockquote or self::div]"
_REPEAT_NUMBER = re.compile(r"⸨\d+⸩ ?")
_SHELL_WORDS = 30
_HOME_LINK = "(.//a | ancestor::a)[@href='/' or @rel='home']"


def is_report(head: bytes) -> bool:
    """Whether a page that starts like this is one that this package wrote."""
    return any(sign in head[:REPORT_HEAD_BYTES] for sign in _REPORT_SIGNS)


def read_web_page(data: bytes, encoding: str) -> Extract:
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
    page = trafilatura.load_html(_markup(data, encoding)) if data else None
    if page is not None:
        factiva_articles = len(page.xpath("//p[contains(@class, 'articleParagraph')]/.."))
        refuse_database_export("\n".join(page.itertext()), factiva_articles)
        title = _words(page.findtext(".//title", ""))
        for line_break in page.xpath("//h1//br"):
            line_break.tail = f" {line_break.tail or ''}"
        headline = _headline(page, title)
        _number_repeats(page)
        # With little else on the page, trafilatura would take these for the article.
        body = trafilatura.extract(page, include_comments=False, prune_xpath="//nav | //noscript")
        body = _REPEAT_NUMBER.sub("", body or "")
        lines = list(map(_words, body.splitlines()))
        has_headline = headline in lines or " ".join(lines).startswith(headline)
        text = body if has_headline else f"{headline}\n{body}"
        if body and not _is_shell(page, text):
            return Extract(text, headline or title or None)
    raise InputError("no article found in the web page; copy its text into a .txt file")


def _markup(data: bytes, encoding: str) -> str:
    """trafilatura would guess the encoding, whatever the page declares."""
    # UTF-8 goes before the declared one, which is stale in a page that a script saved.
    page = import_extra("bs4", "html").UnicodeDammit(
        data, user_encodings=["utf-8", encoding], is_html=True, smart_quotes_to="xml"
    )
    stated = (page.detector.sniffed_encoding, page.declared_html_encoding, encoding.lower())
    if page.contains_replacement_characters or page.original_encoding not in ("utf-8", *stated):
        raise WrongEncoding(f"the page {not_in_encoding(encoding)}")
    return str(page.unicode_markup)


def _is_shell(page: Any, text: str) -> bool:
    """A page that scripts fill in says only "Loading", or asks for JavaScript."""
    if count_words(text) >= _SHELL_WORDS:
        return False
    is_placeholder = page.xpath("//script") and "\n" not in text
    has_prose = page.xpath(f"//article{_FILLED}") or (
        page.xpath(f"//p{_FILLED}") and not is_placeholder
    )
    return not has_prose or "javascript" in text.lower()


def _number_repeats(page: Any) -> None:
    """trafilatura drops a paragraph that repeats another, but repetition is a technique."""
    seen = set()
    for number, block in enumerate(page.xpath(f"//{_BLOCK}[not({_BLOCK}//{_BLOCK})]")):
        words = _words(block.text_content())
        if words and (key := (block.getparent(), block.tag, block.get("class"), words)) in seen:
            first = block
            while len(first) and not (first.text or "").strip() and first[0].text_content().strip():
                first = first[0]
            first.text = f"⸨{number}⸩{first.text or ''}"
        elif words:
            seen.add(key)


def _headline(page: Any, title: str) -> str:
    """The article's heading, or "". trafilatura drops one that stands apart from the body."""

    def rank(heading: Any) -> int:
        words = _words(heading.text_content())
        is_title = words in title and 2 * len(words) > len(title)
        if heading.tag != "h1":
            return int(is_title and " " in words and not heading.xpath(_HOME_LINK))
        if is_title:
            return 4
        if heading.xpath("ancestor::article | ancestor::main"):
            return 3
        # A site's name can be a heading too. It links home, or is the lesser part of the title.
        return 0 if words in title or heading.xpath(_HOME_LINK) else 2

    headings = page.xpath(f"//body//*[self::h1 or self::h2 or self::h3 or not(*)]{_FILLED}")
    best = max(headings, key=rank, default=None)
    return _words(best.text_content()) if best is not None and rank(best) else ""


def _words(text: str) -> str:
    return " ".join(text.split())
