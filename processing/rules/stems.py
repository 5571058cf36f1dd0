"""The form in which spans are compared: no punctuation, no stop words, Porter stems."""

from collections import defaultdict
from functools import lru_cache

import regex
from nltk.stem.porter import PorterStemmer

from propaganda_detection.processing.spans import Span
from propaganda_detection.processing.text.segmentation import MAX_WORD_CHARACTERS, canonical

Key = tuple[str, ...]
# A longer span is a passage. Looking for it in a text that only repeats itself is quadratic.
MAX_PHRASE_STEMS = 64

_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{N}\p{M}\p{Cf}]*")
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
_STEMMER = PorterStemmer()


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    word = canonical(word).lower()
    return "" if word in _STOP_WORDS else _STEMMER.stem(word)


def _stems(text: str) -> list[tuple[str, int, int]]:
    words = ((_stem(m[0][:MAX_WORD_CHARACTERS]), m.start(), m.end()) for m in _WORD.finditer(text))
    return [word for word in words if word[0]]


def match_key(text: str) -> Key:
    """A phrase's content stems. The empty key, of stop words alone, matches nothing."""
    return tuple(stem for stem, _, _ in _stems(text))


class PhraseIndex:
    """Finds every place where an article repeats a phrase, whether or not it is a span there."""

    def __init__(self, text: str) -> None:
        self._words = _stems(text)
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
