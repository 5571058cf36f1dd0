"""One article from a file's bytes."""

import io
from pathlib import PurePath

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.documents.reading import (
    DOCUMENTS,
    MAX_DOCUMENT_BYTES,
    read_document,
    refuse_other_formats,
)
from propaganda_detection.processing.formats.tables.articles import Article, from_extract
from propaganda_detection.processing.formats.tables.stream import is_table

UPLOAD_SUFFIXES = DOCUMENTS
MAX_UPLOAD_BYTES = MAX_DOCUMENT_BYTES


def read_upload(data: bytes, name: str) -> Article:
    """The article that `propaganda detect` would read from a file of this name. Never a bad row."""
    suffix = PurePath(name.lower()).suffix
    if is_table(name) or suffix == ".gz":
        raise InputError(f"{name} is a table or is packed; analyse it with `propaganda detect`")
    refuse_other_formats(suffix, name)
    return from_extract(name, read_document(io.BytesIO(data), suffix, name))
