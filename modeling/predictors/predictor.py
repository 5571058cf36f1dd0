"""The boundary between text and tensors. A back end supplies three methods on plain arrays."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from propaganda_detection.processing.decoding.crf import Crf, softmax
from propaganda_detection.processing.decoding.scores import SpanScores, WordScores
from propaganda_detection.processing.spans import Span
from propaganda_detection.processing.text.alignment import TAGS
from propaganda_detection.processing.text.encoding import TextEncoder

INT8_BACKEND = "onnx-int8"
# Enough for batches of like length, and few enough that a long text needs no more memory.
_ROWS_SORTED_TOGETHER = 512

Row = Mapping[str, Any]  # `input_ids`, and for the paper's classifiers `span_length`.


@dataclass(frozen=True, kw_only=True)
class Roles:
    """What each member does. A single-pass member is both a tagger and a classifier."""

    labels: Sequence[str]
    taggers: Sequence[str]
    classifiers: Sequence[str]
    crfs: Mapping[str, Crf]
    word_features: Mapping[str, int]  # Their number, for each single-pass member.
    word_techniques: Sequence[str]  # The members that know which techniques cover a word.

    def outputs_per_word(self, tagger: str) -> int:
        """The tags, then a single-pass member's features or a CRF tagger's techniques."""
        techniques = len(self.labels) if tagger in self.word_techniques else 0
        return len(TAGS) + self.word_features.get(tagger, techniques)


@dataclass(frozen=True, kw_only=True)
class Pace:
    """Inputs per model call, and a function that is called before each and may raise."""

    batch_size: int = 16
    before_batch: Callable[[], None] = lambda: None


class Predictor(ABC):
    """Scores words and spans, with batches that span texts."""

    backend: str
    quantization: str | None = None

    def __init__(self, roles: Roles, encoder: TextEncoder) -> None:
        self.roles, self.encoder = roles, encoder

    @abstractmethod
    def run_batch(self, members: Sequence[str], rows: Sequence[Row]) -> list[list[np.ndarray]]:
        """For each row, each member's logits. A tagger's are by token, and may end in padding."""

    @abstractmethod
    def classify_words(self, member: str, features: np.ndarray) -> np.ndarray:
        """A single-pass member's log odds, [words, techniques], from [words, features]."""

    @abstractmethod
    def classify_spans(self, member: str, parts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """Its logits, [spans, techniques], from the mean, first and last word: [3, spans, ...]."""

    def words(
        self, texts: Sequence[str], pace: Pace, *, tag: bool = True, language: str | None = None
    ) -> list[WordScores]:
        """Read each window of each text. Without `tag`, do only what `spans` needs."""
        roles = self.roles
        members = roles.taggers if tag else list(roles.word_features)
        encodings = [self.encoder.encode(text, language) for text in texts]
        outputs = [
            {n: np.empty((len(own.starts), roles.outputs_per_word(n)), "f") for n in members}
            for own in encodings
        ]
        edges: list[list[int]] = [[0] for _ in texts]
        rows = (
            {"input_ids": window.input_ids, "window": window, "text": index}
            for index, encoded in enumerate(encodings)
            for window in self.encoder.windows(encoded)
        )
        for row, logits in self._run(members, rows, pace):
            window, tokens = row["window"], np.flatnonzero(row["window"].first_subword_mask)
            edges[row["text"]].append(window.last)
            for name, own in logits.items():
                outputs[row["text"]][name][window.first : window.last] = own[tokens]
        scores = []
        for text, encoded, own_edges, output in zip(texts, encodings, edges, outputs, strict=True):
            rest = {name: own[:, len(TAGS) :] for name, own in output.items()}
            scores.append(
                WordScores(
                    text=text,
                    encoded=encoded,
                    window_edges=np.array(own_edges),
                    emissions={name: output[name][:, : len(TAGS)].copy() for name in members},
                    crfs=roles.crfs,
                    covering=self._covering(rest) if tag else {},
                    features={name: rest[name] for name in roles.word_features},
                )
            )
        return scores

    def spans(
        self,
        requests: Sequence[tuple[WordScores, Sequence[Span]]],
        pace: Pace,
        *,
        without: Collection[str] = (),
    ) -> list[SpanScores]:
        """Classify some distinct places of each text, with all classifiers but those named."""
        roles = self.roles
        classifiers = [name for name in roles.classifiers if name not in without]
        paired = [name for name in classifiers if name not in roles.word_features]
        rows = (
            self.encoder.span_pair(words.encoded, place)
            for words, places in requests
            for place in places
        )
        answers, scores = self._run(paired, rows, pace), []
        for words, places in requests:
            own = [logits for _, logits in islice(answers, len(places))]
            logits = {
                name: np.array([row[name] for row in own]).reshape(-1, len(roles.labels))
                if name in paired
                else self._pooled_logits(name, words, places)
                for name in classifiers
            }
            scores.append(SpanScores(places, {n: softmax(own) for n, own in logits.items()}))
        return scores

    def _run(
        self, members: Sequence[str], rows: Iterator[Row], pace: Pace
    ) -> Iterator[tuple[Row, dict[str, np.ndarray]]]:
        """Each row with its logits by member, in the order given."""
        while members and (group := list(islice(rows, _ROWS_SORTED_TOGETHER))):
            order = sorted(range(len(group)), key=lambda index: -len(group[index]["input_ids"]))
            logits: dict[int, list[np.ndarray]] = {}
            for start in range(0, len(order), size := self._batch_size(pace)):
                pace.before_batch()
                batch = order[start : start + size]
                outputs = self.run_batch(members, [group[index] for index in batch])
                logits.update(zip(batch, outputs, strict=True))
            for index, row in enumerate(group):
                yield row, dict(zip(members, logits[index], strict=True))

    def _batch_size(self, pace: Pace) -> int:
        return pace.batch_size

    def _covering(self, outputs: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
        """The members' mean, from what follows the tags in their outputs."""
        if not self.roles.word_techniques:
            return {}
        logits = [
            self.classify_words(name, own) if name in self.roles.word_features else own
            for name, own in outputs.items()
            if name in self.roles.word_techniques
        ]
        chances = np.exp(-np.logaddexp(0, -np.stack(logits))).mean(axis=0)
        return dict(zip(self.roles.labels, chances.T, strict=True))

    def _pooled_logits(self, member: str, words: WordScores, places: Sequence[Span]) -> np.ndarray:
        # A given span may hold no word. Its features are then zeros.
        parts = np.zeros((3, len(places), self.roles.word_features[member]), np.float32)
        lengths = np.ones(len(places), np.float32)
        for row, place in enumerate(places):
            if len(own := words.features[member][words.words_of(place)]):
                parts[:, row], lengths[row] = (own.mean(axis=0), own[0], own[-1]), len(own)
        return self.classify_spans(member, parts, lengths)
