"""Sentences and rates. They come from the words' probabilities, so no threshold changes them."""

from collections.abc import Sequence

import numpy as np

from propaganda_detection.processing.decoding.scores import WordScores
from propaganda_detection.processing.rules.stacker import Features, log_odds
from propaganda_detection.processing.spans import Span
from propaganda_detection.processing.text.alignment import BEGIN
from propaganda_detection.processing.text.encoding import EncodedText


def sentences_of(encoded: EncodedText) -> list[Span]:
    firsts, lasts = encoded.first_words[:-1], encoded.first_words[1:] - 1
    return list(map(Span, encoded.starts[firsts].tolist(), encoded.ends[lasts].tolist()))


def sum_by_sentence(encoded: EncodedText, values: np.ndarray) -> np.ndarray:
    """From [words, ...] to [sentences, ...]."""
    return np.asarray(np.add.reduceat(values, encoded.first_words[:-1]))


def sentence_features(words: WordScores) -> Features:
    """The evidence, [sentences], that a sentence holds any propaganda."""
    edges = words.encoded.first_words
    starts = sum_by_sentence(words.encoded, words.mean_probabilities[:, BEGIN])
    return {
        "peak": log_odds(np.maximum.reduceat(words.chances, edges[:-1])),
        "starts": np.log(starts + 1e-3),
        "length": np.log(np.diff(edges)),
    }


def start_features(words: WordScores) -> Features:
    """The evidence, [words], that a span starts at a word. Such chances add up to a count."""
    return {"start": log_odds(words.mean_probabilities[:, BEGIN])}


def curve_shares(words: WordScores) -> np.ndarray:
    """[words, techniques]: how the techniques' curves divide a word, if it is propaganda."""
    return reweighted(np.stack(list(words.covering.values()), axis=1))


def score_shares(
    words: WordScores, places: Sequence[Span], scores: np.ndarray, prior: np.ndarray
) -> np.ndarray:
    """The same for flat spans. A found place has its `scores`, and the rest the prior."""
    shares = np.tile(prior, (len(words.chances), 1))
    for place, own in zip(places, scores, strict=True):
        shares[words.words_of(place)] = own
    return reweighted(shares)


def reweighted(shares: np.ndarray, weights: np.ndarray | float = 1.0) -> np.ndarray:
    """Rows that sum to one, after each column is multiplied by its weight."""
    shares = shares.astype(float).clip(min=1e-12) * weights
    return np.asarray(shares / shares.sum(axis=1, keepdims=True))
