"""Calibrating the chances behind sentences and rates."""

from collections.abc import Mapping, Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from propaganda_detection.pipelines.training.fitting.held_out import HeldOut
from propaganda_detection.pipelines.training.fitting.skew import Skew
from propaganda_detection.processing.decoding import levels
from propaganda_detection.processing.decoding.decoder import Decoder
from propaganda_detection.processing.rules.stacker import Features
from propaganda_detection.processing.scoring.sentences import hold_any
from propaganda_detection.processing.text.alignment import BEGIN, spans_to_tags

_FEWEST_EXAMPLES = 10


def fit_levels(decoder: Decoder, articles: Sequence[HeldOut], skew: Skew) -> Decoder:
    sentences = _regression(
        [levels.sentence_features(own.words) for own in articles],
        [hold_any(levels.sentences_of(own.words.encoded), own.document.spans) for own in articles],
        decoder.settings.sentence_weights,
        skew.sentences,
    )
    starts = _regression(
        [levels.start_features(own.words) for own in articles],
        [np.equal(spans_to_tags(own.words.encoded, own.document.spans), BEGIN) for own in articles],
        decoder.settings.start_weights,
        skew.starts,
    )
    return decoder.with_settings(sentence_weights=sentences, start_weights=starts)


def _regression(
    features: Sequence[Features],
    targets: Sequence[np.ndarray],
    unfitted: Mapping[str, float],
    shift: float,
) -> Mapping[str, float]:
    truth = np.concatenate(targets)
    if min(truth.sum(), (~truth).sum()) < _FEWEST_EXAMPLES:
        return unfitted
    rows = np.concatenate([np.stack(list(own.values()), axis=1) for own in features])
    fitted = LogisticRegression(max_iter=2000, tol=1e-6).fit(rows, truth)
    weights = zip(
        [*features[0], "bias"], [*fitted.coef_[0], fitted.intercept_[0] + shift], strict=True
    )
    return {name: round(float(weight), 6) for name, weight in weights}
