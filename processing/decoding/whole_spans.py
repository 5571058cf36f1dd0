"""Spans that a reader can quote: no torn word, bracket or quotation, and some content."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import regex

from propaganda_detection.processing.decoding.boundaries import tidy_spans
from propaganda_detection.processing.rules.stems import has_content
from propaganda_detection.processing.spans import Span, merge_within_labels

# A span grows by at most this many characters to close a pair of marks. Otherwise it is cut.
_REACH = 30
# "U.S.", "1,500.25" and "far-right" are several words to the tagger, and one to a reader.
_COMPOUND = regex.compile(
    r"(?<![\w.])\p{L}(?:\.\p{L}(?!\w))++\.?|(?<!\w)\w++(?:(?:[-‐‑]|(?<=\d)[.,:](?=\d))\w++)++"
)
_BRACKETS = {"(": ")", "[": "]", "{": "}", "（": "）", "「": "」", "『": "』"}
_OPENING_BRACKET = {closing: opening for opening, closing in _BRACKETS.items()}
_MARK = regex.compile(r"""[()\[\]{}（）「」『』"“”„«»]|(?<!\w)['‘](?=\w)|(?<=\S)['’](?!\w)""")
# A single mark may be an apostrophe, so it counts only if its partner is this close.
_LONGEST_SINGLE_QUOTATION = 200


def make_whole(text: str, spans: Sequence[Span]) -> list[Span]:
    """Mend each span's ends, join those that then overlap, and drop those of function words."""
    mended = (_close_pairs(text, _take_in_compounds(text, span)) for span in spans)
    return merge_within_labels([s for s in mended if s and has_content(text[s.start : s.end])])


def _take_in_compounds(text: str, span: Span) -> Span:
    start, end = span.start, span.end
    for edge in (span.start, span.end):
        for match in _COMPOUND.finditer(text, max(edge - _REACH, 0), edge + _REACH):
            if match.start() < edge < match.end() < edge + _REACH:
                start, end = min(start, match.start()), max(end, match.end())
    return Span(start, end, span.label)


def _close_pairs(text: str, span: Span) -> Span | None:
    """Take in a torn pair's other mark if it is near, or else keep the longest untorn piece."""
    low, high = max(span.start - _LONGEST_SINGLE_QUOTATION, 0), span.end + _LONGEST_SINGLE_QUOTATION
    pairs = list(_pairs(text, low, high))

    def torn(start: int, end: int) -> list[tuple[int, int]]:
        return [pair for pair in pairs if (start <= pair[0] < end) != (start <= pair[1] < end)]

    start, end = span.start, span.end
    while near := [
        (opening, closing)
        for opening, closing in torn(start, end)
        if span.start - _REACH <= opening >= 0 and closing < min(span.end + _REACH, len(text))
    ]:
        start, end = min(start, near[0][0]), max(end, near[0][1] + 1)
    cuts = sorted(mark for pair in torn(start, end) for mark in pair if start <= mark < end)
    if not cuts:
        return Span(start, end, span.label)
    first, last = max(pairwise([start - 1, *cuts, end]), key=lambda cut: cut[1] - cut[0])
    # Trimming may tear a pair that the piece held whole, so the piece is mended in its turn.
    for piece in tidy_spans(text, [Span(first + 1, last, span.label)]):
        start, end = max(piece.start, first + 1), min(piece.end, last)
        ends = [start, end - 1, *(m for pair in torn(start, end) for m in pair if first < m < last)]
        return _take_in_compounds(text, Span(min(ends), max(ends) + 1, span.label))
    return None


def _pairs(text: str, low: int, high: int) -> Iterator[tuple[int, int]]:
    """The places of opening and closing marks. A partner that is not in sight is out of range."""
    waiting: dict[str, list[int]] = {}
    for match in _MARK.finditer(text, low, high):
        mark, place = match[0], match.start()
        kind = _OPENING_BRACKET.get(mark, mark if mark in _BRACKETS else '"')
        kind = "'" if mark in "'‘’" else kind
        stack = waiting.setdefault(kind, [])
        if mark in _BRACKETS or (mark not in _OPENING_BRACKET and _opens(text, place, bool(stack))):
            stack.append(place)
        elif stack:
            yield stack.pop(), place
        elif kind != "'":
            yield -1, place
    for kind, stack in waiting.items():
        if kind != "'":
            yield from ((place, len(text)) for place in stack)


def _opens(text: str, place: int, is_within: bool) -> bool:
    """Languages give the same mark either job, so the spaces around it decide."""
    before, after = text[place - 1 : place] or " ", text[place + 1 : place + 2] or " "
    if before.isspace() != after.isspace():
        return before.isspace()
    return after.isalnum() if before.isalnum() != after.isalnum() else not is_within
