"""The measures against a slow reference that works on sets of characters."""

import pytest

from propaganda_detection.processing.scoring.measures import score, score_by_technique
from propaganda_detection.processing.spans import Span


def islands(articles, side, with_labels):
    """One side's merged spans, each a set of (article, technique, offset)."""
    found = []
    for number, article in enumerate(articles):
        for span in article[side]:
            label = span.label if with_labels else None
            own = {(number, label, offset) for offset in range(span.start, span.end)}
            touched = [other for other in found if other & own]
            found = [other for other in found if not other & own] + [own.union(*touched)]
    return found


def reference(task, articles):
    if task == "tc":
        gold, predicted = (
            [(n, span) for n, article in enumerate(articles) for span in article[side]]
            for side in (0, 1)
        )
        right = found = sum(min(gold.count(row), predicted.count(row)) for row in set(gold))
    else:
        gold, predicted = (islands(articles, side, task == "flc") for side in (0, 1))
        right = sum(len(g & p) / len(p) for g in gold for p in predicted)
        found = sum(len(g & p) / len(g) for g in gold for p in predicted)
    if not right:
        return {"precision": 0, "recall": 0, "f1": 0}
    precision, recall = right / len(predicted), found / len(gold)
    return {"precision": precision, "recall": recall, "f1": 2 / (1 / precision + 1 / recall)}


@pytest.mark.parametrize("task", ["si", "tc", "flc"])
def test_scores_equal_the_reference(corpora, task):
    for articles in corpora:
        assert score(task, articles) == pytest.approx(reference(task, articles))


@pytest.mark.parametrize("task", ["tc", "flc"])
def test_a_technique_is_scored_as_if_it_were_alone(corpora, task):
    for articles in corpora:
        found = score_by_technique(task, articles)
        assert list(found) == sorted({s.label for a in articles for side in a for s in side})
        for label, scores in found.items():
            own = [[[s for s in side if s.label == label] for side in a] for a in articles]
            support = len(islands(own, 0, True)) if task == "flc" else sum(len(a[0]) for a in own)
            assert scores == pytest.approx({**reference(task, own), "support": support})


def test_partial_credit_worked_out():
    articles = [([Span(0, 10, "A")], [Span(5, 10, "A"), Span(0, 2, "B")]), ([], [Span(0, 1, "A")])]
    si, flc = score("si", articles), score("flc", articles)
    assert (si["precision"], si["recall"]) == pytest.approx((2 / 3, 0.7))
    assert (flc["precision"], flc["recall"], flc["f1"]) == pytest.approx((1 / 3, 0.5, 0.4))


def test_the_techniques_of_one_span_match_in_any_order_but_only_once():
    a, b = Span(0, 4, "A"), Span(0, 4, "B")
    assert score("tc", [([a, b], [b, a])])["f1"] == 1
    assert score("tc", [([a, b], [a, a])])["f1"] == 0.5
