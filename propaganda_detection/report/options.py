"""What a report is told about how its spans came to be."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, kw_only=True)
class Options:
    """`threshold`, `techniques` and `quoted` are the filters that the spans have passed.

    The page names them. `evaluation` is the model's, and lets the page say how often it is right.
    `english_only` says that the model reads no other language, and `reviewed` that a reader kept
    the spans.
    """

    model: str | None = None
    evaluation: Mapping[str, Any] | None = None
    english_only: bool = False
    threshold: float = 0.0
    techniques: Sequence[str] | None = None
    quoted: bool | None = None
    reviewed: bool = False
