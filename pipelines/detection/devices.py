"""A GPU that nobody asked for must not stop a run that the CPU can do."""

import warnings

from propaganda_detection.pipelines.detection.chain import Chain

# Too little memory, a card that this torch has no kernels for, or a driver that is too old.
GPU_FAULTS = (RuntimeError, AssertionError)
_FULL_BATCH = "This sentence is plain. " * 2000


def tried_out(chain: Chain) -> Chain:
    """A GPU that holds the weights can still fail at its first product, or at a full batch."""
    chain([_FULL_BATCH, {"text": _FULL_BATCH, "spans": [(0, 4)]}])
    return chain


def warn_of_fallback(error: Exception) -> None:
    cause = str(error).partition("\n")[0].partition(". ")[0]
    warnings.warn(f"the GPU cannot run this model ({cause}); going on with the CPU", stacklevel=1)
