"""Labels as probabilities, from annotators or a teacher, and the windows that learn from them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from propaganda_detection.processing.spans import Span
from propaganda_detection.processing.text.alignment import TAGS, spans_to_tags
from propaganda_detection.processing.text.encoding import EncodedText, TextEncoder


@dataclass(frozen=True)
class SoftLabels:
    """One article's labels, by character offsets, since a teacher may divide words differently."""

    word_ends: np.ndarray  # [words]
    tags: np.ndarray  # [words, tags]
    spans: np.ndarray  # [spans, 2]
    techniques: np.ndarray  # [spans, techniques]

    @classmethod
    def certain(
        cls, encoded: EncodedText, spans: Sequence[Span], labels: Sequence[str]
    ) -> "SoftLabels":
        """Annotators' spans, with one row for each technique of a span."""
        return cls(
            encoded.ends,
            np.eye(len(TAGS), dtype=np.float32)[spans_to_tags(encoded, spans)],
            np.array([[span.start, span.end] for span in spans], np.int64).reshape(-1, 2),
            np.eye(len(labels), dtype=np.float32)[[labels.index(str(s.label)) for s in spans]],
        )


def soft_windows(
    encoder: TextEncoder, encoded: EncodedText, labels: SoftLabels
) -> Iterator[dict[str, Any]]:
    """The single-pass member's rows. A span is cut to the window that holds its middle."""
    nearest = labels.word_ends.searchsorted(encoded.starts, "right")
    tags = labels.tags[nearest.clip(max=len(labels.tags) - 1)]
    ranges = np.array([encoded.words_of(Span(*span)) for span in labels.spans.tolist()], np.int64)
    firsts, lasts = ranges.reshape(-1, 2).T
    middles = np.where(firsts < lasts, (firsts + lasts - 1) // 2, -1)
    for window in encoder.windows(encoded):
        tokens = np.flatnonzero(window.first_subword_mask)
        tag_labels = np.zeros((len(window.input_ids), len(TAGS)), np.float32)
        tag_labels[tokens] = tags[window.first : window.last]
        inside = (middles >= window.first) & (middles < window.last)
        words = np.stack([firsts[inside], lasts[inside] - 1], axis=1) - window.first
        yield {
            "input_ids": window.input_ids,
            "tag_labels": tag_labels,
            "span_tokens": tokens[words.clip(0, len(tokens) - 1)],
            "span_labels": labels.techniques[inside],
        }
