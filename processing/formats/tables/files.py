"""Files as bytes and as text."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import IO, cast

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.decoding import decode_chunks, not_in_encoding
from propaganda_detection.processing.text.limits import MAX_CHARACTERS

BYTE_ORDER_MARK = "\ufeff"
SURROGATES = re.compile("[\ud800-\udfff]")
# Above the limit for a text, so that a text that is too long is still one bad row, with its id.
MAX_ROW_CHARACTERS = 10 * MAX_CHARACTERS
_CHUNK_BYTES = 1 << 16


def suffix_of(path: PurePath) -> str:
    """The extension that tells a file's format: `.csv` for `News.CSV.gz`."""
    return PurePath(path.name.lower().removesuffix(".gz")).suffix


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """The file's content, unpacked if its name ends in `.gz`."""
    with path.open("rb") as file, unpacking(file, path) as stream:
        yield stream


@contextmanager
def unpacking(file: IO[bytes], path: PurePath) -> Iterator[IO[bytes]]:
    """The same for a file that is open already."""
    try:
        with gzip.open(file) if path.suffix.lower() == ".gz" else file as stream:
            yield cast(IO[bytes], stream)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path} is not a whole gzip file: {error}") from None


def read_chunks(path: Path, encoding: str) -> Iterator[str]:
    """The text in pieces, none of which cuts a CRLF. Bytes that do not decode are `SURROGATES`."""
    line_ends = io.IncrementalNewlineDecoder(None, translate=False)
    with open_bytes(path) as stream:
        try:
            chunks = iter(lambda: stream.read(_CHUNK_BYTES), b"")
            yield from map(line_ends.decode, decode_chunks(chunks, encoding, "surrogateescape"))
        except UnicodeError:
            raise InputError(f"{path} {not_in_encoding(encoding)}") from None
    yield line_ends.decode("", final=True)


def read_lines(path: Path, encoding: str, limit: int | None = MAX_ROW_CHARACTERS) -> Iterator[str]:
    """Lines with their ends as written."""
    pieces, length, number = [], 0, 1
    for chunk in read_chunks(path, encoding):
        for piece in io.StringIO(chunk, newline=""):
            pieces.append(piece)
            length += len(piece)
            if limit and length >= limit:
                raise InputError(
                    f"{path}, line {number} reaches the limit of {limit:,} characters; "
                    "a table has one article to a row"
                )
            if piece.endswith(("\n", "\r")):
                yield "".join(pieces)
                pieces, length, number = [], 0, number + 1
    if pieces:
        yield "".join(pieces)
