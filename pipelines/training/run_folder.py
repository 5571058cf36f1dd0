"""The output folder of a run."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from accelerate import PartialState
from filelock import FileLock

from propaganda_detection.modeling.folder import CONFIG_FILE, write_json
from propaganda_detection.processing.errors import InputError

RUN_VERSION = 5
_RUN_FILE = "run.json"


def is_finished(folder: Path, run: dict[str, Any]) -> bool:
    """Refuse a folder that holds another model, an earlier release's run or other files."""
    if not (folder / _RUN_FILE).exists():
        if any(not own.name.startswith("scratch-") for own in folder.glob("*")):
            raise InputError(
                f"{folder} is not empty and holds no training run; choose a new folder"
            )
        return False
    try:
        stored = json.loads((folder / _RUN_FILE).read_bytes())
        version = stored.pop("format_version")
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError(
            f"{folder / _RUN_FILE} is damaged or not ours; choose a new folder"
        ) from None
    if (folder / CONFIG_FILE).exists():
        if stored != run:
            raise InputError(
                f"{folder} holds a finished model of another recipe, other data or another "
                "release; use it as it is, or choose a new folder"
            )
        return True
    if version != RUN_VERSION:
        raise InputError(
            f"{folder} holds an unfinished run of format version {version}, which this release "
            "cannot go on with; finish it with the release that began it, or choose a new folder"
        )
    return False


def record_run(folder: Path, run: dict[str, Any]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    write_json(folder / _RUN_FILE, {"format_version": RUN_VERSION, **run}, indent=2)


@contextmanager
def filling(folder: Path) -> Iterator[Path | None]:
    """A place that becomes `folder` on success, or None if that is there.

    A second command that needs the same folder waits for the first.
    """
    processes, work = PartialState(), folder.with_name(f"{folder.name}.partial")
    with FileLock(f"{folder}.lock") if processes.is_main_process else nullcontext():
        processes.wait_for_everyone()
        is_done = folder.is_dir()
        yield None if is_done else work / "result"
        processes.wait_for_everyone()
        if processes.is_main_process and not is_done:
            (work / "result").rename(folder)
            shutil.rmtree(work)
    processes.wait_for_everyone()
