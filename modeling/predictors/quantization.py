"""The two ways to round weights to eight bits, and which of them this processor can run."""

from functools import cache
from pathlib import Path

import numpy as np

from propaganda_detection.modeling.predictors.int8 import open_session
from propaganda_detection.processing.errors import InputError

# Without VNNI, x86 adds neighbouring products in 16 bits. "paired" weights cannot overflow that.
FULL, PAIRED = "full", "paired"
# One DynamicQuantizeMatMul with 64 by 16 levels of 127 and a step of 1. A test rebuilds it.
PROBE = Path(__file__).with_name("overflow_probe.onnx")


@cache
def sums_exactly() -> bool:
    """Whether ONNX Runtime's kernel for this processor adds the largest products correctly."""
    sums = open_session(PROBE).run(None, {"states": np.ones((8, 64), np.float32)})[0]
    return bool(np.allclose(sums, 64 * 127, rtol=1e-3))


def choose_quantization(wanted: str | None) -> str:
    """The finest that works here, or the one that a run began with."""
    if wanted not in (None, FULL, PAIRED):
        raise InputError(f"this release has no quantization {wanted!r}")
    if wanted == FULL and not sums_exactly():
        raise InputError(
            "this run's int8 arithmetic needs a processor with VNNI, and this one has none; "
            "go on with such a processor, or start again here"
        )
    return wanted or (FULL if sums_exactly() else PAIRED)
