"""The rates with which one article enters a report's comparison."""

from collections.abc import Mapping, Sequence

from propaganda_detection.processing.rates.counts import PER_WORDS, labelled_counts
from propaganda_detection.processing.results import Passage, Rates
from propaganda_detection.processing.spans import Span
from propaganda_detection.processing.text.counting import count_words


def counted_rates(text: str, passages: Sequence[Passage]) -> Rates:
    """The pipeline's article level, made from the spans of a text that has words."""
    words = count_words(text)
    spans = (Span(own["start"], own["end"], own["entity_group"]) for own in passages)
    counts, scale = labelled_counts(text, spans), PER_WORDS / words
    named = {name: count for name, count in counts.items() if name is not None}
    both = {name: sum(by_voice) * scale for name, by_voice in named.items()}
    own = {name: count * scale for name, (count, _, _) in named.items()}
    reported = {name: count * scale for name, (_, _, count) in named.items()}
    return _totalled(words, both, own, reported)


def narrowed(rates: Rates, techniques: Sequence[str]) -> Rates:
    """The rates of some techniques alone."""

    def chosen(by_technique: Mapping[str, float]) -> dict[str, float]:
        return {name: by_technique.get(name, 0.0) for name in techniques}

    both, own = chosen(rates["techniques"]), chosen(rates["own_techniques"])
    reported = rates.get("reported_techniques")
    return _totalled(rates["words"], both, own, None if reported is None else chosen(reported))


def _totalled(
    words: int, both: dict[str, float], own: dict[str, float], reported: dict[str, float] | None
) -> Rates:
    rate, own_rate = sum(both.values()), sum(own.values())
    reported_rate = None if reported is None else sum(reported.values())
    return {
        "words": words,
        "rate": rate,
        "own_rate": own_rate,
        "quoted_rate": max(rate - own_rate - (reported_rate or 0.0), 0.0),
        "techniques": both,
        "own_techniques": own,
        "reported_rate": reported_rate,
        "reported_techniques": reported,
        "speakers": None,
    }
