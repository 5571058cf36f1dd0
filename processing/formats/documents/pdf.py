"""The text layer of a PDF."""

import io
import logging
import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import Any, NamedTuple

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.documents.databases import refuse_database_export
from propaganda_detection.processing.formats.documents.extract import (
    Extract,
    check_length,
    check_unpacked_size,
    import_extra,
    join_pieces,
)

MAX_PAGES = 5_000
# Ligatures, and the joined forms of Arabic letters.
_GLYPHS = re.compile("[\ufb00-\ufdff\ufe70-\ufefc]")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff]{2,} [\u0590-\u08ff]{2}")
_PAGE_NUMBER = re.compile(r"(?:page )?(?:- )?\d{1,4}(?: -| ?(?:of|/) ?\d+)?", re.IGNORECASE)
_WORD = re.compile(r"\w+(?:-\w+)*")
_LAST_HYPHEN = re.compile(r"(?<=\w)(?:-| ?[\u2010\u00ad])$")
# Chrome draws an unused soft hyphen as a space with no width, which would cut its word in two.
_UNUSED_HYPHEN = re.compile(
    rb"(/ActualText <FEFF00AD> >> BDC\n[^<\n]{0,60}+)<\w{1,4}> Tj(?=\nEMC\n0 0 Td)"
)
_FULL_LINE = 0.75
_EDGE_LINES = 2
_LONGEST_HEAD = 300

# pypdf logs each flaw that it repairs, and Python prints what no handler takes.
for _library in ("pypdf", "fontTools"):
    logging.getLogger(_library).addHandler(logging.NullHandler())


class _Line(NamedTuple):
    page: int
    text: str
    is_full: bool


def read_pdf(data: bytes, name: str) -> Extract:
    """The text with its lines joined into paragraphs, and where each page starts."""
    pypdf = import_extra("pypdf", "documents")
    import_extra("fontTools", "documents")  # Without it, pypdf drops "fi" from TeX's fonts.
    try:
        lines, scanned = _read_pages(pypdf.PdfReader(io.BytesIO(data)).pages)
    except InputError:
        raise
    except pypdf.errors.FileNotDecryptedError:
        raise InputError("the PDF is locked with a password; save a copy without one") from None
    except Exception as error:  # In a damaged file, pypdf can fail in any way.
        raise InputError(f"this is not a readable PDF ({error})") from None
    if not lines:
        raise InputError("the PDF has no text; if it is a scan, run OCR on it first")
    refuse_database_export("\n".join(line.text for line in lines))
    if scanned:
        warnings.warn(
            f"{name}: {len(scanned):,} page(s), first page {scanned[0]}, hold an image and no "
            "text; if they are scans, run OCR on them first",
            stacklevel=1,
        )
    if any(_RIGHT_TO_LEFT.search(line.text) for line in lines):
        warnings.warn(
            f"{name}: right-to-left words in a PDF may be read in the wrong order; "
            "check the text, or use the page or document that it was made from",
            stacklevel=1,
        )
    body, heads = _part_running_heads(lines)
    notes = ((line.page, f"\n\n{line.text}") for line in heads)
    return join_pieces("page", [*_reflow(body), *notes])


def _read_pages(pages: Any) -> tuple[list[_Line], list[int]]:
    """The lines, and the numbers of the pages that look like scans."""
    if len(pages) > MAX_PAGES:
        raise InputError(f"the PDF is over the limit of {MAX_PAGES:,} pages; split it")
    unpacked = 0
    for page in pages:  # Unpacking is far quicker than parsing.
        if (content := page.get_contents()) is not None:
            check_unpacked_size(unpacked := unpacked + len(content.get_data()))
    lines, scanned, length = [], [], 0
    for number, page in enumerate(pages, 1):
        text = _text_of(page)
        check_length(length := length + len(text))
        lines += (found := _lines(number, text))
        if not found and len(page.images):
            scanned.append(number)
    return lines, scanned


def _text_of(page: Any) -> str:
    from pypdf.generic import DecodedStreamObject, NameObject

    if (content := page.get_contents()) is not None and _UNUSED_HYPHEN.search(content.get_data()):
        page[NameObject("/Contents")] = mended = DecodedStreamObject()
        mended.set_data(_UNUSED_HYPHEN.sub(rb"\1", content.get_data()))
    return str(page.extract_text())


def _lines(page: int, text: str) -> list[_Line]:
    text = _GLYPHS.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    lines = [" ".join(line.split()) for line in text.splitlines() if line.strip()]
    for edge in (0, -1):  # A page's number would land in the sentence that runs over it.
        if lines and _PAGE_NUMBER.fullmatch(lines[edge]):
            del lines[edge]
    usual = sorted(map(len, lines))[len(lines) * 3 // 4] if lines else 0
    return [_Line(page, line, len(line) >= _FULL_LINE * usual) for line in lines]


def _part_running_heads(lines: list[_Line]) -> tuple[list[_Line], list[_Line]]:
    """The body, and one copy of each line that is at the same edge of many pages.

    In their place, they would cut the sentence that runs over a page, and pass for Repetition.
    """
    pages = [list(own) for _, own in groupby(lines, key=lambda line: line.page)]
    heads: dict[str, _Line] = {}
    for edge in (0, -1) * _EDGE_LINES:
        ends = [(_shapes(page[edge]), page) for page in pages if page[1:]]
        counts = Counter(shape for shapes, _ in ends for shape in shapes)
        for shapes, page in ends:
            shape = max(shapes, key=counts.__getitem__, default="")
            if counts[shape] > max(1, len(pages) / 3):  # Left and right pages may differ.
                heads.setdefault(shape, page.pop(edge))
    return [line for page in pages for line in page], list(heads.values())


def _shapes(line: _Line) -> list[str]:
    """What a running head shares with its copies: its text, or all but its page number."""
    if len(text := line.text) > _LONGEST_HEAD or text.endswith((".", "!", "?")):
        return []
    return [text] + [
        f"{text[: number.start()]}\0{int(number[0]) - line.page}{text[number.end() :]}"
        for number in re.finditer(r"\d+", text)
    ]


def _reflow(lines: list[_Line]) -> Iterator[tuple[int, str]]:
    """Each line with what joins it to the next."""
    words = {word.lower() for line in lines for word in _WORD.findall(line.text)}
    for (page, text, is_full), following in pairwise(lines):
        goes_on = following.text[0].islower()
        if (hyphen := _LAST_HYPHEN.search(text)) and (ending := _WORD.match(following.text)):
            head = text[: hyphen.start()]
            is_soft = text[-1] == "\u00ad" or _is_one_word(
                _WORD.findall(head)[-1], ending[0], words
            )
            yield page, head if is_soft else f"{head}-"
        else:
            yield page, text + (" " if is_full or goes_on else "\n\n")
    yield lines[-1].page, lines[-1].text


def _is_one_word(stem: str, ending: str, words: set[str]) -> bool:
    """Not for "anti-American", "COVID-19", or a compound that the document spells elsewhere."""
    fits = ending[0].islower() or (stem.isupper() and ending[0].isupper())
    return fits and stem[-1].isalpha() and f"{stem}-{ending}".lower() not in words
