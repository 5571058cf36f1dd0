"""Rates and ratios, with their intervals, for one way of dividing the articles into groups."""

import numpy as np

from propaganda_detection.processing.rates.correction import Correction
from propaganda_detection.processing.rates.counts import PER_WORDS
from propaganda_detection.processing.rates.intervals import count_interval, ratio_interval
from propaganda_detection.processing.rates.regression import Regression, comparable


class Estimator:
    """Groups are numbered from 0, as are the strata to adjust for, if there are any.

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
        correction: Correction | None = None,
    ) -> None:
        self._partners, self._correction = partners, correction
        size = len(partners)
        used = correction.is_enough[groups] if correction else np.ones(len(words), bool)
        if strata is None:
            strata = np.zeros(len(words), int)
        else:
            used[used] = comparable(groups[used], strata[used])
        self.used = used
        self.articles = np.bincount(groups[used], minlength=size)
        self._regression = Regression(words[used], groups[used], strata[used], size)

    def figures(self, predicted: np.ndarray, labelled: np.ndarray | None = None) -> np.ndarray:
        """Shaped (6, group): the rate and its bounds, then the ratio and its bounds, or NaN."""
        counts = scattered = predicted
        freedom, weight = self.articles - 1, np.ones(len(self.articles))
        if self._correction and labelled is not None:
            counts, scattered = self._correction.counts(predicted, labelled)
            freedom = np.minimum(freedom, self._correction.freedom)
            weight = self._correction.weight
        partners = self._partners
        fit = self._regression.fit(counts[self.used], scattered[self.used], partners)
        rates = count_interval(fit.spans, fit.variance, freedom, weight) * fit.scale * PER_WORDS
        others = np.where(partners >= 0, rates[:, partners], np.nan)
        ratios = ratio_interval(rates, others, fit.correlation)
        ratios[1:, partners == np.arange(len(partners))] = np.nan
        return np.concatenate([rates, ratios])
