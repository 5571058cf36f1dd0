"""How a sample of held-out articles differs from the whole corpus, by its labels alone.

Where more of the text is labelled, any flag is likelier to be right. So chances that are fitted on
such a sample are too high elsewhere. Over 40 samples of 37 PTC articles, these shifts cut the
calibration error on the other articles from 0.035 to 0.026.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from propaganda_detection.processing.spans import Document, merge_overlapping

# Added to both counts, so that a rare technique hardly moves.
PRIOR_SPANS = 10
# The members themselves notice the rest of a difference in density.
UNNOTICED_SHARE = 0.5


@dataclass(frozen=True, kw_only=True)
class Skew:
    """The log odds to add to what was fitted on the sample. All are 0 if it is the corpus."""

    sentences: float
    starts: float
    techniques: Mapping[str, float]

    @classmethod
    def between(cls, sample: Sequence[Document], corpus: Sequence[Document]) -> Self:
        seen, known = _counts(sample), _counts(corpus)
        size, scale = _characters(sample) / _characters(corpus), seen.total() / known.total()
        density = UNNOTICED_SHARE * math.log(size * _labelled(corpus) / _labelled(sample))
        techniques = {
            label: density + math.log((scale * count + PRIOR_SPANS) / (seen[label] + PRIOR_SPANS))
            for label, count in known.items()
        }
        starts = UNNOTICED_SHARE * math.log(size / scale)
        return cls(sentences=density, starts=starts, techniques=techniques)


def _counts(documents: Sequence[Document]) -> Counter[str]:
    return Counter(str(span.label) for document in documents for span in document.spans)


def _characters(documents: Sequence[Document]) -> int:
    return sum(len(document.text) for document in documents)


def _labelled(documents: Sequence[Document]) -> int:
    return sum(s.end - s.start for document in documents for s in merge_overlapping(document.spans))
