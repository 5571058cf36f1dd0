"""Groups' rates and trends, as if each had the same mix of strata, such as topics.

This is a Poisson regression on group and stratum, with the words as exposure and a sandwich
variance between families of near copies (CR2). With one stratum, a group's rate is simply its
spans over its words. The groups' own terms are eliminated from each Newton step, so only the
strata's need a matrix: a general library would invert one with a row for every outlet and week.
The tests compare it with statsmodels.
"""

from typing import NamedTuple

import numpy as np

_ROUNDS, _TOLERANCE, _RIDGE = 60, 1e-13, 1e-10


class Fit(NamedTuple):
    """For each group: `spans * scale` is its spans per word, and `variance` is that of `spans`."""

    spans: np.ndarray
    scale: np.ndarray
    variance: np.ndarray
    correlation: np.ndarray  # With the rate of the group's partner.
    doubt: np.ndarray  # The standard error of the logarithm of its adjustment.
    slope: np.ndarray  # Of the logarithm of its rate over time.
    slope_variance: np.ndarray
    effects: np.ndarray  # For each article, that of its stratum.


class _Linear(NamedTuple):
    """The regression about some fitted counts. A term is a group's level, or else its slope."""

    values: np.ndarray  # [1 or 2, articles]: what multiplies an article's own terms.
    information: np.ndarray  # [terms]
    mix: np.ndarray  # [terms, strata]: how far a term moves against a stratum's effect.
    inverse: np.ndarray  # [strata, strata]: of the information left for the strata.


