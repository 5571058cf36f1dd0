"""The text layer of a PDF."""

import re
import threading
import unicodedata
import warnings
from collections.abc import Iterator
from contextlib import closing
from itertools import pairwise
from typing import Any, NamedTuple

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.documents.extract import (
    Extract,
    check_length,
    import_extra,
    join_pieces,
)

MAX_PAGES = 5_000
_PDFIUM = threading.Lock()  # It must never run in two threads, even on different files.
_BREAK_IN_WORD = re.compile("[\x02\ufffe]")  # PDFium's mark for a hyphen at a line's end.
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_PAGE_NUMBER = re.compile(r"(?:page )?(?:- )?\d{1,4}(?: -| ?(?:of|/) ?\d+)?", re.IGNORECASE)
_WORD = re.compile(r"\w+(?:-\w+)*")
_HYPHENS = ("-", "\u2010", "\u00ad")
_FULL_LINE = 0.75


class _Line(NamedTuple):
    page: int
    text: str
    is_full: bool


def read_pdf(data: bytes, name: str) -> Extract:
    """The text with its lines joined into paragraphs, and where each page starts."""
    pdfium = import_extra("pypdfium2", "documents")
    lines, scanned, length = [], [], 0
    try:
        with _PDFIUM, pdfium.PdfDocument(data) as document:
            if len(document) > MAX_PAGES:
                raise InputError(f"the PDF is over the limit of {MAX_PAGES:,} pages; split it")
            for number in range(1, len(document) + 1):
                with closing(document[number - 1]) as page, closing(page.get_textpage()) as layer:
                    check_length(length := length + layer.count_chars())
                    lines += (found := _lines(number, layer.get_text_range()))
                    if not found and _has_image(page, pdfium):
                        scanned.append(number)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise InputError("the PDF is locked with a password; save a copy without") from None
        raise InputError("this is not a PDF, or it is damaged") from None
    if not lines:
        raise InputError("the PDF has no text; if it is a scan, run OCR on it first")
    if scanned:
        warnings.warn(
            f"{name}: {len(scanned):,} page(s), first page {scanned[0]}, hold an image and no "
            "text; if they are scans, run OCR on them first",
            stacklevel=1,
        )
    return join_pieces("page", _reflow(lines))


def _has_image(page: Any, pdfium: Any) -> bool:
    return next(page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE]), None) is not None


def _lines(page: int, text: str) -> list[_Line]:
    text = _LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    lines = [line.strip() for line in _BREAK_IN_WORD.sub("-\n", text).splitlines() if line.strip()]
    for edge in (0, -1):  # A page's number would land in the sentence that runs over it.
        if lines and _PAGE_NUMBER.fullmatch(lines[edge]):
            del lines[edge]
    usual = sorted(map(len, lines))[len(lines) * 3 // 4] if lines else 0
    return [_Line(page, line, len(line) >= _FULL_LINE * usual) for line in lines]


def _reflow(lines: list[_Line]) -> Iterator[tuple[int, str]]:
    """Each line with what joins it to the next."""
    words = {word.lower() for line in lines for word in _WORD.findall(line.text)}
    for (page, text, is_full), following in pairwise(lines):
        goes_on = following.text[0].islower()
        if text.endswith(_HYPHENS) and text[-2:-1].isalnum() and following.text[0].isalnum():
            stem, ending = _WORD.findall(text)[-1], _WORD.findall(following.text)[0]
            is_soft = text[-1] == "\u00ad" or _is_one_word(stem, ending, words)
            yield page, text[:-1] if is_soft else text
        else:
            yield page, text + (" " if is_full or goes_on else "\n\n")
    yield lines[-1].page, lines[-1].text


def _is_one_word(stem: str, ending: str, words: set[str]) -> bool:
    """Not for "anti-American", "COVID-19", or a compound that the document spells elsewhere."""
    fits = ending[0].islower() or (stem.isupper() and ending[0].isupper())
    return fits and stem[-1].isalpha() and f"{stem}-{ending}".lower() not in words
