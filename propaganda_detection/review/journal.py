"""The one writer of a review file. A line is on disk before `append` returns."""

import json
import os
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.files import replacing
from propaganda_detection.processing.formats.annotations.review_file import (
    Review,
    header,
    is_review,
    is_torn,
    read_review,
)


class NotSavedError(InputError):
    """The file could not be written. The same line may be tried again."""


class Journal:
    """A review file and what it holds."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._size = path.stat().st_size if path.exists() else 0
        self._header = header()
        self.review = Review(self._header["id"])
        self._torn = 0
        self._separator = b""
        if not self._size:
            return
        if not is_review(path):
            raise InputError(f"{path} exists, and is not a review; give --labels another name")
        self.review = read_review(path)
        with path.open("rb") as file:
            (last,) = deque(file, maxlen=1)
        if is_torn(last):
            self._torn = len(last)
        elif not last.endswith(b"\n"):
            self._separator = b"\n"

    def create(self) -> None:
        """Make the file, if it is new."""
        if self._size:
            return
        line = _line(self._header)
        with replacing(self.path) as scratch:
            scratch.write_bytes(line)
        self._size = len(line)
        if os.name == "posix":  # A new name survives a power cut only once its folder is synced.
            with suppress(OSError):
                folder = os.open(self.path.resolve().parent, os.O_RDONLY)
                try:
                    os.fsync(folder)
                finally:
                    os.close(folder)

    def append(self, record: Mapping[str, Any]) -> None:
        """Add a line, or raise and leave the review as it was."""
        try:
            self._write(self._separator + _line(record))
        except OSError as error:
            raise NotSavedError(f"{self.path.name} cannot be written: {error.strerror}") from None
        self.review.apply(record)

    def _write(self, line: bytes) -> None:
        # Opened each time: a handle would go on writing to a file that was deleted or replaced.
        with self.path.open("r+b", buffering=0) as file:
            if os.fstat(file.fileno()).st_size != self._size:
                raise NotSavedError(
                    f"another program has changed {self.path.name}; "
                    "stop propaganda review and start it again"
                )
            end = self._size - self._torn
            try:
                file.truncate(file.seek(end))
                while line:
                    line = line[file.write(line) :]
                os.fsync(file.fileno())
                end, self._separator = file.tell(), b""
            except OSError:
                file.truncate(end)
                raise
            finally:
                self._size = os.fstat(file.fileno()).st_size
                self._torn = self._size - end


@contextmanager
def open_journal(path: Path) -> Iterator[Journal]:
    """The file, which no other process can open meanwhile. The lock dies with its process."""
    target = path.resolve()
    if not target.parent.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {target.parent}")
    if target.exists() and not target.is_file():
        raise InputError(f"{path} is not a plain file; name one, such as review.jsonl")
    if not os.access(target if target.exists() else target.parent, os.W_OK):
        raise InputError(f"cannot write {path}: permission denied")
    lock = FileLock(target.with_name(f".{target.name}.lock"))
    try:
        held = lock.acquire(blocking=False)
    except Timeout:
        raise InputError(
            f"{path} is open in another propaganda review; use that one's page, or stop it first"
        ) from None
    with held:
        yield Journal(path)


def _line(record: Mapping[str, Any]) -> bytes:
    return f"{json.dumps(record, ensure_ascii=False)}\n".encode()