class Regression:
    """The layout of a set of articles. Groups, strata and families are numbered from 0.

    With `times`, each group has a slope too.
    """

    def __init__(
        self,
        words: np.ndarray,
        groups: np.ndarray,
        strata: np.ndarray,
        size: int,
        families: np.ndarray,
        times: np.ndarray | None = None,
    ) -> None:
        self._words, self._groups, self._size, self._times = words, groups, size, times
        self._strata = np.unique(strata, return_inverse=True)[1]
        self._families = np.unique(families, return_inverse=True)[1]
        self._width = int(self._strata.max(initial=0)) + 1
        self._terms = np.array([groups] if times is None else [groups, groups + size])
        self._copies = np.unique(self._families * size + groups, return_inverse=True)[1]
        # How many times over a group prints its texts, which multiplies Poisson's variance.
        together = np.bincount(self._copies, words)[self._copies]
        self.repeats = np.maximum(_divide(self._sum(words * together), self._sum(words**2)), 1)
        self.distinct = self._sum(1 / np.bincount(self._copies)[self._copies]).round().astype(int)

    def fit(
        self,
        counts: np.ndarray,
        partners: np.ndarray,
        scattered: np.ndarray | None = None,
        spread: np.ndarray | None = None,
    ) -> Fit:
        """The rates of `counts`, with the variance that they, or `scattered`, show about them.

        `spread` is each article's expected standard error, and puts a floor under the variances.
        """
        size = self._size
        fitted, effects, slopes, linear = self._solve(counts)
        spans, exposure = self._sum(fitted), self._sum(self._words * effects)
        common_mix = np.bincount(self._strata, self._words * effects, self._width)
        target = -linear.mix
        target[:size] += common_mix / max(common_mix.sum(), _TOLERANCE)
        reach = target @ linear.inverse
        from_strata = np.maximum((reach * target).sum(axis=1), 0)

        residuals = ((counts if scattered is None else scattered) - fitted) / np.sqrt(
            np.maximum(1 - self._leverage(fitted, linear), 1e-6)
        )
        pairs = np.concatenate([partners, partners + size])[: len(reach)]
        variance, apart = self._variances(residuals, linear, reach, pairs)
        if spread is not None:
            variance, apart = np.maximum(
                (variance, apart), self._variances(spread, linear, reach, pairs)
            )
        own, other = variance[:size], variance[partners]
        correlation = _divide(own + other - apart[:size], 2 * np.sqrt(own * other))
        repeats = np.tile(self.repeats, len(self._terms))
        variance = np.maximum(variance, repeats * (_divide(1.0, linear.information) + from_strata))

        dispersion = max(
            1.0, (np.bincount(self._copies, residuals) ** 2).sum() / max(spans.sum(), 1)
        )
        # A group with no spans has no fitted mix, but the top of its interval is still adjusted.
        is_empty = spans <= 0
        from_strata[:size][is_empty] = spans.any() * self._by_exposure(effects, linear, is_empty)
        slope_variance = variance[size:] if self._times is not None else np.full(size, np.nan)
        return Fit(
            spans=spans,
            scale=1 / np.where(exposure > 0, exposure, np.nan),
            variance=variance[:size] * spans**2,
            correlation=np.clip(correlation, -1, 1),
            doubt=np.sqrt(dispersion * from_strata[:size]),
            slope=slopes,
            slope_variance=np.where(slope_variance > 0, slope_variance, np.nan),
            effects=effects,
        )

    def effects(self, counts: np.ndarray) -> np.ndarray:
        """For each article, that of its stratum. Their mean over words is 1."""
        return self._solve(counts)[1]

    def _solve(self, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, _Linear]:
        """The fitted counts, each article's effect, whose mean over words is 1, and the slopes."""
        groups, strata, size = self._groups, self._strata, self._size
        has_spans = np.bincount(strata, counts, self._width) > 0
        counts = counts * (has_spans[strata] & (self._sum(counts) > 0)[groups])
        totals = np.maximum(self._sum(counts), 0)
        effects, slopes = np.where(has_spans | ~has_spans.any(), 1.0, 0.0), np.zeros(size)
        for _ in range(_ROUNDS):
            base = self._words * effects[strata]
            if self._times is not None:
                base = base * np.exp(slopes[groups] * self._times)
            fitted = base * _divide(totals, self._sum(base))[groups]
            linear = self._linearised(fitted)
            own_score = self._by_term(linear.values * (counts - fitted))
            score = np.bincount(strata, counts - fitted, self._width) - own_score @ linear.mix
            step, own_step = linear.inverse @ score, _divide(own_score, linear.information)
            if step @ score + own_step @ own_score <= _TOLERANCE * totals.sum():
                break
            effects = effects * np.exp(np.clip(step, -1, 1))
            if self._times is not None:
                slopes = slopes + np.clip((own_step - linear.mix @ step)[size:], -1, 1)
        else:
            effects = effects * np.nan
        mean = (self._words @ effects[strata]) / max(self._words.sum(), 1)
        return fitted, effects[strata] / (mean or 1), slopes, linear

    def _linearised(self, fitted: np.ndarray) -> _Linear:
        values = [np.ones(len(fitted))]
        if self._times is not None:  # About its mean, a slope is independent of its level.
            means = _divide(self._sum(fitted * self._times), self._sum(fitted))
            values.append(self._times - means[self._groups])
        weighted, width = np.array(values) * fitted, self._width
        information = self._by_term(weighted * values)
        cells = (self._terms * width + self._strata).ravel()
        table = np.bincount(cells, weighted.ravel(), len(information) * width).reshape(-1, width)
        mix = _divide(table, information[:, None])
        left = np.diag(np.bincount(self._strata, fitted, width)) - mix.T @ table
        # Only contrasts are used, so the constant changes nothing. With the ridge, one that the
        # articles say nothing of gets a huge variance.
        total = max(fitted.sum(), _TOLERANCE)
        inverse = np.linalg.inv(left + total / width**2 + _RIDGE * total * np.eye(width))
        return _Linear(np.array(values), information, mix, inverse)

    def _by_exposure(self, effects: np.ndarray, linear: _Linear, chosen: np.ndarray) -> np.ndarray:
        """The variance of the logarithm of the chosen groups' adjustments, from their words."""
        cells, width = self._groups * self._width + self._strata, self._width
        table = np.bincount(cells, self._words * effects, self._size * width).reshape(-1, width)
        own = _divide(table[chosen], table[chosen].sum(axis=1, keepdims=True))
        target = _divide(table.sum(axis=0), table.sum()) - own
        return np.asarray(np.maximum((target @ linear.inverse * target).sum(axis=1), 0))

    def _leverage(self, fitted: np.ndarray, linear: _Linear) -> np.ndarray:
        """Each article's part in its own fitted count, with that of its copies in its group."""
        values, terms, strata = linear.values, self._terms, self._strata
        solved = linear.mix @ linear.inverse
        total = linear.inverse.diagonal()[strata] - 2 * (values * solved[terms, strata]).sum(axis=0)
        total += (values**2 * _divide(1.0, linear.information)[terms]).sum(axis=0)
        blocks = list(
            zip(values, *(np.split(m, len(values)) for m in (solved, linear.mix)), strict=True)
        )
        for value, own, _ in blocks:
            for other_value, _, mix in blocks:
                total += value * other_value * (own * mix).sum(axis=1)[self._groups]
        return np.asarray(np.bincount(self._copies, fitted * total)[self._copies])

    def _variances(
        self, residuals: np.ndarray, linear: _Linear, reach: np.ndarray, pairs: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Of each term, and of its difference from the term that it is paired with."""
        from scipy.sparse import csr_array

        height, mix = int(self._families.max(initial=0)) + 1, linear.mix
        rows = np.tile(self._families, len(self._terms))
        scores = (linear.values * residuals).ravel()
        by_term = csr_array((scores, (rows, self._terms.ravel())), (height, len(mix)))
        by_stratum = csr_array((residuals, (self._families, self._strata)), (height, self._width))
        own, crossed = (by_term.T @ by_term).tocsr(), (by_term.T @ by_stratum).toarray()
        shared = crossed - own @ mix
        meat = (by_stratum.T @ by_stratum).toarray() - crossed.T @ mix - mix.T @ shared
        weights, terms = _divide(1.0, linear.information), np.arange(len(mix))
        shared = shared * weights[:, None]

        def covariance(other: np.ndarray) -> np.ndarray:
            through_strata = reach * shared[other] + reach[other] * (shared + reach @ meat)
            direct = own[terms, terms[other]] * weights * weights[other]
            return np.asarray(direct + through_strata.sum(axis=1))

        variance = np.maximum(covariance(terms), 0)
        return variance, variance + variance[pairs] - 2 * covariance(pairs)

    def _sum(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self._groups, values, self._size).astype(float)

    def _by_term(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self._terms.ravel(), values.ravel(), len(self._terms) * self._size)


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


def _divide(numerator: np.ndarray | float, denominator: np.ndarray) -> np.ndarray:
    return np.asarray(numerator / np.where(denominator > 0, denominator, np.inf))
