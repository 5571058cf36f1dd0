"""Character spans to BIO tags and back, and the `datasets` map functions built on that."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.spans import Span, merge_overlapping
from propaganda_detection.processing.text.encoding import EncodedText, TextEncoder

TAGS = ("O", "B-PROP", "I-PROP")
OUTSIDE, BEGIN, INSIDE = range(3)
IGNORED = -100

Batch = Mapping[str, Sequence[Any]]


def spans_to_tags(encoded: EncodedText, spans: Iterable[Span]) -> list[int]:
    """One tag per word. Spans that share a word become one; spans that only touch stay two."""
    tags = [OUTSIDE] * len(encoded.starts)
    ranges = (Span(*encoded.words_of(span)) for span in spans)
    for words in merge_overlapping(words for words in ranges if words.start < words.end):
        tags[words.start : words.end] = [BEGIN] + [INSIDE] * (words.end - words.start - 1)
    return tags


def tags_to_spans(encoded: EncodedText, tags: Sequence[int]) -> list[Span]:
    """The inverse of `spans_to_tags`. An I-PROP after an O opens a span too."""
    padded = np.array([OUTSIDE, *tags, OUTSIDE])
    before, current, after = padded[:-2], padded[1:-1], padded[2:]
    opens = (current == BEGIN) | ((current == INSIDE) & (before == OUTSIDE))
    closes = (current != OUTSIDE) & (after != INSIDE)
    return list(map(Span, encoded.starts[opens].tolist(), encoded.ends[closes].tolist()))


def tag_windows(batch: Batch, *, encoder: TextEncoder) -> dict[str, list[Any]]:
    """Batched map function: `text` and `spans` columns to one row per window, for the tagger."""
    rows: dict[str, list[Any]] = {"input_ids": [], "first_subword_mask": [], "labels": []}
    for text, spans in zip(batch["text"], batch["spans"], strict=True):
        encoded = encoder.encode(text)
        tags = iter(spans_to_tags(encoded, (Span(span["start"], span["end"]) for span in spans)))
        for window in encoder.windows(encoded):
            mask = window.first_subword_mask
            rows["input_ids"].append(window.input_ids)
            rows["first_subword_mask"].append(mask)
            rows["labels"].append([next(tags) if first else IGNORED for first in mask])
    return rows


def pair_spans(
    batch: Batch, *, encoder: TextEncoder, labels: Sequence[str]
) -> dict[str, list[Any]]:
    """Batched map function: `text` and `spans` columns to one row per span and technique."""
    rows: dict[str, list[Any]] = {"input_ids": [], "span_length": [], "labels": []}
    for text, spans in zip(batch["text"], batch["spans"], strict=True):
        encoded = encoder.encode(text)
        for span in spans:
            if span["label"] not in labels:
                raise InputError(f"a span's label, {span['label']!r}, is not one of {list(labels)}")
            pair = encoder.span_pair(encoded, Span(span["start"], span["end"]))
            rows["input_ids"].append(pair["input_ids"])
            rows["span_length"].append(pair["span_length"])
            rows["labels"].append(labels.index(span["label"]))
    return rows
