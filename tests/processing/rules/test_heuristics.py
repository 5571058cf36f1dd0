import numpy as np
import pytest

from propaganda_detection.processing.rules.evidence import SpanEvidence
from propaganda_detection.processing.rules.heuristics import RULES, RuleConstants, Rules
from propaganda_detection.processing.rules.tables import RuleTables
from propaganda_detection.processing.spans import Document, Span

LABELS = ["Fear", "Name", "Repetition"]
NESTED = SpanEvidence("the fool will ruin us", [Span(0, 21), Span(4, 8)])
# In training, "liar" was a Name inside a span of Fear.
TABLES = RuleTables.from_documents(
    [Document("1", "the liar will hurt us", (Span(0, 21, "Fear"), Span(4, 8, "Name")))]
)


def apply(enabled, evidence, scores, labels=LABELS, tables=TABLES, **constants):
    rules = Rules(labels=labels, tables=tables, constants=RuleConstants(**constants))
    return rules.apply(np.array(scores, float), evidence, enabled).tolist()


def repeated(word, times):
    step = len(word) + 1
    spans = [Span(n * step, n * step + len(word)) for n in range(times)]
    return SpanEvidence(f"{word} " * times, spans)


def after_repetition(word, times, chance, **constants):
    scores = [[1 - chance, 0, chance]] * times
    return apply(["repetition"], repeated(word, times), scores, **constants)[0]


@pytest.mark.parametrize(("times", "chance"), [(3, 0.0), (4, 0.0), (2, 0.0011)])
def test_a_repeated_span_becomes_repetition_and_keeps_its_runner_up(times, chance):
    fear, _, repetition = after_repetition("fool", times, chance)
    assert repetition > fear == 1 - chance


@pytest.mark.parametrize(
    ("times", "chance", "result"), [(2, 0.001, 0.001), (1, 0.9899, 0.0), (1, 0.99, 0.99)]
)
def test_repetition_at_its_thresholds(times, chance, result):
    assert after_repetition("fool", times, chance) == [1 - chance, 0, result]


def test_stop_words_are_never_a_repetition():
    assert after_repetition("they", 3, 0.75) == [0.25, 0, 0]


def test_the_repetition_thresholds_are_settings():
    assert after_repetition("fool", 2, 0.25, one_match_threshold=0.25)[2] == 0.25
    assert after_repetition("fool", 1, 0.25, no_match_threshold=0.25)[2] == 0.25


def test_the_repetition_rule_needs_a_label_of_that_name():
    scores = [[0.75, 0.25]] * 3
    assert apply(RULES, repeated("fool", 3), scores, ["Fear", "Name"]) == scores
    assert np.argmax(apply(RULES, repeated("fool", 3), scores, ["Fear", "REPETITION"])[0]) == 1


@pytest.mark.parametrize(
    ("word", "constants", "name"),
    [("Liars!", {}, 0.75), ("Liars!", {"seen_boost": 0.25}, 0.5), ("fool", {}, 0.25)],
)
def test_a_seen_span_boosts_its_technique(word, constants, name):
    scores = apply(["seen_span"], repeated(word, 1), [[0.5, 0.25, 0.25]], **constants)
    assert scores == [[0.5, name, 0.25]]


def test_repetition_beats_a_certain_and_boosted_technique():
    scores = apply(RULES, repeated("liar", 3), [[0, 1, 0]] * 3)
    assert np.argmax(scores, axis=1).tolist() == [2, 2, 2]


def test_a_nesting_from_training_is_left_alone():
    scores = [[0.9, 0.1, 0], [0.4, 0.6, 0]]
    assert apply(["nesting"], NESTED, scores) == scores


@pytest.mark.parametrize(
    ("scores", "result"),
    [
        ([[0.1, 0.9, 0], [0.6, 0.4, 0]], [[0.1, 0.9, 0], [0, 0.4, 0]]),
        ([[0.4, 0.6, 0], [0.9, 0.1, 0]], [[0.4, 0, 0], [0.9, 0.1, 0]]),
    ],
    ids=["inner", "outer"],
)
def test_the_same_nesting_reversed_costs_the_weaker_span_its_technique(scores, result):
    assert apply(["nesting"], NESTED, scores) == result
    listed_inner_first = SpanEvidence("the fool will ruin us", NESTED.spans[::-1])
    assert apply(["nesting"], listed_inner_first, scores[::-1]) == result[::-1]


@pytest.mark.parametrize(
    ("runner_up", "constants", "best"),
    [(0.25, {}, 0), (0.2499, {}, 0.5), (0.125, {"nesting_factor": 4}, 0)],
)
def test_the_best_score_may_drop_by_half_and_no_more(runner_up, constants, best):
    scores = apply(["nesting"], NESTED, [[0, 1, 0], [0.5, runner_up, 0]], **constants)
    assert scores[1] == [best, runner_up, 0]


def test_spans_that_only_overlap_are_not_nested():
    crossing = SpanEvidence("the fool will ruin us", [Span(0, 13), Span(9, 21)])
    scores = [[0.1, 0.9, 0], [0.6, 0.4, 0]]
    assert apply(["nesting"], crossing, scores) == scores


def test_nesting_sees_the_boosted_scores():
    evidence = SpanEvidence("the liar will ruin us", [Span(0, 21), Span(4, 8)])
    scores = [[1, 0, 0], [0.625, 0.375, 0]]
    assert apply(["nesting"], evidence, scores)[1] == [0, 0.375, 0]
    assert apply(RULES, evidence, scores)[1] == [0.625, 0.875, 0]


def test_one_technique_alone_survives_nesting():
    assert apply(RULES, NESTED, [[1], [1]], ["Fear"], RuleTables()) == [[1], [1]]


def test_rules_can_be_off_and_never_change_their_input():
    rules = Rules(labels=LABELS, tables=TABLES, constants=RuleConstants())
    scores = np.full((3, 3), 0.25)
    assert (rules.apply(scores, repeated("liar", 3), RULES) != 0.25).any()
    assert (rules.apply(scores, repeated("liar", 3), ()) == 0.25).all()
