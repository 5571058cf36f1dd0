"""95% intervals for a count of spans, and for the ratio of two rates."""

import numpy as np


def critical_value(freedom: np.ndarray) -> np.ndarray:
    """Student's t, or NaN without degrees of freedom."""
    from scipy.special import stdtrit  # Slow to import.

    return np.asarray(stdtrit(np.where(freedom > 0, freedom, np.nan), 0.975))


def count_interval(
    count: np.ndarray,
    variance: np.ndarray,
    freedom: np.ndarray,
    weight: np.ndarray | float,
    repeats: np.ndarray,
) -> np.ndarray:
    """A quasi-Poisson score interval, shaped (3, group): the count, and its low and high bounds.

    Spans come in clusters, as one rant holds dozens, so `variance` is measured between articles.
    It is never taken to be less than Poisson's for texts that are each printed `repeats` times,
    nor than that of one span which stands for `weight`, so a count of zero has an interval too.
    """
    dispersion = np.maximum(repeats, np.maximum(variance, weight**2) / np.maximum(count, weight))
    spread = critical_value(freedom) ** 2 * dispersion
    high = count + spread / 2 + np.sqrt(spread * count + spread**2 / 4)
    return np.array([count, count**2 / high, high])


def ratio_interval(
    rates: np.ndarray, others: np.ndarray, correlation: np.ndarray | float
) -> np.ndarray:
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


def scaled_interval(
    rates: np.ndarray, corrected: np.ndarray, uncorrected: np.ndarray
) -> np.ndarray:
    """Rates times `corrected / uncorrected`, with the doubt of both. Those are (3, group)."""
    rate, low, high = rates
    with np.errstate(divide="ignore", invalid="ignore"):
        factor, least, most = corrected / uncorrected
        below = np.hypot(np.log(rate / low), np.log(factor / least))
        above = np.hypot(factor * (high - rate), rate * (most - factor))
        scaled = rate * factor
        return np.array(
            [scaled, np.where(scaled > 0, scaled * np.exp(-below), 0 * above), scaled + above]
        )
