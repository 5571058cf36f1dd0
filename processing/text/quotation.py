"""Whose words: the parts of a text that lie inside quotation marks.

Writers often type the wrong shape of mark, so its neighbours decide whether it opens or closes,
and its shape only breaks a tie. A single line break counts as a space, as in segmentation.
"""

from bisect import bisect_right
from dataclasses import dataclass
from itertools import accumulate

import regex

from propaganda_detection.processing.spans import Span, merge_overlapping
from propaganda_detection.processing.text.segmentation import (
    BLANK_LINE,
    UNSPACED_SCRIPTS,
    split_sentences,
)

# Marks that lie further apart, in characters, are taken for two slips and not for a pair.
_LONGEST_QUOTATION = 3000
_LONGEST_PARAGRAPH = 1000

_DOUBLE, _SINGLE = ('"', *"“”„‟＂", "``", "''", "‘‘", "’’"), tuple("'‘’‚‛`")
_FAMILIES = (_DOUBLE, _SINGLE, *map(tuple, ("«»", "‹›", "「」", "『』", "｢｣", "〝〞〟")))
_FAMILY = {mark: family for family in _FAMILIES for mark in family}
_OPENING_SHAPES = frozenset((*"“„‟‘‚‛`«‹「『｢〝", "``", "‘‘"))
_CLOSING_SHAPES = frozenset((*"”’»›」』｣〞〟", "’’"))
_NEVER_CLOSE, _NEVER_OPEN = frozenset("„‚「『｢〝"), frozenset("」』｣〞〟")

_MARKS = "".join(mark for mark in _FAMILY if len(mark) == 1)
# Korean has no apostrophes, and joins its particles to a closing mark.
_SPACED = rf"[[\p{{L}}\p{{N}}\p{{M}}]--[{UNSPACED_SCRIPTS}\p{{Hangul}}]]"
# Apostrophes inside words are no marks, and nor are those in Hebrew's abbreviations.
_MARK = regex.compile(
    rf"(?=[{_MARKS}])(?!(?<={_SPACED}\.?)['‘’`]{_SPACED}|(?<=\p{{Hebrew}})[\"”]\p{{Hebrew}})"
    r"(?:``|''|‘‘|’’|.)",
    regex.V1,
)
_BESIDE = rf"[{_MARKS}\p{{Cf}}*_]{{0,4}}+"
_FREE_BEFORE = regex.compile(rf"(?<=(?:^|[\s(\[{{]){_BESIDE})")
_FREE_AFTER = regex.compile(rf"{_BESIDE}(?:$|[\s,;:!?)\]}}،؛؟。，]|\.(?![.\w]))")
_ELISION = regex.compile(r".(?:\d\ds?|em|n|[Tt]is|[Tt]was|till?|cause|bout|round)\b(?![-%])")
# An inch mark, a plural's possessive or a dropped g.
_DOUBTFUL_END = regex.compile(r"(?<=\d)(?:[\"”'’])|(?<=[sSzx]|in)['’]")
_SENTENCE_BEFORE = regex.compile(r"(?<=[\p{STerm}…][\p{Pe}\p{Pf}'\"]{0,3}[\s\p{Cf}]*)")


class Quotations:
    """The quotations of a text, marks included. Indirect speech is not recognised."""

    def __init__(self, text: str) -> None:
        self.spans: list[Span] = merge_overlapping(_Pairing(text).quotations())
        self._ends = [span.end for span in self.spans]
        self._totals = [0, *accumulate(span.end - span.start for span in self.spans)]

    def holds(self, start: int, end: int) -> bool:
        """Whether more than half of `text[start:end]` is quoted."""
        return 2 * (self._quoted_before(end) - self._quoted_before(start)) > end - start

    def _quoted_before(self, offset: int) -> int:
        whole = bisect_right(self._ends, offset)
        part = max(0, offset - self.spans[whole].start) if whole < len(self.spans) else 0
        return self._totals[whole] + part


@dataclass(slots=True)
class _Opening:
    mark: str
    start: int
    # Where it ends unless a surer mark follows.
    doubtful_end: int | None = None
    # Where the next quotation of its family opens.
    next_start: int | None = None


