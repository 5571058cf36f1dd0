"""Average precision by word, which tells models apart without any threshold."""

from collections.abc import Sequence

import numpy as np

from propaganda_detection.processing.scoring.bootstrap import interval

# One article's chances and truths, both [words] or both [words, techniques].
Ranked = tuple[np.ndarray, np.ndarray]
_RESAMPLES = 500


def average_precision(articles: Sequence[Ranked]) -> float:
    """The mean precision at which true words are reached. Equal chances are reached together."""
    return float(_weighted(articles, np.ones((1, len(articles))))[0])


def paired_gain(before: Sequence[Ranked], after: Sequence[Ranked]) -> tuple[float, list[float]]:
    """The change in average precision on the same articles, and its 95% interval."""
    count = len(before)
    if count != len(after):
        raise ValueError(f"a paired comparison needs the same articles: {count} and {len(after)}")
    draws = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), _RESAMPLES)
    gains = _weighted(after, draws) - _weighted(before, draws)
    return average_precision(after) - average_precision(before), interval(gains)


def _weighted(articles: Sequence[Ranked], draws: np.ndarray) -> np.ndarray:
    """One score for each row of `draws`, which says how often each article counts."""
    chances, truths = (
        np.concatenate([part.ravel() for part in side]) for side in zip(*articles, strict=True)
    )
    owners = np.repeat(np.arange(len(articles)), [own.size for own, _ in articles])
    levels = np.unique(chances[truths])
    # Each word joins the highest true word's level that it reaches; level 0 is below them all.
    reached = levels.searchsorted(chances, "right")
    scores = []
    for draw in draws:
        shown, right = (
            np.bincount(reached[kept], draw[owners[kept]], len(levels) + 1)[:0:-1]
            for kept in (slice(None), truths)
        )
        precisions = right.cumsum() / shown.cumsum().clip(min=1)
        scores.append((right * precisions).sum() / max(right.sum(), 1))
    return np.array(scores)
