"""Calibrating how techniques divide a rate.

Curves are learnt by word and a rate counts spans, so they overcount techniques with long spans.
"""

from collections.abc import Sequence

import numpy as np

from propaganda_detection.pipelines.training.fitting.held_out import HeldOut
from propaganda_detection.pipelines.training.fitting.skew import PRIOR_SPANS, UNNOTICED_SHARE
from propaganda_detection.processing.decoding import levels
from propaganda_detection.processing.decoding.decoder import Decoder
from propaganda_detection.processing.rates.counts import labelled_counts
from propaganda_detection.processing.spans import Document

_ROUNDS = 20


def fit_shares(
    decoder: Decoder, articles: Sequence[HeldOut], corpus: Sequence[Document]
) -> Decoder:
    """Weights that make the expected mix of techniques the labelled one, by iterative scaling."""
    if decoder.settings.decoding != "techniques":
        return decoder
    shares = np.concatenate([levels.curve_shares(own.words) for own in articles])
    starts = np.concatenate([decoder.start_chances(own.words) for own in articles])
    seen = _counts([own.document for own in articles], decoder.labels)
    known = _counts(corpus, decoder.labels)
    wanted = seen + UNNOTICED_SHARE * (known * seen.sum() / known.sum() - seen)
    weights = np.ones(len(decoder.labels))

    def expected() -> np.ndarray:
        return np.asarray(starts @ levels.reweighted(shares, weights) * seen.sum() / starts.sum())

    # Where spans are few, the members' own opinion stands.
    unweighted = expected()
    wanted += (unweighted - wanted) * PRIOR_SPANS / (PRIOR_SPANS + np.maximum(wanted, unweighted))
    wanted *= seen.sum() / wanted.sum()
    for _ in range(_ROUNDS):
        weights *= wanted / expected()
    fitted = zip(decoder.labels, weights.round(6).clip(min=1e-6).tolist(), strict=True)
    return decoder.with_settings(share_weights=dict(fitted))


def _counts(documents: Sequence[Document], labels: Sequence[str]) -> np.ndarray:
    counts = [labelled_counts(document.text, document.spans) for document in documents]
    return np.array([sum(sum(own.get(label, ())) for own in counts) for label in labels], float)
