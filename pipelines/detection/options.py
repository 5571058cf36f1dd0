"""The options of a call."""

import numbers
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from propaganda_detection.pipelines.detection.inputs import is_single
from propaganda_detection.processing.decoding.judge import STEPS
from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.results import VOICES, Filters
from propaganda_detection.processing.rules.stemmers import check_language

LEVELS = ("span", "sentence", "article")
DEFAULT_BATCH_SIZE = 16
_NAMES = (
    "threshold",
    "techniques",
    "quoted",
    "voice",
    "level",
    "language",
    "top_k",
    "batch_size",
    *STEPS,
)


@dataclass(frozen=True, kw_only=True)
class Options(Filters):
    """Checked values. `docs/api.md` describes them."""

    level: str
    top_k: int | None
    batch_size: int
    steps: Sequence[str]

    @classmethod
    def check(cls, options: Mapping[str, Any], labels: Sequence[str]) -> Self:
        if unknown := options.keys() - set(_NAMES):
            raise InputError(
                f"unknown option {min(unknown)!r}; the options are {', '.join(_NAMES)}"
            )
        threshold, techniques = options.get("threshold"), options.get("techniques")
        if threshold is not None and not (
            isinstance(threshold, numbers.Real) and 0 <= float(threshold) <= 1
        ):
            raise InputError(f"threshold must be a number from 0 to 1, not {threshold!r}")
        if techniques is not None:
            techniques = [techniques] if is_single(techniques) else list(techniques)
            if wrong := [name for name in techniques if name not in labels]:
                raise InputError(f"unknown technique {wrong[0]!r}; this model has {list(labels)}")
        if (quoted := options.get("quoted")) not in (None, True, False):
            raise InputError(f"quoted must be True, False or None, not {quoted!r}")
        if (voice := options.get("voice")) not in (None, *VOICES):
            raise InputError(f"voice must be one of {', '.join(VOICES)} or None, not {voice!r}")
        if (level := options.get("level", "span")) not in LEVELS:
            raise InputError(f"level must be one of {', '.join(LEVELS)}, not {level!r}")
        language = options.get("language")
        return cls(
            threshold=float(threshold or 0),
            techniques=techniques,
            quoted=quoted,
            voice=voice,
            level=level,
            language=None if language is None else check_language(language),
            top_k=check_count("top_k", options.get("top_k")),
            batch_size=check_count("batch_size", options.get("batch_size")) or DEFAULT_BATCH_SIZE,
            steps=[step for step in STEPS if options.get(step, True)],
        )


def check_count(name: str, value: object) -> int | None:
    if value is None:
        return None
    if not isinstance(value, numbers.Integral) or isinstance(value, bool) or int(value) < 1:
        raise InputError(f"{name} must be a positive integer, not {value!r}")
    return int(value)
