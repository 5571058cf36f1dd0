"""The headline and the body of a page, or why it has none."""

import warnings
from copy import deepcopy
from typing import Any

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.decoding import decode_labelled, not_in_encoding
from propaganda_detection.processing.formats.documents.databases import refuse_database_export
from propaganda_detection.processing.formats.documents.extract import (
    Extract,
    WrongEncoding,
    import_extra,
)
from propaganda_detection.processing.formats.documents.web import mending
from propaganda_detection.processing.formats.documents.web.blocks import join_body
from propaganda_detection.processing.formats.documents.web.hidden import drop_hidden
from propaganda_detection.processing.text.counting import count_words

MAX_PAGE_BYTES = 20_000_000
REPORT_HEAD_BYTES = 1000
_REPORT_SIGNS = (
    b'<meta name="generator" content="propaganda-detection"',
    b'href="data:,">\n<title>Propaganda report</title>',  # Reports that name no generator.
)
_FILLED = f"[normalize-space() and not({mending.FURNITURE})]"
_TELEGRAM_POSTS = "//div[@class='history']/div[starts-with(@class, 'message ')]/div[@class='body']"
_SHELL_WORDS = 30
_HOME_LINK = "(.//a | ancestor::a)[@href='/' or @rel='home']"


def is_report(head: bytes) -> bool:
    """Whether a page that starts like this is one that this package wrote."""
    return any(sign in head[:REPORT_HEAD_BYTES] for sign in _REPORT_SIGNS)


def read_web_page(data: bytes, encoding: str, charset: str | None = None) -> Extract:
    """The headline and the body, a paragraph to a line. `charset` is what a server said."""
    if len(data) > MAX_PAGE_BYTES:
        raise InputError(
            f'the web page is over the limit of {MAX_PAGE_BYTES:,} bytes; save it as "HTML only"'
        )
    if is_report(data):
        raise InputError("this is a report of propaganda-detection, not an article")
    # Its downloader, which is never used here, warns that it has no proxy support.
    with warnings.catch_warnings(action="ignore"):
        trafilatura = import_extra("trafilatura", "html")
    page = trafilatura.load_html(_markup(data, encoding, charset)) if data else None
    if page is not None:
        _refuse_exports(page)
        title = _words(page.findtext(".//title", ""))
        headline = _mend(page, title)
        body = _body(page, trafilatura)
        lines = list(map(_words, body.splitlines()))
        has_headline = headline in lines or " ".join(lines).startswith(headline)
        text = body if has_headline else f"{headline}\n{body}"
        if body and not _is_shell(page, text):
            return Extract(text, headline or title or None)
    raise InputError("no article found in the web page; copy its text into a .txt file")


def _markup(data: bytes, encoding: str, charset: str | None) -> str:
    """trafilatura would guess the encoding, whatever the page declares."""
    detector = import_extra("bs4.dammit", "html").EncodingDetector
    declared = detector.find_declared_encoding(data, is_html=True)
    try:
        return decode_labelled(data, encoding, [charset, declared])
    except UnicodeError:
        raise WrongEncoding(f"the page {not_in_encoding(encoding)}") from None


def _refuse_exports(page: Any) -> None:
    factiva_articles = len(page.xpath("//p[contains(@class, 'articleParagraph')]/.."))
    refuse_database_export("\n".join(page.itertext()), factiva_articles)
    if page.xpath(_TELEGRAM_POSTS):
        raise InputError(
            "this is a Telegram export, whose posts would be analysed as one article; export the "
            "chat as JSON, and read result.json with --text-column messages.text"
        )


def _mend(page: Any, title: str) -> str:
    """Make the page ready for trafilatura, and return its headline or ""."""
    drop_hidden(page)
    mending.flatten_layout_tables(page)
    mending.spell_out_quotations(page)
    for line_break in page.xpath("//h1//br"):
        line_break.tail = f" {line_break.tail or ''}"
    headline = ""
    if (heading := _headline(page, title)) is not None:
        headline = _words(mending.without_marks(heading.text_content()))
        mending.drop_what_precedes(heading)
    mending.number_repeats(page)
    return headline


def _body(page: Any, trafilatura: Any) -> str:
    def extract() -> str:
        # With little else on the page, trafilatura would take these for the article.
        skipped = "//nav | //noscript"
        return (
            trafilatura.extract(deepcopy(page), include_comments=False, prune_xpath=skipped) or ""
        )

    body = extract()
    return mending.without_marks(extract() if join_body(page, body) else body)


def _is_shell(page: Any, text: str) -> bool:
    """A page that scripts fill in says only "Loading", or asks for JavaScript."""
    if count_words(text) >= _SHELL_WORDS:
        return False
    is_placeholder = page.xpath("//script") and "\n" not in text
    has_prose = page.xpath(f"//article{_FILLED}") or (
        page.xpath(f"//p{_FILLED}") and not is_placeholder
    )
    return not has_prose or "javascript" in text.lower()


def _headline(page: Any, title: str) -> Any:
    """The article's heading, or None. trafilatura drops one that stands apart from the body."""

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
    return best if best is not None and rank(best) else None


def _words(text: str) -> str:
    return " ".join(text.split())
