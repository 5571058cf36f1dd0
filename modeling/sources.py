"""From the name of a model or an encoder to its folder. All downloads are made here."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from propaganda_detection.modeling.pins import known_commit
from propaganda_detection.processing.errors import InputError

_ACCESS_OPTIONS = ("token", "cache_dir", "local_files_only")
_MODEL_FILES = ("*.json", "*.safetensors", "*.txt", "*.model", "*.onnx", "*.npy")
_TOKENIZER_FILES = ("tokenizer.json", "vocab.json", "vocab.txt", "*.bpe.model")
_SMALL_FILES = ("config.json", "*token*.json", "merges.txt", *_TOKENIZER_FILES)
_WEIGHT_FILES = ("model*.safetensors*", "pytorch_model*.bin*")  # The first kind that there is.


class _GoneRevisionError(InputError):
    pass


def access_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """Those options of `from_pretrained` that also hold for the encoder under a model."""
    return {key: options[key] for key in _ACCESS_OPTIONS if options.get(key) is not None}


def model_folder(name: str | Path, **options: Any) -> Path:
    """A local folder as it is, or a Hub repository's folder in the cache."""
    if Path(name).is_dir():
        return Path(name)
    settings = access_options(options)
    settings |= {key: options[key] for key in ("revision", "force_download") if options.get(key)}
    return _snapshot("model", str(name), _MODEL_FILES, settings)


def encoder_folder(
    name: str, revision: str | None = None, *, weights: bool = True, **access: Any
) -> Path:
    """Likewise for an encoder, with the network only for what is not in the cache yet.

    Without a revision, an encoder of the bundled models is taken at their commit.
    """
    if Path(name).is_dir():
        return Path(name)
    revision = revision or known_commit(name)
    try:
        return _encoder_snapshot(name, weights, access | {"revision": revision})
    except _GoneRevisionError:
        # A repository's history can be squashed. The digests tell whether the files changed.
        return _encoder_snapshot(name, weights, access)


def _encoder_snapshot(name: str, weights: bool, settings: Mapping[str, Any]) -> Path:
    wanted = [*_SMALL_FILES, _WEIGHT_FILES[0]] if weights else _SMALL_FILES
    needed = [("config.json",), _TOKENIZER_FILES, *([_WEIGHT_FILES] if weights else [])]
    with suppress(InputError):
        folder = _snapshot("encoder", name, wanted, {**settings, "local_files_only": True})
        if all(_has_any(folder, patterns) for patterns in needed):
            return folder
    folder = _snapshot("encoder", name, wanted, settings)
    if weights and not _has_any(folder, _WEIGHT_FILES):
        folder = _snapshot("encoder", name, _WEIGHT_FILES, settings)
        if not _has_any(folder, _WEIGHT_FILES):
            raise InputError(f"the encoder {name} has no weights on the Hub or in the cache")
    return folder


def _has_any(folder: Path, patterns: Sequence[str]) -> bool:
    return any(any(folder.glob(pattern)) for pattern in patterns)


def _snapshot(kind: str, name: str, files: Sequence[str], settings: Mapping[str, Any]) -> Path:
    from huggingface_hub import errors, snapshot_download
    from huggingface_hub.utils import tqdm

    class TerminalBar(tqdm):
        def __init__(self, *args: Any, **kwargs: Any) -> None:
            super().__init__(*args, **{"disable": None, **kwargs})

    what = f"the {kind} {name}"
    ignored = ["*/*"] if kind == "encoder" else None
    try:
        with _without_retry_notices():
            folder = snapshot_download(
                name,
                allow_patterns=list(files),
                ignore_patterns=ignored,
                tqdm_class=TerminalBar,
                **settings,
            )
    except errors.HFValidationError:
        raise InputError(f"{what} is neither a folder nor a Hub id") from None
    except errors.RevisionNotFoundError:
        revision = settings.get("revision")
        raise _GoneRevisionError(f"{name} has no revision {revision!r} on the Hub") from None
    except errors.RepositoryNotFoundError:
        raise InputError(
            f"{what} is not a folder, and the Hub has no such repository for you; "
            "a private one needs a token (`hf auth login` or HF_TOKEN)"
        ) from None
    except errors.LocalEntryNotFoundError:
        raise InputError(
            f"{what} is not a folder or in the cache, and the Hub cannot be reached"
        ) from None
    except Exception as error:  # The HTTP client, Xet and the Hub's checks each have their own.
        if isinstance(error, OSError) and error.filename:
            raise
        cause = str(error).partition("\n")[0] or type(error).__name__
        raise InputError(
            f"the download of {what} broke off ({cause}); run the same command to try again"
        ) from None
    return Path(folder)


@contextmanager
def _without_retry_notices() -> Iterator[None]:
    log = logging.getLogger("huggingface_hub")
    level = log.level
    if level == logging.WARNING:  # Else the user chose it.
        log.setLevel(logging.ERROR)
    try:
        yield
    finally:
        log.setLevel(level)
