"""For each kind of member: its rows, its inputs and its metric. The loss is the network's own."""

import uuid
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import torch
from datasets import Dataset
from transformers import EvalPrediction

from propaganda_detection.modeling import classifiers
from propaganda_detection.modeling.member import Member
from propaganda_detection.modeling.single_pass import RobertaSinglePassModel
from propaganda_detection.modeling.tagger import RobertaCrfForTokenClassification, labelled_words
from propaganda_detection.processing.scoring.measures import score
from propaganda_detection.processing.spans import LIKELY, Document
from propaganda_detection.processing.text import alignment
from propaganda_detection.processing.text.encoding import EncodedText, TextEncoder
from propaganda_detection.processing.text.targets import Targets

Row = Mapping[str, Any]


@dataclass(frozen=True, kw_only=True)
class Task:
    """The single-pass member's, which learns all targets of a window. The others learn some."""

    network: ClassVar[type[Member]] = RobertaSinglePassModel
    encoder: TextEncoder
    labels: Sequence[str]
    is_graded: bool = True
    smoothing: float = 0.0

    def dataset(self, documents: Sequence[Document]) -> Dataset:
        """Rows of flat arrays, with their `length`, their `article` and whether each is `calm`."""

        def rows_of(batch: Mapping[str, list[int]]) -> dict[str, list[Any]]:
            columns: dict[str, list[Any]] = {}
            for article in batch["article"]:
                encoded = self.encoder.encode(documents[article].text)
                targets = Targets.of(encoded, documents[article].spans, self.labels)
                for row, peak in self.rows(encoded, targets):
                    facts = {"length": len(row["input_ids"]), "calm": bool(peak < LIKELY - 1e-6)}
                    for name, value in {**row, **facts, "article": article}.items():
                        columns.setdefault(name, []).append(
                            np.ravel(value) if np.ndim(value) else value
                        )
            return columns

        # Never cached: a fingerprint would not notice a change in the map function.
        fresh = {"keep_in_memory": True, "new_fingerprint": uuid.uuid4().hex}
        articles = Dataset.from_dict({"article": range(len(documents))})
        rows = articles.map(
            rows_of, batched=True, batch_size=None, remove_columns="article", **fresh
        )
        return rows.with_format("numpy")

    def rows(self, encoded: EncodedText, targets: Targets) -> Iterator[tuple[Row, float]]:
        """Each row, with the highest chance in it."""
        for window in targets.windows(self.encoder, encoded):
            yield window, window["tag_labels"][:, alignment.BEGIN :].sum(axis=1).max()

    def inputs(self, row: Row) -> Row:
        """A row of the dataset as the network takes it."""
        widths = {"tag_labels": len(alignment.TAGS), "span_tokens": 2}
        widths |= dict.fromkeys(("span_labels", "word_labels"), len(self.labels))
        shaped = {name: row[name].reshape(-1, width) for name, width in widths.items()}
        return {"input_ids": row["input_ids"], **shaped}

    def head(self, *, curves: bool) -> dict[str, Any]:
        """The values of the network's config that shape its head."""
        return {"labels": self.labels, "word_techniques": curves}

    def metrics(self, member: Any, gold: Sequence[Document], outputs: EvalPrediction) -> Row:
        """Scores on held-out articles, besides the loss."""
        return {}


class Tagging(Task):
    """The CRF's likelihood needs plain tags, so graded labels train its marginals."""

    network = RobertaCrfForTokenClassification

    def inputs(self, row: Row) -> Row:
        window = super().inputs(row)
        tags = window["tag_labels"]
        if not self.is_graded:
            tags = np.where(tags.any(axis=1), tags.argmax(axis=1), alignment.IGNORED)
        return {"input_ids": row["input_ids"], "labels": tags, "covered": window["word_labels"]}

    def head(self, *, curves: bool) -> dict[str, Any]:
        return {"labels": alignment.TAGS, "techniques": list(self.labels) if curves else None}

    def metrics(self, member: Any, gold: Sequence[Document], outputs: EvalPrediction) -> Row:
        logits, labels = (torch.as_tensor(own, device=member.device) for own in outputs)
        tags = (tag for path in member.decode(logits, labelled_words(labels)) for tag in path)
        texts = (self.encoder.encode(document.text) for document in gold)
        found = (alignment.tags_to_spans(own, [next(tags) for _ in own.starts]) for own in texts)
        return score("si", zip((own.spans for own in gold), found, strict=True))


class Classifying(Task):
    """A place is one row, and each technique counts by its chance there."""

    network: ClassVar[type[Member]] = classifiers.RobertaSpanForSequenceClassification

    def rows(self, encoded: EncodedText, targets: Targets) -> Iterator[tuple[Row, float]]:
        for place, chances in targets.places.items():
            yield self.encoder.span_pair(encoded, place) | {"labels": chances}, chances.sum()

    def inputs(self, row: Row) -> Row:
        labels = (1 - self.smoothing) * row["labels"] + self.smoothing * row["labels"].mean()
        return {"input_ids": row["input_ids"], "span_length": row["span_length"], "labels": labels}

    def head(self, *, curves: bool) -> dict[str, Any]:
        return {"labels": self.labels}

    def metrics(self, member: Any, gold: Sequence[Document], outputs: EvalPrediction) -> Row:
        logits, labels = map(np.asarray, outputs)
        return {"f1": float(np.mean(labels[range(len(labels)), logits.argmax(axis=1)] > 0.5))}


class ClassifyingWithLength(Classifying):
    network = classifiers.RobertaSpanLengthForSequenceClassification


TASKS: dict[str, type[Task]] = {
    "si": Tagging,
    "tc": Classifying,
    "tc-length": ClassifyingWithLength,
    "single_pass": Task,
}
