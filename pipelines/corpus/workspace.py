"""The folder beside an output, which holds a run until the output is whole."""

import json
import os
import shutil
import stat
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any, Self

from propaganda_detection.pipelines.corpus.results import (
    FORMAT_VERSION,
    Provenance,
    Tally,
    checked_version,
)
from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.files import replacing
from propaganda_detection.processing.formats.tables.articles import Article
from propaganda_detection.processing.results import Result


@dataclass(frozen=True)
class RunRecord:
    """Which run this is. `output` and `tally` describe the finished file."""

    input: str
    provenance: Provenance
    output: dict[str, Any] | None = None
    tally: Tally | None = None
    format_version: int = FORMAT_VERSION


def workspace_path(output: Path) -> Path:
    """Where an unfinished run lies."""
    return output.with_name(f"{output.name}.partial")


def run_record_path(output: Path) -> Path:
    """Where the record of a finished output lies."""
    return output.with_name(f"{output.name}.run.json")


def read_run_record(path: Path) -> RunRecord | None:
    """The record, or None if there is none."""
    try:
        stored = json.loads(path.read_bytes())
        version = checked_version(stored.get("format_version"), str(path))
        counts = stored["tally"]
        tally = counts and Tally(*(counts[field.name] for field in fields(Tally)))
        # A later release may add fields without a new format version.
        known = stored["provenance"].keys() & {field.name for field in fields(Provenance)}
        provenance = Provenance(**{name: stored["provenance"][name] for name in known})
        return RunRecord(stored["input"], provenance, stored["output"], tally, version)
    except FileNotFoundError:
        return None
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError(f"{path} is damaged; delete it") from None


class Workspace:
    """`OUTPUT.partial`, held by one process at a time.

    Results are appended to a journal. Every other file is replaced whole, so a kill at any moment
    leaves either the old file or the new one.
    """

    def __init__(self, output: Path) -> None:
        from filelock import FileLock

        self.output = output
        self.folder = workspace_path(output)
        self.journal = self.folder / "results.jsonl"
        self.record = self.folder / "run.json"
        self._permit = self.folder / "may-overwrite"
        self._lock = FileLock(self.folder / "lock")

    def __enter__(self) -> Self:
        if not self.output.parent.is_dir():
            raise InputError(f"the folder {self.output.parent} does not exist")
        if self.output.exists() and not self.output.is_file():
            raise InputError(f"{self.output} is not a plain file; give --output a file's name")
        # The journal must not show what a private output hides.
        is_private = self.output.exists() and not self.output.stat().st_mode & stat.S_IROTH
        self.folder.mkdir(0o700 if is_private else 0o777, exist_ok=True)
        try:
            self._lock.acquire(blocking=False)
        except TimeoutError:
            raise InputError(f"another command is writing {self.output}") from None
        return self

    def __exit__(self, *_: object) -> None:
        for scratch in self.folder.glob("scratch*"):  # A killed writer may have left its own.
            scratch.unlink()
        is_idle = not self.record.exists()
        if is_idle:
            self.forget()
        self._lock.release()
        if is_idle:
            with suppress(OSError):  # It may hold files that are not ours.
                Path(self._lock.lock_file).unlink(missing_ok=True)
                self.folder.rmdir()

    @property
    def may_overwrite(self) -> bool:
        """Whether the unfinished run was allowed to replace the output, or wrote it itself."""
        return self.record.exists() and self._permit.exists()

    def begin(self, record: RunRecord, *, overwrite: bool) -> None:
        """Start a run, in place of any unfinished one."""
        self.forget()
        if overwrite:
            self._permit.touch()
        self.write_record(self.record, record)

    def recover(self, articles: Iterable[Article], tally: Tally) -> None:
        """Count the saved results, and cut the journal off after the last sound one."""
        with self.journal.open("a+b") as journal:
            journal.seek(0)
            size = 0
            for line, article in zip(journal, articles, strict=False):
                try:
                    record = json.loads(line)
                    if not line.endswith(b"\n") or record["text_sha256"] != article.digest:
                        break
                    tally.add(Result(article, record["spans"], record.get("error")))
                except (ValueError, KeyError, TypeError):
                    break
                size += len(line)
            journal.truncate(size)

    def append(self, results: Sequence[Result]) -> None:
        """Save a batch, so that it outlasts even a power cut."""
        with self.journal.open("ab") as journal:
            journal.writelines(f"{json.dumps(r.compact_record())}\n".encode() for r in results)
            journal.flush()
            os.fsync(journal.fileno())

    def publish(self, write: Callable[[Path], None], *, overwrite: bool) -> None:
        """Give the output its name once `write` has made all of it."""
        with replacing(self.output, scratch_folder=self.folder) as scratch:
            write(scratch)
            if self.output.exists() and not (overwrite or self.may_overwrite):
                raise InputError(
                    f"{self.output} appeared during the run; add --overwrite to replace it"
                )
            self._permit.touch()
            run_record_path(self.output).unlink(missing_ok=True)

    def write_record(self, path: Path, record: RunRecord) -> None:
        """Write a run's record whole or not at all."""
        with replacing(path, scratch_folder=self.folder) as scratch:
            scratch.write_text(json.dumps(asdict(record), indent=2) + "\n", encoding="utf-8")
            if self.output.exists():
                shutil.copymode(self.output, scratch)

    def forget(self) -> None:
        """Drop the unfinished run. Its record goes first, since the rest means nothing alone."""
        for path in (self.record, self.journal, self._permit):
            path.unlink(missing_ok=True)
