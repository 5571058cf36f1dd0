"""Work grows no faster than the text, whatever it repeats. Steps are counted, never timed."""

import sys
import unicodedata
from itertools import groupby
from unittest.mock import patch

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from propaganda_detection.processing.text import segmentation
from propaganda_detection.processing.text.quotation import Quotations

PIECES = [*"a说ก.。 \n\"'“”«»„「)-1", "\u0301", "\u0316", "\u094d", "\u200d", "\xad", "🇫", "👩"]
units = st.lists(st.sampled_from(PIECES), min_size=1, max_size=4).map("".join)
seeded = settings(max_examples=25, derandomize=True, database=None, deadline=None)


def work(read, text):
    """Lines of Python that are run, and the comparisons that normalisation may need."""
    steps, normalize = 0, unicodedata.normalize

    def count_line(frame, event, argument):
        nonlocal steps
        steps += 1
        return count_line

    def count_sorting(form, string):
        nonlocal steps
        runs = groupby(map(bool, map(unicodedata.combining, string)))
        steps += sum(len(list(run)) ** 2 for are_marks, run in runs if are_marks)
        return normalize(form, string)

    earlier = sys.gettrace()
    with patch.object(unicodedata, "normalize", count_sorting):
        sys.settrace(count_line)
        try:
            read(text)
        finally:
            sys.settrace(earlier)
    return steps


def segment(text):
    return list(segmentation.split_sentences(text))


@pytest.mark.parametrize("read", [segment, Quotations])
@seeded
@given(unit=units)
@example(unit="\u0301\u0316")
@example(unit="\u0301\u200d\u0316")
@example(unit=' "a')
def test_twice_the_text_is_twice_the_work(read, unit):
    short, long = (work(read, '"ب' + unit * count) for count in (240, 480))
    assert long <= 2.3 * short


@seeded
@given(unit=units)
@example(unit="🇫")
def test_finding_a_word_never_reads_what_came_before(unit):
    """A pattern that does, as `\\X` does among flags, reads a run again for each of its parts."""
    text = unit * 4
    for start in range(len(text)):
        within, alone = (
            segmentation._WORD.match(text, start),
            segmentation._WORD.match(text[start:]),
        )
        assert (within and within[0]) == (alone and alone[0])


@settings(seeded, max_examples=150)
@given(text=st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_words_and_quotations_index_the_text_in_order(text):
    bounds = [pair for one in segment(text) for pair in zip(one.starts, one.ends, strict=True)]
    for pairs in (bounds, [(span.start, span.end) for span in Quotations(text).spans]):
        edges = [0, *(edge for pair in pairs for edge in pair), len(text)]
        assert edges == sorted(edges)
    unread = set(range(len(text))).difference(*(range(*pair) for pair in bounds))
    assert {text[offset] for offset in unread} <= set(" \n\u200d\xad")
