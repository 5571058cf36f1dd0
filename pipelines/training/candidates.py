"""A teacher's lessons for the paper's classifiers, on spans such as taggers find.

Annotators' spans alone leave a classifier unready for those: a found span is often part of one,
or runs across several.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from propaganda_detection.processing.decoding.finders import MarginalsFinder
from propaganda_detection.processing.decoding.scores import WordScores
from propaganda_detection.processing.decoding.settings import DecodingSettings
from propaganda_detection.processing.text.encoding import TextEncoder
from propaganda_detection.processing.text.soft_labels import SoftLabels

# A little bolder than a fitted model, so that the lessons cover all that it will find.
_FINDER = MarginalsFinder(DecodingSettings(word_threshold=0.25, span_threshold=0.35))
_SMALLEST_CHANCE = 1e-9


def taught_pairs(
    encoder: TextEncoder,
    gold: Iterable[dict[str, Any]],
    lessons: Iterable[tuple[str, SoftLabels]],
    techniques: int,
    smoothing: float,
) -> list[dict[str, Any]]:
    """The rows of `pair_spans`, then the teacher's, all with probabilities as labels."""
    certain = np.eye(techniques, dtype=np.float32) * (1 - smoothing) + smoothing / techniques
    rows = [row | {"labels": certain[row["labels"]]} for row in gold]
    return rows + [row for lesson in lessons for row in _candidate_pairs(encoder, *lesson)]


def _candidate_pairs(
    encoder: TextEncoder, text: str, labels: SoftLabels
) -> Iterator[dict[str, Any]]:
    """Flat spans of the teacher's likely words. A technique counts by its likeliest word."""
    encoded = encoder.encode(text)
    tags, covering = labels.by_word(encoded)
    words = WordScores(
        text=text,
        encoded=encoded,
        window_edges=np.array([0, len(tags)]),
        emissions={"teacher": np.log(tags.clip(min=_SMALLEST_CHANCE))},
        covering={str(column): own for column, own in enumerate(covering.T)},
    )
    spans = _FINDER.find(words)
    for span, peaks in zip(spans, words.technique_peaks(spans).astype(np.float32), strict=True):
        if peaks.any():
            yield encoder.span_pair(encoded, span) | {"labels": peaks / peaks.sum()}
