"""A teacher's opinions as graded spans, in the label file that people and language models give."""

import json
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from propaganda_detection.modeling.predictors.predictor import Pace
from propaganda_detection.pipelines.detection.chain import Chain
from propaganda_detection.processing.decoding.finders import MarginalsFinder
from propaganda_detection.processing.decoding.levels import curve_shares
from propaganda_detection.processing.decoding.scores import WordScores
from propaganda_detection.processing.decoding.settings import DecodingSettings
from propaganda_detection.processing.files import replacing
from propaganda_detection.processing.spans import Span

# A run above each level is a span, so nested spans retrace the rise and fall of the words' chances.
_LEVELS = (0.05, 0.2, 0.45, 1.0)
_LEAST_CHANCE = 0.003


def write_lessons(teacher: Chain, texts: Sequence[str], labels: Sequence[str], path: Path) -> None:
    """The members' mean opinions. The student gets rules and a stacker of its own."""
    tagged = teacher.predictor.words(texts, Pace())
    graded = [dict(_graded_places(words)) for words in tagged]
    scores = teacher.predictor.spans(list(zip(tagged, map(list, graded), strict=True)), Pace())
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8") as file:
        for words, places, own in zip(tagged, graded, scores, strict=True):
            spans, opinions = [], np.mean(list(own.posteriors.values()), axis=0)
            curves = curve_shares(words) if words.covering else None
            for (place, chance), shares in zip(places.items(), opinions, strict=True):
                if curves is not None:
                    shares = (shares + curves[words.words_of(place)].mean(axis=0)) / 2
                chances = _divided(chance, shares).round(3).tolist()
                spans += [
                    {"start": place.start, "end": place.end, "label": label, "chance": part}
                    for label, part in zip(teacher.labels, chances, strict=True)
                    if part >= _LEAST_CHANCE and label in labels
                ]
            row = {"text": words.text, "labelled_by": teacher.name, "spans": spans}
            file.write(json.dumps(row) + "\n")


def _divided(chance: float, shares: np.ndarray) -> np.ndarray:
    """Chances in proportion to the shares, such that at least one holds with the whole chance."""
    ratios, scales = shares.astype(float) / shares.max(), np.linspace(0, 1, 101)
    any_holds = 1 - (1 - np.outer(scales, ratios)).prod(axis=1)
    return np.asarray(ratios * np.interp(chance, any_holds, scales))


def _graded_places(words: WordScores) -> Iterator[tuple[Span, float]]:
    """A place that comes up at two levels is given twice, and the later chance is the whole."""
    clear, seen = np.ones(len(words.chances)), dict[Span, float]()
    for level, higher in pairwise(_LEVELS):
        finder = MarginalsFinder(DecodingSettings(ensemble="mean", word_threshold=level))
        for place in finder.propose(words):
            own = words.words_of(place)
            if len(chances := words.chances[own][words.chances[own] <= higher]):
                missed = min((1 - chances.mean()) / clear[own].mean(), 1)
                clear[own] *= missed
                seen[place] = seen.get(place, 1.0) * float(missed)
                yield place, 1 - seen[place]
