"""The paper's ablation: each member alone, then each step added to the last."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from propaganda_detection.modeling.detector import PropagandaDetector
from propaganda_detection.pipelines.detection.classification import Judge, Opinions
from propaganda_detection.pipelines.detection.identification import decode_spans, find_spans
from propaganda_detection.pipelines.evaluation.analysis import Analysis
from propaganda_detection.processing.scoring.bootstrap import interval, resampled_f1
from propaganda_detection.processing.scoring.measures import score
from propaganda_detection.processing.spans import Span

Step = tuple[str, list[list[Span]]]
# In the order of the paper's table.
_RULE_STEPS = {"seen_span": "+ seen spans", "repetition": "+ Repetition", "nesting": "+ nesting"}


def ablate(model: PropagandaDetector, analyses: Sequence[Analysis]) -> dict[str, list[Any]]:
    """Per task, each step's F1, and its paired change from the row before, with 95% intervals."""
    gold = [analysis.document.spans for analysis in analyses]
    table: dict[str, list[Any]] = {"si": [], "tc": []}
    for task, steps in (("si", _si_steps(model, analyses)), ("tc", _tc_steps(model, analyses))):
        previous = None
        for name, predicted in steps:
            articles = list(zip(gold, predicted, strict=True))
            f1, samples = score(task, articles)["f1"], resampled_f1(task, articles)
            row = {"step": name, "f1": f1, "interval": interval(samples)}
            if previous is not None and name not in model.members:
                row |= {
                    "change": f1 - previous[0],
                    "change_interval": interval(samples - previous[1]),
                }
            table[task].append(row)
            previous = f1, samples
    return table


def _si_steps(model: PropagandaDetector, analyses: Sequence[Analysis]) -> Iterator[Step]:
    taggings = [analysis.tagging for analysis in analyses]
    for name in model.taggers:
        yield name, decode_spans(model, taggings, [name])
    ensemble = "mean" if model.config.decoding == "techniques" else model.config.ensemble
    yield ensemble, decode_spans(model, taggings, model.taggers)
    yield "+ post-processing", find_spans(model, taggings)


def _tc_steps(model: PropagandaDetector, analyses: Sequence[Analysis]) -> Iterator[Step]:
    judge, given = Judge(model), [analysis.given for analysis in analyses]

    def best_only(opinions: Opinions, names: Sequence[str]) -> list[Span]:
        best = np.mean([opinions.posteriors[name] for name in names], axis=0).argmax(axis=1)
        columns = dict(zip(opinions.evidence.spans, best, strict=True))
        return [
            Span(span.start, span.end, judge.rules.labels[columns[Span(span.start, span.end)]])
            for span in opinions.request.spans
        ]

    for name in model.classifiers:
        yield name, [best_only(opinions, [name]) for opinions in given]
    yield "average", [best_only(opinions, list(model.classifiers)) for opinions in given]
    enabled: list[str] = []
    yield "+ top-n", [judge.spans(opinions, enabled, stacked=False) for opinions in given]
    for rule, name in _RULE_STEPS.items():
        enabled.append(rule)
        yield name, [judge.spans(opinions, enabled, stacked=False) for opinions in given]
    yield "+ stacker", [judge.spans(opinions) for opinions in given]
