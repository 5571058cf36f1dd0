"""An article that was labelled more than once: which spans count, and how far people agree."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import combinations

from propaganda_detection.processing.scoring.measures import score
from propaganda_detection.processing.spans import Span, merge_within_labels


class Standing(IntEnum):
    """Of an article's annotations, only those of the highest standing count."""

    PLACEHOLDER = 0  # An empty row, which a tool also writes for someone who never saw it.
    MODEL = 1
    PARTIAL = 2  # Answers about single spans, which say nothing of the rest of the text.
    PERSON = 3
    SETTLED = 4  # Marked as the final word.


@dataclass(frozen=True, slots=True)
class Annotation:
    """What one annotator made of one article."""

    where: str
    spans: tuple[Span, ...]
    annotator: str
    standing: Standing
    time: str
    remark: str
    model: str = ""


@dataclass(frozen=True, slots=True)
class Agreement:
    """The task's F1 of one annotator against another, over every pair that shares an article."""

    annotators: int
    articles: int
    si: float
    flc: float

    def __str__(self) -> str:
        return (
            f"Agreement of {self.annotators} annotators on {self.articles:,} shared "
            f"article{'' if self.articles == 1 else 's'}: "
            f"SI F1 {100 * self.si:.1f}, FLC F1 {100 * self.flc:.1f}"
        )


def differ(annotations: Iterable[Annotation]) -> bool:
    """Whether they are not all the same set of spans."""
    return len({frozenset(annotation.spans) for annotation in annotations}) > 1


def combined_spans(annotations: Sequence[Annotation]) -> tuple[Span, ...]:
    """Everyone's spans. Where they differ, overlapping spans of one technique become one."""
    if not differ(annotations):
        return annotations[0].spans
    spans = merge_within_labels([span for one in annotations for span in one.spans])
    return tuple(sorted(spans, key=lambda span: span.start))


def agreement(articles: Iterable[Iterable[Annotation]]) -> Agreement | None:
    """None unless two people read one article whole, and at least one of them marked a span."""
    annotators: set[str] = set()
    pairs: list[tuple[Sequence[Span], Sequence[Span]]] = []
    shared = 0
    for annotations in articles:
        spans = {
            one.annotator: one.spans
            for one in sorted(annotations, key=lambda one: (one.annotator, one.standing))
            if one.annotator and one.standing >= Standing.PERSON
        }
        if len(spans) > 1:
            shared += 1
            annotators.update(spans)
            pairs += combinations(spans.values(), 2)
    if not any(map(any, pairs)):
        return None
    return Agreement(len(annotators), shared, score("si", pairs)["f1"], score("flc", pairs)["f1"])
