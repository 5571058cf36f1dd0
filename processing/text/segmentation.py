"""Words and sentences, found so that a text's layout does not matter.

The encoder reads a canonical copy of the text: single spaces, straight quotes, composed accents
and no invisible characters. Each word keeps its offsets in the caller's string.
"""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

import regex

MAX_SENTENCE_WORDS = 120
# A word gets one tag, so the encoder need not read all of a very long one.
MAX_WORD_CHARACTERS = 48

# Scripts written without spaces are tagged character by character.
_LETTER = r"[[\p{L}\p{N}]--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]]"
_RUN = rf"{_LETTER}[{_LETTER}\p{{M}}]*+"
_JOINER = r"['’\u00ad\u200c\u200d\u2060]"
_WORD = regex.compile(
    rf"{_RUN}(?:{_JOINER}{_RUN})*+|(?![\s\p{{Cc}}\p{{Cf}}])(?:[!-~](?!\p{{M}})|\X)", regex.V1
)
_INVISIBLE = regex.compile(r"\p{Cf}")
_SURROGATE = regex.compile(r"\p{Cs}")
_LINE_BREAK = regex.compile(r"\r\n|[\n\r\v\f\x85\u2028]")
# With the space that follows it, so that a match ends where the next paragraph starts.
BLANK_LINE = regex.compile(
    rf"(?:(?>{_LINE_BREAK.pattern})[\h\p{{Cf}}]*+(?:{_LINE_BREAK.pattern})|\u2029)[\s\p{{Cf}}]*+"
)
_STRAIGHT_QUOTES = str.maketrans("‘’‚‛“”„‟«»", '\'\'\'\'""""""')

_TERMINATORS = frozenset(".!?…。！？؟।")
_CLOSERS = frozenset("\"')]")
# Chinese and Japanese put no space after a sentence.
_UNSPACED_END = regex.compile(r"(?<=[。！？][\p{Pe}\p{Pf}]{0,3})(?![。！？\p{Pe}\p{Pf}])")
_ABBREVIATIONS = frozenset(
    """mr mrs ms dr prof sr jr st fr msgr rev gen gov sen sens rep reps lt col sgt capt maj adm
    pres supt hon mt ft vs etc inc corp co ltd dept no vol pp jan feb aug sept oct nov dec calif
    fla""".split()  # noqa: SIM905
)


@dataclass(slots=True)
class Sentence:
    """A sentence's canonical text, and where each word lies in it and in the original."""

    text: str = ""
    canonical_starts: list[int] = field(default_factory=list)
    starts: list[int] = field(default_factory=list)
    ends: list[int] = field(default_factory=list)


def without_surrogates(text: str) -> str:
    """The same text with the same offsets, but valid as UTF-8."""
    return _SURROGATE.sub("\ufffd", text)


def canonical(text: str) -> str:
    """The one spelling of a text that the encoder and the rules see."""
    visible = _INVISIBLE.sub("", without_surrogates(text))
    return unicodedata.normalize("NFC", visible).translate(_STRAIGHT_QUOTES)


def split_sentences(text: str) -> Iterator[Sentence]:
    """Split at sentence punctuation and blank lines. A single line break is only a space."""
    sentence = Sentence()
    words: list[str] = []
    position = 0
    for match in _WORD.finditer(text):
        start, end = match.span()
        word = match[0] if match[0].isascii() else canonical(match[0])
        gap = text[position:start]
        if gap and gap != " ":
            gap = _plain_gap(gap[:1000])
        if gap == "\n" and words[-1:] == ["-"] and text[position - 2 : position - 1].isalpha():
            gap = ""  # Hard wrapping broke a hyphenated word.
        if words and (
            gap == "\n\n"
            or len(words) >= MAX_SENTENCE_WORDS
            or (gap and not words[-1].isalnum() and _ends_sentence(words, word))
            or (not gap and _UNSPACED_END.match(text, start))
        ):
            yield sentence
            sentence, words = Sentence(), []
        if gap or not words:
            sentence.text += " "
        sentence.canonical_starts.append(len(sentence.text))
        sentence.text += word[:MAX_WORD_CHARACTERS]
        sentence.starts.append(start)
        sentence.ends.append(end)
        words.append(word)
        position = end
    if words:
        yield sentence


@lru_cache(maxsize=256)
def _plain_gap(gap: str) -> str:
    """What lies between two words: nothing, a space, a line break or a blank line."""
    breaks = len(_LINE_BREAK.findall(gap)) + 2 * gap.count("\u2029")
    if breaks:
        return "\n" * min(breaks, 2)
    return " " if _INVISIBLE.sub("", gap) else ""


def _ends_sentence(words: list[str], following: str) -> bool:
    last = len(words) - 1
    while last > 0 and words[last] in _CLOSERS:
        last -= 1
    if words[last] not in _TERMINATORS or following[:1].islower() or following in _TERMINATORS:
        return False
    if words[last] != "." or last == 0:
        return True
    before = words[last - 1]
    is_initial = len(before) == 1 and before.isalpha()
    return not is_initial and before.lower() not in _ABBREVIATIONS
