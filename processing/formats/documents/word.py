"""The text of a Word document."""

import io
import zipfile
from collections.abc import Iterator
from typing import Any

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.documents.extract import (
    Extract,
    check_unpacked_size,
    import_extra,
)

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"  # Word's container for an encrypted file, and for a .doc.
_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
# Deleted and moved text, and the second copy that Word keeps of a text box.
_UNSEEN = (
    f"{_WORD}del",
    f"{_WORD}moveFrom",
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback",
)


def read_word(data: bytes) -> Extract:
    """Paragraphs, tables and text boxes in their order, then notes, with changes accepted."""
    docx = import_extra("docx", "documents")
    if data.startswith(_COMPOUND_FILE):
        raise InputError(
            "the document is locked with a password, or is an old .doc; "
            "save it as a .docx with no password"
        )
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            check_unpacked_size(sum(member.file_size for member in archive.infolist()))
        document = docx.Document(io.BytesIO(data))
        if document.element.body.find(f".//{_WORD}altChunk") is not None:
            raise InputError("the document embeds text in another format; save it again from Word")
        parts = [document.element.body] + [
            docx.oxml.parse_xml(link.target_part.blob)
            for kind in ("/footnotes", "/endnotes")
            for link in document.part.rels.values()
            if link.reltype.endswith(kind)
        ]
        text = "\n\n".join(paragraph for part in parts for paragraph in _paragraphs(part))
    except InputError:
        raise
    except Exception:  # A damaged file can fail in the zip, XML or Word layer, in any way.
        raise InputError("this is not a Word document, or it is damaged") from None
    if not text:
        raise InputError("the document has no text; if it holds scans, run OCR on them first")
    return Extract(text)


def _paragraphs(part: Any) -> Iterator[str]:
    """python-docx's own `paragraphs` leaves out tables, text boxes and tracked insertions."""
    runs: dict[Any, list[str]] = {}
    for line_break in part.iter(f"{_WORD}br"):
        line_break.attrib.clear()  # A break of page or column would join the words around it.
    for run in part.iter(f"{_WORD}r"):
        is_hidden = run.rPr is not None and run.rPr.vanish is not None and run.rPr.vanish.val
        if not is_hidden and next(run.iterancestors(*_UNSEEN), None) is None:
            runs.setdefault(next(run.iterancestors(f"{_WORD}p"), None), []).append(run.text)
    return filter(None, ("".join(texts).strip() for texts in runs.values()))
