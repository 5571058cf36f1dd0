"""Rates, ratios and trends, with their intervals, for one way of dividing articles into groups."""

import numpy as np

from propaganda_detection.processing.rates.counts import PER_WORDS
from propaganda_detection.processing.rates.statistics.correction import Correction, Strata
from propaganda_detection.processing.rates.statistics.intervals import (
    count_interval,
    critical_value,
    ratio_interval,
)
from propaganda_detection.processing.rates.statistics.regression import Fit, Regression, comparable
from propaganda_detection.processing.rates.tally import count_distinct

# An adjustment that could be wrong by a factor of about 2.7 is a guess, and is not shown.
_MOST_DOUBT = 0.5
LEAST_FOR_TREND, LEAST_PERIODS = 5, 3
_WIDEST_TREND = 5.0  # Of the logarithm of the change from the first period to the last.


class Estimator:
    """Groups are numbered from 0, as are the strata to adjust for and the families of copies.

    `partners` holds the group that each group's ratio is taken to, or -1. With a `correction`,
    the groups that it cannot speak for get no figures.
    """

    def __init__(
        self,
        words: np.ndarray,
        groups: np.ndarray,
        partners: np.ndarray,
        *,
        strata: np.ndarray | None = None,
        families: np.ndarray | None = None,
        correction: Correction | None = None,
    ) -> None:
        self._partners, self._correction, self._strata = partners, correction, strata
        used = correction.is_enough[groups] if correction else np.ones(len(words), bool)
        if strata is None:
            strata = np.zeros(len(words), int)
        elif len(partners) > 1:
            used[used] = comparable(groups[used], strata[used])
        families = np.arange(len(words)) if families is None else families
        self.used, self._groups = used, groups[used]
        self._layout = (words[used], groups[used], strata[used], len(partners), families[used])
        self._regression = Regression(*self._layout)
        self.distinct = self._regression.distinct
        self._freedom = self.distinct - 1
        if correction:
            self._freedom = np.minimum(self._freedom, correction.freedom)

    def figures(self, predicted: np.ndarray, labelled: np.ndarray | None = None) -> np.ndarray:
        """Shaped (6, group): the rate and its bounds, then the ratio and its bounds, or NaN."""
        fit = self._fit(self._regression, predicted, labelled)
        weight = self._correction.weight if self._correction else 1.0
        counts = count_interval(
            fit.spans, fit.variance, self._freedom, weight, self._regression.repeats
        )
        rates = np.where(fit.doubt <= _MOST_DOUBT, counts * fit.scale * PER_WORDS, np.nan)
        return np.concatenate([rates, ratios_of(rates, self._partners, fit.correlation)])

    def trends(
        self, times: np.ndarray, predicted: np.ndarray, labelled: np.ndarray | None = None
    ) -> np.ndarray:
        """Shaped (3, group): the factor by which a rate grows in a unit of time, and its bounds."""
        times, size = times[self.used], len(self._partners)
        if not len(times) or not (length := np.ptp(times)):
            return np.full((3, size), np.nan)
        periods = count_distinct((times - times.min()).astype(int), self._groups, size)
        is_borne = (self.distinct >= LEAST_FOR_TREND) & (periods >= LEAST_PERIODS)
        # A slope through two articles may be infinite, and would keep the others from settling.
        centred = (times - times.mean()) / length * is_borne[self._groups]
        fit = self._fit(Regression(*self._layout, centred), predicted, labelled)
        margin = critical_value(self._freedom - 1) * np.sqrt(fit.slope_variance)
        is_borne &= (margin <= _WIDEST_TREND) & np.isfinite(fit.scale)
        slopes = np.where(is_borne, fit.slope, np.nan)
        return np.asarray(np.exp(np.array([slopes, slopes - margin, slopes + margin]) / length))

    def _fit(
        self, regression: Regression, predicted: np.ndarray, labelled: np.ndarray | None
    ) -> Fit:
        used = self.used
        if not self._correction or labelled is None:
            return regression.fit(predicted[used], self._partners)
        if self._strata is None:
            counts, scattered, _ = self._correction.counts(predicted, labelled)
            return regression.fit(counts[used], self._partners, scattered[used])
        model, effects = regression.fit(predicted[used], self._partners), np.ones(len(used))
        effects[used] = np.nan_to_num(model.effects, nan=1.0)
        errs_by = self._correction.stratum_factors(predicted, labelled, self._strata)
        counts, scattered, spread = self._correction.counts(
            predicted * errs_by, labelled, Strata(self._strata, effects * errs_by)
        )
        fit = regression.fit(counts[used], self._partners, scattered[used], spread[used])
        # What a small sample leaves open belongs in the interval. Only the corpus can lack overlap.
        return fit._replace(doubt=model.doubt)


def ratios_of(
    rates: np.ndarray, partners: np.ndarray, correlation: np.ndarray | float
) -> np.ndarray:
    """Each group's ratio to its partner, and the bounds. Both arrays are shaped (3, group)."""
    ratios = ratio_interval(rates, np.where(partners >= 0, rates[:, partners], np.nan), correlation)
    ratios[1:, partners == np.arange(len(partners))] = np.nan
    return ratios
