"""What a reader takes from a document."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, NamedTuple

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.text.limits import MAX_CHARACTERS

MAX_UNPACKED_BYTES = 50_000_000
PLACE_KEYS = ("page", "time")
QUOTED_BLOCK = "> "  # Starts each paragraph of a block quotation, as in e-mail.


@dataclass(frozen=True, slots=True)
class Places:
    """The offsets at which a text's pages or cues start, their numbers or times, and who speaks."""

    key: str
    starts: list[int]
    values: list[int | str]
    speakers: list[str | None] = field(default_factory=list)  # Empty unless some are named.

    def at(self, offset: int) -> dict[str, int | str]:
        """Such as `{"page": 2}`."""
        index = bisect_right(self.starts, offset) - 1
        speaker = self.speakers[index] if self.speakers else None
        return {self.key: self.values[index], **({"speaker": speaker} if speaker else {})}


@dataclass(frozen=True, slots=True)
class Extract:
    """A document's text, with what lets a reader find a passage in the original."""

    text: str
    title: str | None = None
    places: Places | None = None


class Piece(NamedTuple):
    """Some of a text, with its page or time."""

    place: int | str
    text: str
    speaker: str | None = None


def join_pieces(key: str, pieces: Iterable[Piece]) -> Extract:
    """One text from its pieces. Stops as soon as it is too long."""
    parts: list[str] = []
    places, length = Places(key, [], []), 0
    for place, text, speaker in pieces:
        if not parts or (places.values[-1], places.speakers[-1]) != (place, speaker):
            places.starts.append(length)
            places.values.append(place)
            places.speakers.append(speaker)
        parts.append(text)
        check_length(length := length + len(text))
    if not any(places.speakers):
        places.speakers.clear()
    return Extract("".join(parts).rstrip(), places=places)


def check_length(characters: int) -> None:
    """Refuse a text that is too long to be one article."""
    if characters > MAX_CHARACTERS:
        raise InputError(f"the text is over the limit of {MAX_CHARACTERS:,} characters; split it")


def check_unpacked_size(size: int) -> None:
    """Refuse a small file that would fill the memory."""
    if size > MAX_UNPACKED_BYTES:
        raise InputError(
            f"the document unpacks to over the limit of {MAX_UNPACKED_BYTES:,} bytes; "
            "save it as plain text"
        )


class MissingExtra(InputError):
    """A library is not installed. Unlike a bad file, this stops a whole run."""


class WrongEncoding(InputError):
    """Text that does not decode. The message names an option of the commands."""


def import_extra(module: str, extra: str) -> Any:
    """A library that only one kind of file needs."""
    try:
        return import_module(module)
    except ImportError:
        raise MissingExtra(
            f"this kind of file needs the {extra} extra; "
            f'in the project\'s folder, run: pip install ".[{extra}]"'
        ) from None
