"""Bytes to text. A byte-order mark decides, and without one the encoding that the user named."""

import codecs
from collections.abc import Iterable, Iterator

import webencodings


def decode(data: bytes, encoding: str = "utf-8") -> str:
    """The text without its byte-order mark. Raises UnicodeError."""
    return webencodings.decode(data, _codec(encoding), "strict")[0]


def decode_chunks(chunks: Iterable[bytes], encoding: str, errors: str) -> Iterator[str]:
    """The same for a stream."""
    return webencodings.iter_decode(chunks, _codec(encoding), errors)[0]


def not_in_encoding(encoding: str) -> str:
    """The end of a sentence about bytes that do not decode."""
    return f"is not {encoding} text; name its encoding, such as --encoding cp1252 or utf-16"


def _codec(name: str) -> webencodings.Encoding:
    # Python's names, which differ from the web's: there, latin-1 means cp1252.
    return webencodings.Encoding(name, codecs.lookup(name))
