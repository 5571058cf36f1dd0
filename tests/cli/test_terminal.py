"""The article view for a terminal."""

import re
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from propaganda_detection.cli.terminal import highlight, one_line, wants_colour


def span(start, end, label="A"):
    return {
        "entity_group": label,
        "score": 0.5,
        "start": start,
        "end": end,
        "voice": "own",
        "speaker": None,
    }


def body(text, *spans, colour=False):
    return highlight(text, spans, colour=colour).rpartition("\n\n")[0]


def test_nested_and_touching_spans():
    spans = [span(0, 4, "Outer"), span(0, 2, "Inner"), span(4, 5, "Next")]
    assert body("abcde", *spans) == "[[ab]{Inner 0.50}cd]{Outer 0.50}[e]{Next 0.50}"


def test_spans_that_cross_can_be_told_from_nested_ones():
    assert body("abc", span(0, 2), span(1, 3, "B")) == "[1:a[b]{1: A 0.50}c]{B 0.50}"


def test_a_span_with_two_techniques_is_marked_once():
    assert body("ab", span(0, 2), span(0, 2, "B")) == "[ab]{A 0.50; B 0.50}"


@settings(max_examples=60, derandomize=True, database=None, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 5), st.integers(1, 4)), max_size=5))
def test_marks_and_colour_leave_the_text_whole(bounds):
    text, spans = "a💩 b\nc é!", [span(start, start + length) for start, length in bounds]
    plain = body(text, *spans)
    assert re.sub(r"\[(\d:)?|\]\{.*?\}", "", plain) == text
    assert re.sub(r"\x1b\[[\d;]+m", "", body(text, *spans, colour=True)) == plain


def test_colour_covers_the_span_alone():
    assert re.findall(r"\x1b\[30;43m(.*?)\x1b", body("a liar!", span(2, 6), colour=True)) == [
        "liar"
    ]


def test_an_article_or_a_label_cannot_drive_the_terminal():
    shown = body("a\x1b[2J\x07\x9b\u202eb\rc", span(0, 1, "\x1b]0;x\n"))
    assert shown == "[a]{\ufffd]0;x 0.50}\ufffd[2J\ufffd\ufffd\ufffdb\nc"
    assert one_line("a\r\nb\x1b") == "a b\ufffd"


@pytest.mark.parametrize(
    ("is_terminal", "no_colour", "term", "expected"),
    [
        (True, "", "xterm", True),
        (False, "", "xterm", False),
        (True, "1", "xterm", False),
        (True, "", "dumb", False),
    ],
)
def test_colour_is_for_terminals_that_want_it(monkeypatch, is_terminal, no_colour, term, expected):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: is_terminal)
    monkeypatch.setenv("NO_COLOR", no_colour)
    monkeypatch.setenv("TERM", term)
    assert wants_colour() is expected
