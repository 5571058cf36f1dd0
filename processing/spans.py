"""The two values that travel through the whole system."""

import math
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

# Where graded labels must be yes or no, they count from here. F1 peaks at about half its value.
LIKELY = 0.3


@dataclass(frozen=True, slots=True)
class Span:
    """`text[start:end]`, in code points, with its technique where that is known.

    `chance` grades a label: how likely annotators are to mark that technique there.
    """

    start: int
    end: int
    label: str | None = None
    chance: float = field(default=1.0, compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Document:
    """An article and its labelled spans. A span with two techniques is listed twice.

    `labelled_by` names the model that made the spans, and is None for people's labels.
    """

    id: str
    text: str
    spans: tuple[Span, ...] = ()
    labelled_by: str | None = field(default=None, compare=False, repr=False)


def merge_overlapping(spans: Iterable[Span]) -> list[Span]:
    """Replace each group of overlapping spans by one unlabelled superspan, in order of start."""
    merged: list[Span] = []
    for span in sorted(spans, key=lambda span: span.start):
        if merged and span.start < merged[-1].end:
            merged[-1] = Span(merged[-1].start, max(merged[-1].end, span.end))
        else:
            merged.append(Span(span.start, span.end))
    return merged


def merge_within_labels(spans: Sequence[Span]) -> list[Span]:
    """As `merge_overlapping`, but only spans of one technique are joined, and they keep it."""
    return [
        Span(merged.start, merged.end, label)
        for label in dict.fromkeys(span.label for span in spans)
        for merged in merge_overlapping(span for span in spans if span.label == label)
    ]


def likely_spans(document: Document) -> Document:
    """The article with only those graded spans that count as marked."""
    return replace(document, spans=tuple(s for s in document.spans if s.chance >= LIKELY))


def labels_of(documents: Iterable[Document]) -> list[str]:
    """The distinct techniques of a corpus, sorted."""
    return sorted({span.label for document in documents for span in document.spans if span.label})


def plain_label(label: str) -> str:
    """A technique's name without its case, spaces and punctuation, which tools respell."""
    folded = unicodedata.normalize("NFKC", label).casefold()
    return "".join(c for c in folded if unicodedata.category(c)[0] not in "PZ") or label


def shown_score(score: float) -> str:
    """Rounded down, so that a span passes a threshold at the score that it shows."""
    return f"{math.floor(score * 100 + 1e-9) / 100:.2f}"
