"""What is repaired, what is dropped, and how that is told."""

import pytest

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.annotations import read_corpus
from propaganda_detection.processing.spans import Document, Span

GOOD = {"start": 0, "end": 1, "label": "Good"}


@pytest.mark.parametrize(
    ("text", "start", "stored", "right"),
    [
        ("a liar and a liar", 3, "liar", 2),
        ("a familiar face, a liar", 90, "liar", 19),
        ("💩💩 no no no", 8, "no", 6),
        ("a\r\n\r\nno no no", 6, "no", 8),
        ("a\n\nno no no", 8, "no", 6),
        ("a big\nliar", 0, "big liar", 2),
    ],
)
def test_a_span_moves_to_its_stored_text(text, start, stored, right):
    span = {"start": start, "end": start + len(stored), "label": "L", "word": stored}
    corpus = read_corpus([{"text": text, "spans": [span]}])
    assert corpus.documents[0].spans == (Span(right, right + len(stored), "L"),)
    assert [problem.kind for problem in corpus.problems] == ["span moved to its stored text"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"start": 7, "end": 10, "word": "liar"}, "stored text"),
        ({"word": "fool"}, "stored text"),
        ({"start": 6, "end": 2}, "reversed"),
        ({"start": -1}, "outside"),
        ({"end": 18}, "outside"),
        ({"end": 2}, "empty"),
        ({"start": 1, "end": 2}, "blank"),
        ({"start": 2.5}, "whole numbers"),
        ({"start": True}, "whole numbers"),
        ({"end": None}, "whole numbers"),
        ({"label": " "}, "label"),
        ({"label": 3}, "label"),
        ({"label": "\ud83d"}, "half of a character"),
        (GOOD, "duplicate"),
    ],
)
def test_a_bad_span_is_dropped_and_named(change, cause):
    spans = [GOOD, {"start": 2, "end": 6, "label": "L"} | change]
    corpus = read_corpus([{"text": "a liar and a liar", "spans": spans}])
    assert corpus.documents[0].spans == (Span(0, 1, "Good"),)
    (problem,) = corpus.problems
    assert problem.where == "index 0"
    assert cause in problem.kind


def test_offsets_from_a_spreadsheet():
    corpus = read_corpus([{"text": "a liar", "spans": [{"start": 2.0, "end": "6", "label": "L "}]}])
    assert corpus.documents[0].spans == (Span(2, 6, "L"),)


@pytest.mark.parametrize(
    "row",
    [
        {"text": "liar", "spans": [{"start": 0, "end": 9, "label": "L"}]},
        {"text": "liar", "spans": ["liar"]},
        {"text": "liar", "spans": "[]"},
        {"text": "liar", "spans": None},
        {"text": "liar"},
        {"text": " ", "spans": []},
        {"text": None, "spans": []},
        {"text": "cut \ud83d", "spans": []},
        {"text": "liar", "spans": [], "error": "too long"},
        None,
    ],
)
def test_a_bad_row_is_not_taught_as_free_of_propaganda(row):
    corpus = read_corpus([Document("good", "Plain."), row])
    assert corpus.documents == [Document("good", "Plain.")]
    assert {problem.where for problem in corpus.problems} == {"index 1"}


def test_ids_become_unique():
    ids = ["a", "a", "a~2", "a", None, "5"]
    corpus = read_corpus([Document(id, f"Text {n}") for n, id in enumerate(ids)])
    assert [document.id for document in corpus.documents] == ["a", "a~3", "a~2", "a~4", "5", "5~2"]
    assert len(corpus.problems) == 3


def test_an_id_with_half_of_a_character_can_still_be_written():
    assert read_corpus([Document("a\udca9", "Text")]).documents[0].id == "a\\udca9"


def test_a_repeated_text_is_pointed_out():
    corpus = read_corpus([Document("a", "Same."), Document("b", "Same.")])
    assert len(corpus.documents) == 2
    assert list(map(str, corpus.problems)) == [
        "index 1: article kept, another has the same text (index 0)"
    ]


@pytest.mark.parametrize("order", [1, -1])
def test_a_prediction_never_replaces_a_correction(order):
    corrected = {"id": 1, "text": "a liar", "spans": [GOOD]}
    predicted = {"id": 1, "text": "a liar", "spans": [], "format_version": 1}
    corpus = read_corpus([corrected, predicted][::order])
    assert corpus.documents == [Document("1", "a liar", (Span(0, 1, "Good"),))]
    assert "model-labelled" not in corpus.summary()


def test_the_summary_counts_every_problem_and_shows_the_first():
    corpus = read_corpus([{"text": "a liar", "spans": [GOOD]}, *[{"text": "Unread."}] * 1200])
    assert corpus.summary().splitlines() == [
        "Read 1 article, 1 span, 1 label (dataset)",
        "  article dropped, nobody labelled it: 1,200",
        "    index 1: no 'spans'",
        "    index 2: no 'spans'",
    ]


def test_nothing_usable_is_an_error_with_the_reasons():
    with pytest.raises(InputError, match=r"labelled article\. Span .*text: 1 \(.*\)\. Article "):
        read_corpus([Document("a", "liar", (Span(0, 9, "L"),))])


@pytest.mark.parametrize(
    ("text", "word", "warned"),
    [("a  liar", None, True), ("a  liar", "lia", False), ("部长说了谎话吗", None, False)],
)
def test_a_span_that_cuts_a_word_is_pointed_out_unless_its_text_is_stored(text, word, warned):
    span = {"start": 3, "end": 6, "label": "L", "word": word}
    corpus = read_corpus([{"text": text, "spans": [span]}])
    assert corpus.documents[0].spans == (Span(3, 6, "L"),)
    assert ("it cuts a word: the text may have changed" in corpus.summary()) == warned
