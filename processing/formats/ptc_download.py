"""Fetching the Propaganda Techniques Corpus (CC BY 4.0) from its archive on Zenodo."""

import hashlib
import shutil
import tarfile
import tempfile
import zlib
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from filelock import FileLock

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.ptc import find_ptc_root

URL = "https://zenodo.org/record/3952415/files/datasets-v2.tgz"
MD5 = "a67b730067e275da627ed6753586b98e"


def download_ptc(folder: Path, url: str = URL, checksum: str = MD5) -> None:
    """Unpack the checked archive in `folder`, unless the corpus is there. It is whole or absent."""
    if find_ptc_root(folder, "train"):
        return
    folder = folder.resolve()
    if folder.is_file():
        raise InputError(f"{folder} is a file; choose a new folder")
    folder.parent.mkdir(parents=True, exist_ok=True)
    # Under `accelerate launch`, every process comes here.
    with FileLock(f"{folder}.lock"):
        if find_ptc_root(folder, "train"):
            return
        exists = folder.exists()
        if exists and any(not path.name.startswith(".") for path in folder.iterdir()):
            raise InputError(f"{folder} is not empty and is not PTC; choose a new folder")
        # A folder that exists is filled, not replaced: it may be a mount or the current one.
        with tempfile.TemporaryDirectory(
            prefix=".", dir=folder if exists else folder.parent
        ) as work:
            archive, unpacked = Path(work, "archive"), Path(work, "unpacked")
            _fetch(url, archive, checksum)
            root = _unpack(url, archive, unpacked)
            if exists:
                root.replace(folder / "datasets")
            else:
                unpacked.replace(folder)


def _unpack(url: str, archive: Path, target: Path) -> Path:
    try:
        with tarfile.open(archive) as files:
            files.extractall(target, filter="data")
    except (tarfile.TarError, EOFError, zlib.error) as error:
        reason = str(error).partition("\n")[0].rstrip(":")
        raise InputError(f"{url} cannot be unpacked: {reason}") from None
    if (root := find_ptc_root(target, "train")) is None:
        raise InputError(f"{url} is not PTC: it has no train-articles folder")
    return root


def _fetch(url: str, archive: Path, checksum: str) -> None:
    with archive.open("w+b") as file:
        try:
            with urlopen(url, timeout=60) as response:
                shutil.copyfileobj(response, file)
                # Read in pieces, a response that breaks off ends like a whole one.
                if missing := getattr(response, "length", None):
                    raise ConnectionError(f"it broke off {missing:,} bytes early")
        except (OSError, ValueError, HTTPException) as error:
            raise InputError(
                f"{url} cannot be downloaded ({error}); unpack a copy and name it with --data"
            ) from None
        file.seek(0)
        found = hashlib.file_digest(file, "md5").hexdigest()
    if found != checksum.lower():
        raise InputError(f"the download from {url} has the checksum {found}, not {checksum}")
