import evaluate
import pytest

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.scoring.measures import score
from propaganda_detection.processing.scoring.metrics import PropagandaMetric
from propaganda_detection.processing.spans import Span

GOLD = [[{"start": 0, "end": 4, "label": "A"}], []]
PERFECT = {"precision": 1, "recall": 1, "f1": 1}


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(evaluate.config, "HF_METRICS_CACHE", tmp_path)
    return tmp_path


@pytest.mark.parametrize("task", ["si", "tc", "flc"])
def test_the_metric_equals_the_measure_and_leaves_no_file(corpora, cache, task):
    metric = PropagandaMetric(task)
    assert isinstance(metric, evaluate.Metric)
    for articles in corpora[:12]:
        gold, predicted = ([article[side] for article in articles] for side in (0, 1))
        assert metric.compute_spans(predictions=predicted, references=gold) == score(task, articles)
    assert [path for path in cache.rglob("*") if path.is_file()] == []


def test_batches_and_single_articles_add_up():
    metric = PropagandaMetric("flc")
    metric.add_batch(predictions=[[], []], references=GOLD)
    metric.add(prediction=GOLD[0], reference=GOLD[0])
    assert metric.compute() == {"precision": 1, "recall": 0.5, "f1": pytest.approx(2 / 3)}


def test_si_needs_no_techniques():
    metric, spans = PropagandaMetric("si"), [[Span(0, 4)], []]
    assert metric.compute_spans(predictions=spans, references=spans) == PERFECT
    assert metric.compute(predictions=[[{"start": 0, "end": 4}], []], references=GOLD) == PERFECT


def test_the_pipelines_results_are_scored_as_they_are():
    found = [[{"entity_group": "A", "score": 0.9, "word": "liar", "start": 0, "end": 4}], []]
    metric = PropagandaMetric("flc")
    assert metric.compute(predictions=found, references=GOLD) == PERFECT
    metric.add(prediction=found[0], reference=GOLD[0])
    assert metric.compute() == PERFECT


@pytest.mark.parametrize(
    ("predictions", "message"),
    [
        (GOLD[0], "one list of spans per article"),
        ([[(0, 4)], []], "one list of spans per article"),
        ([[{"start": 0, "end": 4}], []], "FLC needs a label"),
        ([[{"start": 4, "end": 0, "label": "A"}], []], "start before its end"),
        (GOLD[:1], "1 predicted and 2 gold articles"),
    ],
)
def test_bad_input_names_the_cause(predictions, message):
    with pytest.raises(InputError, match=message):
        PropagandaMetric("flc").compute(predictions=predictions, references=GOLD)


def test_an_unknown_task_is_refused():
    with pytest.raises(InputError, match="si, tc, flc, not 'ner'"):
        PropagandaMetric("ner")
