import json
import math

import numpy as np
import pytest

from propaganda_detection.processing.rules.evidence import SpanEvidence
from propaganda_detection.processing.rules.heuristics import RULES, RuleConstants, Rules
from propaganda_detection.processing.rules.stacker import (
    few_weights,
    fit_stacker,
    log_odds,
    stack,
    technique_features,
)
from propaganda_detection.processing.rules.tables import RuleTables
from propaganda_detection.processing.spans import Document, Span

TABLES = RuleTables.from_documents([Document("1", "liar", (Span(0, 4, "Name"),))])
EVIDENCE = SpanEvidence("liar fool liar", [Span(0, 4), Span(5, 9), Span(10, 14)])
AVERAGE = {"log_odds:a": 0.5, "log_odds:b": 0.5}


def features(enabled=RULES, labels=("Name", "Repetition"), evidence=EVIDENCE):
    rules = Rules(labels=labels, tables=TABLES, constants=RuleConstants())
    posteriors = {"a": np.tile([0.75, 0.25], (len(evidence.spans), 1))}
    return technique_features(posteriors, evidence, rules, enabled)


def article(seed, sign=1):
    """Classifier `a` mostly knows the technique, and `b` is noise."""
    random = np.random.default_rng(seed)
    truth = np.eye(3, dtype=bool)[random.integers(3, size=40)]
    a, b = random.normal(size=(2, 40, 3))
    return {"log_odds:a": sign * (a + 3 * truth), "log_odds:b": b, "row": np.ones(3)}, truth


def fit(articles, groups=(["log_odds:a"], ["log_odds:b"], ["row"])):
    return fit_stacker([a[0] for a in articles], [a[1] for a in articles], groups=groups)


def test_features_have_the_names_that_saved_weights_use():
    found = {name: np.broadcast_to(value, (3, 2)) for name, value in features().items()}
    expected = {
        "technique:Name": [[0.5, 0]] * 3,
        "technique:Repetition": [[0, 0.5]] * 3,
        "log_odds:a": [[math.log(3), -math.log(3)]] * 3,
        "rules:a": [[0.5, 0], [0, 0], [0.5, 0]],
        "repetition_rule:a": [[0, 2.25], [0, -0.25], [0, 2.25]],
        "recurrence:no_matching_span": [[0, 0], [0, 1], [0, 0]],
        "recurrence:matching_spans": [[0, math.log(2)], [0, 0], [0, math.log(2)]],
        "recurrence:occurs_once": [[0, 0], [0, 1], [0, 0]],
        "recurrence:occurs_first": [[0, 1], [0, 1], [0, 0]],
        "recurrence:earlier_occurrences": [[0, 0], [0, 0], [0, math.log(2)]],
        "recurrence:later_occurrences": [[0, math.log(2)], [0, 0], [0, 0]],
    }
    assert found.keys() == expected.keys()
    for name, values in expected.items():
        np.testing.assert_allclose(found[name], values, err_msg=name)


@pytest.mark.parametrize(
    ("options", "kinds"),
    [
        ({"enabled": ()}, {"technique", "log_odds"}),
        ({"labels": ("Name", "Fear")}, {"technique", "log_odds", "rules"}),
    ],
)
def test_a_rule_that_does_not_apply_leaves_no_trace(options, kinds):
    assert {name.split(":")[0] for name, v in features(**options).items() if v.any()} == kinds


def test_stacking_is_a_logistic_function_of_the_named_features():
    weights = {"log_odds:a": 2.0, "bias": math.log(2), "absent": 9.0}
    np.testing.assert_allclose(stack(weights, features()), [[18 / 19, 2 / 11]] * 3)


def test_an_article_with_no_span_has_no_scores():
    assert stack(AVERAGE, features(evidence=SpanEvidence("Plain.", []))).shape == (0, 2)


def test_certainty_has_finite_log_odds():
    assert np.isfinite(log_odds(np.array([0.0, 1.0]))).all()


def test_the_fitted_stacker_trusts_the_better_classifier_and_beats_the_average():
    weights = json.loads(json.dumps(fit([article(seed) for seed in range(5)])))
    assert weights["log_odds:a"] > 5 * abs(weights["log_odds:b"])
    unseen, truth = article(99)
    stacked, averaged = (
        (stack(own, unseen).argmax(axis=1) == truth.argmax(axis=1)).sum()
        for own in (weights, AVERAGE)
    )
    assert stacked > averaged


@pytest.mark.parametrize(
    "articles",
    [
        [],
        [(article(0)[0], np.zeros((40, 3), bool))],
        [(article(0)[0], np.ones((40, 3), bool))],
        [article(0, sign=-1)],
    ],
    ids=["no article", "nothing right", "all right", "contradicts the classifiers"],
)
def test_articles_that_teach_nothing_sound_give_the_average(articles):
    assert fit(articles) == AVERAGE


def test_a_group_shares_one_weight():
    weights = fit([article(seed) for seed in range(5)], groups=[list(AVERAGE)])
    assert weights.keys() == {*AVERAGE, "bias"}
    assert weights["log_odds:a"] == weights["log_odds:b"] > 0


def test_with_few_weights_only_repetition_has_a_term_of_its_own():
    rules = Rules(labels=["Name", "Repetition"], tables=TABLES, constants=RuleConstants())
    names = ["technique:Name", "technique:Repetition", *AVERAGE, "recurrence:a", "recurrence:b"]
    expected = [["technique:Repetition"], list(AVERAGE), ["recurrence:a"], ["recurrence:b"]]
    assert few_weights(names, rules) == expected


def test_the_rules_still_count_in_that_average():
    weights = fit_stacker([], [], groups=[["log_odds:a"], ["rules:a"], ["repetition_rule:a"]])
    assert weights == {"log_odds:a": 1.0, "rules:a": 4.0, "repetition_rule:a": 4.0}
