"""Which reader a file of one article gets."""

import re
from typing import IO

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.decoding import (
    decode,
    decode_chunks,
    decode_labelled,
    not_in_encoding,
)
from propaganda_detection.processing.formats.documents.databases import refuse_database_export
from propaganda_detection.processing.formats.documents.extract import (
    Extract,
    WrongEncoding,
    check_length,
)
from propaganda_detection.processing.formats.documents.pdf.reading import read_pdf
from propaganda_detection.processing.formats.documents.subtitles.reading import read_subtitles
from propaganda_detection.processing.formats.documents.web.reading import read_web_page
from propaganda_detection.processing.formats.documents.word import read_word
from propaganda_detection.processing.formats.tables.columns import is_header

MAX_DOCUMENT_BYTES = 50_000_000
WEB_PAGES = (".html", ".htm", ".xhtml")
DOCUMENTS = (".txt", *WEB_PAGES, ".pdf", ".docx", ".srt", ".vtt")
# Some of these are text inside, and their markup would pass for an article.
_SAVE_AS = {
    **dict.fromkeys(
        (".doc", ".docm", ".epub", ".odt", ".pages", ".rtf"), "plain text (.txt) or .docx"
    ),
    **dict.fromkeys((".odp", ".ppt", ".pptx"), ".pdf"),
    **dict.fromkeys((".numbers", ".ods", ".xls", ".xlsb", ".xlsm"), ".xlsx or .csv"),
    **dict.fromkeys((".eml", ".mht", ".mhtml", ".webarchive"), '"HTML only", or as plain text'),
    **dict.fromkeys((".atom", ".rss", ".xml"), "plain text (.txt), or its articles as a .csv"),
    **dict.fromkeys((".ass", ".sbv", ".ssa", ".ttml"), ".srt or .vtt"),
    **dict.fromkeys(
        (".warc", ".wacz", ".wet"), "a folder of its pages, or their texts as a .jsonl"
    ),
}
_ARCHIVES = (".7z", ".bz2", ".tar", ".tgz", ".xz", ".zip", ".zst")
# A pipe has no extension, and a download often has a wrong one.
_OPENINGS = {
    ".html": r"(?i:(?:<\?xml[^>]*>\s*)?(?:<!--[^>]*>\s*)*<(?:!doctype html|html|head|body)[\s>])",
    ".json": r'(?:\[\s*)?\{\s*"[^"\n]*"\s*:',
    ".pdf": r"%PDF-\d",
    ".rtf": r"\{\\rtf\d",
    ".srt": r"\d+\s+\d+:\d\d:\d\d[,.]\d+ *-->",
    ".vtt": r"WEBVTT\s",
    ".warc": r"WARC/\d\.\d+\s",
    ".xml": r"<\?xml\s",
}
_HEAD_BYTES = 2000


def read_document(
    stream: IO[bytes], suffix: str, name: str, encoding: str = "utf-8", charset: str | None = None
) -> Extract:
    """The article in a file. `name` is for messages, and `charset` is what a server said."""
    data = stream.read(MAX_DOCUMENT_BYTES + 1)
    try:
        if len(data) > MAX_DOCUMENT_BYTES:
            raise InputError(
                f"the file is over the limit of {MAX_DOCUMENT_BYTES:,} bytes; split it"
            )
        extract = _extract(data, _kind(data, suffix), name, encoding, charset)
        check_length(len(extract.text))
        refuse_database_export(extract.text)
    except InputError as error:
        raise type(error)(f"{name}: {error}") from None
    return extract


def refuse_other_formats(suffix: str, name: str) -> None:
    """Raise for a kind of file that is known, and cannot be read."""
    if suffix in _SAVE_AS:
        raise InputError(f"{name}: {_unreadable(suffix)}")
    if suffix in _ARCHIVES:
        raise InputError(f"{name} is an archive; unpack it first")


def _kind(data: bytes, suffix: str) -> str:
    if data.startswith(b"%PDF-"):
        return ".pdf"
    if data.startswith(b"PK\x03\x04") and b"word/document" in data:
        return ".docx"
    if suffix in DOCUMENTS[1:] and not data.startswith(b"WARC/"):
        return suffix
    head = "".join(decode_chunks([data[:_HEAD_BYTES]], "utf-8", "replace")).lstrip()
    first, *rest = head.replace('"', "").splitlines() or [""]
    # Excel saves a table as .txt with "Unicode Text" and "Text (Tab delimited)".
    for delimiter in ",;\t":
        if rest and delimiter in rest[0] and is_header(first.rstrip().split(delimiter)):
            return ".tsv" if delimiter == "\t" else ".csv"
    return next((kind for kind, opening in _OPENINGS.items() if re.match(opening, head)), ".txt")


def _extract(data: bytes, kind: str, name: str, encoding: str, charset: str | None) -> Extract:
    if kind in _SAVE_AS:
        raise InputError(_unreadable(kind))
    if kind not in DOCUMENTS:
        raise InputError(f"this is a table, not one article; save it under a name ending in {kind}")
    if kind in WEB_PAGES:
        return read_web_page(data, encoding, charset)
    if kind == ".pdf":
        return read_pdf(data, name)
    if kind == ".docx":
        return read_word(data)
    try:
        text = decode_labelled(data, encoding, [charset]) if charset else decode(data, encoding)
    except UnicodeError:
        raise WrongEncoding(f"the file {not_in_encoding(encoding)}") from None
    if "\0" in text:
        raise WrongEncoding(f"the file has a NUL character, so it {not_in_encoding(encoding)}")
    return Extract(text) if kind == ".txt" else read_subtitles(text)


def _unreadable(suffix: str) -> str:
    return f"{suffix} files cannot be read; save it as {_SAVE_AS[suffix]}"
