"""The members' raw outputs for labelled articles, from which every score is then computed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from tqdm.auto import tqdm

from propaganda_detection.modeling.detector import PropagandaDetector
from propaganda_detection.pipelines.detection.batching import Runner
from propaganda_detection.pipelines.detection.classification import (
    Opinions,
    Request,
    ask_classifiers,
)
from propaganda_detection.pipelines.detection.identification import (
    Article,
    Tagging,
    find_spans,
    tag_articles,
)
from propaganda_detection.pipelines.detection.inputs import check_input, pools
from propaganda_detection.processing.spans import Document


@dataclass(frozen=True)
class Analysis:
    """An article's tagging, and the classifiers' opinions of its gold and its found spans."""

    document: Document
    tagging: Tagging
    given: Opinions
    found: Opinions


class Analyser:
    """Runs a model's members over a corpus, with a progress bar for each pass."""

    def __init__(self, model: PropagandaDetector, runner: Runner) -> None:
        self._model, self._runner = model, runner

    def tag(self, documents: Sequence[Document]) -> list[Tagging]:
        """The taggers' pass."""
        taggings = []
        for pool in _pools(documents, "finding spans"):
            articles = [Article(item.text, self._runner.encoder.encode(item.text)) for item in pool]
            taggings += tag_articles(self._model, self._runner, articles)
        return taggings

    def classify(
        self, documents: Sequence[Document], taggings: Sequence[Tagging]
    ) -> list[Analysis]:
        """The classifiers' pass, over the gold spans and those that the model finds."""
        model, remaining = self._model, iter(taggings)
        analyses: list[Analysis] = []
        for pool in _pools(documents, "naming techniques"):
            own = list(islice(remaining, len(pool)))
            spans = find_spans(model, own)
            given = [Request(t.article, d.spans) for t, d in zip(own, pool, strict=True)]
            found = [Request(t.article, s, t) for t, s in zip(own, spans, strict=True)]
            opinions = ask_classifiers(model, self._runner, given + found)
            analyses += map(Analysis, pool, own, opinions[: len(pool)], opinions[len(pool) :])
        return analyses


def _pools(documents: Sequence[Document], task: str) -> Iterator[list[Document]]:
    inputs = [check_input(document.text, f"article {document.id}", 0) for document in documents]
    remaining = iter(documents)
    with tqdm(total=len(documents), desc=task, unit="article") as progress:
        for pool in pools(inputs):
            yield list(islice(remaining, len(pool)))
            progress.update(len(pool))
