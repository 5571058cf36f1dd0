"""Writing a file whole or not at all."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def replacing(path: Path, *, scratch_folder: Path | None = None) -> Iterator[Path]:
    """An empty file to write, which takes the place and the permissions of `path` on success.

    After a kill or a power cut, `path` is the old file or the new one. A killed writer leaves
    its `scratch-*` file in `scratch_folder`, which must be on the same file system.
    """
    path = path.resolve() if path.is_symlink() else path
    scratch = (scratch_folder or path.parent) / f"scratch-{uuid.uuid4().hex}.partial"
    try:
        scratch.touch()
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    try:
        if path.exists():
            scratch.chmod(0o600)  # The old file may be private, so the new one is meanwhile.
        yield scratch
        with scratch.open("r+b") as written:
            os.fsync(written.fileno())
        with suppress(FileNotFoundError):
            shutil.copymode(path, scratch)
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)
