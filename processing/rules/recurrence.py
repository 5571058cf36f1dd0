"""Repetition as evidence: how a phrase's recurrence changes the odds of that technique.

It needs no classifier, so it is fitted on all training articles. The few that are held out have
too few Repetition spans, and can teach a stacker that more matches make it less likely.
"""

from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

from propaganda_detection.processing.rules.evidence import SpanEvidence
from propaganda_detection.processing.spans import Document, Span

Values = NDArray[np.float64]
_FEWEST_EXAMPLES = 30
# A classifier cannot see the rest of the article, and is too sure of this technique.
_CLASSIFIER_WEIGHT = 0.75


def is_repetition(label: str | None) -> bool:
    return (label or "").lower() == "repetition"


def recurrence_features(evidence: SpanEvidence) -> dict[str, Values]:
    """How often each span's phrase recurs, among the spans and in the whole article."""
    earlier, later = evidence.earlier_occurrences, evidence.later_occurrences
    return {
        "no_matching_span": 1.0 * (evidence.matching_spans == 0),
        "matching_spans": np.log1p(evidence.matching_spans),
        "occurs_once": 1.0 * (earlier + later == 0),
        "occurs_first": 1.0 * (earlier == 0),
        "earlier_occurrences": np.log1p(earlier.clip(max=10)),
        "later_occurrences": np.log1p(later.clip(max=10)),
    }


def fit_recurrence(documents: Iterable[Document]) -> dict[str, float]:
    """A logistic regression's weights, or none if the articles have too few examples."""
    from sklearn.linear_model import LogisticRegression  # Only training needs it.

    features, truth = [], []
    for document in documents:
        spans = list(dict.fromkeys(Span(span.start, span.end) for span in document.spans))
        repeated = {Span(s.start, s.end) for s in document.spans if is_repetition(s.label)}
        features.append(recurrence_features(SpanEvidence(document.text, spans)))
        truth += [span in repeated for span in spans]
    positive, negative = sum(truth), len(truth) - sum(truth)
    if min(positive, negative) < _FEWEST_EXAMPLES:
        return {}
    rows = np.concatenate([np.stack(list(own.values()), axis=1) for own in features])
    regression = LogisticRegression(max_iter=2000).fit(rows, truth)
    weights = dict(zip(features[0], regression.coef_[0].tolist(), strict=True))
    # A classifier's odds already hold the technique's frequency.
    prior = _CLASSIFIER_WEIGHT * np.log(positive / negative)
    weights |= {"classifier": _CLASSIFIER_WEIGHT, "bias": regression.intercept_.item() - prior}
    return {name: round(float(weight), 6) for name, weight in weights.items()}


def weigh_recurrence(
    scores: Values, column: int, evidence: SpanEvidence, weights: Mapping[str, float]
) -> Values:
    """Posteriors with new odds for Repetition. The other techniques keep their proportions."""
    before = scores[:, column].clip(1e-4, 1 - 1e-4)
    log_odds = weights["bias"] + weights["classifier"] * np.log(before / (1 - before))
    log_odds += sum(
        weights[name] * values for name, values in recurrence_features(evidence).items()
    )
    after = 1 / (1 + np.exp(-log_odds))
    weighed: Values = scores * ((1 - after) / (1 - before))[:, None]
    weighed[:, column] = after
    return weighed
