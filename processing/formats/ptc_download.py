"""Fetching the Propaganda Techniques Corpus (CC BY 4.0) from its archive on Zenodo."""

import hashlib
import shutil
import tarfile
import tempfile
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from filelock import FileLock

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.ptc import find_ptc_root

URL = "https://zenodo.org/record/3952415/files/datasets-v2.tgz"
MD5 = "a67b730067e275da627ed6753586b98e"


def download_ptc(folder: Path, url: str = URL, checksum: str = MD5) -> None:
    """Unpack the checked archive as `folder`, unless the corpus is there. It is whole or absent."""
    if find_ptc_root(folder, "train"):
        return
    folder = folder.resolve()
    folder.parent.mkdir(parents=True, exist_ok=True)
    # Under `accelerate launch`, every process comes here.
    with FileLock(f"{folder}.lock"), tempfile.TemporaryDirectory(dir=folder.parent) as temporary:
        if find_ptc_root(folder, "train"):
            return
        if folder.exists() and any(folder.iterdir()):
            raise InputError(f"{folder} is not empty and is not PTC; choose a new folder")
        archive, unpacked = Path(temporary, "archive"), Path(temporary, "unpacked")
        _fetch(url, archive, checksum)
        try:
            with tarfile.open(archive) as files:
                files.extractall(unpacked, filter="data")
        except tarfile.TarError as error:
            raise InputError(f"{url} cannot be unpacked: {error}") from None
        if not find_ptc_root(unpacked, "train"):
            raise InputError(f"{url} is not PTC: it has no train-articles folder")
        unpacked.replace(folder)


def _fetch(url: str, archive: Path, checksum: str) -> None:
    with archive.open("w+b") as file:
        try:
            with urlopen(url, timeout=60) as response:
                shutil.copyfileobj(response, file)
        except (OSError, ValueError, HTTPException) as error:
            raise InputError(
                f"{url} cannot be downloaded ({error}); unpack a copy and name it with --data"
            ) from None
        file.seek(0)
        found = hashlib.file_digest(file, "md5").hexdigest()
    if found != checksum.lower():
        raise InputError(f"the download from {url} has the checksum {found}, not {checksum}")
