"""The words that a page draws, as PDFium finds them."""

import unicodedata
from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

import regex

LOST = "\ufffd"
_NO_LETTER = regex.compile(r"[\p{Cc}\p{Co}\p{Cs}\ufffd-\uffff]")
_LOST_RUN = regex.compile(f"{LOST}+")
# Ligatures, and the joined forms of Arabic letters.
_PRESENTATION_FORMS = regex.compile("[\ufb00-\ufdff\ufe70-\ufefc]")
_OVERPRINT_POINTS = 1.5
_NARROWEST_SPACE = 0.12  # In heights of a glyph.
_LAST_HYPHEN = "-\n"


class Word(NamedTuple):
    """`line` counts the page's lines in the order in which they are drawn. y grows upwards."""

    text: str
    line: int
    left: float
    bottom: float
    right: float
    top: float
    lost: int  # How many of its glyphs stand for no known letter.

    @property
    def height(self) -> float:
        return self.top - self.bottom


def words_on(page: Any) -> list[Word]:
    """Each word once, also where bold or a shadow is made by drawing it again."""
    words = []
    drawn: set[tuple[str, float, float]] = set()
    for word in _drawn_words(page):
        x, y = word.left // _OVERPRINT_POINTS, word.bottom // _OVERPRINT_POINTS
        if drawn.isdisjoint(product([word.text], (x - 1, x, x + 1), (y - 1, y, y + 1))):
            drawn.add((word.text, x, y))
            words.append(word)
    return words


def _drawn_words(page: Any) -> Iterator[Word]:
    line, text, first, last = 0, "", 0, 0
    characters = _characters(page)
    for index, character in enumerate([*characters, "\n"]):
        if character == _LAST_HYPHEN:
            text, first, last, character = text + "-", first if text else index, index, "\n"
        if character.strip(" \n"):
            text, first, last = text + character, first if text else index, index
        elif character and text:
            boxes = [page.get_charbox(own, loose=True) for own in (first, last)]
            lefts, bottoms, rights, tops = zip(*boxes, strict=True)
            spelt, lost = _spelt(text)
            yield Word(spelt, line, min(lefts), min(bottoms), max(rights), max(tops), lost)
            text = ""
        line += character == "\n"


def _characters(page: Any) -> list[str]:
    """What stands at each of PDFium's indices, which may be nothing."""
    from pypdfium2 import raw

    characters, unmapped, count = [], [], page.count_chars()
    for index in range(count):
        character = chr(min(raw.FPDFText_GetUnicode(page.raw, index), 0x10FFFF))
        if character == "\x02" and raw.FPDFText_IsHyphen(page.raw, index):
            character = _LAST_HYPHEN
        elif character in "\r\n" and raw.FPDFText_IsGenerated(page.raw, index):
            is_inner = character == "\r" and 0 < index < count - 2
            character = _between(page, index - 1, index + 2) if is_inner else ""
        elif raw.FPDFText_HasUnicodeMapError(page.raw, index):
            unmapped.append(index)
        elif character.isspace():
            character = " "
        characters.append(character)
    # A font without a map gives its glyphs' numbers. In old fonts, those are the letters' own.
    codes = [characters[index] for index in unmapped if characters[index] != " "]
    if sum("a" <= code <= "z" for code in codes) < len(codes) / 2:
        for index in unmapped:
            characters[index] = LOST
    return characters


def _between(page: Any, before: int, after: int) -> str:
    """PDFium takes some pages of columns for vertical writing, and ends a line at every glyph."""
    _, bottom, right, top = page.get_charbox(before, loose=True)
    left, next_bottom, _, _ = page.get_charbox(after, loose=True)
    gap, height = left - right, top - bottom
    if abs(next_bottom - bottom) > height / 2 or gap < -height / 2:
        return "\n"
    return " " if gap > _NARROWEST_SPACE * height else ""


def _spelt(glyphs: str) -> tuple[str, int]:
    text = glyphs.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    text = _PRESENTATION_FORMS.sub(lambda form: unicodedata.normalize("NFKC", form[0]), text)
    text = text[:-1].replace("\u00ad", "") + text[-1:]  # Only at a line's end was it used.
    text, lost = _NO_LETTER.subn(LOST, text)
    if text == LOST:  # From a font of symbols.
        return "•", lost
    return _LOST_RUN.sub(LOST, text), lost
