import random

import pytest

from propaganda_detection.processing.decoding.whole_spans import make_whole
from propaganda_detection.processing.spans import Span

FAR = "which goes on for far longer than any span may grow"


def whole(marked):
    """The spans that come of the one between the bars."""
    before, inside, after = marked.split("|")
    text, span = before + inside + after, Span(len(before), len(before + inside), "X")
    return [text[own.start : own.end] for own in make_whole(text, [span])]


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("He is |a| hysterically partisan hack.", []),
        ("It is |of the| worst kind.", []),
        ("They |hate the U|.S. and us.", ["hate the U.S."]),
        ("They |hate the U.S|. and us.", ["hate the U.S."]),
        ("The far-|right thugs| came.", ["far-right thugs"]),
        ("It |wasted 1|,500.25 dollars.", ["wasted 1,500.25"]),
        ("A |vile (and stupid| plan) it is.", ["vile (and stupid plan)"]),
        ('The |so-called "experts| of ours" agree.', ['so-called "experts of ours"']),
        ("Ces «|traîtres» infâmes| mentent.", ["«traîtres» infâmes"]),
        (f"A |vile and stupid plan (one| {FAR}).", ["vile and stupid plan"]),
        (f'He said "that {FAR} is |bad," the shameless liar|.', ["the shameless liar"]),
        ("The |bosses' greed isn't| new.", ["bosses' greed isn't"]),
        ('He said "these |greedy crooks| lie".', ["greedy crooks"]),
    ],
)
def test_a_span_comes_out_as_a_reader_would_quote_it(marked, expected):
    assert whole(marked) == expected


def test_spans_of_one_technique_join_when_they_grow_into_each_other():
    spans = [Span(0, 3, "X"), Span(4, 9, "X"), Span(4, 9, "Y")]
    assert set(make_whole("far-right", spans)) == {Span(0, 9, "X"), Span(0, 9, "Y")}


def test_no_span_of_a_balanced_text_tears_a_pair():
    chance = random.Random(0)

    def phrase(depth):
        marks = chance.choice(["()", "[]", "“”", "", "", ""][depth == 0 :]) if depth < 2 else ""
        inner = " ".join(phrase(depth + 1) for _ in range(chance.randint(1, 5))) if marks else ""
        return f"{marks[0]}{inner}{marks[1]}" if marks else chance.choice(["crooks", "U.S.", "lie"])

    for _ in range(500):
        text = " ".join(phrase(0) for _ in range(4))
        start, last = sorted(chance.sample([n for n, c in enumerate(text) if c.isalpha()], 2))
        for span in make_whole(text, [Span(start, last + 1, "X")]):
            own = text[span.start : span.end]
            assert [own.count(mark) for mark in "([“"] == [own.count(mark) for mark in ")]”"], text
