"""A check for text that is plainly not English."""

import unicodedata
from functools import cache
from typing import Any

import regex

_SAMPLE_CHARACTERS = 2000
_TAG_OR_LINK = regex.compile(r"[#@]\w+|(?<![\w./:])[\w:/]++\.[a-z][\w./?=&%-]*+")
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*")
_NAME = regex.compile(r"[\p{Lu}&&\p{Latin}]\S*", regex.V1)
# Other languages lack these, so most English needs no wait for the identifier to load.
_ENGLISH = frozenset(
    """the and that with this these are it you they have been were from would what who which their
    our his she said says after about how why when into than should could""".split()  # noqa: SIM905
)
_ENGLISH_SHARE = 0.08
# How many times likelier than English another language must be, with names and without them.
_LEAST_ODDS, _LEAST_ODDS_WITHOUT_NAMES = 35, 4


def is_plainly_not_english(text: str) -> bool:
    """False when in doubt, and for English with foreign names or hashtags."""
    sample = _TAG_OR_LINK.sub(" ", unicodedata.normalize("NFKC", text[:_SAMPLE_CHARACTERS]))
    words = _WORD.findall(sample.lower())
    if sum(word in _ENGLISH for word in words) >= _ENGLISH_SHARE * len(words):
        return False
    sample = sample.lower() if sample.isupper() else sample
    common = _NAME.sub("", sample)
    return (
        bool(_WORD.search(common))
        and _odds_against_english(sample) >= _LEAST_ODDS
        and _odds_against_english(common) >= _LEAST_ODDS_WITHOUT_NAMES
    )


def _odds_against_english(text: str) -> float:
    chances = dict(_identifier().rank(text))
    chances.pop("zxx", None)  # No language at all.
    return float(max(chances.values()) / max(chances["en"], 1e-30))


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
