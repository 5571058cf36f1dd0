"""Reading order. A page is read as it is drawn, unless it draws its columns row by row."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise, takewhile
from statistics import median

from propaganda_detection.processing.formats.documents.pdf.glyphs import Word

# In heights of a word.
_NARROWEST_GUTTER = 0.6
_WIDEST_ROW_GAP = 3
_FEWEST_ROWS = 3
_MOST_COLUMNS = 8
_SHORTEST_PROSE_LINE = 18
_FILLED_SHARE = 0.7


def lines_in_order(words: list[Word], columns: int = _MOST_COLUMNS) -> Iterator[str]:
    """The lines of a page, or of a part of it that has at most so many columns."""
    if columns == 1 or (gutter := _gutter(words)) is None:
        yield from map(_text, _lines(words))
        return
    for block in _blocks(words, gutter):
        # A headline that stands over a later column is drawn before the first one.
        heading = list(takewhile(lambda word: word.left >= gutter, block))
        left = [word for word in block if word.left < gutter]
        right = [word for word in block[len(heading) :] if word.left >= gutter]
        turns = sum(one.left < gutter <= other.left for one, other in _jumps(block))
        alternates = turns >= max(_FEWEST_ROWS, min(len(_lines(left)), len(_lines(right))) / 2)
        if alternates and _is_prose(left) and _is_prose(right):
            parts = [heading, left, right]
        else:
            parts = [block]
        # A lesser block may have another gutter.
        for part in parts:
            yield from lines_in_order(part, columns - 1 if len(part) < len(words) else 1)


def _gutter(words: list[Word]) -> float | None:
    """Just left of where the most rows go on after a jump."""
    starts = Counter(round(other.left) for _, other in _jumps(words))
    start = min(starts, key=lambda start: (-starts[start], start), default=0)
    return start - 2 if starts[start] >= _FEWEST_ROWS else None


def _jumps(words: list[Word]) -> Iterator[tuple[Word, Word]]:
    """Words that follow each other over a gap, which is not just a justified line's space."""
    spaces = {
        line[0].line: min(other.left - one.right for one, other in pairwise(line))
        for line in _lines(words)
        if len(line) > 2
    }
    for one, other in pairwise(words):
        space = spaces.get(one.line, 0) if one.line == other.line else 0
        is_near = abs(other.bottom - one.bottom) < _WIDEST_ROW_GAP * one.height
        if is_near and other.left - one.right > max(_NARROWEST_GUTTER * one.height, 1.5 * space):
            yield one, other


def _blocks(words: list[Word], gutter: float) -> Iterator[list[Word]]:
    """Runs of lines that all cross the gutter or all leave it free, with no wide gap in them."""
    block: list[Word] = []
    crossed = False
    for line in _lines(words):
        crosses = any(word.left < gutter < word.right for word in line) or any(
            one.right <= gutter <= other.left
            and other.left - one.right < _NARROWEST_GUTTER * one.height
            for one, other in pairwise(line)
        )
        if block and (
            crosses != crossed
            or block[-1].bottom - line[0].top > _WIDEST_ROW_GAP * block[-1].height
        ):
            yield block
            block = []
        block += line
        crossed = crosses
    yield block


def _is_prose(words: list[Word]) -> bool:
    """Not a table's column, whose cells are short or of any length."""
    lines = _lines(words)
    widths = [line[-1].right - line[0].left for line in lines]
    is_filled = median(widths) >= _FILLED_SHARE * sorted(widths)[len(widths) * 3 // 4]
    return is_filled and median(len(_text(line)) for line in lines) >= _SHORTEST_PROSE_LINE


def _lines(words: list[Word]) -> list[list[Word]]:
    return [list(line) for _, line in groupby(words, key=lambda word: word.line)]


def _text(line: list[Word]) -> str:
    return " ".join(word.text for word in line)
