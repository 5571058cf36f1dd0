import numpy as np
import pytest

from propaganda_detection import Document, Span
from propaganda_detection.processing.rules.evidence import SpanEvidence
from propaganda_detection.processing.rules.heuristics import RULES, RuleConstants, Rules
from propaganda_detection.processing.rules.recurrence import fit_recurrence, weigh_recurrence
from propaganda_detection.processing.rules.stacker import log_odds, technique_features
from propaganda_detection.processing.rules.tables import RuleTables

TEXT = "A witch hunt by clowns, a witch hunt."
SPANS = (Span(2, 12, "Scare"), Span(16, 22, "Insult"), Span(26, 36, "Repetition"))
ARTICLES = [Document(str(number), TEXT, SPANS) for number in range(30)]
EVIDENCE = SpanEvidence(TEXT, [Span(span.start, span.end) for span in SPANS])
OPINION = np.array([[0.2, 0.2, 0.6]] * 3)


def test_a_phrase_said_again_becomes_repetition_and_the_others_keep_their_proportions():
    weighed = weigh_recurrence(OPINION, 1, EVIDENCE, fit_recurrence(ARTICLES))
    assert weighed.argmax(axis=1).tolist() == [2, 2, 1]
    assert weighed.sum(axis=1) == pytest.approx(1)
    assert weighed[:, 2] / weighed[:, 0] == pytest.approx(3)


def test_a_sure_classifier_outweighs_the_evidence():
    sure = np.array([[0, 0, 1.0]] * 3)
    assert weigh_recurrence(sure, 1, EVIDENCE, fit_recurrence(ARTICLES))[2].argmax() == 2


def test_too_few_examples_give_no_weights():
    assert fit_recurrence(ARTICLES[1:]) == {}


def test_the_repetition_switch_turns_the_evidence_off():
    tables = RuleTables.from_documents(ARTICLES)
    labels = ["Insult", "Repetition", "Scare"]
    rules = Rules(labels=labels, tables=tables, constants=RuleConstants())
    on, off = (technique_features({"a": OPINION}, EVIDENCE, rules, own) for own in (RULES, ()))
    assert (off["log_odds:a"] == log_odds(OPINION)).all()
    assert on["log_odds:a"][2].argmax() == 1
