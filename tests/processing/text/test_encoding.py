from types import SimpleNamespace

import pytest
from tokenizers import Tokenizer

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.spans import Span
from propaganda_detection.processing.text.encoding import InputLengths, TextEncoder


def windows(encoder, text):
    return list(encoder.windows(encoder.encode(text)))


def pair(encoder, text, phrase):
    start = text.index(phrase)
    return encoder.span_pair(encoder.encode(text), Span(start, start + len(phrase)))


def test_a_window_takes_as_many_whole_sentences_as_fit(encoder, decode):
    text = "The liar will ruin us. The fool said. The town will ruin the liar."
    assert [decode(window.input_ids) for window in windows(encoder, text)] == [
        "<s> The liar will ruin us. The fool said.</s>",
        "<s> The town will ruin the liar.</s>",
    ]


def test_only_the_first_subword_of_a_word_is_marked(encoder, decode):
    (window,) = windows(encoder, "the liarxq will")
    marked = zip(window.input_ids, window.first_subword_mask, strict=True)
    assert [(decode([token]), first) for token, first in marked] == [
        ("<s>", False),
        (" the", True),
        (" liar", True),
        ("x", False),
        ("q", False),
        (" will", True),
        ("</s>", False),
    ]


def test_words_that_share_a_token_count_as_one(encoder):
    text = 'ruin us."'
    encoded = encoder.encode(text)
    words = [text[start:end] for start, end in zip(encoded.starts, encoded.ends, strict=True)]
    assert words == ["ruin", "us", '."']


@pytest.mark.parametrize(
    "text", [" the" * 2000 + " liar", " The liar said." * 600], ids=["unbroken", "sentences"]
)
def test_nothing_is_truncated(encoder, decode, text):
    assert "".join(decode(window.input_ids[1:-1]) for window in windows(encoder, text)) == text


def test_a_word_longer_than_a_window_has_one_to_itself(encoder):
    found = windows(encoder, f"the liar{'x' * 100_000} said")
    assert [(w.first, w.last, len(w.input_ids)) for w in found] == [
        (0, 1, 3),
        (1, 2, 14),
        (2, 3, 3),
    ]


@pytest.mark.parametrize("text", ["", " \n", "\ufeff"])
def test_a_blank_text_has_no_window(encoder, text):
    assert windows(encoder, text) == []


def test_special_tokens_in_the_text_are_ordinary_text(encoder, decode):
    ids = encoder.encode("a <mask> or </s><s><pad>").token_ids.tolist()
    assert decode(ids) == " a <mask> or </s><s><pad>"
    assert not {0, 1, 2, 3} & set(ids)


def test_a_span_is_paired_with_its_own_sentence(encoder, decode):
    found = pair(encoder, "The town said. The liar will ruin us. The fool said.", "will ruin")
    assert decode(found["input_ids"]) == "<s> will ruin</s></s> The liar will ruin us.</s>"
    assert found["span_length"] == 2


def test_a_span_over_two_sentences_is_paired_with_both(tokenizer, decode):
    found = pair(TextEncoder(tokenizer), "The town. The liar. The fool. The lie.", "liar. The")
    assert decode(found["input_ids"]) == "<s> liar. The</s></s> The liar. The fool.</s>"


@pytest.mark.parametrize(
    ("before", "after", "context"),
    [
        (0, 20, " liar will and and and and"),
        (20, 20, " the the liar will and and"),
        (20, 0, " the the the the liar will"),
    ],
)
def test_a_long_sentence_keeps_the_part_around_the_span(encoder, decode, before, after, context):
    found = pair(encoder, " the" * before + " liar will" + " and" * after, "liar will")
    assert decode(found["input_ids"]) == f"<s> liar will</s></s>{context}</s>"


def test_a_long_span_keeps_both_ends_and_its_true_length(encoder, decode):
    text = "The liar" + " and" * 50 + " the fool"
    found = pair(encoder, text, text)
    assert decode(found["input_ids"]).startswith("<s> The liar and and and and the fool</s>")
    assert found["span_length"] == 54


@pytest.mark.parametrize("text", ["  ", "  liar", "liar  ", "the  liar", "The liar.  The fool."])
def test_a_span_of_spaces_is_a_valid_input(encoder, decode, text):
    found = pair(encoder, text, "  ")
    assert decode(found["input_ids"]).startswith("<s></s></s>")
    assert found["span_length"] == 0


def test_the_callers_tokenizer_keeps_its_settings_and_they_do_not_apply(tokenizer, decode):
    backend = Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
    backend.enable_truncation(2)
    backend.enable_padding(length=9)
    own = SimpleNamespace(cls_token_id=0, sep_token_id=2, backend_tokenizer=backend)
    encoded = TextEncoder(own, InputLengths()).encode("the liar will ruin")
    assert decode(encoded.token_ids) == " the liar will ruin"
    assert (backend.truncation["max_length"], backend.padding["length"]) == (2, 9)


def test_a_tokenizer_of_another_family_is_refused():
    with pytest.raises(InputError, match="RoBERTa or BERT"):
        TextEncoder(SimpleNamespace(cls_token_id=None, sep_token_id=None))
