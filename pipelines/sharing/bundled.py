"""The trained models that ship inside the package."""

from importlib import resources
from pathlib import Path

from propaganda_detection.processing.errors import InputError

_FOLDER = Path(str(resources.files("propaganda_detection") / "models"))
BUNDLED_NAMES = ("base", "fast", "accurate", "multilingual")


def bundled(name: str = "base") -> str:
    """The folder of a bundled model, for `pipeline("propaganda-detection", model=...)`."""
    if name not in BUNDLED_NAMES:
        raise InputError(
            f"no bundled model is called {name!r}; there are {', '.join(BUNDLED_NAMES)}"
        )
    return str(_FOLDER / name)


def resolve_model(name: str | Path) -> str:
    """A bundled model's folder for its name, and any other folder or Hub id as it is."""
    if not isinstance(name, str) or name not in BUNDLED_NAMES:
        return str(name)
    if Path(name, "config.json").is_file():
        raise InputError(
            f"{name} is both a bundled model and a folder here; write ./{name} for the folder, "
            f"or {bundled(name)} for the bundled one"
        )
    return bundled(name)
