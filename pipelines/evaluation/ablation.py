"""The paper's ablation: each member alone, then each step added to the last."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from propaganda_detection.pipelines.detection.chain import Outputs
from propaganda_detection.processing.decoding.decoder import Decoder
from propaganda_detection.processing.decoding.judge import Case
from propaganda_detection.processing.scoring.bootstrap import interval, resampled_f1
from propaganda_detection.processing.scoring.measures import score
from propaganda_detection.processing.spans import Document, Span

# In the order of the paper's table.
_TC_STEPS = {
    "seen_span": "+ seen spans",
    "repetition": "+ Repetition",
    "nesting": "+ nesting",
    "stacker": "+ stacker",
}


class _Step(NamedTuple):
    name: str
    spans: list[list[Span]]
    is_member: bool = False


def ablate(
    decoder: Decoder, documents: Sequence[Document], outputs: Sequence[Outputs]
) -> dict[str, list[Any]]:
    """Per task, each step's F1, and its paired change from the row before, with 95% intervals."""
    gold = [document.spans for document in documents]
    cases = [
        decoder.given_case(document.text, document.spans, own.spans)
        for document, own in zip(documents, outputs, strict=True)
    ]
    table: dict[str, list[Any]] = {"si": [], "tc": []}
    for task, steps in (("si", _si_steps(decoder, outputs)), ("tc", _tc_steps(decoder, cases))):
        previous = None
        for step in steps:
            articles = list(zip(gold, step.spans, strict=True))
            f1, samples = score(task, articles)["f1"], resampled_f1(task, articles)
            row = {"step": step.name, "f1": f1, "interval": interval(samples)}
            if previous is not None and not step.is_member:
                row |= {
                    "change": f1 - previous[0],
                    "change_interval": interval(samples - previous[1]),
                }
            table[task].append(row)
            previous = f1, samples
    return table


def _si_steps(decoder: Decoder, outputs: Sequence[Outputs]) -> Iterator[_Step]:
    finder, settings = decoder.finder, decoder.settings
    for name in outputs[0].words.emissions:
        yield _Step(name, [finder.propose(own.words.only(name)) for own in outputs], True)
    ensemble = "mean" if settings.decoding == "techniques" else settings.ensemble
    yield _Step(ensemble, [finder.propose(own.words) for own in outputs])
    yield _Step("+ post-processing", [list(own.found) for own in outputs])


def _tc_steps(decoder: Decoder, cases: Sequence[Case]) -> Iterator[_Step]:
    def best_only(case: Case, names: Sequence[str]) -> list[Span]:
        best = np.mean([case.posteriors[name] for name in names], axis=0).argmax(axis=1)
        columns = dict(zip(case.evidence.spans, best, strict=True))
        return [Span(span.start, span.end, decoder.labels[columns[span]]) for span in case.spans]

    classifiers = list(cases[0].posteriors)
    for name in classifiers:
        yield _Step(name, [best_only(case, [name]) for case in cases], True)
    yield _Step("average", [best_only(case, classifiers) for case in cases])
    for count, name in enumerate(["+ top-n", *_TC_STEPS.values()]):
        yield _Step(name, [decoder.judge.spans(case, list(_TC_STEPS)[:count]) for case in cases])
