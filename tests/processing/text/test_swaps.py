import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from propaganda_detection.processing.spans import Span
from propaganda_detection.processing.text.swaps import swap_names


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Trump's Republicans beat Obama.", "Obama's Democrats beat Trump."),
        ("Donald Trump met Hillary Clinton.", "Barack Obama met Sarah Palin."),
        ("An Islamic school, a Syrian town", "A Christian school, an Egyptian town"),
        ("a Russian and an anti-Muslim Israeli", "a Ukrainian and an anti-Christian Iranian"),
        ("A trumpet, Indiana and china cups", "A trumpet, Indiana and china cups"),
        ("Donald\r\nTrump of North\u00a0Korea", "Barack Obama of South Korea"),
        ("TRUMP: the U.S. is the GOP's", "OBAMA: the U.K. is the Democratic Party's"),
        ("Latin America, New\nMexico, the U.S.A.", "Latin America, New\nMexico, the U.S.A."),
        ("an\nIsraeli, a\nSyrian", "an\nIranian, an\nEgyptian"),
    ],
)
def test_names_become_their_counterparts(text, expected):
    assert swap_names(text).text == expected


def test_labels_follow_their_words():
    text = "Iran said the crooked Democrats lied, as ever."
    spans = (Span(14, 31, "Insult"), Span(32, 36, "Doubt"), Span(24, 27, "Part"))
    swapped = swap_names(text)
    words = [swapped.text[s.start : s.end] for s in (*map(swapped.moved, spans), *swapped.after)]
    assert words == ["crooked Republicans", "lied", "Republicans", "Israel", "Republicans"]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(
    st.lists(st.sampled_from(["Trump", "a", "Syrian", "Jews", "said", "é", "China"]), max_size=12)
)
def test_each_word_moves_to_the_word_in_its_place(words):
    swapped, start, moved = swap_names(" ".join(words)), 0, []
    for word in words:
        span = swapped.moved(Span(start, start + len(word)))
        moved.append(swapped.text[span.start : span.end])
        start += len(word) + 1
    assert moved == swapped.text.split()
