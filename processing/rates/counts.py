"""An article's spans, counted by technique and voice."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from propaganda_detection.processing.results import VOICES, Rates, SpeakerRates
from propaganda_detection.processing.spans import Span, merge_overlapping
from propaganda_detection.processing.voice.voices import Voices

PER_WORDS = 1000

# Spans in each of `VOICES`. The technique None stands for all together.
Counts = Mapping[str | None, tuple[float, ...]]


def expected_counts(rates: Rates) -> Counts:
    """The counts behind the rates that a model gives at the level of the article."""
    scale, reported_rates = rates["words"] / PER_WORDS, rates.get("reported_techniques") or {}
    by_voice = (rates["own_rate"], rates["quoted_rate"], rates.get("reported_rate") or 0.0)
    found: dict[str | None, tuple[float, ...]] = {None: by_voice}
    for technique, rate in rates["techniques"].items():
        own, reported = (
            rates["own_techniques"].get(technique, 0.0),
            reported_rates.get(technique, 0.0),
        )
        found[technique] = (own, max(rate - own - reported, 0.0), reported)
    return {technique: tuple(rate * scale for rate in own) for technique, own in found.items()}


def speaker_counts(rates: SpeakerRates) -> Counts:
    """The same for one speaker, all of whose words are their own."""
    found = [(None, rates["rate"]), *rates["techniques"].items()]
    return {name: (rate * rates["words"] / PER_WORDS, 0.0, 0.0) for name, rate in found}


def labelled_counts(text: str, spans: Iterable[Span]) -> Counts:
    """A reader's counterpart: overlapping spans count once, and their techniques share that."""
    if not (waiting := sorted(spans, key=lambda span: span.start, reverse=True)):
        return {}
    voices = Voices(text)
    counts: dict[str | None, list[float]] = defaultdict(lambda: [0.0] * len(VOICES))
    for place in merge_overlapping(waiting):
        techniques = set()
        while waiting and waiting[-1].start < place.end:
            techniques.add(waiting.pop().label)
        techniques.discard(None)
        voice, _ = voices.numbers_of(place.start, place.end)
        counts[None][voice] += 1
        for technique in techniques:
            counts[technique][voice] += 1 / len(techniques)
    return {technique: tuple(by_voice) for technique, by_voice in counts.items()}
