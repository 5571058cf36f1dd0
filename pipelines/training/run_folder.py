"""The output folder of a run, which belongs to one recipe and one corpus."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock, Timeout

from propaganda_detection.modeling.folder import CONFIG_FILE, FORMAT_VERSION, check_format_version
from propaganda_detection.pipelines.training.recipe import Recipe, build_recipe, flatten
from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.spans import Document

_RUN_FILE = "run.json"
_OLDEST_RESUMED = 3


def recipe_of_earlier_release(folder: Path) -> Recipe | None:
    """The recipe of an unfinished run that an earlier release began, if the folder holds one."""
    if not (folder / _RUN_FILE).exists() or (folder / CONFIG_FILE).exists():
        return None
    version, stored, _ = _read_run(folder)
    return stored if version < FORMAT_VERSION else None


def check_folder(folder: Path, recipe: Recipe, digest: str) -> None:
    """Refuse a folder that holds anything but this same run."""
    if not (folder / _RUN_FILE).exists():
        if folder.exists() and any(folder.iterdir()):
            raise InputError(
                f"{folder} is not empty and holds no training run; choose a new folder"
            )
        return
    version, stored, data = _read_run(folder)
    if version < _OLDEST_RESUMED:
        raise InputError(
            f"{folder} holds a run of format version {version}, which this release cannot go on "
            "with; finish it with the release that began it, or choose a new folder"
        )
    before, now = flatten(asdict(stored)), flatten(asdict(recipe))
    if changed := _differences(before, now):
        key = changed[0]
        raise InputError(
            f"{folder} holds a run of another recipe, in which {key} is {before.get(key)!r}, "
            f"not {now.get(key)!r}; choose a new folder"
        )
    if data != digest:
        raise InputError(f"{folder} holds a run on other data; choose a new folder")


def claim_folder(folder: Path, recipe: Recipe, digest: str) -> None:
    """Record whose folder this is, unless another command has just done so."""
    folder.mkdir(parents=True, exist_ok=True)
    run = {"format_version": FORMAT_VERSION, "recipe": asdict(recipe), "data": digest}
    with suppress(FileExistsError), (folder / _RUN_FILE).open("x", encoding="utf-8") as file:
        file.write(json.dumps(run, indent=2) + "\n")
    check_folder(folder, recipe, digest)


def lock_stage(folder: Path, stage: str) -> BaseFileLock:
    """A held lock, so that two commands never work on one stage."""
    lock = FileLock(folder / "work" / f"{stage}.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(f"another command is at work on {stage} in {folder}") from None
    return lock


def data_digest(documents: Sequence[Document], unlabelled: Sequence[str]) -> str:
    """Tells one run's articles from another's."""
    digest = hashlib.sha256()
    for document in documents:
        spans = [[span.start, span.end, span.label] for span in document.spans]
        digest.update(json.dumps([document.text, spans]).encode())
    for text in unlabelled:
        digest.update(json.dumps(text).encode())
    return digest.hexdigest()


def _read_run(folder: Path) -> tuple[int, Recipe, str]:
    """A run's format version, recipe and digest of the data."""
    try:
        run = json.loads((folder / _RUN_FILE).read_bytes())
        version, stored, data = run["format_version"], run["recipe"], run["data"]
    except (ValueError, KeyError, TypeError):
        raise InputError(
            f"{folder / _RUN_FILE} is damaged or not ours; choose a new folder"
        ) from None
    check_format_version(version, f"the run in {folder}")
    return version, build_recipe(stored), data


def _differences(before: dict[str, Any], now: dict[str, Any]) -> list[str]:
    return [key for key in before | now if before.get(key) != now.get(key)]
