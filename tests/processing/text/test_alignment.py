import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.ptc import read_ptc
from propaganda_detection.processing.scoring.measures import score
from propaganda_detection.processing.spans import Span
from propaganda_detection.processing.text.alignment import (
    BEGIN,
    IGNORED,
    INSIDE,
    OUTSIDE,
    pair_spans,
    spans_to_tags,
    tag_windows,
    tags_to_spans,
)

B, I, O = BEGIN, INSIDE, OUTSIDE  # noqa: E741
PIECES = [
    *["The", "liar", "it's", "e\u0301", "说", "。", "x" * 60, "👩‍👧", "</s>", "\ud83d"],
    *[" ", " ", " ", "\xa0", "\n", "\r\n\r\n", "\ufeff", "\u200b", ".", '"', "”", "-"],
]
texts = st.lists(st.sampled_from(PIECES), max_size=25).map("".join) | st.text(max_size=20)
quick = settings(max_examples=80, derandomize=True, database=None, deadline=None)


def round_trip(encoded, spans):
    return tags_to_spans(encoded, spans_to_tags(encoded, spans))


def covered(spans):
    return {offset for span in spans for offset in range(span.start, span.end)}


@pytest.mark.parametrize(
    ("spans", "tags"),
    [
        ([], [O, O, O, O]),
        ([(0, 8)], [B, I, O, O]),
        ([(14, 18)], [O, O, O, B]),
        ([(3, 9)], [O, B, O, O]),
        ([(5, 10)], [O, B, I, O]),
        ([(0, 8), (9, 18)], [B, I, B, I]),
        ([(0, 5), (6, 13)], [B, I, I, O]),
        ([(4, 8), (0, 18)], [B, I, I, I]),
        ([(3, 4)], [O, O, O, O]),
    ],
    ids=["none", "first", "last", "padded", "cut", "adjacent", "shared", "nested", "blank"],
)
def test_a_span_tags_the_words_that_it_touches(encoder, spans, tags):
    encoded = encoder.encode("the liar will ruin")
    assert spans_to_tags(encoded, [Span(*span) for span in spans]) == tags


def test_an_inside_tag_with_no_beginning_opens_a_span(encoder):
    assert tags_to_spans(encoder.encode("the liar will ruin"), [I, O, I, I]) == [
        Span(0, 3),
        Span(9, 18),
    ]


@quick
@given(text=texts, data=st.data())
def test_spans_of_whole_words_come_back_unchanged(encoder, text, data):
    encoded = encoder.encode(text)
    spans = []
    is_open = False
    for start, end in zip(encoded.starts.tolist(), encoded.ends.tolist(), strict=True):
        tag = data.draw(st.sampled_from([O, B, I]))
        if tag != O:
            spans.append(Span(spans.pop().start if tag == I and is_open else start, end))
        is_open = tag != O
    assert round_trip(encoded, spans) == spans


@quick
@given(text=texts, data=st.data())
def test_any_span_comes_back_with_all_of_its_letters(encoder, text, data):
    offset = st.integers(0, len(text))
    bounds = data.draw(st.lists(st.tuples(offset, offset), max_size=4))
    spans = [Span(min(pair), max(pair)) for pair in bounds if pair[0] != pair[1]]
    encoded = encoder.encode(text)
    found = round_trip(encoded, spans)
    assert {offset for offset in covered(spans) if text[offset].isalnum()} <= covered(found)
    assert all(covered([span]) & covered(spans) for span in found)
    assert round_trip(encoded, found) == found


@quick
@given(text=texts)
def test_windows_give_every_word_one_label(encoder, text):
    spans = [{"start": 0, "end": len(text)}]
    rows = tag_windows({"text": [text], "spans": [spans]}, encoder=encoder)
    for ids, mask, labels in zip(*rows.values(), strict=True):
        assert len(ids) == len(mask) == len(labels) <= encoder.lengths.window + 2
        assert mask == [label != IGNORED for label in labels]
        assert not mask[0] and not mask[-1]
    tags = [label for labels in rows["labels"] for label in labels if label != IGNORED]
    assert tags == [I if word else B for word in range(len(encoder.encode(text).starts))]


def test_an_article_with_no_span_stays_in_training(encoder):
    batch = {"text": ["the liarx", "the town"], "spans": [[{"start": 4, "end": 9}], []]}
    assert tag_windows(batch, encoder=encoder)["labels"] == [
        [IGNORED, O, B, IGNORED, IGNORED],
        [IGNORED, O, O, IGNORED],
    ]


def test_a_span_gets_one_row_for_each_of_its_techniques(encoder, decode):
    spans = [{"start": 0, "end": 8, "label": label} for label in ("Name", "Doubt")]
    batch = {"text": ["the town", "the liar said"], "spans": [[], spans]}
    rows = pair_spans(batch, encoder=encoder, labels=["Doubt", "Fear", "Name"])
    assert (rows["labels"], rows["span_length"]) == ([2, 0], [2, 2])
    assert list(map(decode, rows["input_ids"])) == ["<s> the liar</s></s> the liar said</s>"] * 2


def test_an_unknown_technique_is_named(encoder):
    batch = {"text": ["liar"], "spans": [[{"start": 0, "end": 4, "label": "Name"}]]}
    with pytest.raises(InputError, match=r"'Name'.*\['Doubt'\]"):
        pair_spans(batch, encoder=encoder, labels=["Doubt"])


def test_real_articles_come_back_almost_exactly(encoder, real_data):
    articles = []
    for document in read_ptc(real_data / "ptc", "dev"):
        found = round_trip(encoder.encode(document.text), document.spans)
        lost = covered(document.spans) - covered(found)
        assert not any(document.text[offset].isalnum() for offset in lost), document.id
        articles.append((document.spans, found))
    # Some gold spans end in a space or inside a word.
    assert score("si", articles)["f1"] > 0.995
