import random

import pytest

from propaganda_detection.processing.scoring.calibration import (
    agree_with_any,
    calibration_error,
    threshold_table,
)
from propaganda_detection.processing.spans import Span


def with_scores(articles):
    draw = random.Random(0)
    values = [0.0, 0.05, 0.2, 0.25, 0.5, 0.75, 0.95, 1.0]
    return [(gold, [(s, draw.choice(values)) for s in found]) for gold, found in articles]


def is_right(span, others):
    own = set(range(span.start, span.end))
    return any(o.label == span.label and own & set(range(o.start, o.end)) for o in others)


@pytest.mark.parametrize(
    ("other", "result"),
    [(Span(3, 9, "A"), True), (Span(4, 9, "A"), False), (Span(0, 4, "B"), False)],
)
def test_spans_agree_on_one_character_and_the_technique(other, result):
    one = Span(0, 4, "A")
    assert agree_with_any([one], [other]) == agree_with_any([other], [one]) == [result]


def test_the_threshold_table_equals_a_check_of_every_pair(corpora):
    for articles in map(with_scores, corpora):
        expected = []
        for threshold in (0.0, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8):
            kept = [(gold, [s for s, v in found if v >= threshold]) for gold, found in articles]
            right = [is_right(span, gold) for gold, found in kept for span in found]
            recalled = [is_right(span, found) for gold, found in kept for span in gold]
            if right:
                recall = sum(recalled) / len(recalled) if recalled else 0
                expected.append((threshold, len(right), sum(right) / len(right), recall))
        columns = ("threshold", "spans", "precision", "recall")
        assert [tuple(map(row.get, columns)) for row in threshold_table(articles)] == expected


def test_the_calibration_error_equals_a_sum_over_bins(corpora):
    for articles in map(with_scores, corpora):
        rows = [(v, is_right(span, gold)) for gold, found in articles for span, v in found]
        expected = 0
        for members in ({0.0, 0.05}, {0.2, 0.25}, {0.5}, {0.75}, {0.95, 1.0}):
            expected += abs(sum(v - right for v, right in rows if v in members)) / max(len(rows), 1)
        assert calibration_error(articles) == pytest.approx(expected)


def test_scores_that_are_right_as_often_as_they_say_have_no_error():
    predicted = [(Span(n, n + 1, "A"), 0.75) for n in range(4)]
    assert calibration_error([([Span(0, 3, "A")], predicted)]) == 0
