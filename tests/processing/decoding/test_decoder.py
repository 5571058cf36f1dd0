"""The steps between the members' outputs and the result, on outputs that the test sets."""

import numpy as np
import pytest

from propaganda_detection.pipelines.detection.reading import Describer
from propaganda_detection.processing.decoding.crf import Crf
from propaganda_detection.processing.decoding.decoder import Decoder
from propaganda_detection.processing.decoding.judge import STEPS
from propaganda_detection.processing.decoding.scores import SpanScores, WordScores, places_of
from propaganda_detection.processing.rules.tables import RuleTables
from propaganda_detection.processing.spans import Document, Span

LABELS = ["Doubt", "Insult", "Repetition"]
DECODER = Decoder(
    labels=LABELS,
    tables=RuleTables.from_documents([Document("1", "traitors", (Span(0, 8, "Insult"),))]),
    stackers={"given": {"log_odds:only": -1.0}, "found": {"log_odds:only": 1.0}},
).with_settings(whole_spans=False, clause_ends=False)
# The chances of O, B and I. A small letter is an even bet.
TAGS = {"O": [1, 0, 0], "B": [0, 1, 0], "I": [0, 0, 1], "b": [0.5, 0.5, 0]}


@pytest.fixture
def scored(encoder):
    def make(text, *paths, **covering):
        emissions = {
            f"si-{number}": np.log(np.array([TAGS[tag] for tag in path]).reshape(-1, 3) + 1e-30)
            for number, path in enumerate(paths)
        }
        encoded = encoder.encode(text)
        return WordScores(
            text=text,
            encoded=encoded,
            window_edges=np.unique([0, len(encoded.starts)]),
            emissions=emissions,
            crfs=dict.fromkeys(emissions, Crf(np.zeros(3), np.zeros((3, 3)), np.zeros(3))),
            covering={label: np.array(own, float) for label, own in covering.items()},
        )

    return make


def found(words, **settings):
    return [words.text[s.start : s.end] for s in DECODER.with_settings(**settings).find(words)]


@pytest.mark.parametrize("decoding", ["viterbi", "marginals"])
def test_the_seeds_spans_are_joined_then_tidied(scored, decoding):
    words = scored('a b c , d "e" f', "BIOOOOBOO", "OBIIOOOOO")
    assert found(words, decoding=decoding) == ["a b c", '"e"']


@pytest.mark.parametrize(
    ("ensemble", "threshold", "expected"),
    [("union", 0.9, ["a b c"]), ("mean", 0.51, ["b"]), ("mean", 0.49, ["a b c"])],
)
def test_a_mean_ensemble_needs_more_than_one_tagger(scored, ensemble, threshold, expected):
    words = scored("a b c d", "BIOO", "OIIO")
    assert found(words, ensemble=ensemble, word_threshold=threshold) == expected


@pytest.mark.parametrize(("floor", "expected"), [(0.49, ["a b", "d"]), (0.51, ["a b"])])
def test_a_span_needs_one_word_that_reaches_the_span_threshold(scored, floor, expected):
    assert found(scored("a b c d", "BIOB", "OBOO"), span_threshold=floor) == expected


def test_each_technique_has_its_own_spans_and_a_likely_beginning_parts_them(scored):
    words = scored("aa bb cc dd ee ff", "BIIIBO", A=[1, 1, 0, 1, 1, 1], B=[0, 1, 1, 0, 0, 0])
    spans = DECODER.with_settings(decoding="techniques").find(words)
    assert spans == [Span(0, 5, "A"), Span(3, 8, "B"), Span(9, 11, "A"), Span(12, 14, "A")]


@pytest.fixture
def judge(scored):
    def run(text, spans, posteriors, *, off=()):
        spans = [Span(*span) for span in spans]
        case = DECODER.given_case(text, spans, SpanScores(spans, {"only": np.array(posteriors)}))
        return Describer(DECODER, scored(text), case, set(STEPS) - set(off)).spans()

    return run


