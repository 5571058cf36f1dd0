"""Spans per 1,000 words, with intervals, from running sums."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

_PER_WORDS = 1000


class Rate(NamedTuple):
    """A count, the same per 1,000 words, and a 95% interval unless there is only one article."""

    spans: int
    rate: float
    low: float | None = None
    high: float | None = None


@dataclass
class Tally:
    """Sums over a set of articles. The technique `None` stands for all of them together."""

    articles: int = 0
    words: int = 0
    spans: Counter[str | None] = field(default_factory=Counter)
    _words_squared: int = 0
    _spans_squared: Counter[str | None] = field(default_factory=Counter)
    _spans_by_words: Counter[str | None] = field(default_factory=Counter)

    def add(self, words: int, counts: Mapping[str, int]) -> None:
        """Count one article. One without words says nothing about a rate."""
        if not words:
            return
        self.articles += 1
        self.words += words
        self._words_squared += words**2
        for technique, count in [*counts.items(), (None, sum(counts.values()))]:
            self.spans[technique] += count
            self._spans_squared[technique] += count**2
            self._spans_by_words[technique] += count * words

    def rate(self, technique: str | None = None) -> Rate:
        """The pooled rate, with a quasi-Poisson score interval.

        Spans come in clusters, as one rant holds dozens, so the variance is measured between
        articles. It is never taken to be less than Poisson's, which also covers a count of zero.
        """
        from scipy.special import stdtrit  # Slow to import, and the notebook view needs none of it.

        count, scale = self.spans[technique], _PER_WORDS / max(self.words, 1)
        if self.articles < 2:
            return Rate(count, count * scale)
        per_word = count / self.words
        squared_residuals = (
            self._spans_squared[technique]
            - 2 * per_word * self._spans_by_words[technique]
            + per_word**2 * self._words_squared
        )
        variance = squared_residuals * self.articles / (self.articles - 1)
        dispersion = max(1.0, variance / max(count, 1))
        spread = float(stdtrit(self.articles - 1, 0.975)) ** 2 * dispersion
        centre, reach = count + spread / 2, math.sqrt(spread * count + spread**2 / 4)
        return Rate(count, count * scale, max(centre - reach, 0) * scale, (centre + reach) * scale)
