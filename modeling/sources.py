"""From a model's name to its folder."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from propaganda_detection.processing.errors import InputError

_ACCESS_OPTIONS = ("token", "cache_dir", "local_files_only")


def access_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """Those options of `from_pretrained` that also hold for the encoder under a model."""
    return {key: options[key] for key in _ACCESS_OPTIONS if options.get(key) is not None}


def model_folder(name: str | Path, **options: Any) -> Path:
    """A local folder as it is, or a Hub repository's folder in the cache."""
    if Path(name).is_dir():
        return Path(name)
    from huggingface_hub import snapshot_download
    from huggingface_hub.errors import (
        HFValidationError,
        LocalEntryNotFoundError,
        RepositoryNotFoundError,
        RevisionNotFoundError,
    )

    settings = access_options(options)
    settings |= {key: options[key] for key in ("revision", "force_download") if options.get(key)}
    try:
        patterns = ["*.json", "*.safetensors", "*.txt", "*.model"]
        return Path(snapshot_download(str(name), allow_patterns=patterns, **settings))
    except HFValidationError:
        raise InputError(f"the model {name} is neither a folder nor a Hub id") from None
    except RevisionNotFoundError:
        raise InputError(f"{name} has no revision {options.get('revision')!r} on the Hub") from None
    except RepositoryNotFoundError:
        raise InputError(
            f"the model {name} is not a folder, and the Hub has no such repository for you; "
            "a private one needs a token (`hf auth login` or HF_TOKEN)"
        ) from None
    except LocalEntryNotFoundError:
        raise InputError(
            f"the model {name} is not a folder or in the cache, and the Hub cannot be reached"
        ) from None
