"""One article from a file's bytes."""

import io
from pathlib import PurePath

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.documents.extract import WrongEncoding
from propaganda_detection.processing.formats.documents.reading import (
    DOCUMENTS,
    MAX_DOCUMENT_BYTES,
    read_document,
    refuse_other_formats,
)
from propaganda_detection.processing.formats.tables.articles import Article, from_extract
from propaganda_detection.processing.formats.tables.files import suffix_of, unpacking
from propaganda_detection.processing.formats.tables.stream import is_table

UPLOAD_SUFFIXES = (*DOCUMENTS, ".gz")
MAX_UPLOAD_BYTES = MAX_DOCUMENT_BYTES


def read_upload(data: bytes, name: str) -> Article:
    """The article that `propaganda detect` would read from a file of this name. Never a bad row."""
    path = PurePath(name)
    if is_table(name):
        raise InputError(f"{name} is a table; analyse it with `propaganda detect`")
    refuse_other_formats(suffix_of(path), name)
    try:
        with unpacking(io.BytesIO(data), path) as stream:
            return from_extract(name, read_document(stream, suffix_of(path), name))
    except WrongEncoding:
        raise InputError(f"{name} is not UTF-8 text; save it as UTF-8, or paste its text") from None
