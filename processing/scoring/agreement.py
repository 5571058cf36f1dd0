"""How far readers agree on which words are propaganda."""

from collections.abc import Iterable, Sequence

import numpy as np
import regex

from propaganda_detection.processing.spans import Span
from propaganda_detection.processing.text.segmentation import UNSPACED_SCRIPTS

_WORD = regex.compile(rf"[{UNSPACED_SCRIPTS}]|[^\s{UNSPACED_SCRIPTS}]+")


def alpha_by_word(articles: Iterable[tuple[str, Sequence[Sequence[Span]]]]) -> float | None:
    """Krippendorff's alpha, from each text and the spans of each of its two or more readers.

    A word is marked if a span touches it. None if all words are marked, or none is.
    """
    marked = values = disagreements = 0.0
    for text, readings in articles:
        starts, ends = np.reshape([word.span() for word in _WORD.finditer(text)], (-1, 2)).T
        votes = sum((_marked(starts, ends, spans) for spans in readings), np.zeros(len(starts)))
        marked += votes.sum()
        values += len(readings) * len(starts)
        disagreements += float(votes @ (len(readings) - votes)) / (len(readings) - 1)
    expected = marked * (values - marked)
    return float(1 - (values - 1) * disagreements / expected) if expected else None


def _marked(starts: np.ndarray, ends: np.ndarray, spans: Iterable[Span]) -> np.ndarray:
    is_marked = np.zeros(len(starts), bool)
    for span in spans:
        first = np.searchsorted(ends, span.start, "right")
        is_marked[first : np.searchsorted(starts, span.end)] = True
    return is_marked
