"""Which back end a model gets when the caller names no precision."""

from importlib.util import find_spec

import torch

from propaganda_detection.modeling.backends.pytorch import AutocastBackend, Backend
from propaganda_detection.modeling.detector import PropagandaDetector
from propaganda_detection.modeling.kernels import has_fast_bf16

# In a narrower encoder, converting numbers costs what the cheaper products save.
NARROWEST_ACCELERATED = 256


def fastest_backend(model: PropagandaDetector) -> Backend:
    """Int8 on a CPU if ONNX Runtime is installed, else bf16 where that is fast, else as loaded."""
    configs = [member.config for member in (model.taggers | model.classifiers).values()]
    if model.dtype != torch.float32 or any(c.hidden_size < NARROWEST_ACCELERATED for c in configs):
        return Backend()
    fits_graph = all(config.hidden_act == "gelu" for config in configs)
    if model.device.type == "cpu" and fits_graph and find_spec("onnxruntime") and find_spec("onnx"):
        from propaganda_detection.modeling.backends.int8 import Int8Backend

        return Int8Backend()
    return AutocastBackend() if has_fast_bf16(model.device) else Backend()
