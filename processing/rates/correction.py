"""Correcting the model's counts with a random sample of reviewed articles.

This is prediction-powered inference (Angelopoulos et al., 2023) with power tuning. It differs in
that a rate is a ratio of two sums, and that articles may be drawn with unequal chances.
"""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from propaganda_detection.processing.rates.counts import Counts
from propaganda_detection.processing.rates.tally import numbered

LEAST_REVIEWED = 20
_MOST_TRUST, _PRIOR_ARTICLES = 2.0, 10


@dataclass(frozen=True)
class Sample:
    """Reviewed articles. `weights` has one for every article of the tally.

    A weight is the number of articles for which each reviewed one of that article's stratum
    stands, or infinity where none of the stratum was reviewed.
    """

    counts: Mapping[int, Counts]  # By the article's place in the tally.
    weights: np.ndarray

    @classmethod
    def within(cls, strata: Sequence[Hashable], counts: Mapping[int, Counts]) -> "Sample":
        """A sample that was drawn at random within each stratum. Every article has one."""
        names, numbers = numbered(strata)
        reviewed = np.bincount(numbers[list(counts)], minlength=len(names))
        with np.errstate(divide="ignore"):
            return cls(counts, (np.bincount(numbers) / reviewed)[numbers])

    def among(self, kept: np.ndarray) -> "Sample":
        """The part of the sample that lies among the articles for which `kept` is true."""
        places = np.cumsum(kept) - 1
        counts = {int(places[old]): found for old, found in self.counts.items() if kept[old]}
        return Sample(counts, self.weights[kept])

    def labelled(self, technique: str | None) -> np.ndarray:
        """The reviewed counts, shaped as `Tally.counts`, with zeros for the other articles."""
        labelled = np.zeros((len(self.weights), 2))
        for place, counts in self.counts.items():
            labelled[place] = counts.get(technique, (0.0, 0.0))
        return labelled


class Correction:
    """What a sample can say about each of some groups, which are numbered from 0."""

    def __init__(self, sample: Sample, words: np.ndarray, groups: np.ndarray, size: int) -> None:
        self._words, self._groups, self._size = words, groups, size
        self._reviewed = np.array(sorted(sample.counts), int)
        weights = sample.weights[self._reviewed]
        # By chance, the reviewed articles stand for more or fewer words than their group has.
        stretch = self._mean(self._total(words), weights * words[self._reviewed])
        self._stretch = stretch[groups[self._reviewed]]
        self._weights = weights * self._stretch

        self.reviewed = np.bincount(groups[self._reviewed], minlength=size)
        self.weight = np.maximum(self._mean(self._sum(self._weights**2), self._weights), 1.0)
        effective = self._mean(self._sum(weights) ** 2, weights**2).round(6)
        is_whole = self.reviewed == np.bincount(groups, minlength=size)
        self.is_covered = self._total(np.isinf(sample.weights)) == 0
        self.is_enough = self.is_covered & (is_whole | (effective >= LEAST_REVIEWED))
        self.freedom = np.where(is_whole, self.reviewed - 1, effective - 2)

    def counts(self, predicted: np.ndarray, labelled: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Stand-ins for each article's true count: to be summed, and to measure the variance on.

        Each article gets what the sample leads one to expect of it. A reviewed one also carries
        its error for all the articles that it stands for.
        """
        weights, groups, words = self._weights, self._groups, self._words
        reviewed, own_groups = self._reviewed, groups[self._reviewed]
        sample_words = weights * words[reviewed]

        def at_sample_rate(counts: np.ndarray) -> np.ndarray:
            rates = self._mean(self._sum(weights * counts[reviewed]), sample_words)
            return np.asarray(words * rates[groups])

        baseline, scaled = at_sample_rate(labelled), at_sample_rate(predicted)
        excess = predicted - scaled
        trust, trust_leverage = self._trust(excess, labelled - baseline, baseline, scaled)
        expected = baseline + trust[groups] * excess
        errors = (labelled - expected)[reviewed]

        # An error looks smaller for its article's part in the fit. Errors also grow with the
        # prediction, so a sample that missed the rants would understate them.
        leverage = trust_leverage + sample_words / self._sum(sample_words)[own_groups]
        missed = self._mean(self._total(predicted), weights * predicted[reviewed] * self._stretch)
        inflation = np.sqrt(np.clip(missed, 1, 4))[own_groups] / np.maximum(1 - leverage, 0.25)
        counts, scattered = expected.copy(), expected.copy()
        counts[reviewed] += weights * errors
        scattered[reviewed] += errors + (weights - 1) * errors * inflation
        return counts, scattered

    def _trust(
        self, excess: np.ndarray, true_excess: np.ndarray, baseline: np.ndarray, scaled: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each group's slope of true on predicted counts, and each article's leverage on it.

        One rant can decide a small sample's slope, so it is shrunk towards one half, or less if
        the model finds too much.
        """
        weights, reviewed = self._weights, self._reviewed
        guess = np.minimum(self._mean(self._sum(baseline[reviewed]), scaled[reviewed]), 1) / 2
        prior = _PRIOR_ARTICLES * self._total(excess**2) / np.maximum(self.reviewed, 1)
        spread = weights * excess[reviewed] ** 2
        precision = np.maximum(self._sum(spread) + prior, 1e-12)
        slope = (self._sum(weights * (excess * true_excess)[reviewed]) + prior * guess) / precision
        return np.clip(slope, 0, _MOST_TRUST), spread / precision[self._groups[reviewed]]

    def _total(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self._groups, values, self._size)

    def _sum(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self._groups[self._reviewed], values, self._size)

    def _mean(self, totals: np.ndarray, shares: np.ndarray) -> np.ndarray:
        """Each group's total over the sum of its reviewed articles' shares, or 0 without any."""
        sums = self._sum(shares)
        return np.asarray(totals / np.where(sums > 1e-12, sums, np.inf))
