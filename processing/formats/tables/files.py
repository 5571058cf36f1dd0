"""Files as bytes, as lines and as one text."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.web_page import MAX_PAGE_BYTES, extract_article
from propaganda_detection.processing.text.limits import MAX_CHARACTERS

WEB_PAGES = (".html", ".htm")
BYTE_ORDER_MARK = "\ufeff"
SURROGATES = re.compile("[\ud800-\udfff]")
# Above the limit for a text, so that a text that is too long is still one bad row, with its id.
MAX_ROW_CHARACTERS = 10 * MAX_CHARACTERS
_MAX_BYTES = 4 * (MAX_CHARACTERS + 1)  # No encoding needs more for a text and its byte-order mark.


def suffix_of(path: Path) -> str:
    """The extension that tells a file's format: `.csv` for `News.CSV.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """The file's content, unpacked if its name ends in `.gz`."""
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
            yield cast(IO[bytes], stream)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path} is not a whole gzip file: {error}") from None


def read_lines(path: Path, encoding: str, limit: int | None = MAX_ROW_CHARACTERS) -> Iterator[str]:
    """Lines with their ends as written. Bytes that do not decode become `SURROGATES`."""
    with open_bytes(path) as stream:
        try:
            with io.TextIOWrapper(stream, encoding, errors="surrogateescape", newline="") as file:
                for number, line in enumerate(iter(lambda: file.readline(limit or -1), ""), 1):
                    if len(line) == limit:
                        raise InputError(
                            f"{path}, line {number} reaches the limit of {limit:,} characters; "
                            "a table has one article to a row"
                        )
                    yield line.removeprefix(BYTE_ORDER_MARK) if number == 1 else line
        except UnicodeError:
            raise InputError(f"{path} {not_in_encoding(encoding)}") from None


def read_text(stream: IO[bytes], name: str, encoding: str) -> str:
    """One article, without its byte-order mark and with its line ends as written."""
    data = stream.read(_MAX_BYTES + 1)
    if len(data) > _MAX_BYTES:
        raise InputError(f"{name} is over the limit of {MAX_CHARACTERS:,} characters; split it")
    try:
        text = data.decode(encoding)
    except UnicodeError:
        raise InputError(f"{name} {not_in_encoding(encoding)}") from None
    if "\0" in text:
        raise InputError(f"{name} has a NUL character, so it {not_in_encoding(encoding)}")
    return text.removeprefix(BYTE_ORDER_MARK)


def read_web_page(stream: IO[bytes], name: str) -> str:
    """The article in a saved page."""
    data = stream.read(MAX_PAGE_BYTES + 1)
    if len(data) > MAX_PAGE_BYTES:
        raise InputError(
            f'{name} is over the limit of {MAX_PAGE_BYTES:,} bytes; save it as "HTML only"'
        )
    try:
        return extract_article(data)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def not_in_encoding(encoding: str) -> str:
    """The end of a sentence about bytes that do not decode."""
    return f"is not {encoding} text; name its encoding, such as --encoding cp1252 or utf-16"
