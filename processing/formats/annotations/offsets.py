"""Other ways to count characters, and finding a span again from its stored text."""

import re
import unicodedata
from bisect import bisect_left
from enum import Enum
from functools import cached_property

import regex

from propaganda_detection.processing.text.segmentation import GRAPHEME

Bounds = tuple[int, int]

_GRAPHEME = regex.compile(rf"\r\n|[\r\n]|{GRAPHEME}|.", regex.DOTALL)


class Unit(Enum):
    """What a tool's offsets count."""

    CODE_POINTS = "code points"
    UTF16 = "UTF-16 units"
    GRAPHEMES = "graphemes"


class DoubleCount:
    """Offsets from a tool that counts each match of `pattern` as two characters."""

    def __init__(self, text: str, pattern: str) -> None:
        self._places = [match.start() for match in re.finditer(pattern, text)]
        self._counted = [place + earlier for earlier, place in enumerate(self._places)]

    def from_code_points(self, offset: int) -> int:
        return offset + bisect_left(self._places, offset)

    def to_code_points(self, start: int, end: int) -> Bounds | None:
        """None if either offset falls between the two halves of a character."""
        bounds = []
        for offset in (start, end):
            earlier = bisect_left(self._counted, offset)
            if earlier and self._counted[earlier - 1] == offset - 1:
                return None
            bounds.append(offset - earlier)
        return bounds[0], bounds[1]


def utf16_units(text: str) -> DoubleCount:
    return DoubleCount(text, "[\U00010000-\U0010ffff]")


class Locator:
    """Checks and repairs offsets in one text."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def _utf16(self) -> DoubleCount:
        return utf16_units(self.text)

    @cached_property
    def _as_crlf(self) -> DoubleCount:
        return DoubleCount(self.text, r"(?<!\r)\n")

    @cached_property
    def _as_lf(self) -> DoubleCount:
        return DoubleCount(self.text.removeprefix("\ufeff").replace("\r\n", "\r"), r"\r")

    @cached_property
    def _grapheme_edges(self) -> list[int]:
        return [0, *(match.end() for match in _GRAPHEME.finditer(self.text))]

    def counted_in(self, unit: Unit, start: int, end: int) -> Bounds | None:
        """The offsets in code points, or None if they cut a character in two."""
        if unit is Unit.UTF16:
            return self._utf16.to_code_points(start, end)
        if unit is Unit.GRAPHEMES:
            edges = self._grapheme_edges
            return (edges[start], edges[end]) if 0 <= start < end < len(edges) else (0, 0)
        return start, end

    def holds(self, start: int, end: int) -> bool:
        return 0 <= start < end <= len(self.text)

    def agrees(self, start: int, end: int, stored: str) -> bool:
        return self.holds(start, end) and _words(self.text[start:end]) == _words(stored)

    def cuts_word(self, start: int, end: int) -> bool:
        pairs = (self.text[offset - 1 : offset + 1] for offset in (start, end) if offset)
        return any(len(pair) == 2 and all(map(_joins_word, pair)) for pair in pairs)

    def holds_whole_words(self, start: int, end: int) -> bool:
        return (
            self.holds(start, end)
            and not (self.text[start].isspace() or self.text[end - 1].isspace())
            and not self.cuts_word(start, end)
        )

    def widens(self, start: int, end: int, stored: str) -> bool:
        """Whether the offsets are those of the stored text, grown to whole words or more."""
        return (
            self.holds(start, end)
            and not self.cuts_word(start, end)
            and " ".join(_words(stored)) in " ".join(_words(self.text[start:end]))
            and not any(self.agrees(*place, stored) for place in self._recounted(start, end))
        )

    def find(self, start: int, end: int, stored: str) -> Bounds | None:
        """Where the stored text is, given offsets that miss it. None unless one place fits."""
        places = {place for place in self._recounted(start, end) if self.agrees(*place, stored)}
        if not places:
            pattern = r"\s+".join(map(re.escape, _words(stored)))
            found = {match.span(1) for match in re.finditer(f"(?=({pattern}))", self.text)}
            overlapping = {place for place in found if place[0] < end and start < place[1]}
            places = overlapping or {place for place in found if not self.cuts_word(*place)}
        return places.pop() if len(places) == 1 else None

    def _recounted(self, start: int, end: int) -> list[Bounds]:
        """The offsets, had they been counted in UTF-16, or with other line ends or no BOM."""
        bom = int(self.text.startswith("\ufeff"))
        readings = [
            self._utf16.to_code_points(start, end),
            self._as_crlf.to_code_points(start, end),
            (self._as_lf.from_code_points(start) + bom, self._as_lf.from_code_points(end) + bom),
            (start + bom, end + bom),
        ]
        return [reading for reading in readings if reading]


def _joins_word(character: str) -> bool:
    # Not the letters that have no case: Chinese, for one, does not show where a word ends.
    return unicodedata.category(character) in ("Ll", "Lu", "Nd")


def _words(text: str) -> list[str]:
    # Tools store a line break as a space or as backslash-n, and some trim the span's text.
    return text.replace("\\n", " ").split()
