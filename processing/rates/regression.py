"""Groups' rates, as if each had the same mix of strata, such as topics.

This is a Poisson regression on group and stratum, with the words as exposure and a sandwich
variance between articles (HC2). Unlike a table of every group by every stratum, it bears empty
cells. With one stratum, a group's rate is simply its spans over its words.
"""

from typing import NamedTuple

import numpy as np

_ROUNDS, _TOLERANCE = 2000, 1e-9


class Fit(NamedTuple):
    """For each group: `spans * scale` is its spans per word, and `variance` is that of `spans`."""

    spans: np.ndarray
    scale: np.ndarray
    variance: np.ndarray
    correlation: np.ndarray  # With the rate of the group's partner.


class Regression:
    """The layout of a set of articles, whose groups and strata are numbered from 0."""

    def __init__(self, words: np.ndarray, groups: np.ndarray, strata: np.ndarray, size: int):
        self._words, self._groups, self._strata = words, groups, strata
        self._shape = (size, int(strata.max(initial=0)) + 1)
        self._exposure = self._table(words)

    def fit(self, counts: np.ndarray, scattered: np.ndarray, partners: np.ndarray) -> Fit:
        """The rates of `counts`, with the variance that `scattered` shows about them."""
        table = self._table(counts)
        count = np.maximum(table.sum(axis=1), 0)
        effects = self._stratum_effects(count, np.maximum(table.sum(axis=0), 0))
        if effects is None:
            return Fit(*np.full((4, len(count)), np.nan))
        exposure = self._exposure @ effects
        mix = _divide(self._exposure * effects, exposure[:, None])
        common_mix = self._exposure.sum(axis=0) * effects / max(exposure.sum(), _TOLERANCE)

        # The information on the strata's effects, once those of the groups are eliminated.
        # Only contrasts are used, so the constant that makes it invertible changes nothing.
        information = np.diag(count @ mix) - (mix.T * count) @ mix + count.sum() / len(effects) ** 2
        inverse = np.linalg.pinv(information, 1e-10, hermitian=True)
        solved = mix @ inverse
        contrast = inverse.diagonal() - 2 * solved + (solved * mix).sum(axis=1, keepdims=True)

        share = _divide(self._words * effects[self._strata], exposure[self._groups])
        fitted = share * count[self._groups]
        leverage = share + fitted * contrast[self._groups, self._strata]
        scatter = self._table((scattered - fitted) ** 2 / np.maximum(1 - leverage, 1e-6))
        own = scatter.sum(axis=1)
        shared = scatter - own[:, None] * mix
        meat = np.diag(scatter.sum(axis=0)) - scatter.T @ mix - mix.T @ shared
        reach = count[:, None] * (common_mix - mix) @ inverse

        def covariance(other: np.ndarray | slice) -> np.ndarray:
            through_strata = reach * shared[other] + reach[other] * (shared + reach @ meat)
            return np.asarray(through_strata.sum(axis=1))

        variance = np.maximum(own + covariance(slice(None)), 0)
        correlation = _divide(covariance(partners), np.sqrt(variance * variance[partners]))
        scale = 1 / np.where(exposure > 0, exposure, np.nan)
        return Fit(count, scale, variance, np.clip(correlation, -1, 1))

    def _table(self, values: np.ndarray) -> np.ndarray:
        cells = self._groups * self._shape[1] + self._strata
        return np.bincount(cells, values, np.prod(self._shape)).reshape(self._shape)

    def _stratum_effects(self, by_group: np.ndarray, by_stratum: np.ndarray) -> np.ndarray | None:
        """By iterative proportional fitting; their mean over words is 1. None if none fit."""
        words, effects = self._exposure.sum(axis=0), np.ones(self._shape[1])
        for _ in range(_ROUNDS):
            rates = _divide(by_group, self._exposure @ effects)
            updated = _divide(by_stratum, rates @ self._exposure)
            if not updated.any():
                return effects
            updated *= words.sum() / (words @ updated)
            if np.abs(updated - effects).max() < _TOLERANCE:
                return updated
            effects = updated
        return None


def comparable(groups: np.ndarray, strata: np.ndarray) -> np.ndarray:
    """Which articles can be compared: those of the largest set of groups that strata link."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    if not len(groups):
        return np.zeros(0, bool)
    cells = np.unique(np.array([groups, strata]), axis=1)
    is_shared = (np.bincount(cells[1]) > 1)[strata]
    first_stratum = groups.max() + 1
    size = first_stratum + strata.max() + 1
    links = coo_array((np.ones(cells.shape[1]), (cells[0], first_stratum + cells[1])), (size, size))
    component = connected_components(links, directed=False)[1][groups]
    return np.asarray(is_shared & (component == np.bincount(component, is_shared).argmax()))


def _divide(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    return np.asarray(numerator / np.where(denominator > 0, denominator, np.inf))
