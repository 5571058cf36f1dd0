import dataclasses

import pytest

from propaganda_detection.processing.spans import (
    Document,
    Span,
    labels_of,
    merge_overlapping,
    merge_within_labels,
)


@pytest.mark.parametrize(
    ("spans", "merged"),
    [
        ([], []),
        ([(5, 9), (0, 2)], [(0, 2), (5, 9)]),
        ([(0, 4), (4, 8)], [(0, 4), (4, 8)]),
        ([(0, 5), (4, 8)], [(0, 8)]),
        ([(0, 9), (1, 2), (5, 6)], [(0, 9)]),
        ([(6, 9), (0, 4), (3, 7)], [(0, 9)]),
        ([(1, 2)] * 3, [(1, 2)]),
    ],
    ids=["none", "apart", "touching", "overlapping", "nested", "chained", "identical"],
)
def test_overlapping_spans_become_one_unlabelled_superspan(spans, merged):
    assert merge_overlapping(Span(*span, "L") for span in spans) == [Span(*m) for m in merged]


def test_a_corpus_has_its_distinct_labels_in_order():
    documents = [
        Document("1", "abc", (Span(0, 1, "Fear"), Span(1, 2))),
        Document("2", "abc"),
        Document("3", "abc", (Span(0, 1, "Fear"), Span(0, 1, "Doubt"))),
    ]
    assert labels_of(documents) == ["Doubt", "Fear"]


@pytest.mark.parametrize(("value", "field"), [(Span(0, 1), "end"), (Document("1", "a"), "text")])
def test_values_are_immutable(value, field):
    with pytest.raises(dataclasses.FrozenInstanceError):
        setattr(value, field, None)


def test_spans_of_one_technique_merge_and_others_stay():
    spans = [Span(0, 5, "A"), Span(2, 4, "B"), Span(3, 9, "A"), Span(9, 12, "A")]
    assert merge_within_labels(spans) == [Span(0, 9, "A"), Span(9, 12, "A"), Span(2, 4, "B")]
