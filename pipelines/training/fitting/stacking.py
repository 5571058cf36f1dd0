"""Fitting a stacker, and scoring each article with one that never saw it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from propaganda_detection.pipelines.training.fitting.held_out import HeldOut
from propaganda_detection.processing.decoding.decoder import Decoder
from propaganda_detection.processing.decoding.judge import Case, Choice
from propaganda_detection.processing.rules.heuristics import Scores
from propaganda_detection.processing.rules.stacker import Features, few_weights, fit_stacker, stack
from propaganda_detection.processing.scoring.calibration import agree_with_any
from propaganda_detection.processing.spans import Span

_FOLDS = 10


@dataclass(frozen=True, eq=False)
class Stacked:
    """The weights from all articles, and each article's scores from the other folds."""

    weights: dict[str, float]
    cases: Sequence[Case]
    scores: Sequence[Scores]

    def choices(self, decoder: Decoder) -> list[list[Choice]]:
        return list(map(decoder.judge.choose, self.cases, self.scores))


def fit_and_cross_validate(
    decoder: Decoder,
    articles: Sequence[HeldOut],
    cases: Sequence[Case],
    shifts: Mapping[str, float] | None = None,
) -> Stacked:
    """`cases` are all of given spans, or all of found ones. `shifts` are log odds by technique."""
    pairs = list(zip(articles, cases, strict=True))
    features = [article.judge(decoder).features(case) for article, case in pairs]
    targets = [_targets(case, article.document.spans, decoder.labels) for article, case in pairs]
    names = list(features[0])
    # Found spans need a term per technique: the taggers' false alarms favour some techniques.
    groups = [[name] for name in names]
    if cases[0].kind == "given":
        groups = few_weights(names, articles[0].judge(decoder).rules)

    taught = [_taught(*own, decoder.labels) for own in zip(cases, features, targets, strict=True)]

    def fit(left_out: int | None) -> dict[str, float]:
        kept = [own for index, own in enumerate(taught) if index % _FOLDS != left_out]
        weights = fit_stacker([own[0] for own in kept], [own[1] for own in kept], groups=groups)
        for label, shift in (shifts or {}).items():
            name = f"technique:{label}"
            weights[name] = round(weights.get(name, 0) + shift / float(features[0][name].max()), 6)
        return weights

    folds = [fit(fold) for fold in range(min(_FOLDS, len(targets)))]
    scores = [stack(folds[index % _FOLDS], own) for index, own in enumerate(features)]
    return Stacked(fit(None), cases, scores)


def _taught(
    case: Case, features: Features, targets: np.ndarray, labels: Sequence[str]
) -> tuple[Features, np.ndarray]:
    """A span that was found for a technique is shown with no other, so only that one counts."""
    if all(span.label is None for span in case.spans):
        return features, targets
    places = {place: row for row, place in enumerate(case.evidence.spans)}
    rows = [places[Span(span.start, span.end)] for span in case.spans]
    cells = rows, [labels.index(str(span.label)) for span in case.spans]
    shown = {name: np.broadcast_to(own, targets.shape)[cells] for name, own in features.items()}
    return shown, targets[cells]


def _targets(case: Case, gold: Sequence[Span], labels: Sequence[str]) -> np.ndarray:
    """[places, techniques]. A given span must be a gold one, and a found one overlap one."""
    spans = [Span(s.start, s.end, label) for s in case.evidence.spans for label in labels]
    exact = set(gold)
    right = [s in exact for s in spans] if case.kind == "given" else agree_with_any(spans, gold)
    return np.array(right, bool).reshape(-1, len(labels))
