"""Whether a hyphen at a line's end belongs to its word."""

import re
from functools import cache, cached_property
from typing import Any

from propaganda_detection.processing.formats.documents.extract import import_extra
from propaganda_detection.processing.text.language import is_plainly_not_english

WORD = re.compile(r"\w+(?:-\w+)*")


class Spelling:
    """The document's own words decide, and after them an English word list."""

    def __init__(self, text: str) -> None:
        self._text, self._words = text, set(WORD.findall(text.lower()))

    def is_one_word(self, stem: str, ending: str) -> bool:
        """True for "bureau-crats"; not for "one-minute", "anti-American" or "COVID-19"."""
        fits = ending[0].islower() or (stem.isupper() and ending[0].isupper())
        if not fits or not stem[-1].isalpha() or f"{stem}-{ending}".lower() in self._words:
            return False
        if (stem + ending).lower() in self._words or not self._is_english:
            return True
        before, after = stem.lower().rpartition("-")[2], ending.lower().partition("-")[0]
        known = _english_words()
        return before + after in known or before not in known or after not in known

    @cached_property
    def _is_english(self) -> bool:
        return not is_plainly_not_english(self._text)


@cache
def _english_words() -> Any:
    return import_extra("spellchecker", "documents").SpellChecker(language="en")
