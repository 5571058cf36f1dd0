"""The text of a Word document."""

import io
import posixpath
import zipfile
from collections.abc import Iterator
from typing import Any

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.documents.extract import (
    QUOTED_BLOCK,
    Extract,
    check_unpacked_size,
    import_extra,
)

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"  # Word's container for an encrypted file, and for a .doc.
_USUAL_WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
_STRICT_WORD = "http://purl.oclc.org/ooxml/wordprocessingml/main"
_WORD = f"{{{_USUAL_WORD}}}"
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
# Deleted and moved text, pronunciations, and the second copy that Word keeps of a text box.
_UNSEEN = (f"{_WORD}del", f"{_WORD}moveFrom", f"{_WORD}rt", _FALLBACK)
_ON = "[not(@w:val = '0' or @w:val = 'false' or @w:val = 'off')]"
_HIDDEN_RUNS = f".//w:r[w:rPr/w:vanish{_ON}] | .//w:sdt[w:sdtPr/w:showingPlcHdr{_ON}]//w:r"
# A drop cap, and a paragraph whose mark is deleted or hidden, go on in the next one.
_UNFINISHED = (
    f".//w:p[w:pPr[w:framePr/@w:dropCap != 'none' or w:rPr[w:del or w:moveFrom or w:vanish{_ON}]]]"
)
_QUOTED = (
    ".//w:p[w:pPr/w:pStyle[@w:val = 'Quote' or @w:val = 'IntenseQuote' or @w:val = 'Quotations']]"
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
            parts = list(_parts(archive, docx.oxml.parse_xml))
        if parts[0].find(f".//{_WORD}altChunk") is not None:
            raise InputError("the document embeds text in another format; save it again from Word")
        text = "\n\n".join(paragraph for part in parts for paragraph in _paragraphs(part))
    except InputError:
        raise
    except Exception:  # A damaged file can fail in the zip, XML or Word layer, in any way.
        raise InputError("this is not a Word document, or it is damaged") from None
    if not text:
        raise InputError("the document has no text; if it holds scans, run OCR on them first")
    return Extract(text)


def _parts(archive: zipfile.ZipFile, parse: Any) -> Iterator[Any]:
    """The body and the notes. python-docx would load every part, and fail for a lost picture."""

    def linked(source: str, kind: str) -> list[str]:
        folder, name = posixpath.split(source)
        if (links := posixpath.join(folder, "_rels", f"{name}.rels")) not in archive.namelist():
            return []
        own = (link for link in parse(archive.read(links)) if link.get("Type", "").endswith(kind))
        return [
            posixpath.normpath(posixpath.join(folder, o.get("Target"))).lstrip("/") for o in own
        ]

    def read(name: str) -> Any:
        return parse(archive.read(name).replace(_STRICT_WORD.encode(), _USUAL_WORD.encode()))

    (main,) = linked("", "/officeDocument")
    yield read(main).body
    yield from map(read, linked(main, "/footnotes") + linked(main, "/endnotes"))


def _paragraphs(part: Any) -> Iterator[str]:
    """python-docx's own `paragraphs` leaves out tables, text boxes and tracked insertions."""
    from lxml.etree import XPath

    def select(path: str) -> Any:
        return XPath(path, namespaces={"w": _USUAL_WORD})(part)

    for line_break in part.iter(f"{_WORD}br"):
        line_break.attrib.clear()  # A break of page or column would join the words around it.
    for emoji in part.findall(f".//{_WORD}r/*/{_FALLBACK}/{_WORD}t"):
        emoji.getparent().getparent().addprevious(emoji)
    beginnings: dict[Any, Any] = {}
    for paragraph in select(_UNFINISHED):
        if (
            following := next(paragraph.itersiblings(f"{_WORD}p", f"{_WORD}tbl"), None)
        ) is not None:
            beginnings[following] = beginnings.get(paragraph, paragraph)
    hidden, quoted = set(select(_HIDDEN_RUNS)), set(select(_QUOTED))
    runs: dict[Any, list[str]] = {}
    for run in part.iter(f"{_WORD}r"):
        if run not in hidden and next(run.iterancestors(*_UNSEEN), None) is None:
            paragraph = next(run.iterancestors(f"{_WORD}p"), None)
            runs.setdefault(beginnings.get(paragraph, paragraph), []).append(run.text)
    for paragraph, texts in runs.items():
        if text := "".join(texts).strip():
            yield QUOTED_BLOCK + text if paragraph in quoted else text
