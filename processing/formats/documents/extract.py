"""What a reader takes from a document."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.text.limits import MAX_CHARACTERS

MAX_UNPACKED_BYTES = 50_000_000
PLACE_KEYS = ("page", "time")


@dataclass(frozen=True, slots=True)
class Places:
    """The offsets at which a text's pages or cues start, and their numbers or times."""

    key: str
    starts: list[int]
    values: list[int | str]

    def at(self, offset: int) -> dict[str, int | str]:
        """Such as `{"page": 2}`."""
        return {self.key: self.values[bisect_right(self.starts, offset) - 1]}


@dataclass(frozen=True, slots=True)
class Extract:
    """A document's text, with what lets a reader find a passage in the original."""

    text: str
    title: str | None = None
    places: Places | None = None


def join_pieces(key: str, pieces: Iterable[tuple[int | str, str]]) -> Extract:
    """One text from pieces, each with its page or time. Stops as soon as it is too long."""
    places, parts, length = Places(key, [], []), [], 0
    for value, piece in pieces:
        if not places.values or places.values[-1] != value:
            places.starts.append(length)
            places.values.append(value)
        parts.append(piece)
        check_length(length := length + len(piece))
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
