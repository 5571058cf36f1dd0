import pytest

from propaganda_detection.processing.decoding.boundaries import tidy_spans
from propaganda_detection.processing.spans import Span


def tidied(marked):
    """The result for the span that lies between two bars."""
    before, inside, after = marked.split("|")
    text = before + inside + after
    spans = tidy_spans(text, [Span(len(before), len(before + inside))])
    return [text[span.start : span.end] for span in spans]


@pytest.mark.parametrize(
    ("marked", "result"),
    [
        ("|liar|", "liar"),
        ("a|, ... liar?!) |b", "liar"),
        ("|(a big,\nbad liar)|", "a big,\nbad liar"),
        ("|-1%|", "1"),
        ("|cafe\u0301!|", "cafe\u0301"),
        ("|💩лжец💩|", "лжец"),
    ],
)
def test_a_span_is_trimmed_to_alphanumeric_ends(marked, result):
    assert tidied(marked) == [result]


@pytest.mark.parametrize("marked", ["a|, |b", 'a "|...|" b', "|💩|"])
def test_a_span_with_nothing_left_is_dropped(marked):
    assert tidied(marked) == []


@pytest.mark.parametrize(
    ("marked", "result"),
    [
        ('"|liar|"', '"liar"'),
        ("a “|liar|” b", "“liar”"),
        ("a ‘|liar|’ b", "‘liar’"),
        ("彼は「|嘘|」だ", "「嘘」"),
        ('a |“liar|" b', '“liar"'),
        ('a |"liar", |b', '"liar"'),
        ('"|liar| said"', "liar"),
        ('"the |liar"|', "liar"),
        ('|liar|"', "liar"),
        ('"|liar|', "liar"),
        ('"|liars|\' club"', "liars"),
    ],
)
def test_quotation_marks_are_taken_in_only_from_both_sides(marked, result):
    assert tidied(marked) == [result]


def test_the_label_is_kept():
    assert tidy_spans("a liar!", [Span(1, 7, "Name")]) == [Span(2, 6, "Name")]
