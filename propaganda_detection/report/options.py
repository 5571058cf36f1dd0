"""What a report is told about how its spans came to be."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self

from propaganda_detection.processing.results import VOICES, Filters, Voice


@dataclass(frozen=True)
class Shown:
    """What spans had to pass. A reader may choose any of the voices, where a command takes one."""

    threshold: float = 0.0
    techniques: Sequence[str] | None = None
    voices: Sequence[Voice] | None = None

    @classmethod
    def of(cls, filters: Filters) -> Self:
        """The same as a command's filters."""
        voices = [
            voice
            for voice in VOICES
            if filters.voice in (None, voice) and filters.quoted in (None, voice == "quoted")
        ]
        some = voices if len(voices) < len(VOICES) else None
        return cls(filters.threshold or 0.0, filters.techniques, some)


@dataclass(frozen=True, kw_only=True)
class Options:
    """The page names the `filters` that the spans have passed.

    `evaluation` is the model's, and lets the page say how often it is right. `english_only` says
    that the model reads no other language. `review` says that a reader decided on the spans, and
    `offered` what the suggestions had passed before she saw them.
    """

    model: str | None = None
    evaluation: Mapping[str, Any] | None = None
    english_only: bool = False
    filters: Shown = Shown()
    review: Literal["finished", "unfinished"] | None = None
    offered: Sequence[Shown] = ()
