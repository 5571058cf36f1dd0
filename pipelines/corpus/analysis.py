"""Articles through a detector, a batch at a time."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Protocol

from propaganda_detection.pipelines.corpus.results import Provenance, Result
from propaganda_detection.processing.formats.tables.articles import Article

# A batch is what an interruption can cost. This much text fills one of the pipeline's pools.
_BATCH_CHARACTERS = 100_000
_BATCH_ARTICLES = 512


class Analyser(Protocol):
    """All that a run needs of a model, in this process or elsewhere."""

    @property
    def provenance(self) -> Provenance: ...

    def analyse(self, articles: Iterable[Article]) -> Iterator[list[Result]]:
        """Batches of results: one result per article, in the order given."""


class LocalAnalyser:
    """A detection pipeline in this process."""

    def __init__(
        self, detect: Any, *, threshold: float | None, techniques: Sequence[str] | None
    ) -> None:
        self._detect = detect
        self._options: dict[str, Any] = {"threshold": threshold, "techniques": techniques}
        detect([], **self._options)  # A wrong option must not make every article a bad row.

    @property
    def provenance(self) -> Provenance:
        config, chosen = self._detect.model.config, self._options["techniques"]
        return Provenance(
            self._detect.fingerprint,
            self._options["threshold"] or 0.0,
            [label for label in config.labels if not chosen or label in chosen],
            config.evaluation,
            self._detect.backend,
        )

    def analyse(self, articles: Iterable[Article]) -> Iterator[list[Result]]:
        for batch in batches(articles):
            found = iter(self._analyse_readable([a for a in batch if a.error is None]))
            yield [next(found) if a.error is None else Result(a, [], a.error) for a in batch]

    def _analyse_readable(self, articles: list[Article]) -> list[Result]:
        try:
            found = self._detect([article.text for article in articles], **self._options)
            return [Result(*pair) for pair in zip(articles, found, strict=True)]
        except Exception:
            # A model that fails on any text is broken: stop, so that the run can be resumed.
            self._detect("This sentence is plain.", **self._options)
        return [self._analyse_alone(article) for article in articles]

    def _analyse_alone(self, article: Article) -> Result:
        try:
            return Result(article, self._detect(article.text, **self._options))
        except Exception as error:
            return Result(article, [], f"the model failed on article {article.id!r}: {error!r}")


def batches(articles: Iterable[Article]) -> Iterator[list[Article]]:
    """The groups in which articles are analysed and saved."""
    batch: list[Article] = []
    characters = 0
    for article in articles:
        batch.append(article)
        characters += len(article.text)
        if characters >= _BATCH_CHARACTERS or len(batch) >= _BATCH_ARTICLES:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
