"""Labels as probabilities, from annotators or a teacher, and the windows that learn from them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from propaganda_detection.processing.spans import Span
from propaganda_detection.processing.text.alignment import TAGS, spans_to_tags
from propaganda_detection.processing.text.encoding import EncodedText, TextEncoder
from propaganda_detection.processing.text.swaps import Swapped


@dataclass(frozen=True)
class SoftLabels:
    """One article's labels, by character offsets, since a teacher may divide words differently."""

    word_ends: np.ndarray  # [words]
    tags: np.ndarray  # [words, tags]
    spans: np.ndarray  # [spans, 2]
    techniques: np.ndarray  # [spans, techniques]
    covering: np.ndarray  # [words, techniques], given that the word is propaganda

    def by_word(self, encoded: EncodedText) -> tuple[np.ndarray, np.ndarray]:
        """`tags` and `covering`, with a row for each of the student's words."""
        nearest = self.word_ends.searchsorted(encoded.starts, "right").clip(max=len(self.tags) - 1)
        return self.tags[nearest], self.covering[nearest]

    def moved(self, swapped: Swapped) -> "SoftLabels":
        """The same labels, on the text with its names swapped."""
        ends = [swapped.moved(Span(0, end)).end for end in self.word_ends.tolist()]
        spans = [swapped.moved(Span(*span)) for span in self.spans.tolist()]
        edges = np.array([[span.start, span.end] for span in spans], np.int64).reshape(-1, 2)
        return replace(self, word_ends=np.array(ends, np.int64), spans=edges)

    @classmethod
    def certain(
        cls, encoded: EncodedText, spans: Sequence[Span], labels: Sequence[str]
    ) -> "SoftLabels":
        """Annotators' spans, with one row for each technique of a span."""
        columns = [labels.index(str(span.label)) for span in spans]
        techniques = np.eye(len(labels), dtype=np.float32)[columns]
        return cls(
            encoded.ends,
            np.eye(len(TAGS), dtype=np.float32)[spans_to_tags(encoded, spans)],
            np.array([[span.start, span.end] for span in spans], np.int64).reshape(-1, 2),
            techniques,
            covering_of(encoded, spans, techniques),
        )


def covering_of(encoded: EncodedText, spans: Sequence[Span], techniques: np.ndarray) -> np.ndarray:
    """Each word's techniques, from those of the spans over it."""
    covering = np.zeros((len(encoded.starts), techniques.shape[1]), np.float32)
    for span, own in zip(spans, techniques, strict=True):
        covering[slice(*encoded.words_of(span))] += own
    return covering.clip(max=1)


def soft_windows(
    encoder: TextEncoder, encoded: EncodedText, labels: SoftLabels
) -> Iterator[dict[str, Any]]:
    """The single-pass member's rows. A span is cut to the window that holds its middle."""
    tags, covering = labels.by_word(encoded)
    ranges = np.array([encoded.words_of(Span(*span)) for span in labels.spans.tolist()], np.int64)
    firsts, lasts = ranges.reshape(-1, 2).T
    middles = np.where(firsts < lasts, (firsts + lasts - 1) // 2, -1)
    for window in encoder.windows(encoded):
        tokens = np.flatnonzero(window.first_subword_mask)
        tag_labels = np.zeros((len(window.input_ids), len(TAGS)), np.float32)
        tag_labels[tokens] = tags[window.first : window.last]
        word_labels = np.zeros((len(window.input_ids), covering.shape[1]), np.float32)
        word_labels[tokens] = covering[window.first : window.last]
        inside = (middles >= window.first) & (middles < window.last)
        words = np.stack([firsts[inside], lasts[inside] - 1], axis=1) - window.first
        yield {
            "input_ids": window.input_ids,
            "tag_labels": tag_labels,
            "span_tokens": tokens[words.clip(0, len(tokens) - 1)],
            "span_labels": labels.techniques[inside],
            "word_labels": word_labels,
        }
