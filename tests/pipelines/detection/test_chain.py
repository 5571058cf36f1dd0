"""The steps between the members' outputs and the result, on outputs that the test sets."""

from types import SimpleNamespace

import numpy as np
import pytest

from propaganda_detection import Document, Span
from propaganda_detection.modeling.detector_config import PropagandaDetectorConfig
from propaganda_detection.pipelines.detection.classification import Opinions, Request
from propaganda_detection.pipelines.detection.identification import Article, Tagging, find_spans
from propaganda_detection.processing.rules.evidence import SpanEvidence
from propaganda_detection.processing.rules.tables import RuleTables

LABELS = ["Doubt", "Insult", "Repetition"]


def tagging(detect, text, **tags):
    emissions = {
        name.replace("_", "-"): [50 * np.eye(3, dtype="float32")[["OBI".index(t) for t in path]]]
        for name, path in tags.items()
    }
    probabilities = {name: windows[0] / 50 for name, windows in emissions.items()}
    return Tagging(Article(text, detect.encoder.encode(text)), emissions, probabilities)


@pytest.mark.parametrize("decoding", ["viterbi", "marginals"])
def test_the_seeds_spans_are_joined_then_tidied(tiny_detect, monkeypatch, decoding):
    monkeypatch.setattr(tiny_detect.model.config, "decoding", decoding)
    text = 'a b c , d " e " f'.replace('" e "', '"e"')
    both = tagging(tiny_detect, text, si_1="BIOOOOBOO", si_2="OBIIOOOOO")
    (spans,) = find_spans(tiny_detect.model, [both])
    assert [text[span.start : span.end] for span in spans] == ["a b c", '"e"']


@pytest.mark.parametrize(
    ("ensemble", "threshold", "expected"),
    [("union", 0.9, ["a b c"]), ("mean", 0.5, ["b"]), ("mean", 0.49, ["a b c"])],
)
def test_a_mean_ensemble_needs_more_than_one_tagger(
    tiny_detect, monkeypatch, ensemble, threshold, expected
):
    monkeypatch.setattr(tiny_detect.model.config, "ensemble", ensemble)
    monkeypatch.setattr(tiny_detect.model.config, "word_threshold", threshold)
    both = tagging(tiny_detect, "a b c d", si_1="BIOO", si_2="OIIO")
    (spans,) = find_spans(tiny_detect.model, [both])
    assert ["a b c d"[span.start : span.end] for span in spans] == expected


@pytest.mark.parametrize(("floor", "expected"), [(0.5, ["a b", "d"]), (0.51, ["a b"])])
def test_a_span_needs_one_word_that_reaches_the_span_threshold(
    tiny_detect, monkeypatch, floor, expected
):
    monkeypatch.setattr(tiny_detect.model.config, "span_threshold", floor)
    both = tagging(tiny_detect, "a b c d", si_1="BIOB", si_2="OBOO")
    (spans,) = find_spans(tiny_detect.model, [both])
    assert ["a b c d"[span.start : span.end] for span in spans] == expected


@pytest.fixture
def judge(tiny_detect):
    """The pipeline's last step, for a model with a Repetition label and known tables."""
    seen = Document("1", "traitors", (Span(0, 8, "Insult"),))
    model = SimpleNamespace(
        config=PropagandaDetectorConfig(id2label=dict(enumerate(LABELS))),
        tables=RuleTables.from_documents([seen]),
        stacker={"given": {"log_odds:only": -1.0}},
    )

    def run(text, spans, posteriors, **options):
        spans = [Span(*span) for span in spans]
        request = Request(Article(text, tiny_detect.encoder.encode(text)), spans)
        opinions = Opinions(request, SpanEvidence(text, spans), {"only": np.array(posteriors)})
        postprocess = type(tiny_detect).postprocess
        return postprocess(SimpleNamespace(model=model), [opinions], **options)[0]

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
    on = judge(text, spans, posteriors, stacker=False)[0]
    off = judge(text, spans, posteriors, stacker=False, **{rule: False})[0]
    assert (on["entity_group"], on["rule"]) == (with_rule, rule)
    assert (off["entity_group"], off["rule"]) == ("Doubt", None)


def test_a_repetition_points_to_its_other_occurrences(judge):
    text, posteriors = "lies, the lie, more lies", [[0.5, 0.2, 0.3]] * 2
    first, _ = judge(text, [(0, 4), (6, 13)], posteriors, stacker=False)
    assert first["occurrences"] == [[10, 13], [20, 24]]


def test_the_stacker_has_the_last_word(judge):
    (span,) = judge("odd", [(0, 3)], [[0.7, 0.1, 0.2]])
    assert (span["entity_group"], span["score"]) == ("Insult", 0.9)
