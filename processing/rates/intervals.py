"""95% intervals for a count of spans, and for the ratio of two rates."""

import numpy as np


def count_interval(
    count: np.ndarray, variance: np.ndarray, freedom: np.ndarray, weight: np.ndarray
) -> np.ndarray:
    """A quasi-Poisson score interval, shaped (3, group): the count, and its low and high bounds.

    Spans come in clusters, as one rant holds dozens, so `variance` is measured between articles.
    It is never taken to be less than Poisson's, nor than that of one span which stands for
    `weight` spans, so a count of zero has an interval too. Without degrees of freedom it is NaN.
    """
    from scipy.special import stdtrit  # Slow to import.

    dispersion = np.maximum(1.0, np.maximum(variance, weight**2) / np.maximum(count, weight))
    spread = stdtrit(np.where(freedom > 0, freedom, np.nan), 0.975) ** 2 * dispersion
    high = count + spread / 2 + np.sqrt(spread * count + spread**2 / 4)
    return np.array([count, count**2 / high, high])


def ratio_interval(rates: np.ndarray, others: np.ndarray, correlation: np.ndarray) -> np.ndarray:
    """The ratio and its bounds, from those of two rates. All are shaped (3, group).

    This is the method of variance estimates recovery, which keeps each interval's asymmetry.
    """
    rate, low, high = rates
    other, other_low, other_high = np.where(others[0] > 0, others, np.nan)

    def root(bound: np.ndarray, other_bound: np.ndarray) -> np.ndarray:
        middle = rate * other + correlation * (rate - bound) * (other - other_bound)
        product = bound * (2 * rate - bound) * other_bound * (2 * other - other_bound)
        return np.asarray(middle + np.sqrt(np.maximum(middle**2 - product, 0)))

    with np.errstate(divide="ignore", invalid="ignore"):
        least = np.where(rate > 0, low * (2 * rate - low) / root(low, other_high), low / other_high)
        most = root(high, other_low) / (other_low * (2 * other - other_low))
    return np.array([rate / other, least, most])
