"""Bytes to text. A byte-order mark decides, and without one the encoding that the user named."""

import codecs
from collections.abc import Iterable, Iterator
from contextlib import suppress

import webencodings

_AS_BROWSERS = {"gbk": webencodings.Encoding("gbk", codecs.lookup("gb18030"))}


def decode(data: bytes, encoding: str = "utf-8") -> str:
    """The text without its byte-order mark. Raises UnicodeError."""
    return webencodings.decode(data, _codec(encoding), "strict")[0]


def decode_labelled(data: bytes, encoding: str, labels: Iterable[str | None]) -> str:
    """The same for bytes that a server or a page has labelled, rightly or not.

    Bytes are not UTF-8 by chance, so that goes first, and then the user's word. Of two labels,
    Latin-1 goes last: it is what servers and templates say by default, and it fits any bytes.
    """
    stated = [own for label in labels if label and (own := webencodings.lookup(label))]
    stated.sort(key=lambda own: own.name == "windows-1252")
    is_wide_or_escaped = b"\0" in data[:100] or (data.isascii() and b"\x1b" in data)
    candidates = [webencodings.UTF8, _codec(encoding), *stated]
    if is_wide_or_escaped:  # UTF-16 and ISO-2022 can pass for UTF-8.
        candidates.sort(key=lambda own: own.codec_info.name == "utf-8")
    else:
        candidates = [own for own in candidates if own.name not in ("utf-16le", "utf-16be")]
    for candidate in candidates:
        codec = _AS_BROWSERS.get(candidate.name, candidate)
        with suppress(UnicodeError):
            return webencodings.decode(data, codec, "strict")[0]
    raise UnicodeError


def decode_chunks(chunks: Iterable[bytes], encoding: str, errors: str) -> Iterator[str]:
    """The same for a stream."""
    return webencodings.iter_decode(chunks, _codec(encoding), errors)[0]


def not_in_encoding(encoding: str) -> str:
    """The end of a sentence about bytes that do not decode."""
    return f"is not {encoding} text; name its encoding, such as --encoding cp1252 or utf-16"


def _codec(name: str) -> webencodings.Encoding:
    # Python's names, which differ from the web's: there, latin-1 means cp1252.
    return webencodings.Encoding(name, codecs.lookup(name))
