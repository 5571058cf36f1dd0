"""A text's sentences as words, with each quotation as one token."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex

from propaganda_detection.processing.spans import Span
from propaganda_detection.processing.text.segmentation import BLANK_LINE

QUOTATION = '"'

_TOKEN = regex.compile(
    # A party's tag, as in "Tim Ryan (D-Ohio) said" or "Tim Ryan, D-Ohio, said", is passed over.
    r"(?P<aside>\([^()]{0,40}+\)|,\s++[RDI][-–]\p{Lu}[\w. ]{0,16}+,?|https?://\S++)"
    r"|\w++(?:(?:['’&-]|(?<=\b\p{Lu})\.(?=\p{Lu}\b))\w++)*+|(?<!\d),|,(?!\d)|[;:—–]|--"
)


class Token(NamedTuple):
    """`plain` is in small letters, with a straight apostrophe."""

    text: str
    plain: str
    start: int
    end: int


class Sentence(NamedTuple):
    """It runs on through a quotation of several sentences."""

    tokens: list[Token]
    start: int
    end: int
    paragraph: int


def sentences_of(
    text: str, bounds: Sequence[Span], quotations: Sequence[Span]
) -> Iterator[Sentence]:
    """`bounds` are the sentences as they are without regard to quotations."""
    tokens = _tokens(text, quotations)
    token, paragraph, end = next(tokens, None), 0, 0
    start, own = 0, list[Token]()
    for bound in bounds:
        if not own:
            paragraph += bool(BLANK_LINE.search(text, end, bound.start))
            start = bound.start
        while token and token.start < bound.end:
            own.append(token)
            token = next(tokens, None)
        end = bound.end
        if own and own[-1].end <= end:
            yield Sentence(own, start, end, paragraph)
            own = []
    if own:
        yield Sentence(own, start, own[-1].end, paragraph)


def _tokens(text: str, quotations: Sequence[Span]) -> Iterator[Token]:
    position = 0
    for quotation in (*quotations, Span(len(text), len(text))):
        for match in _TOKEN.finditer(text, position, quotation.start):
            if not match["aside"]:
                yield Token(match[0], match[0].lower().replace("’", "'"), *match.span())
        if quotation.end > quotation.start:
            yield Token(QUOTATION, QUOTATION, quotation.start, quotation.end)
        position = quotation.end
