"""The rates with which one article enters a report's comparison."""

from collections.abc import Mapping, Sequence
from typing import Any

from propaganda_detection.processing.rates.counts import PER_WORDS, labelled_counts
from propaganda_detection.processing.results import Passage
from propaganda_detection.processing.spans import Span
from propaganda_detection.processing.text.counting import count_words


def counted_rates(text: str, passages: Sequence[Passage]) -> dict[str, Any]:
    """The pipeline's article level, made from the spans of a text that has words."""
    words = count_words(text)
    spans = (Span(own["start"], own["end"], own["entity_group"]) for own in passages)
    counts, scale = labelled_counts(text, spans), PER_WORDS / words
    named = {name: count for name, count in counts.items() if name is not None}
    return _totalled(
        words,
        {name: (own + quoted) * scale for name, (own, quoted) in named.items()},
        {name: own * scale for name, (own, _) in named.items()},
    )


def narrowed(rates: Mapping[str, Any], techniques: Sequence[str]) -> dict[str, Any]:
    """The rates of some techniques alone."""
    both, own = (
        {name: rates[key].get(name, 0.0) for name in techniques}
        for key in ("techniques", "own_techniques")
    )
    return _totalled(rates["words"], both, own)


def _totalled(words: int, both: dict[str, float], own: dict[str, float]) -> dict[str, Any]:
    own_rate = sum(own.values())
    return {
        "words": words,
        "own_rate": own_rate,
        "quoted_rate": max(sum(both.values()) - own_rate, 0.0),
        "techniques": both,
        "own_techniques": own,
    }
