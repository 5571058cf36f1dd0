"""A whole PDF, with its limits and what cannot be read in it."""

import io
import logging
import re
import threading
import warnings
from contextlib import closing, suppress
from typing import Any, NamedTuple

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.documents.databases import refuse_database_export
from propaganda_detection.processing.formats.documents.extract import (
    MAX_UNPACKED_BYTES,
    Extract,
    check_length,
    check_unpacked_size,
    import_extra,
)
from propaganda_detection.processing.formats.documents.pdf.columns import lines_in_order
from propaganda_detection.processing.formats.documents.pdf.glyphs import LOST, words_on
from propaganda_detection.processing.formats.documents.pdf.paragraphs import join_pages

MAX_PAGES = 5_000
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff]{2,} [\u0590-\u08ff]{2}")
_MOST_LOST_SHARE = 0.3
_pdfium_lock = threading.Lock()  # It is not thread-safe, even for separate documents.

# pypdf logs each flaw that it repairs, and Python prints what no handler takes.
logging.getLogger("pypdf").addHandler(logging.NullHandler())


class _Page(NamedTuple):
    lines: list[str]
    lost: int
    is_scan: bool


def read_pdf(data: bytes, name: str) -> Extract:
    """The text with its lines joined into paragraphs, and where each page starts."""
    pages = _read_pages(data)
    text = "\n".join(line for page in pages for line in page.lines)
    if sum(page.lost for page in pages) > _MOST_LOST_SHARE * len(text):
        raise InputError(
            "the PDF's text layer is unreadable, since its fonts do not say which letters they "
            "draw; run OCR on it, or use the document that it was made from"
        )
    refuse_database_export(text)
    extract = join_pages([page.lines for page in pages])
    if not extract.text:
        raise InputError("the PDF has no text; if it is a scan, run OCR on it first")
    if scanned := [number for number, page in enumerate(pages, 1) if page.is_scan]:
        _warn(
            f"{name}: {len(scanned):,} page(s), first page {scanned[0]}, hold an image and no "
            "text; if they are scans, run OCR on them first"
        )
    if holed := [n for n, page in enumerate(pages, 1) if any(LOST in own for own in page.lines)]:
        _warn(
            f"{name}: letters are missing on {len(holed):,} page(s), first page {holed[0]}, since "
            "a font does not say which it draws; U+FFFD stands in their place"
        )
    if _RIGHT_TO_LEFT.search(text):
        _warn(
            f"{name}: right-to-left words in a PDF may be read in the wrong order; "
            "check the text, or use the page or document that it was made from"
        )
    return extract


def _read_pages(data: bytes) -> list[_Page]:
    pdfium = import_extra("pypdfium2", "documents")
    pages, length = [], 0
    try:
        with _pdfium_lock, closing(pdfium.PdfDocument(data)) as document:
            if len(document) > MAX_PAGES:
                raise InputError(f"the PDF is over the limit of {MAX_PAGES:,} pages; split it")
            _check_unpacked_size(data)
            for page in document:
                with closing(page):
                    pages.append(_read_page(page, pdfium.raw))
                check_length(length := length + sum(map(len, pages[-1].lines)))
    except pdfium.PdfiumError as error:
        if error.err_code == pdfium.raw.FPDF_ERR_PASSWORD:
            raise InputError("the PDF is locked with a password; save a copy without one") from None
        raise InputError(f"this is not a readable PDF ({str(error).rstrip('.')})") from None
    return pages


def _read_page(page: Any, raw: Any) -> _Page:
    text = page.get_textpage()
    check_length(text.count_chars())
    words = words_on(text)
    is_scan = not words and any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    lost = sum(word.lost for word in words if LOST in word.text)
    return _Page(list(lines_in_order(words)), lost, is_scan)


def _check_unpacked_size(data: bytes) -> None:
    """PDFium sets no limit to what it unpacks, and pypdf does."""
    pypdf, unpacked = import_extra("pypdf", "documents"), 0
    with suppress(Exception):  # In a damaged file pypdf can fail in any way, and PDFium decides.
        for page in pypdf.PdfReader(io.BytesIO(data)).pages:
            try:
                content = page.get_contents()
                unpacked += 0 if content is None else len(content.get_data())
            except pypdf.errors.LimitReachedError:
                unpacked += MAX_UNPACKED_BYTES + 1
            if unpacked > MAX_UNPACKED_BYTES:
                break
    check_unpacked_size(unpacked)


def _warn(message: str) -> None:
    warnings.warn(message, stacklevel=1)
