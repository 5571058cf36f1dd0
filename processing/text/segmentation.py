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
_IDEOGRAPHIC = r"\p{Han}\p{Hiragana}\p{Katakana}ーｰ"
UNSPACED_SCRIPTS = rf"{_IDEOGRAPHIC}\p{{Thai}}\p{{Lao}}\p{{Khmer}}\p{{Myanmar}}"
# What a reader sees as one character. `\X` looks back over a whole run of flags for each one.
GRAPHEME = (
    r"(?:\p{RI}{2}|[\p{GCB=L}\p{GCB=LV}\p{GCB=LVT}][\p{GCB=V}\p{GCB=T}]*+|\P{GCB=Control})"
    r"(?:\u200d\p{Extended_Pictographic}?|[\p{GCB=Extend}\p{GCB=SpacingMark}\p{M}])*+"
)
_LETTER = rf"[[\p{{L}}\p{{N}}]--[{UNSPACED_SCRIPTS}]]"
# In Arabic and Indic scripts, a zero-width joiner may also end a word or stand before a mark.
_RUN = rf"{_LETTER}(?:[{_LETTER}\p{{M}}]++|(?<![\p{{Latin}}\p{{N}}])[\u200c\u200d])*+"
_JOINER = r"['’\u00ad\u200c\u200d\u2060]"
_WORD = regex.compile(
    rf"{_RUN}(?:{_JOINER}{_RUN})*+|(?![\s\p{{Cc}}\p{{Cf}}])(?:[!-~](?!\p{{M}})|{GRAPHEME}|.)",
    regex.V1,
)
# Normalisation sorts a run of marks in quadratic time. Unicode's stream-safe form has at most 30.
_EXCESS_MARKS = regex.compile(r"(\p{M}{30})\p{M}+")
_INVISIBLE = regex.compile(r"\p{Cf}")
_SURROGATE = regex.compile(r"\p{Cs}")
_LINE_BREAK = regex.compile(r"\r\n|[\n\r\v\f\x85\u2028]")
# With the space that follows it, so that a match ends where the next paragraph starts.
BLANK_LINE = regex.compile(
    rf"(?:(?>{_LINE_BREAK.pattern})[\h\p{{Cf}}]*+(?:{_LINE_BREAK.pattern})|\u2029)[\s\p{{Cf}}]*+"
)
_STRAIGHT_QUOTES = str.maketrans("‘’‚‛“”„‟«»", '\'\'\'\'""""""')

