"""Advertisements cut an article's body into blocks, and trafilatura may take only one of them."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from propaganda_detection.processing.formats.documents.web.hidden import prose_length
from propaganda_detection.processing.formats.documents.web.mending import FURNITURE

_BODY_CLASS = re.compile(
    r"(?:article|entry|post|story)[-_]*(?:body|content|text)"
    r"(?:[-_]*(?:\d+|continued|continuation|more|part|rest|second))*|paywall(?:ed)?(?:-content)?",
    re.IGNORECASE,
)
_ADVERT = re.compile(r"(?<![a-z])(?:ads?|advert\w*|adslot|adsbygoogle|dfp|gpt|mpu)(?![a-z])", re.I)
_AFTERWORD = re.compile(
    "author|bio|comment|copyright|disclaimer|donat|foot|newsletter|promo|recommend|related|"
    "share|signup|sponsor|subscri|teaser",
    re.IGNORECASE,
)
_OTHER_STORY = ".//h1 | .//h2[.//a] | .//h3[.//a] | .//h4[.//a]"
_SHORTEST_PROSE = 60
_RUN_OF_WORDS = 4


def join_body(page: Any, extracted: str) -> bool:
    """If the extracted text lacks blocks of the body, make them one. Tells whether it did."""
    found = _runs(extracted)

    def is_read(block: Any) -> bool:
        own = _runs(" ".join(block.xpath(".//text()[not(parent::script or parent::style)]")))
        return 4 * len(own & found) > len(own)

    blocks = _like_blocks(page, is_read)
    blocks += _after_advert(blocks[-1]) if blocks else []
    if len(blocks) < 2 or all(map(is_read, blocks)):
        return False
    _join(*blocks)
    return True


def _runs(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"\w+", text)
    return set(zip(*(words[start:] for start in range(_RUN_OF_WORDS)), strict=False))


def _like_blocks(page: Any, is_read: Callable[[Any], bool]) -> list[Any]:
    """The blocks of the kind of which most was extracted."""
    alike: dict[Any, dict[Any, None]] = defaultdict(dict)
    story = None
    # Some sites make each block an <article>. A story has a heading of its own.
    headings = page.iter("h1", "h2", "h3", "h4")
    stories = {article for heading in headings for article in heading.iterancestors("article")}
    for element in page.iter("h1", "p", "div", "section"):
        if element.tag == "h1":
            story = element
        elif (element.tag == "p" or _is_body(element)) and element.xpath(f"not({FURNITURE})"):
            block = element.getparent() if element.tag == "p" else element
            if element.text_content().strip() and (kind := _kind(block, stories)):
                alike[story, *kind][block] = None
    kinds = [
        [block for block in own if not any(outer in own for outer in block.iterancestors())]
        for own in alike.values()
    ]
    return max(kinds, key=lambda own: sum(map(prose_length, filter(is_read, own))), default=[])


def _kind(block: Any, stories: set[Any]) -> tuple[Any, ...] | None:
    """What the blocks of one body share: their article, and a body's mark or their whole path."""
    path = []
    for scope in (block, *block.iterancestors()):
        if scope.tag == "body" or scope in stories:
            break
        if scope.tag not in ("div", "section", "main", "article"):
            return None
        path.append(scope)
    articles = [own.getparent() for own in path if own.tag == "article"]
    if any(map(_is_body, path[:2])):
        return (scope, *articles)
    firsts = [re.sub(r"\d+", "", "".join(own.get("class", "").split()[:1])) for own in path]
    return (scope, *articles, *firsts) if any(firsts) else None


def _is_body(block: Any) -> bool:
    names = block.get("class", "").split()
    return block.get("itemprop") == "articleBody" or any(map(_BODY_CLASS.fullmatch, names))


def _after_advert(block: Any) -> Iterator[Any]:
    """The prose beside the body that follows an advertisement, whatever it is called."""
    is_cut = False
    for element in block.itersiblings("p", "div", "section", "aside", "ins", "iframe", "footer"):
        name = f"{element.get('class', '')} {element.get('id', '')}"
        paragraphs = [element] if element.tag == "p" else element.findall("p")
        is_prose = any(prose_length(own) >= _SHORTEST_PROSE for own in paragraphs)
        if not is_prose and (_ADVERT.search(name) or element.tag == "ins"):
            is_cut = True
        elif element.tag == "footer" or _AFTERWORD.search(name) or element.xpath(_OTHER_STORY):
            return
        elif is_cut and is_prose and element.tag != "aside":
            yield element


def _join(first: Any, *others: Any) -> None:
    """Move the others into the first, with the headings and quotations between them."""
    around = set(first.iterancestors())
    root = next(parent for parent in others[-1].iterancestors() if parent in around)
    elements, separate = list(root.iter()), set(others)
    for element in elements[elements.index(first) + 1 : elements.index(others[-1]) + 1]:
        if element in separate and element.tag != "p":
            if (element.text or "").strip():
                first.append(first.makeelement("br"))
            first.append(element)
            element.drop_tag()
        elif element in separate or (
            element.getparent() is root and element.tag in ("h2", "h3", "blockquote")
        ):
            first.append(element)
