"""The few numbers that set how bold the chain is, each the best of a small grid."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from propaganda_detection.pipelines.training.fitting.held_out import HeldOut, Tagged
from propaganda_detection.pipelines.training.fitting.stacking import Stacked
from propaganda_detection.processing.decoding.decoder import Decoder
from propaganda_detection.processing.rules.heuristics import RULES, RuleConstants
from propaganda_detection.processing.scoring.measures import score
from propaganda_detection.processing.spans import Span

# A tie goes to the grid's first value, the most cautious or the paper's, unless another is named.
_OUTSIDE_BIASES = [-0.125 * step for step in range(25)]
_WORD_THRESHOLDS = [step / 20 for step in range(14, 0, -1)]
_SPAN_THRESHOLDS = [step / 20 for step in range(17)]
_TECHNIQUE_WORD_THRESHOLDS = [0.3, 0.25, 0.2, 0.15, 0.1, 0.08, 0.06, 0.04, 0.03, 0.02, 0.01]
_TECHNIQUE_SPAN_THRESHOLDS = [step / 40 for step in range(4, 21)]
_ONE_MATCH_THRESHOLDS = [0.001, 0.003, 0.01, 0.03, 0.1, 0.2, 0.3, 0.5]
_FURTHER_THRESHOLDS = [1.0, 0.6, 0.5, 0.45, 0.4, 0.35, 0.3, 0.25, 0.2]


def fit_finder(decoder: Decoder, articles: Sequence[Tagged]) -> Decoder:
    """The finder's thresholds or bias. Unadjusted, taggers find too few spans."""
    return _FINDER_FITS[decoder.settings.decoding](decoder, articles)


def fit_rule_constants(decoder: Decoder, articles: Sequence[HeldOut]) -> Decoder:
    """The paper's constants, but for one that suits only an overconfident classifier."""
    cases = [article.given(decoder) for article in articles]

    def f1(trial: Decoder) -> float:
        spans = (a.judge(trial).spans(c, RULES) for a, c in zip(articles, cases, strict=True))
        return _f1(articles, spans, "tc")

    grid = [RuleConstants(one_match_threshold=value) for value in _ONE_MATCH_THRESHOLDS]
    return _best(decoder, "rule_constants", grid, f1)


def fit_further_threshold(decoder: Decoder, articles: Sequence[HeldOut], found: Stacked) -> Decoder:
    """The score above which a found span's second technique improves FLC."""

    def f1(trial: Decoder) -> float:
        return _f1(articles, ([c.span for c in own] for own in found.choices(trial)), "flc")

    return _best(decoder, "further_technique_threshold", _FURTHER_THRESHOLDS, f1)


def _fit_viterbi(decoder: Decoder, articles: Sequence[Tagged]) -> Decoder:
    return _best(decoder, "outside_bias", _OUTSIDE_BIASES, _finder_f1(articles, "si"), 0.0)


def _fit_marginals(decoder: Decoder, articles: Sequence[Tagged]) -> Decoder:
    f1 = _finder_f1(articles, "si")
    decoder = _best(
        decoder.with_settings(span_threshold=0), "word_threshold", _WORD_THRESHOLDS, f1, 0.5
    )
    return _best(decoder, "span_threshold", _SPAN_THRESHOLDS, f1)


def _fit_techniques(decoder: Decoder, articles: Sequence[Tagged]) -> Decoder:
    """These spans come with techniques, so both thresholds are set for SI and FLC together."""
    f1 = _finder_f1(articles, "si", "flc")
    decoder = decoder.with_settings(word_threshold=float(np.median(_TECHNIQUE_WORD_THRESHOLDS)))
    decoder = _best(decoder, "span_threshold", _TECHNIQUE_SPAN_THRESHOLDS, f1, 0.3)
    return _best(decoder, "word_threshold", _TECHNIQUE_WORD_THRESHOLDS, f1, 0.3)


_FINDER_FITS = {"viterbi": _fit_viterbi, "marginals": _fit_marginals, "techniques": _fit_techniques}


def _finder_f1(articles: Sequence[Tagged], *tasks: str) -> Callable[[Decoder], float]:
    return lambda trial: _f1(articles, (trial.find(own.words) for own in articles), *tasks)


def _f1(articles: Sequence[Tagged], predicted: Iterable[Sequence[Span]], *tasks: str) -> float:
    """A product, so that a tenth more of FLC is worth a tenth less of SI, though it is lower."""
    pairs = [(own.document.spans, spans) for own, spans in zip(articles, predicted, strict=True)]
    return math.prod(score(task, pairs)["f1"] for task in tasks)


def _best(
    decoder: Decoder,
    setting: str,
    grid: Sequence[Any],
    measure: Callable[[Decoder], float],
    neutral: float | None = None,
) -> Decoder:
    """The peak of the curve after smoothing, since a few dozen articles make it jagged."""
    curve = [measure(decoder.with_settings(**{setting: value})) for value in grid]
    smooth = np.convolve(np.pad(curve, 1, mode="edge"), [1, 2, 1], mode="valid").round(9)
    peaks = [grid[index] for index in np.flatnonzero(smooth == smooth.max()).tolist()]
    best = peaks[0] if neutral is None else min(peaks, key=lambda value: abs(value - neutral))
    return decoder.with_settings(**{setting: best})
