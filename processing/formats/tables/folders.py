"""The files in a folder that hold articles."""

import os
import warnings
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.documents.reading import DOCUMENTS, WEB_PAGES
from propaganda_detection.processing.formats.documents.web.reading import (
    REPORT_HEAD_BYTES,
    is_report,
)
from propaganda_detection.processing.formats.tables.files import open_bytes, suffix_of

_HIDDEN = (".", "~$")  # Word keeps a lock file beside an open document.


def documents_in(folder: Path, expected: Collection[Path] = ()) -> list[Path]:
    """Sorted by path. Other files get a warning, unless they or their folder are `expected`."""
    quiet = {absolute(path) for path in expected}
    documents: list[Path] = []
    others: list[Path] = []
    reports: list[Path] = []
    for path in _walk(folder):
        is_document = suffix_of(path) in DOCUMENTS
        if is_document and not _is_report(path):
            documents.append(path)
        elif quiet.isdisjoint((absolute(path), absolute(path).parent)):
            (reports if is_document else others).append(path)
    kinds = f"{', '.join(DOCUMENTS[:-1])} and {DOCUMENTS[-1]} files"
    if not documents:
        raise InputError(
            f"the folder {folder} has no article; its {kinds} are read, so name tables one by one"
        )
    if others:
        _warn(f"only the {kinds} in {folder} are read, not {_some(others, 'more')}")
    if reports:
        _warn(f"reports are not articles, so {folder} is read without {_some(reports, 'of them')}")
    return sorted(documents)


def absolute(path: Path) -> Path:
    """Without `..`, and with links left alone, so that an id is the name that the user sees."""
    return Path(os.path.normpath(path.absolute()))


def _walk(root: Path) -> Iterator[Path]:
    """Linked folders are followed after the real ones, and no folder is read twice."""

    def fail(error: OSError) -> None:
        raise error

    seen: set[Path] = set()
    tops = [root]
    for top in tops:
        for parent, folders, names in os.walk(top, onerror=fail):
            if (real := Path(parent).resolve()) in seen:
                _warn(f"{parent} leads to a folder that is read already")
                folders.clear()
                continue
            seen.add(real)
            # A browser saves a page's frames and advertisements in a folder beside it.
            beside = {f"{Path(n).stem}_files" for n in names if suffix_of(Path(n)) in WEB_PAGES}
            folders[:] = sorted(n for n in folders if not n.startswith(".") and n not in beside)
            tops += filter(Path.is_symlink, (Path(parent, name) for name in folders))
            yield from (Path(parent, name) for name in names if not name.startswith(_HIDDEN))


def _is_report(path: Path) -> bool:
    if suffix_of(path) in WEB_PAGES and path.is_file():
        with suppress(OSError, InputError), open_bytes(path) as stream:  # It will be a bad row.
            return is_report(stream.read(REPORT_HEAD_BYTES))
    return False


def _some(paths: list[Path], noun: str) -> str:
    return f"{len(paths):,} {noun}, such as {min(paths).name}"


def _warn(message: str) -> None:
    warnings.warn(message, stacklevel=1)
