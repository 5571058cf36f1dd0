"""Which parts of unlabelled articles are worth a slow teacher's time, and its students'."""

from itertools import groupby, pairwise

import numpy as np

from propaganda_detection.processing.decoding.scores import WordScores
from propaganda_detection.processing.spans import Span

# By the chance of a window's likeliest word. Some calm ones stay, to show what plain prose is.
_PEAKS = (0.3, 0.55)
_KEPT_SHARES = (0.1, 0.35, 1.0)


def excerpts(words: WordScores, random: np.random.Generator) -> list[Span]:
    """Runs of whole windows, drawn by what a quick model made of them."""

    def is_kept(window: tuple[int, int]) -> bool:
        peak = words.chances[slice(*window)].max()
        return bool(random.random() < _KEPT_SHARES[np.searchsorted(_PEAKS, peak, "right")])

    windows = pairwise(words.window_edges.tolist())
    runs = (list(run) for kept, run in groupby(windows, is_kept) if kept)
    starts, ends = words.encoded.starts, words.encoded.ends
    return [Span(int(starts[run[0][0]]), int(ends[run[-1][1] - 1])) for run in runs]
