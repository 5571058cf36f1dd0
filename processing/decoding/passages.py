"""Passages that probably hold propaganda, although no one technique's curve shows it."""

from collections.abc import Mapping, Sequence
from itertools import accumulate

import numpy as np

from propaganda_detection.processing.decoding.boundaries import tidy_spans
from propaganda_detection.processing.spans import Span
from propaganda_detection.processing.text.alignment import BEGIN, INSIDE, OUTSIDE
from propaganda_detection.processing.text.encoding import EncodedText, Indices

# Stored models of version 3 decode with these values.
_LEVELS = (0.4, 0.2, 0.1, 0.05)
_LEAST_WORTH = 0.75
_MOST_COVERED = 0.5


def missed_passages(
    text: str,
    encoded: EncodedText,
    probabilities: np.ndarray,
    covering: Mapping[str, np.ndarray],
    found: Sequence[Span],
) -> list[Span]:
    """The worthwhile passages that `found` mostly leaves out, each with its likeliest technique."""
    is_found = np.zeros(len(probabilities), bool)
    for span in found:
        is_found[slice(*encoded.words_of(span))] = True
    labels, curves = list(covering), np.stack(list(covering.values()), axis=1)
    curves = curves * (1 - probabilities[:, [OUTSIDE]])
    passages = (
        Span(
            int(encoded.starts[first]),
            int(encoded.ends[last - 1]),
            labels[curves[first:last].sum(axis=0).argmax()],
        )
        for first, last in _worthwhile(encoded, probabilities).tolist()
    )
    return [
        span
        for span in tidy_spans(text, passages)
        if is_found[slice(*encoded.words_of(span))].mean() <= _MOST_COVERED
    ]


def _worthwhile(encoded: EncodedText, probabilities: np.ndarray) -> Indices:
    """[passages, 2], as ranges of words. A wider one replaces those in it if it gains more.

    A passage's worth is the share of it that is expected to be propaganda, plus the number of
    real spans that it is expected to cover.
    """
    chances = 1 - probabilities[:, OUTSIDE].astype(float)
    # Without the cuts, one passage of many paragraphs would be worth the most.
    cuts = probabilities[:, BEGIN] > probabilities[:, INSIDE]
    cuts[encoded.first_words[:-1]] = True
    sums = np.zeros((len(chances) + 1, 2))
    sums[1:] = np.stack([chances, chances / _expected_lengths(probabilities)], 1).cumsum(axis=0)
    best, gains = np.zeros((0, 2), np.int64), np.zeros(0)
    for level in _LEVELS:
        wider = _runs(chances > level, cuts)
        firsts, lasts = wider.T
        words, spans = (sums[lasts] - sums[firsts]).T
        own = words / (lasts - firsts) + spans - _LEAST_WORTH
        parents = firsts.searchsorted(best[:, 0], "right") - 1
        wins = own > np.bincount(parents, gains, minlength=len(wider))
        stays = ~wins[parents]
        best, gains = np.vstack([best[stays], wider[wins]]), np.append(gains[stays], own[wins])
    return best[best[:, 0].argsort()]


def _expected_lengths(probabilities: np.ndarray) -> np.ndarray:
    """The words in the span around each word, if it is in one and the tags are a Markov chain."""

    def reach(steps: np.ndarray) -> np.ndarray:
        sums = accumulate(steps.tolist(), lambda words, chance: chance * (1 + words), initial=0.0)
        return np.array(list(sums))

    chances, joined = (1 - probabilities[:, OUTSIDE]).clip(min=1e-6), probabilities[1:, INSIDE]
    before = reach((joined / chances[1:]).clip(max=1))
    after = reach((joined / chances[:-1]).clip(max=1)[::-1])[::-1]
    return np.asarray(1 + before + after)


def _runs(is_high: np.ndarray, cuts: np.ndarray) -> Indices:
    joined = np.append(is_high & np.roll(is_high, 1) & ~cuts, False)
    edges = np.flatnonzero(is_high & ~joined[:-1]), np.flatnonzero(is_high & ~joined[1:]) + 1
    return np.stack(edges, axis=1)
