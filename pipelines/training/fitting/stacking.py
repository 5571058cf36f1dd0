"""Fitting a stacker, and scoring each article with one that never saw it."""

from collections.abc import Callable, Sequence

import numpy as np

from propaganda_detection.pipelines.detection.classification import Judge, Opinions
from propaganda_detection.processing.rules.heuristics import Scores
from propaganda_detection.processing.rules.stacker import few_weights, fit_stacker, stack
from propaganda_detection.processing.spans import Span

_FOLDS = 10


def equal_any(spans: Sequence[Span], gold: Sequence[Span]) -> list[bool]:
    """Whether each span is a gold one, exactly."""
    known = set(gold)
    return [span in known for span in spans]


def fit_and_cross_validate(
    judge: Judge,
    opinions: Sequence[Opinions],
    gold: Sequence[Sequence[Span]],
    are_right: Callable[[list[Span], Sequence[Span]], list[bool]],
) -> tuple[dict[str, float], list[Scores]]:
    """The weights from all articles, and each article's scores from the other folds."""
    labels = judge.rules.labels
    features = [judge.features(own) for own in opinions]
    targets = [
        np.array(
            are_right(
                [Span(s.start, s.end, label) for s in own.evidence.spans for label in labels],
                truths,
            ),
            bool,
        ).reshape(-1, len(labels))
        for own, truths in zip(opinions, gold, strict=True)
    ]

    # Found spans need a term per technique: the taggers' false alarms favour some techniques.
    names = list(features[0])
    groups = (
        [[n] for n in names] if opinions[0].request.tagging else few_weights(names, judge.rules)
    )

    def fit(left_out: int | None) -> dict[str, float]:
        kept = [index for index in range(len(targets)) if index % _FOLDS != left_out]
        return fit_stacker([features[i] for i in kept], [targets[i] for i in kept], groups=groups)

    folds = [fit(fold) for fold in range(min(_FOLDS, len(targets)))]
    return fit(None), [stack(folds[i % _FOLDS], own) for i, own in enumerate(features)]