_TERMINATOR = regex.compile(r"[\p{Sentence_Terminal}…។]")
_CLOSER = regex.compile(r"""["'\p{Pe}\p{Pf}]""")
# The full stops of other scripts mark no abbreviation, and need no space after them.
_SURE_END = r"[[\p{Sentence_Terminal}។]--[\p{Sentence_Break=ATerm}!?‼⁇⁈⁉‽]]"
_AFTER_SURE_END = regex.compile(
    rf"(?<={_SURE_END}[\p{{Pe}}\p{{Pf}}]{{0,3}}\s*)"
    r"(?![\p{Sentence_Terminal}\p{Pe}\p{Pf}]|(?<=\p{Pe})(?:と|って)|[\"'](?!\w))",
    regex.V1,
)
_FRENCH_CLOSER = regex.compile(r"»(?!\w)")
_INITIAL = regex.compile(rf"[\p{{L}}--[{UNSPACED_SCRIPTS}\p{{Hangul}}]]", regex.V1)
_WRAPPED_IDEOGRAPHS = regex.compile(rf"[{_IDEOGRAPHIC}、，。]\s++[{_IDEOGRAPHIC}]")
# Thai and Lao have no full stop. A space ends a sentence, but also a phrase.
_THAI_SPACE = regex.compile(r"[\p{Thai}\p{Lao}]\s++[\p{Thai}\p{Lao}]")
_SHORTEST_THAI_SENTENCE = 30
_TITLES = frozenset(
    """mr mrs ms dr prof st fr msgr rev gen gov sen sens rep reps lt col sgt capt maj adm
    pres supt hon mt v vs डॉ प्रो""".split()  # noqa: SIM905
)
_BEFORE_NUMBERS = frozenset(("no", "nos", "vol", "pp"))
_ABBREVIATIONS = frozenset(
    "sr jr ft inc corp co ltd dept jan feb aug sept oct nov dec calif fla".split()  # noqa: SIM905
)
# After an abbreviation, a capital shows a new sentence only in a word that starts no name.
_SENTENCE_OPENERS = frozenset(
    """The This That These Those There It Its He His She Her They Their We Our You But And Yet
    However If When While What Why How In On At As For""".split()  # noqa: SIM905
)
# German alone has both a dot in its ordinals and a capital in the nouns that follow them.
_ORDINAL = regex.compile(r"\d{1,3}|[IVX]{1,5}")
_BEFORE_ORDINALS = regex.compile(
    r"zum|[ai]m|[ai]ns|aufs|beim|vom|zur|d(?:as|e[mnrs]|ie)"
    r"|(?:dies|jed|[dkms]?ein|ihr|unser)(?:e[mnrs]?)?"
)
_AFTER_ORDINALS = regex.compile(
    r"Januar|Jänner|Februar|März|April|Mai|Ju[nl]i|August|(?:Septem|Okto|Novem|Dezem)ber"
    r"|Jahrhunderts?|Jahrestags?|Geburtstags?|Mal|Spieltag|Minute|FC"
)
_GERMAN_ABBREVIATIONS = frozenset(
    """abs bspw bzw ca dt ehem evtl ggf hr inkl mio mrd nr sog vgl zzgl""".split()  # noqa: SIM905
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
    composed = unicodedata.normalize("NFC", _EXCESS_MARKS.sub(r"\1", visible))
    return composed.translate(_STRAIGHT_QUOTES)


def split_sentences(text: str, language: str | None = None) -> Iterator[Sentence]:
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
        if gap == "\n" and words and _is_wrapped_within(text, position):
            gap = ""
        if words and (
            gap == "\n\n"
            or len(words) >= MAX_SENTENCE_WORDS
            or (
                not text[position - 1].isascii()
                and _ends_in_other_script(text, position, start, words)
            )
            or (
                gap
                and not words[-1].isalnum()
                and _ends_sentence(words, word)
                and not _FRENCH_CLOSER.match(text, start)
                and not (language == "german" and _goes_on_in_german(words, word))
            )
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


def _is_wrapped_within(text: str, end: int) -> bool:
    """Whether the line break after `end` stands where there was no space."""
    if text[end - 1] == "-":
        return text[end - 2 : end - 1].isalpha()
    return bool(_WRAPPED_IDEOGRAPHS.match(text, end - 1))


def _ends_in_other_script(text: str, end: int, next_start: int, words: list[str]) -> bool:
    if _AFTER_SURE_END.match(text, next_start):
        return True
    return len(words) >= _SHORTEST_THAI_SENTENCE and bool(_THAI_SPACE.match(text, end - 1))


def _ends_sentence(words: list[str], following: str) -> bool:
    last = len(words) - 1
    while last > 0 and _CLOSER.fullmatch(words[last]):
        last -= 1
    # Not `islower`: Georgian has small letters, but starts no sentence with a capital.
    is_small = following[:1].title() != following[:1]
    if is_small or not _TERMINATOR.fullmatch(words[last]) or _TERMINATOR.fullmatch(following):
        return False
    return words[last] != "." or last == 0 or _is_full_stop(words[last - 1], following)


def _is_full_stop(before: str, following: str) -> bool:
    """Whether the dot between two words ends a sentence, and not only an abbreviation."""
    is_initial, before = bool(_INITIAL.fullmatch(before)), before.lower()
    if before in _TITLES:
        return False
    if before in _BEFORE_NUMBERS:
        return not any(map(str.isdigit, following))
    if before == "etc":
        return following not in ("(", "-", "–", "—")
    if before in _ABBREVIATIONS or is_initial:
        return following.partition("'")[0] in _SENTENCE_OPENERS
    return True


def _goes_on_in_german(words: list[str], following: str) -> bool:
    """Whether the last word is the dot of an ordinal or an abbreviation, as in "am 3. Oktober"."""
    earlier, before, last = ["", "", *words[-3:]][-3:]
    if last != ".":
        return False
    if before.lower() in _GERMAN_ABBREVIATIONS or (before == "Art" and following.isdigit()):
        return True
    is_expected = _BEFORE_ORDINALS.fullmatch(earlier.lower()) or _AFTER_ORDINALS.fullmatch(
        following
    )
    return bool(_ORDINAL.fullmatch(before) and is_expected)
