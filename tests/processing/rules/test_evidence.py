import re

import pytest

from propaganda_detection.processing.rules.evidence import MAX_OCCURRENCES_LISTED, SpanEvidence
from propaganda_detection.processing.rules.stems import MAX_PHRASE_STEMS, PhraseIndex, match_key
from propaganda_detection.processing.spans import Span


def evidence(marked):
    """For the spans in square brackets, which count as punctuation."""
    return SpanEvidence(marked, [Span(*match.span()) for match in re.finditer(r"\[.*?]", marked)])


@pytest.mark.parametrize(
    "phrase",
    ["ruined café", "The RUINS of a café!", "“ruining” cafe\u0301s", "ru\xadin\r\nthe café’s"],
)
def test_a_key_has_no_case_punctuation_stop_word_or_ending(phrase):
    assert match_key(phrase) == ("ruin", "café")


def test_spans_that_overlap_do_not_repeat_each_other():
    spans = [Span(0, 8), Span(4, 8), Span(13, 17)]
    assert SpanEvidence("the liar, oh liar", spans).matching_spans.tolist() == [1, 1, 2]


def test_a_key_keeps_its_order_and_words_with_a_tone():
    assert match_key("cry fire") == ("cri", "fire")


@pytest.mark.parametrize("phrase", ["", "?!", "it isn’t what they do"])
def test_stop_words_alone_have_the_empty_key(phrase):
    assert match_key(phrase) == ()


def test_spans_match_by_key_but_stop_words_match_nothing():
    found = evidence("[the liar] [Liars!] [big liar] [a liar] [it is] [it is]")
    assert found.matching_spans.tolist() == [2, 2, 0, 2, 0, 0]
    assert found.other_occurrences(4) == []


def test_occurrences_count_whether_or_not_they_are_spans():
    text = "Fake news. More faked news! It is [the fake news], fake old news, fake news"
    found = evidence(text)
    assert (found.earlier_occurrences.tolist(), found.later_occurrences.tolist()) == ([2], [1])
    others = [text[span.start : span.end] for span in found.other_occurrences(0)]
    assert others == ["Fake news", "faked news", "fake news"]


def test_a_phrase_is_not_found_across_the_ends_of_the_text():
    assert PhraseIndex("news, old old old").find(match_key("old news")) == []


def test_all_occurrences_are_counted_but_only_the_first_are_listed():
    found = evidence("[liar]" + " liar" * 500)
    assert found.later_occurrences.tolist() == [500]
    assert len(found.other_occurrences(0)) == MAX_OCCURRENCES_LISTED


@pytest.mark.parametrize(("stems", "later"), [(MAX_PHRASE_STEMS, 1), (MAX_PHRASE_STEMS + 1, 0)])
def test_a_passage_matches_spans_but_is_not_looked_for_in_the_text(stems, later):
    found = evidence(f"[{'liar ' * stems}]" * 2)
    assert (found.matching_spans[0], found.later_occurrences[0]) == (1, later)


def test_an_article_with_no_span():
    found = evidence("Plain.")
    assert found.matching_spans.shape == found.earlier_occurrences.shape == (0,)
