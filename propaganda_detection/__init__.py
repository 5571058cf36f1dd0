"""Find propaganda in news text and name its technique.

Importing the package registers the "propaganda-detection" task and the model classes with
transformers. `__all__` is the whole public interface; `docs/api.md` describes it.
"""

# ruff: noqa: F405
import os
import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

__version__ = "0.3.0"
__all__ = [
    "Corpus",
    "Document",
    "InputError",
    "PropagandaDetectionPipeline",
    "PropagandaDetector",
    "PropagandaMetric",
    "RobertaCrfForTokenClassification",
    "RobertaSinglePassModel",
    "RobertaSpanForSequenceClassification",
    "RobertaSpanLengthForSequenceClassification",
    "Span",
    "TextEncoder",
    "bundled",
    "compare",
    "evaluate",
    "load",
    "pair_spans",
    "pipeline",
    "read_corpus",
    "show",
    "tag_windows",
    "train",
]
_WITHOUT_TORCH = {"InputError": "processing.errors", "load": "pipelines.detection.loading"}

if TYPE_CHECKING:
    from propaganda_detection.public import *  # noqa: F403


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_WITHOUT_TORCH.get(name, 'public')}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


def _started_as_command() -> bool:
    if sys.argv[:1] == ["-m"]:  # Python is still looking for the module that it was told to run.
        return sys.orig_argv[-len(sys.argv)] == __name__
    return bool(sys.argv) and Path(sys.argv[0]).name in ("propaganda", "propaganda.exe")


# transformers takes seconds to import, which `propaganda --help` must not wait for.
# Where an export is deployed, there is nothing to register with.
if not _started_as_command() and find_spec("torch") and find_spec("transformers"):
    import_module("propaganda_detection.registration")
