"""Find propaganda in news text and name its technique.

Importing the package registers the "propaganda-detection" task and the model classes with
transformers. `__all__` is the whole public interface; `docs/api.md` describes it.
"""

import os
import sys
from importlib import import_module
from pathlib import Path

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

__version__ = "0.1.0"


def _started_as_command() -> bool:
    if sys.argv[:1] == ["-m"]:  # Python is still looking for the module that it was told to run.
        return sys.orig_argv[-len(sys.argv)] == __name__
    return bool(sys.argv) and Path(sys.argv[0]).stem == "propaganda"


# transformers takes seconds to import, which `propaganda --help` must not wait for.
if not _started_as_command():
    import_module("propaganda_detection.registration")
