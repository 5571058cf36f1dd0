"""What an article itself says about its spans, apart from any model."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from itertools import islice

import numpy as np

from propaganda_detection.processing.rules.stems import PhraseIndex, match_key
from propaganda_detection.processing.spans import Span

MAX_OCCURRENCES_LISTED = 50


class SpanEvidence:
    """How the distinct spans of one article repeat, among each other and in its whole text."""

    def __init__(self, text: str, spans: Sequence[Span], language: str | None = None) -> None:
        self.spans = spans
        phrases = [text[span.start : span.end] for span in spans]
        self.keys = [match_key(phrase, language) for phrase in phrases]
        # Training names no language, so its tables hold English stems.
        self.table_keys = list(map(match_key, phrases)) if language else self.keys
        self.matching_spans = self._count_matches()
        self._index = PhraseIndex(text if spans else "", language)
        counts = np.array([self._count_around(i) for i in range(len(spans))], int).reshape(-1, 2)
        self.earlier_occurrences, self.later_occurrences = counts.T

    def other_occurrences(self, index: int) -> list[Span]:
        """The first places, outside the span, where the article has the same phrase."""
        span = self.spans[index]
        found = self._index.find(self.keys[index])
        others = (other for other in found if other.end <= span.start or other.start >= span.end)
        return list(islice(others, MAX_OCCURRENCES_LISTED))

    def _count_matches(self) -> np.ndarray:
        """The other spans with each one's phrase. Those that overlap it are no repetition."""
        starts, ends = defaultdict(list), defaultdict(list)
        for key, span in zip(self.keys, self.spans, strict=True):
            starts[key].append(span.start)
            ends[key].append(span.end)
        for edges in (*starts.values(), *ends.values()):
            edges.sort()
        counts = [
            bisect_right(ends[key], s.start) + len(starts[key]) - bisect_left(starts[key], s.end)
            if key
            else 0
            for key, s in zip(self.keys, self.spans, strict=True)
        ]
        return np.array(counts, int)

    def _count_around(self, index: int) -> tuple[int, int]:
        span, found = self.spans[index], self._index.find(self.keys[index])
        earlier = bisect_right(found, span.start, key=lambda other: other.end)
        return earlier, len(found) - bisect_left(found, span.end, key=lambda other: other.start)
