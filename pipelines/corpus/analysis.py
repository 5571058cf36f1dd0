"""Articles through the chain, a batch at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Any, Protocol

from propaganda_detection import __version__
from propaganda_detection.pipelines.corpus.results import Provenance, is_quoted
from propaganda_detection.processing.batching import batches
from propaganda_detection.processing.formats.tables.articles import Article
from propaganda_detection.processing.results import Filters, Result


class Analyser(Protocol):
    """All that a run needs of a model, in this process or elsewhere."""

    @property
    def provenance(self) -> Provenance: ...

    def analyse(self, articles: Iterable[Article]) -> Iterator[list[Result]]:
        """Batches of results: one result per article, in the order given."""


class LocalAnalyser:
    """A chain in this process. The filters apply to spans, and every sentence is kept."""

    def __init__(self, chain: Any, filters: Filters) -> None:
        self._chain, self._options = chain, asdict(filters)
        chain([], **self._options)  # A wrong option must not make every article a bad row.
        chosen = filters.techniques or chain.labels
        self.provenance = Provenance(
            model=chain.fingerprint,
            threshold=filters.threshold or 0.0,
            techniques=[label for label in chain.labels if label in chosen],
            evaluation=chain.evaluation,
            backend=chain.backend,
            quantization=chain.quantization,
            model_name=chain.name,
            package_version=__version__,
            labels=list(chain.labels),
            english_only=chain.english_only,
            quoted=is_quoted(filters),
            voice=filters.voice,
            language=filters.language,
        )

    def analyse(self, articles: Iterable[Article]) -> Iterator[list[Result]]:
        for batch in batches(articles):
            found = iter(self._analyse_readable([a for a in batch if a.error is None]))
            yield [next(found) if a.error is None else Result(a, [], a.error) for a in batch]

    def _analyse_readable(self, articles: list[Article]) -> list[Result]:
        try:
            return self._read(articles)
        except Exception:
            # A model that fails on any text is broken: stop, so that the run can be resumed.
            self._read([Article("", "This sentence is plain.")])
        return [self._analyse_alone(article) for article in articles]

    def _analyse_alone(self, article: Article) -> Result:
        try:
            return self._read([article])[0]
        except Exception as error:
            return Result(article, [], f"the model failed on article {article.id!r}: {error!r}")

    def _read(self, articles: list[Article]) -> list[Result]:
        return list(self._chain.analyse(articles, **self._options))