class _Pairing:
    """One pass over the marks, with a stack of open quotations for each family."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._blank_lines = [match.end() for match in BLANK_LINE.finditer(text)]
        self._open: dict[tuple[str, ...], list[_Opening]] = {family: [] for family in _FAMILIES}
        self._found: list[Span] = []

    def quotations(self) -> list[Span]:
        for match in _MARK.finditer(self._text):
            mark, start, end = match[0], match.start(), match.end()
            stack = self._open[_FAMILY[mark]]
            while stack and self._is_stale(stack[-1], start):
                self._abandon(stack.pop())
            if self._opens(mark, start, end, stack[-1] if stack else None):
                self._begin(mark, start, stack)
            elif stack:
                self._end(start, end, stack)
        for stack in self._open.values():
            for opening in stack:
                self._abandon(opening)
        return self._found

    def _opens(self, mark: str, start: int, end: int, current: _Opening | None) -> bool:
        if mark in _NEVER_OPEN or (current and (current.mark, mark) == ("“", "”")):
            return False
        free_before = bool(_FREE_BEFORE.match(self._text, start))
        free_after = bool(_FREE_AFTER.match(self._text, end))
        if mark in _SINGLE:
            is_elision = mark == "’" or _ELISION.match(self._text, start)
            return not (free_after or is_elision) and (free_before or mark in _OPENING_SHAPES)
        if mark in _NEVER_CLOSE or (current and current.mark == mark == "«"):
            return True
        if free_before != free_after:
            return free_before or (current is None and mark == "“")
        if current is None:
            return mark not in _CLOSING_SHAPES and not _DOUBTFUL_END.match(self._text, start)
        return mark == current.mark and mark in _OPENING_SHAPES

    def _begin(self, mark: str, start: int, stack: list[_Opening]) -> None:
        if stack:
            current = stack[-1]
            current.next_start = current.next_start or start
            if current.doubtful_end:
                self._abandon(stack.pop())
            elif self._continues(current, start):
                self._found.append(Span(stack.pop().start, start + 1))
            elif self._starts_paragraph(start) or _SENTENCE_BEFORE.match(self._text, start):
                self._abandon(stack.pop())
        stack.append(_Opening(mark, start))

    def _continues(self, opening: _Opening, start: int) -> bool:
        """Each paragraph of a long quotation opens with a mark, and only the last one closes."""
        return self._in_one_paragraph(opening.start, start - 1) and (
            self._starts_paragraph(start)
            or (opening.next_start == start and bool(_SENTENCE_BEFORE.match(self._text, start)))
        )

    def _end(self, start: int, end: int, stack: list[_Opening]) -> None:
        current = stack[-1]
        if _FREE_BEFORE.match(self._text, start) and current.mark in _SINGLE:
            return
        if _DOUBTFUL_END.match(self._text, start):
            if current.doubtful_end is None and self._in_one_paragraph(current.start, start):
                current.doubtful_end = end
            return
        self._found.append(Span(stack.pop().start, end))
        for inner in self._open.values():
            while inner and inner[-1].start > current.start:
                inner.pop()

    def _is_stale(self, opening: _Opening, offset: int) -> bool:
        if opening.doubtful_end or opening.mark in _SINGLE:
            return not self._in_one_paragraph(opening.start, offset - 1)
        return offset - opening.start > _LONGEST_QUOTATION

    def _abandon(self, opening: _Opening) -> None:
        """End a quotation that nothing surely closes. A lone single mark is an apostrophe."""
        if opening.doubtful_end:
            self._found.append(Span(opening.start, opening.doubtful_end))
        elif opening.mark not in _SINGLE:
            limit = min(opening.start + _LONGEST_PARAGRAPH, opening.next_start or len(self._text))
            self._found.append(Span(opening.start, self._likely_end(opening.start, limit)))

    def _likely_end(self, start: int, limit: int) -> int:
        """The end of the paragraph if a blank line shows it, or else that of the sentence."""
        rest = self._text[start:limit]
        if blank_line := BLANK_LINE.search(rest):
            return start + blank_line.start()
        return start + next(split_sentences(rest)).ends[-1]

    def _starts_paragraph(self, offset: int) -> bool:
        return self._paragraph_at(offset) != self._paragraph_at(offset - 1)

    def _in_one_paragraph(self, start: int, end: int) -> bool:
        is_near = end - start <= _LONGEST_PARAGRAPH
        return is_near and self._paragraph_at(start) == self._paragraph_at(end)

    def _paragraph_at(self, offset: int) -> int:
        return bisect_right(self._blank_lines, offset)
