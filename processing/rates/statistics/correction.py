"""Correcting the model's counts with a random sample of reviewed articles.

This is prediction-powered inference (Angelopoulos et al., 2023) with power tuning. It differs in
that a rate is a ratio of two sums, and that articles may be drawn with unequal chances.
"""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from propaganda_detection.processing.rates.counts import Counts
from propaganda_detection.processing.rates.statistics.regression import Regression
from propaganda_detection.processing.rates.tally import numbered
from propaganda_detection.processing.results import VOICES

LEAST_REVIEWED = 20
_MOST_TRUST, _PRIOR_ARTICLES = 2.0, 10
_PRIOR_SHARE, _UNREVIEWED = 0.25, 0.25  # Each is a part of one reviewed article.
# Keeps an exposure above zero. More would count the model's own effect of a stratum twice.
_BY_LENGTH = 0.1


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
        labelled = np.zeros((len(self.weights), len(VOICES)))
        for place, counts in self.counts.items():
            labelled[place] = counts.get(technique, 0.0)
        return labelled


class Strata(NamedTuple):
    """For each article: the number of its stratum, and the model's effect for that."""

    numbers: np.ndarray
    effects: np.ndarray


class Counted(NamedTuple):
    """For each article: stand-ins for its count, and the standard error that the sample leaves."""

    counts: np.ndarray
    scattered: np.ndarray
    spread: np.ndarray


class Correction:
    """What a sample can say about each of some groups, which are numbered from 0."""

    def __init__(
        self,
        sample: Sample,
        words: np.ndarray,
        groups: np.ndarray,
        size: int,
        families: np.ndarray | None = None,
    ) -> None:
        self._words, self._groups, self._size = words, groups, size
        self._reviewed = np.array(sorted(sample.counts), int)
        weights = sample.weights[self._reviewed]
        # By chance, the reviewed articles stand for more or fewer words than their group has.
        stretch = self._mean(self._total(words), weights * words[self._reviewed])
        self._stretch = stretch[groups[self._reviewed]]
        self._weights = weights * self._stretch

        self.reviewed = np.bincount(groups[self._reviewed], minlength=size)
        self.weight = np.maximum(self._mean(self._sum(self._weights**2), self._weights), 1.0)
        # Near copies in a sample tell no more than one of them does.
        units = self._reviewed if families is None else families[self._reviewed]
        copies = np.unique(units * size + groups[self._reviewed], return_inverse=True)[1]
        together = np.bincount(copies, weights)[copies]
        effective = self._mean(self._sum(weights) ** 2, weights * together).round(6)
        is_whole = self.reviewed == np.bincount(groups, minlength=size)
        self.is_covered = self._total(np.isinf(sample.weights)) == 0
        self.is_enough = self.is_covered & (is_whole | (effective >= LEAST_REVIEWED))
        self.freedom = np.where(is_whole, self.reviewed - 1, effective - 2)

    def counts(
        self, predicted: np.ndarray, labelled: np.ndarray, strata: Strata | None = None
    ) -> Counted:
        """Stand-ins for each article's true count: to be summed, and to measure the variance on.

        Each article gets what the sample leads one to expect of it. A reviewed one also carries
        its error for all the articles that it stands for.
        """
        weights, groups, words = (
            self._weights,
            self._groups,
            self._words * (strata.effects if strata else 1),
        )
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
        leverage = (
            trust_leverage
            + sample_words * self._mean(np.ones(self._size), sample_words)[own_groups]
        )
        if strata:
            own_strata = strata.numbers[reviewed]
            leverage += 1 / (np.bincount(own_strata)[own_strata] + _PRIOR_SHARE)
        missed = self._mean(self._total(predicted), weights * predicted[reviewed] * self._stretch)
        inflation = np.sqrt(np.clip(missed, 1, 4))[own_groups] / np.maximum(1 - leverage, 0.25)
        counts, scattered = expected.copy(), expected.copy()
        counts[reviewed] += weights * errors
        scattered[reviewed] += errors + (weights - 1) * errors * inflation
        spread = (
            self._spread(strata.numbers, expected, errors * inflation) if strata else 0 * counts
        )
        return Counted(counts, scattered, spread)

    def stratum_factors(
        self, predicted: np.ndarray, labelled: np.ndarray, strata: np.ndarray
    ) -> np.ndarray:
        """For each article, the factor by which the model errs on its stratum, in any group.

        Without it, an error on a group's usual topic would be taken for one on the group. A
        made-up group, on which the model is right, draws the factors of rare strata together.
        """
        reviewed, width, size = self._reviewed, int(strata.max(initial=0)) + 1, self._size
        if not (labelled.sum() and predicted.sum()):
            return np.ones(len(strata))
        floor = _BY_LENGTH * self._words / self._words.sum()
        exposure = (predicted / predicted.sum() + floor)[reviewed]
        prior = np.full(width, _PRIOR_SHARE * max(labelled[reviewed].mean(), 1))
        regression = Regression(
            np.r_[exposure, np.full(width, exposure.mean())],
            np.r_[self._groups[reviewed], np.full(width, size)],
            np.r_[strata[reviewed], np.arange(width)],
            size + 1,
            np.arange(len(reviewed) + width),
        )
        effects = regression.effects(np.r_[labelled[reviewed], prior])[-width:]
        return np.asarray(np.nan_to_num(effects, nan=1.0)[strata])

    def _spread(self, strata: np.ndarray, expected: np.ndarray, errors: np.ndarray) -> np.ndarray:
        """The standard error that each article adds, if it errs as its group or its stratum does.

        An adjustment can hang on a stratum that is rare in its group, where the few errors in
        the sample say little of their own variance. If none of its articles was reviewed, it is
        taken to be more uncertain than if one had been.
        """
        weights, groups, reviewed = self._weights, self._groups, self._reviewed
        cells = np.unique(strata * self._size + groups, return_inverse=True)[1]
        sizes = np.bincount(cells)
        shares = sizes / np.maximum(np.bincount(cells[reviewed], minlength=len(sizes)), _UNREVIEWED)
        usual = np.maximum(expected, 0)
        dispersion = self._mean(self._sum(weights * errors**2), weights * usual[reviewed])
        width, own_strata = int(strata.max(initial=0)) + 1, strata[reviewed]
        squares, totals = (np.bincount(own_strata, v, width) for v in (errors**2, usual[reviewed]))
        in_stratum = squares / np.maximum(totals, 1)
        larger = np.maximum(dispersion[groups], in_stratum[strata])
        return np.asarray(np.sqrt(larger * usual * (shares[cells] - 1)))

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
