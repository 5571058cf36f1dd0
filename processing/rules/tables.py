"""What the rules remember of the training data. Spans are kept as hashes, never as text."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from propaganda_detection.processing.rules.recurrence import fit_recurrence
from propaganda_detection.processing.rules.stems import Key, match_key
from propaganda_detection.processing.spans import Document, Span

# Far above what annotators nest. Without a limit, n spans around one word make n² pairs.
MAX_NESTING_DEPTH = 64


@dataclass(frozen=True, kw_only=True)
class RuleTables:
    """The techniques of each training span, and the inner techniques of each outer one.

    `recurrence` has the weights of the evidence for Repetition, if training could fit them.
    """

    seen_spans: dict[str, list[str]] = field(default_factory=dict)
    nesting: dict[str, list[str]] = field(default_factory=dict)
    recurrence: dict[str, float] = field(default_factory=dict)

    @classmethod
    def from_documents(cls, documents: Sequence[Document]) -> "RuleTables":
        seen: dict[str, set[str]] = defaultdict(set)
        nesting: dict[str, set[str]] = defaultdict(set)
        for document in documents:
            spans = document.spans
            for span in spans:
                if key := match_key(document.text[span.start : span.end]):
                    seen[_digest(key)].add(str(span.label))
            for outer, inner in nested_pairs(spans):
                nesting[str(spans[outer].label)].add(str(spans[inner].label))
        return cls(
            seen_spans={digest: sorted(seen[digest]) for digest in sorted(seen)},
            nesting={outer: sorted(nesting[outer]) for outer in sorted(nesting)},
            recurrence=fit_recurrence(documents),
        )

    def with_documents(self, documents: Sequence[Document]) -> "RuleTables":
        """Their techniques replace a phrase's earlier ones, and their nesting is allowed too."""
        own = RuleTables.from_documents(documents)
        nesting = {k: sorted({*v, *self.nesting.get(k, ())}) for k, v in own.nesting.items()}
        seen = self.seen_spans | own.seen_spans
        return replace(self, seen_spans=seen, nesting=self.nesting | nesting)

    def techniques_seen(self, key: Key) -> list[str]:
        """The techniques that this phrase had in training."""
        return self.seen_spans.get(_digest(key), [])

    def allows(self, *, outer: str, inner: str) -> bool:
        """Whether training had a span of `inner` inside one of `outer`."""
        return inner in self.nesting.get(outer, ())


def nested_pairs(spans: Sequence[Span]) -> Iterator[tuple[int, int]]:
    """The indices (outer, inner) of each span that lies inside a longer one.

    Where more than `MAX_NESTING_DEPTH` spans overlap, only the nearest count as outer ones.
    """
    open_spans: list[int] = []
    for inner in sorted(range(len(spans)), key=lambda i: (spans[i].start, -spans[i].end)):
        start, end = spans[inner].start, spans[inner].end
        open_spans = [outer for outer in open_spans if spans[outer].end > start][
            -MAX_NESTING_DEPTH:
        ]
        for outer in open_spans:
            if spans[outer].end >= end and (spans[outer].start, spans[outer].end) != (start, end):
                yield outer, inner
        open_spans.append(inner)


def _digest(key: Key) -> str:
    return hashlib.blake2b(" ".join(key).encode(), digest_size=8).hexdigest()
