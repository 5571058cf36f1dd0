"""Intervals for F1, from resampling whole articles."""

from collections.abc import Sequence

import numpy as np

from propaganda_detection.processing.scoring.measures import COUNTERS, Counts, Pair

_RESAMPLES = 2000


def resampled_f1(task: str, articles: Sequence[Pair]) -> np.ndarray:
    """F1 on each resample. The draws are fixed, so two systems' results pair up."""
    counts = np.array([COUNTERS[task](*article) for article in articles], float)
    counts = counts.reshape(-1, len(Counts._fields))
    random = np.random.default_rng(0)
    draws = (random.integers(len(counts), size=len(counts)) for _ in range(_RESAMPLES))
    return np.array([Counts(*counts[draw].sum(axis=0)).scores()["f1"] for draw in draws])


def interval(samples: np.ndarray) -> list[float]:
    """The middle 95% of the samples."""
    return [float(bound) for bound in np.quantile(samples, [0.025, 0.975])]
