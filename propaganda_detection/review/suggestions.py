"""Where the suggested spans come from: a model, asked for one article at a time, or a run."""

import threading
from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from propaganda_detection.pipelines.corpus.results import Provenance
from propaganda_detection.processing.glossary import GLOSSARY
from propaganda_detection.processing.results import Filters, Passage, Result


class Suggester(Protocol):
    """`source` is stored with each article, and `labels` are the techniques to choose from."""

    source: Mapping[str, Any]
    labels: Sequence[str]
    english_only: bool

    def suggest(self, result: Result) -> list[Passage]:
        """The spans of one article."""


class FromModel:
    """Runs the model when an article is first opened."""

    def __init__(self, chain: Any, filters: Filters) -> None:
        self._chain, self._lock = chain, threading.Lock()
        self._options = {"threshold": filters.threshold, "language": filters.language}
        chain([], **self._options)  # Refuses a wrong option now, and not at the first article.
        self.labels: Sequence[str] = chain.labels
        self.english_only = bool(chain.english_only)
        self.source: Mapping[str, Any] = {
            "model": chain.name,
            "fingerprint": chain.fingerprint,
            "threshold": filters.threshold or 0.0,
            "language": filters.language,
        }

    def suggest(self, result: Result) -> list[Passage]:
        with self._lock:
            (analysed,) = self._chain.analyse([result.article], **self._options)
        return list(analysed.spans)


class FromRun:
    """Takes the spans that were stored with the article."""

    def __init__(self, provenance: Provenance) -> None:
        # A run without its record names only the techniques that it found.
        known = provenance.labels or provenance.techniques
        self.labels: Sequence[str] = list(GLOSSARY if GLOSSARY.keys() >= set(known) else known)
        self.english_only = bool(provenance.english_only)
        self.source: Mapping[str, Any] = {
            "model": provenance.model_name,
            "fingerprint": provenance.model,
            "threshold": provenance.threshold,
            "only_techniques": provenance.filters.techniques,
            "quoted": provenance.quoted,
            "voice": provenance.voice,
            "labelled_by": provenance.labelled_by,
        }

    def suggest(self, result: Result) -> list[Passage]:
        return result.spans
