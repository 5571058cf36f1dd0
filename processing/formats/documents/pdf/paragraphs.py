"""A PDF's lines as paragraphs, without what is printed around the text."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from propaganda_detection.processing.formats.documents.extract import Extract, Piece, join_pieces
from propaganda_detection.processing.formats.documents.pdf.hyphens import WORD, Spelling

_PAGE_NUMBER = re.compile(r"(?:page )?(?:- )?\d{1,4}(?: -| ?(?:of|/) ?\d+)?", re.IGNORECASE)
_LAST_HYPHEN = re.compile(r"(?<=\w)(?:-| ?[\u2010\u00ad])$")
_FULL_LINE = 0.75
_EDGE_LINES = 2
_LONGEST_HEAD = 300


class _Line(NamedTuple):
    page: int
    text: str
    is_full: bool


def join_pages(pages: list[list[str]]) -> Extract:
    """The text of these lines, and where each page starts."""
    lines = [line for number, page in enumerate(pages, 1) for line in _lines(number, page)]
    body, heads = _part_running_heads(lines)
    notes = (Piece(line.page, f"\n\n{line.text}") for line in heads)
    return join_pieces("page", [*_reflow(body), *notes])


def _lines(page: int, texts: list[str]) -> list[_Line]:
    lines = list(texts)
    for edge in (0, -1):  # A page's number would land in the sentence that runs over it.
        if lines and _PAGE_NUMBER.fullmatch(lines[edge]):
            del lines[edge]
    usual = sorted(map(len, lines))[len(lines) * 3 // 4] if lines else 0
    return [_Line(page, line, len(line) >= _FULL_LINE * usual) for line in lines]


def _part_running_heads(lines: list[_Line]) -> tuple[list[_Line], list[_Line]]:
    """The body, and one copy of each line that is at the same edge of many pages.

    In their place, they would cut the sentence that runs over a page, and pass for Repetition.
    """
    pages = [list(own) for _, own in groupby(lines, key=lambda line: line.page)]
    heads: dict[str, _Line] = {}
    for edge in (0, -1) * _EDGE_LINES:
        ends = [(_shapes(page[edge]), page) for page in pages if page[1:]]
        counts = Counter(shape for shapes, _ in ends for shape in shapes)
        for shapes, page in ends:
            shape = max(shapes, key=counts.__getitem__, default="")
            if counts[shape] > max(1, len(pages) / 3):  # Left and right pages may differ.
                heads.setdefault(shape, page.pop(edge))
    return [line for page in pages for line in page], list(heads.values())


def _shapes(line: _Line) -> list[str]:
    """What a running head shares with its copies: its text, or all but its page number."""
    if len(text := line.text) > _LONGEST_HEAD or text.endswith((".", "!", "?")):
        return []
    return [text] + [
        f"{text[: number.start()]}\0{int(number[0]) - line.page}{text[number.end() :]}"
        for number in re.finditer(r"\d+", text)
    ]


def _reflow(lines: list[_Line]) -> Iterator[Piece]:
    """Each line with what joins it to the next."""
    spelling = Spelling(" ".join(line.text for line in lines))
    for (page, text, is_full), following in pairwise(lines):
        goes_on = following.text[0].islower()
        if (hyphen := _LAST_HYPHEN.search(text)) and (ending := WORD.match(following.text)):
            head = text[: hyphen.start()]
            is_soft = text[-1] == "\u00ad" or spelling.is_one_word(
                WORD.findall(head)[-1], ending[0]
            )
            yield Piece(page, head if is_soft else f"{head}-")
        else:
            yield Piece(page, text + (" " if is_full or goes_on else "\n\n"))
    yield from (Piece(line.page, line.text) for line in lines[-1:])
