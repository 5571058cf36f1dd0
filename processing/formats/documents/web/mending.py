"""Changes to a page's tree, after which trafilatura finds the whole article and no more."""

import re
from collections import defaultdict
from typing import Any

from propaganda_detection.processing.formats.documents.extract import QUOTED_BLOCK
from propaganda_detection.processing.formats.documents.web.hidden import prose_length

FURNITURE = "ancestor::nav or ancestor::footer or ancestor::aside or ancestor::noscript"
_BLOCK = "*[self::p or self::li or self::blockquote or self::div]"
_MARK = re.compile(r"⸨(\d+|>)⸩ ?")
_BODY_CLASS = re.compile(
    r"(?:article|entry|post|story)[-_]*(?:body|content|text)"
    r"(?:[-_]*(?:\d+|continued|continuation|more|part|rest|second))*|paywall(?:ed)?(?:-content)?",
    re.IGNORECASE,
)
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


def body_blocks(page: Any) -> list[Any]:
    """The like blocks into which advertisements cut the body. trafilatura may take only one."""
    alike: dict[Any, dict[Any, None]] = defaultdict(dict)
    story = None
    for element in page.xpath(f"//h1 | //p[normalize-space() and not({FURNITURE})]"):
        if element.tag == "h1":
            story = element
        elif kind := _kind_of_block(element.getparent()):
            alike[story, *kind][element.getparent()] = None
    blocks = max(alike.values(), key=lambda own: sum(len(b.findall("p")) for b in own), default={})
    return [block for block in blocks if not any(own in blocks for own in block.iterancestors())]


def join_blocks(first: Any, *others: Any) -> None:
    """Move the others into the first, with the headings and quotations between them."""
    around = set(first.iterancestors())
    root = next(parent for parent in others[-1].iterancestors() if parent in around)
    elements, separate = list(root.iter()), set(others)
    for element in elements[elements.index(first) + 1 : elements.index(others[-1]) + 1]:
        if element in separate:
            first.append(element)
            element.drop_tag()
        elif element.getparent() is root and element.tag in ("h2", "h3", "blockquote"):
            first.append(element)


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


def _kind_of_block(block: Any) -> tuple[Any, ...] | None:
    """What the blocks of one body share: their article, and a body's class or their whole path."""
    path = []
    for scope in (block, *block.iterancestors()):
        if scope.tag in ("article", "body"):
            break
        if scope.tag not in ("div", "section", "main"):
            return None
        path.append(scope.get("class", "").split())
    if any(_BODY_CLASS.fullmatch(name) for names in path[:2] for name in names):
        return (scope,)
    firsts = [re.sub(r"\d+", "", "".join(names[:1])) for names in path]
    return (scope, *firsts) if any(firsts) else None
