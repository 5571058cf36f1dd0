"""The text of a file of labels, or of an article that labels point into."""

from pathlib import Path

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.decoding import decode
from propaganda_detection.processing.formats.tables.files import open_bytes


def read_text(path: Path, *, is_article: bool = False) -> str:
    """With line ends as written. Offsets count those, and an article's byte-order mark too."""
    with open_bytes(path) as file:
        data = file.read()
    try:
        return data.decode() if is_article else decode(data)
    except UnicodeDecodeError as error:
        message = f"{path} is not UTF-8 text (byte {error.start}); save it as UTF-8"
        raise InputError(message) from None
