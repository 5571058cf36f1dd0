"""Named sets of labelled articles. People's, a language model's and a teacher's are all alike."""

import hashlib
import json
import logging
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from propaganda_detection.pipelines.training.recipe import GOLD, OTHER_LABELS
from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.annotations import Corpus, read_corpus
from propaganda_detection.processing.spans import Document

_log = logging.getLogger(__name__)
_CREDITS_FILE = "credits.toml"


@dataclass(frozen=True)
class LabelSet:
    name: str
    documents: Sequence[Document]
    credit: str = ""

    @cached_property
    def digest(self) -> str:
        return digest_of(
            [own.text, [[s.start, s.end, s.label, s.chance] for s in own.spans]]
            for own in self.documents
        )

    def facts(self) -> dict[str, Any]:
        """What a model's history says of it."""
        return {
            "digest": self.digest,
            "articles": len(self.documents),
            "spans": sum(len(document.spans) for document in self.documents),
            "labelled_by": sorted({own.labelled_by for own in self.documents if own.labelled_by}),
        }


@dataclass(frozen=True)
class Data:
    """All that a run is given. `gold` is model-labelled only if people labelled nothing."""

    gold: Sequence[Document]
    format: str
    sets: Sequence[LabelSet] = ()
    unlabelled: Sequence[str] = field(default=())

    @classmethod
    def of(cls, corpus: Corpus, sets: Iterable[LabelSet], unlabelled: Sequence[str]) -> "Data":
        """No other set may hold a text of the gold, or held-out articles would be learnt."""
        gold = [own for own in corpus.documents if not own.labelled_by] or corpus.documents
        known, others = {document.text for document in gold}, []
        for own in (*sets, LabelSet("model-labelled", corpus.documents)):
            if kept := [document for document in own.documents if document.text not in known]:
                others.append(replace(own, documents=kept))
        names = [GOLD, OTHER_LABELS, *(own.name for own in others)]
        # A user's own file may well be called labels.jsonl.
        others = [
            replace(own, name=f"{own.name}-{number}") if names.count(own.name) > 1 else own
            for number, own in enumerate(others, start=1)
        ]
        return cls(gold, corpus.format, others, [text for text in unlabelled if text not in known])


def read_sets(sources: Iterable[str | Path], texts: Sequence[str | Path]) -> Iterator[LabelSet]:
    """Each file is a set, under its name. A folder's `credits.toml` says whom to credit."""
    for source in map(Path, sources):
        files = sorted(source.glob("[!.]*.jsonl")) + sorted(source.glob("[!.]*.jsonl.gz"))
        for file in files or [source]:
            corpus, name = read_corpus(file, texts=texts), file.name.partition(".")[0]
            _log.info("%s: %s", name, corpus.summary())
            yield LabelSet(name, corpus.documents, _credits(file.parent).get(name, ""))


def digest_of(values: Iterable[Any]) -> str:
    digest = hashlib.sha256()
    for value in values:
        digest.update(json.dumps(value, sort_keys=True, default=str).encode())
    return digest.hexdigest()[:16]


def _credits(folder: Path) -> dict[str, str]:
    file = folder / _CREDITS_FILE
    try:
        return tomllib.loads(file.read_text(encoding="utf-8-sig")) if file.exists() else {}
    except ValueError as error:
        raise InputError(f"{file} is not TOML in UTF-8: {error}") from None
