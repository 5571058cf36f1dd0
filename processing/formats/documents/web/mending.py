"""Changes to a page's tree, after which trafilatura finds the whole article and no more."""

import re
from typing import Any

from propaganda_detection.processing.formats.documents.extract import QUOTED_BLOCK
from propaganda_detection.processing.formats.documents.web.hidden import prose_length

FURNITURE = "ancestor::nav or ancestor::footer or ancestor::aside or ancestor::noscript"
_BLOCK = "*[self::p or self::li or self::blockquote or self::div]"
_MARK = re.compile(r"⸨(\d+|>)⸩ ?")
_LAYOUT_TABLES = "//table[@role='presentation' or .//h1 or .//table or .//td[p[2] or br[2]]]"


def flatten_layout_tables(page: Any) -> None:
    for table in page.xpath(_LAYOUT_TABLES):
        for part in table.xpath(". | tbody | tr | tbody/tr | tr/td | tbody/tr/td"):
            part.tag = "div"


def spell_out_quotations(page: Any) -> None:
    """The marks that a browser draws around `<q>`, and a mark on a block quotation's paragraphs."""
    for quotation in page.xpath("//q[normalize-space()]"):
        if quotation.text_content().lstrip()[0] not in "\"“„«‘'":
            opening, closing = "‘’" if quotation.xpath("ancestor::q") else "“”"
            quotation.text = opening + (quotation.text or "")
            quotation.tail = closing + (quotation.tail or "")
    for quotation in page.xpath("//q"):
        quotation.drop_tag()
    for block in page.xpath("//blockquote//p | //blockquote[not(.//p or .//blockquote)]"):
        if block.text_content().strip():
            _mark(block, ">")


def drop_what_precedes(headline: Any) -> None:
    """Teasers and menus, unless most of the page's text is there."""
    before = headline.xpath("ancestor-or-self::*[ancestor::body]/preceding-sibling::*")
    if 3 * sum(map(prose_length, before)) < 2 * prose_length(headline.xpath("ancestor::body")[0]):
        for element in before:
            element.getparent().remove(element)
        for parent in headline.xpath("ancestor::*"):
            parent.text = None


def number_repeats(page: Any) -> None:
    """trafilatura drops a paragraph that repeats another, but repetition is a technique."""
    seen = set()
    for number, block in enumerate(page.xpath(f"//{_BLOCK}[not({_BLOCK}//{_BLOCK})]")):
        words = " ".join(block.text_content().split())
        if words and (key := (block.getparent(), block.tag, block.get("class"), words)) in seen:
            _mark(block, str(number))
        elif words:
            seen.add(key)


def without_marks(text: str) -> str:
    """The extracted text of a page that was changed here."""
    return _MARK.sub(lambda mark: QUOTED_BLOCK if mark[1] == ">" else "", text)


def _mark(block: Any, mark: str) -> None:
    while len(block) and not (block.text or "").strip() and block[0].text_content().strip():
        block = block[0]
    block.text = f"⸨{mark}⸩{(block.text or '').lstrip()}"
