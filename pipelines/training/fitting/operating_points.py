"""The few numbers that set how bold the chain is, each the best of a small grid."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from propaganda_detection.modeling.detector import PropagandaDetector
from propaganda_detection.pipelines.detection.classification import Judge
from propaganda_detection.pipelines.detection.identification import Tagging, find_spans
from propaganda_detection.pipelines.evaluation.analysis import Analysis
from propaganda_detection.processing.rules.heuristics import RuleConstants, Scores
from propaganda_detection.processing.scoring.measures import score
from propaganda_detection.processing.spans import Document, Span

# A tie goes to the grid's first value, the most cautious or the paper's, unless another is named.
_DECODING_GRIDS = {
    "viterbi": ("outside_bias", [-0.125 * step for step in range(25)], 0.0),
    "marginals": ("word_threshold", [step / 20 for step in range(14, 0, -1)], 0.5),
}
_SPAN_THRESHOLDS = [step / 20 for step in range(17)]
_TECHNIQUE_WORD_THRESHOLDS = [0.3, 0.25, 0.2, 0.15, 0.1, 0.08, 0.06, 0.04, 0.03, 0.02, 0.01]
_TECHNIQUE_SPAN_THRESHOLDS = [step / 40 for step in range(6, 21)]
_ONE_MATCH_THRESHOLDS = [0.001, 0.003, 0.01, 0.03, 0.1, 0.2, 0.3, 0.5]
_FURTHER_THRESHOLDS = [1.0, 0.6, 0.5, 0.45, 0.4, 0.35, 0.3, 0.25, 0.2]


def fit_decoding(
    model: PropagandaDetector, documents: Sequence[Document], taggings: Sequence[Tagging]
) -> None:
    """Set the bias or threshold with the best SI score. Unadjusted, taggers find too few spans."""
    gold = [document.spans for document in documents]
    if model.config.decoding == "techniques":
        _fit_technique_decoding(model, gold, taggings)
        return
    setting, grid, neutral = _DECODING_GRIDS[model.config.decoding]

    def f1(value: float) -> float:
        setattr(model.config, setting, value)
        return score("si", zip(gold, find_spans(model, taggings), strict=True))["f1"]

    setattr(model.config, setting, _best(grid, f1, neutral))


def _fit_technique_decoding(
    model: PropagandaDetector, gold: Sequence[Sequence[Span]], taggings: Sequence[Tagging]
) -> None:
    """These spans come with techniques, so both thresholds are set for the sum of SI and FLC."""

    def f1(setting: str, value: float) -> float:
        setattr(model.config, setting, value)
        pairs = list(zip(gold, find_spans(model, taggings), strict=True))
        return score("si", pairs)["f1"] + score("flc", pairs)["f1"]

    model.config.word_threshold = float(np.median(_TECHNIQUE_WORD_THRESHOLDS))
    for setting, grid in (
        ("span_threshold", _TECHNIQUE_SPAN_THRESHOLDS),
        ("word_threshold", _TECHNIQUE_WORD_THRESHOLDS),
    ):
        setattr(model.config, setting, _best(grid, partial(f1, setting), 0.3))


def fit_rule_constants(model: PropagandaDetector, analyses: Sequence[Analysis]) -> RuleConstants:
    """The paper's constants, but for one that suits only an overconfident classifier."""
    judge = Judge(model)

    def f1(threshold: float) -> float:
        judge.rules = replace(judge.rules, constants=RuleConstants(one_match_threshold=threshold))
        pairs = ((a.document.spans, judge.spans(a.given, stacked=False)) for a in analyses)
        return score("tc", pairs)["f1"]

    return RuleConstants(one_match_threshold=_best(_ONE_MATCH_THRESHOLDS, f1))


def fit_span_threshold(
    model: PropagandaDetector, analyses: Sequence[Analysis], scores: Sequence[Scores]
) -> float:
    """The least peak probability that a span needs, for the best sum of SI and FLC."""
    judge = Judge(model)
    found = [
        [(choice.span, a.tagging.peak(choice.span)) for choice in judge.choose(a.found, own)]
        for a, own in zip(analyses, scores, strict=True)
    ]

    def f1(threshold: float) -> float:
        pairs = [
            (analysis.document.spans, [span for span, peak in own if peak >= threshold])
            for analysis, own in zip(analyses, found, strict=True)
        ]
        return score("si", pairs)["f1"] + score("flc", pairs)["f1"]

    return _best(_SPAN_THRESHOLDS, f1)


def fit_further_threshold(
    model: PropagandaDetector, analyses: Sequence[Analysis], scores: Sequence[Scores]
) -> float:
    """The score above which a found span's second technique improves FLC."""
    judge = Judge(model)

    def f1(threshold: float) -> float:
        judge.further_threshold = threshold
        pairs = (
            (analysis.document.spans, [choice.span for choice in judge.choose(analysis.found, own)])
            for analysis, own in zip(analyses, scores, strict=True)
        )
        return score("flc", pairs)["f1"]

    return _best(_FURTHER_THRESHOLDS, f1)


def _best(
    grid: Sequence[float], measure: Callable[[float], float], neutral: float | None = None
) -> float:
    """The peak of the curve after smoothing, since a few dozen articles make it jagged."""
    curve = np.pad([measure(value) for value in grid], 1, mode="edge")
    smooth = np.convolve(curve, [1, 2, 1], mode="valid").round(9)
    peaks = [grid[index] for index in np.flatnonzero(smooth == smooth.max()).tolist()]
    return peaks[0] if neutral is None else min(peaks, key=lambda value: abs(value - neutral))
