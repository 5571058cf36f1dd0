"""An article's spans, counted by technique and voice."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from propaganda_detection.processing.spans import Span, merge_overlapping
from propaganda_detection.processing.text.quotation import Quotations

PER_WORDS = 1000

# Spans in the own voice and in quoted speech. The technique None stands for all together.
Counts = Mapping[str | None, tuple[float, float]]


def expected_counts(rates: Mapping[str, Any]) -> Counts:
    """The counts behind the rates that a model gives at the level of the article."""
    scale, own_rates = rates["words"] / PER_WORDS, rates["own_techniques"]
    counts: dict[str | None, tuple[float, float]] = {
        None: (rates["own_rate"] * scale, rates["quoted_rate"] * scale)
    }
    for technique, rate in rates["techniques"].items():
        own = own_rates.get(technique, 0.0)
        counts[technique] = (own * scale, max(rate - own, 0.0) * scale)
    return counts


def labelled_counts(text: str, spans: Iterable[Span]) -> Counts:
    """A reader's counterpart: overlapping spans count once, and their techniques share that."""
    waiting = sorted(spans, key=lambda span: span.start, reverse=True)
    quotations = Quotations(text)
    counts: dict[str | None, list[float]] = defaultdict(lambda: [0.0, 0.0])
    for place in merge_overlapping(waiting):
        techniques = set()
        while waiting and waiting[-1].start < place.end:
            techniques.add(waiting.pop().label)
        techniques.discard(None)
        is_quoted = quotations.holds(place.start, place.end)
        counts[None][is_quoted] += 1
        for technique in techniques:
            counts[technique][is_quoted] += 1 / len(techniques)
    return {technique: (own, quoted) for technique, (own, quoted) in counts.items()}