@pytest.mark.parametrize(
    ("rule", "text", "spans", "posteriors", "with_rule"),
    [
        ("repetition", "lies, the lie", [(0, 4), (6, 13)], [[0.9, 0.09, 0.01]] * 2, "Repetition"),
        ("seen_span", "a traitor", [(0, 9)], [[0.6, 0.4, 0.0]], "Insult"),
        ("nesting", "odd fool", [(4, 8), (0, 8)], [[0.6, 0.4, 0.0], [1.0, 0.0, 0.0]], "Insult"),
    ],
)
def test_a_rule_is_named_when_it_decides_and_can_be_switched_off(
    judge, rule, text, spans, posteriors, with_rule
):
    on = judge(text, spans, posteriors, off=["stacker"])[0]
    off = judge(text, spans, posteriors, off=["stacker", rule])[0]
    assert (on["entity_group"], on["rule"]) == (with_rule, rule)
    assert (off["entity_group"], off["rule"]) == ("Doubt", None)


def test_a_repetition_points_to_its_other_occurrences(judge):
    text, posteriors = "lies, the lie, more lies", [[0.5, 0.2, 0.3]] * 2
    first, _ = judge(text, [(0, 4), (6, 13)], posteriors, off=["stacker"])
    assert first["occurrences"] == [[10, 13], [20, 24]]


def test_the_stacker_has_the_last_word(judge):
    (span,) = judge("odd", [(0, 3)], [[0.7, 0.1, 0.2]])
    assert (span["entity_group"], span["score"]) == ("Insult", 0.9)


def described(words, **settings):
    decoder = DECODER.with_settings(**settings)
    spans = decoder.find(words)
    places = places_of(spans)
    posteriors = {"only": np.tile([0.1, 0.8, 0.1], (len(places), 1))}
    case = decoder.found_case(words, spans, SpanScores(places, posteriors))
    return Describer(decoder, words, case, STEPS)


def test_every_sentence_is_scored_from_its_words_even_if_no_span_survives(scored):
    words = scored('Calm here. Odd fool. "Big liar."', "OOO" + "ObO" + "OBIO")
    describer = described(words, word_threshold=0.9)
    assert [span["word"] for span in describer.spans()] == ["Big liar"]
    assert [(s["word"], round(s["score"], 1), s["quoted"]) for s in describer.sentences()] == [
        ("Calm here.", 0.0, False),
        ("Odd fool.", 0.5, False),
        ('"Big liar."', 1.0, True),
    ]
    assert describer.sentences()[2]["entity_group"] == "Insult"


@pytest.mark.parametrize("threshold", [0.1, 0.9])
def test_a_rate_is_the_expected_count_and_two_labels_on_one_place_count_once(scored, threshold):
    both = {"Doubt": [1] * 9, "Insult": [1] * 9, "Repetition": [0] * 9}
    words = scored('An odd fool. "Big liar" indeed', "OObO" + "OBIOO", **both)
    article = described(words, decoding="techniques", span_threshold=threshold).article()
    assert article["words"] == 6
    counts = {key: article[key] * 6 / 1000 for key in ("rate", "own_rate", "quoted_rate")}
    assert counts == pytest.approx({"rate": 1.5, "own_rate": 0.5, "quoted_rate": 1}, abs=0.02)
    half = article["rate"] / 2
    assert article["techniques"] == pytest.approx({"Doubt": half, "Insult": half, "Repetition": 0})


@pytest.mark.parametrize(
    ("text", "curve", "crossing", "whole"),
    [
        (
            "We will follow two rules : buy",
            "9999400",
            "We will follow two",
            "We will follow two rules",
        ),
        ("They ruin us and they lie", "999990", "They ruin us and they", "They ruin us"),
        ("They ruin us and they lie", "888900", "They ruin us and", "They ruin us"),
        ("He sold out voters then", "09900", "sold out", "sold out"),
        ("Stop the lies we told", "99900", "Stop the lies", "Stop the lies"),
        ("We ruin them . Rain fell", "999444", "We ruin them", "We ruin them"),
    ],
)
def test_a_span_ends_where_a_reader_would_end_it(scored, text, curve, crossing, whole):
    words = scored(text, "I" * len(curve), Doubt=[int(digit) / 10 for digit in curve])
    settings = {"decoding": "techniques", "word_threshold": 0.5, "whole_spans": True}
    for clause_ends, expected in [(False, crossing), (True, whole)]:
        assert found(words, clause_ends=clause_ends, **settings) == [expected]
