"""The form in which spans are compared: no punctuation, no stop words, and stems."""

from collections import defaultdict
from functools import lru_cache

import regex

from propaganda_detection.processing.rules.stemmers import stemmer
from propaganda_detection.processing.spans import Span
from propaganda_detection.processing.text.segmentation import (
    MAX_WORD_CHARACTERS,
    UNSPACED_SCRIPTS,
    canonical,
)

Key = tuple[str, ...]
# A longer span is a passage. Looking for it in a text that only repeats itself is quadratic.
MAX_PHRASE_STEMS = 64

# Scripts without spaces are matched character by character.
_LETTER = rf"[[\p{{L}}\p{{N}}]--[{UNSPACED_SCRIPTS}]]"
_WORD = regex.compile(rf"{_LETTER}[{_LETTER}\p{{M}}\p{{Cf}}]*+|[\p{{L}}\p{{N}}]\p{{M}}*+", regex.V1)
# Function words only. Common lists also hold words such as "fire" and "cry", which carry a tone.
_STOP_WORDS = frozenset(
    """a an the this that these those each some any such both few more most other own same all
    i me my mine myself we us our ours ourselves you your yours yourself yourselves he him his
    himself she her hers herself it its itself they them their theirs themselves
    who whom whose which what when where why how here there
    am is are was were be been being have has had having do does did doing
    can could will would shall should might must
    and but or nor if then than because as while so too very just only also not no now once again
    of at by for with about against between into through during before after above below
    to from up down in out on off over under until
    s t d ll m re ve don doesn didn isn aren wasn weren hasn haven hadn wouldn couldn shouldn
    """.split()  # noqa: SIM905
)


@lru_cache(maxsize=50_000)
def _stem(word: str, language: str | None) -> str:
    word = canonical(word).lower()
    return "" if language is None and word in _STOP_WORDS else stemmer(language)(word)


def _stems(text: str, language: str | None) -> list[tuple[str, int, int]]:
    return [
        (stem, match.start(), match.end())
        for match in _WORD.finditer(text)
        if (stem := _stem(match[0][:MAX_WORD_CHARACTERS], language))
    ]


def has_content(text: str) -> bool:
    """Whether a phrase has any word besides English function words."""
    return any(match[0].lower() not in _STOP_WORDS for match in _WORD.finditer(text))


def match_key(text: str, language: str | None = None) -> Key:
    """A phrase's content stems. The empty key, of stop words alone, matches nothing."""
    return tuple(stem for stem, _, _ in _stems(text, language))


class PhraseIndex:
    """Finds every place where an article repeats a phrase, whether or not it is a span there."""

    def __init__(self, text: str, language: str | None = None) -> None:
        self._words = _stems(text, language)
        self._stems = tuple(stem for stem, _, _ in self._words)
        self._positions: dict[str, list[int]] = defaultdict(list)
        for position, stem in enumerate(self._stems):
            self._positions[stem].append(position)
        self._found: dict[Key, list[Span]] = {(): []}

    def find(self, key: Key) -> list[Span]:
        """The phrase's occurrences, in order."""
        if len(key) > MAX_PHRASE_STEMS:
            return []
        if key not in self._found:
            rarest = min(range(len(key)), key=lambda index: len(self._positions[key[index]]))
            starts = (position - rarest for position in self._positions[key[rarest]])
            self._found[key] = [
                Span(self._words[start][1], self._words[start + len(key) - 1][2])
                for start in starts
                if start >= 0 and self._stems[start : start + len(key)] == key
            ]
        return self._found[key]
