import numpy as np
import pytest

from propaganda_detection.processing.decoding.passages import missed_passages
from propaganda_detection.processing.spans import Span

TEXT = "aa bb cc dd ee ff"
PLAIN, OPENS, GOES_ON = [1, 0, 0], [0.4, 0.6, 0], [0.4, 0, 0.6]


@pytest.fixture
def passages(encoder):
    def find(tags, found=(), text=TEXT):
        covering = {"A": np.full(len(tags), 0.3), "B": np.full(len(tags), 0.4)}
        tags = np.array(tags, float).reshape(-1, 3)
        return missed_passages(text, encoder.encode(text), tags, covering, found)

    return find


def test_a_likely_passage_gets_its_likeliest_technique(passages):
    assert passages([PLAIN, OPENS, GOES_ON, GOES_ON, PLAIN, PLAIN]) == [Span(3, 11, "B")]


def test_an_unlikely_one_and_an_empty_text_give_nothing(passages):
    assert passages([PLAIN, [0.7, 0.3, 0], [0.7, 0, 0.3], PLAIN, PLAIN, PLAIN]) == []
    assert passages([], text="") == []


def test_it_is_added_only_if_found_spans_mostly_miss_it(passages):
    tags = [OPENS, GOES_ON, GOES_ON, GOES_ON, PLAIN, PLAIN]
    assert passages(tags, [Span(3, 5, "A")]) == [Span(0, 11, "B")]
    assert passages(tags, [Span(3, 11, "A")]) == []


def test_punctuation_at_its_ends_does_not_count_as_missed(passages):
    tags = [PLAIN, OPENS, GOES_ON]
    assert passages(tags, text="A traitor!") == [Span(2, 9, "B")]
    assert passages(tags, [Span(2, 9, "A")], text="A traitor!") == []


def test_it_ends_with_its_sentence_and_before_a_likely_beginning(passages):
    two_spans = passages([OPENS, GOES_ON, GOES_ON] * 2)
    two_sentences = passages([OPENS, *[GOES_ON] * 5], text="Aa bb. Dd ee.")
    assert two_spans == [Span(0, 8, "B"), Span(9, 17, "B")]
    assert two_sentences == [Span(0, 5, "B"), Span(7, 12, "B")]


def test_faint_words_around_a_strong_passage_stay_out(passages):
    tags = [[0.9, 0, 0.1], [0.9, 0, 0.1], [0.1, 0.4, 0.5], [0.1, 0, 0.9], [0.94, 0, 0.06], PLAIN]
    assert passages(tags) == [Span(6, 11, "B")]


def test_passages_lie_in_order_and_never_overlap(passages):
    random = np.random.default_rng(0)
    for _ in range(50):
        tags = random.dirichlet([0.6, 0.1, 0.4], size=60)
        spans = passages(tags, text=" ".join([TEXT] * 10))
        edges = [edge for span in spans for edge in (span.start, span.end)]
        assert spans
        assert edges == sorted(set(edges))
