"""The folder of int8 exports, which processes share and users may delete."""

import json
import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import xxhash
from filelock import FileLock
from huggingface_hub import constants

from propaganda_detection.modeling.folder import file_digest, write_json
from propaganda_detection.processing.files import replacing

# Raise it with any change to the graphs or the manifest, so that cached ones are not reused.
# Users keep exports for good, so `Int8Predictor` must go on running those of every release.
_VERSION = 4
_UNUSED_DAYS = 30

Manifest = dict[str, Any]


def cache_folder() -> Path:
    return Path(constants.HF_ASSETS_CACHE, "propaganda-detection", "int8", "default")


class ExportCache:
    """A file's name ends in its checksum, so a cut or damaged one is never used."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def add(self, key: str, suffix: str, build: Callable[[], bytes]) -> str:
        """The name of the file for this key, which is built if there is no sound one."""
        for path in self.folder.glob(f"{_VERSION}.{key}-*{suffix}"):
            if self._use(path.name):
                return path.name
        content = build()
        name = f"{_VERSION}.{key}-{xxhash.xxh3_128_hexdigest(content)}{suffix}"
        with replacing(self.folder / name) as scratch:
            scratch.write_bytes(content)
        return name

    def remember(self, key: str, manifest: Manifest) -> None:
        write_json(self._manifest_path(key), manifest)

    def recall(self, key: str) -> Manifest | None:
        """The manifest of an earlier export, if all its files are sound."""
        try:
            manifest: Manifest = json.loads(self._manifest_path(key).read_bytes())
            names = file_names(manifest)
        except (OSError, ValueError, KeyError, TypeError):
            return None
        _touch(self._manifest_path(key))
        return manifest if all(map(self._use, names)) else None

    def remove_unused(self) -> None:
        limit = time.time() - _UNUSED_DAYS * 24 * 3600
        for path in self.folder.iterdir():
            with suppress(OSError):  # Another process may have been quicker.
                if path.stat().st_mtime < limit:
                    path.unlink()

    def _manifest_path(self, key: str) -> Path:
        return self.folder / f"{_VERSION}.{key}.manifest.json"

    def _use(self, name: str) -> bool:
        _touch(self.folder / name)
        return is_sound(self.folder / name)


@contextmanager
def exported(
    key: str | None, export: Callable[[ExportCache], Manifest]
) -> Iterator[tuple[Path, Manifest]]:
    """A folder and the manifest of a model's files in it. A known `key` spares `export`."""
    cache = ExportCache(cache_folder())
    try:
        manifest = (key and cache.recall(key)) or _export_once(cache, key, export)
        cache.remove_unused()
    except _UnwritableError:
        # A full or read-only cache costs only time.
        with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            yield Path(folder), export(ExportCache(Path(folder)))
    else:
        yield cache.folder, manifest


class _UnwritableError(Exception):
    pass


def _export_once(
    cache: ExportCache, key: str | None, export: Callable[[ExportCache], Manifest]
) -> Manifest:
    try:
        cache.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(cache.folder.with_suffix(".lock")):
            manifest = (key and cache.recall(key)) or export(cache)
            if key:
                cache.remember(key, manifest)
    except OSError as error:
        if error.errno is None:  # Not the system's: the model could not be fetched.
            raise
        raise _UnwritableError from error
    return manifest


def is_sound(path: Path) -> bool:
    try:
        return path.stem.endswith(file_digest(path))
    except OSError:
        return False


def file_names(manifest: Mapping[str, Any]) -> set[str]:
    parts = (name for own in manifest["members"].values() for name in own.values())
    return {manifest["tokenizer"], *parts}


def _touch(path: Path) -> None:
    with suppress(OSError):
        os.utime(path)
