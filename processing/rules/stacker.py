"""The logistic regression that makes the final decision, stored as plain named weights.

It has one row per span and technique, and the techniques share their weights. Held-out articles
give only some hundred spans, too few for a matrix of weights per technique.
"""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from propaganda_detection.processing.rules.evidence import SpanEvidence
from propaganda_detection.processing.rules.heuristics import Rules, Scores
from propaganda_detection.processing.rules.recurrence import recurrence_features, weigh_recurrence

Features = dict[str, Scores]  # Each broadcasts to [spans, techniques].
Weights = Mapping[str, float]

_BIAS = "bias"
_PER_CLASSIFIER = ("log_odds", "rules", "repetition_rule")
# A smaller feature needs a larger weight, so this regularises the per-technique terms more.
_TECHNIQUE_SCALE = 0.5
_LOG_ODDS_PER_PROBABILITY = 4.0  # The slope at even odds.


def log_odds(probabilities: Scores) -> Scores:
    clipped = probabilities.clip(1e-4, 1 - 1e-4)
    return np.log(clipped / (1 - clipped))


def technique_features(
    posteriors: Mapping[str, Scores], evidence: SpanEvidence, rules: Rules, enabled: Collection[str]
) -> Features:
    """Each classifier's opinion, what the rules did to it, and how the phrase recurs.

    Where the tables have weights for recurrence, it is weighed into the opinions instead.
    """
    techniques = np.eye(len(rules.labels))
    column = rules.repetition_column
    is_repetition = np.zeros(len(techniques)) if column is None else techniques[column]
    features = {
        f"technique:{label}": _TECHNIQUE_SCALE * row
        for label, row in zip(rules.labels, techniques, strict=True)
    }
    has_evidence = bool(rules.tables.recurrence)
    for name, scores in posteriors.items():
        change = rules.apply(scores, evidence, enabled) - scores
        if has_evidence and column is not None and "repetition" in enabled:
            scores = weigh_recurrence(scores, column, evidence, rules.tables.recurrence)
        features[f"log_odds:{name}"] = log_odds(scores)
        features[f"rules:{name}"] = change * (1 - is_repetition)
        if not has_evidence:
            features[f"repetition_rule:{name}"] = change * is_repetition
    if not has_evidence and "repetition" in enabled:
        for name, values in recurrence_features(evidence).items():
            features[f"recurrence:{name}"] = values[:, None] * is_repetition
    return features


def stack(weights: Weights, features: Features) -> Scores:
    """The chance that each technique is right for each span."""
    total = sum(weights.get(name, 0.0) * values for name, values in features.items())
    return np.asarray(1 / (1 + np.exp(-(total + weights.get(_BIAS, 0.0)))))


def few_weights(names: Sequence[str], rules: Rules) -> list[list[str]]:
    """Features in groups that share a weight, for spans whose classifiers are already calibrated.

    The classifiers count equally. Only Repetition has terms of its own, and only if its evidence
    was not weighed before. With a few hundred spans, more weights do worse than the plain average.
    """
    column = None if rules.tables.recurrence else rules.repetition_column
    own_term = None if column is None else f"technique:{rules.labels[column]}"
    groups: dict[str, list[str]] = {}
    for name in names:
        kind = name.partition(":")[0]
        if kind != "technique" or name == own_term:
            groups.setdefault(kind if kind in _PER_CLASSIFIER else name, []).append(name)
    return list(groups.values())


def fit_stacker(
    features: Sequence[Features],
    targets: Sequence[NDArray[np.bool_]],
    *,
    groups: Sequence[Sequence[str]],
) -> dict[str, float]:
    """One weight for each group of features, from one `Features` and target matrix per article.

    Where the articles teach nothing sound, the weights average the classifiers, rules included.
    """
    from sklearn.linear_model import LogisticRegression  # Only training needs it.

    names = [name for group in groups for name in group]
    opinions = [name for name in names if name.startswith("log_odds:")]
    ruled = [name for name in names if name.startswith(("rules:", "repetition_rule:"))]
    average = dict.fromkeys(opinions, 1 / len(opinions))
    average |= dict.fromkeys(ruled, _LOG_ODDS_PER_PROBABILITY / len(opinions))
    truth = np.concatenate([np.zeros(0, bool), *(target.ravel() for target in targets)])
    if truth.all() or not truth.any():
        return average
    rows = [
        np.stack([_group_mean(article, group, target.shape) for group in groups], axis=1)
        for article, target in zip(features, targets, strict=True)
    ]
    regression = LogisticRegression(C=1.0, max_iter=2000).fit(np.concatenate(rows), truth)
    fitted = {
        name: round(weight / len(group), 6)
        for group, weight in zip(groups, regression.coef_[0].tolist(), strict=True)
        for name in group
    }
    fitted[_BIAS] = round(regression.intercept_.item(), 6)
    # A handful of spans can teach it to contradict the classifiers.
    return fitted if sum(fitted[name] for name in opinions) > 0 else average


def _group_mean(features: Features, group: Sequence[str], shape: tuple[int, ...]) -> Scores:
    return np.asarray(np.mean([np.broadcast_to(features[n], shape).ravel() for n in group], axis=0))
