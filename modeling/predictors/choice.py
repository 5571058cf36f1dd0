"""Which predictor a model gets. Nothing here imports torch before a model needs it."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from propaganda_detection.modeling.predictors.predictor import INT8_BACKEND, Predictor

if TYPE_CHECKING:
    from propaganda_detection.modeling.detector import PropagandaDetector

# In a narrower encoder, converting numbers costs what the cheaper products save.
NARROWEST_ACCELERATED = 256
_GPU_DRIVER_FILES = ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg", "C:/Windows/System32/nvcuda.dll")

Json = Mapping[str, Any]


def suits_int8(members: Iterable[Json]) -> bool:
    """Whether members with these configs run in int8 on a CPU, unless a precision is named."""
    fits = all(_is_wide(own) and is_exportable(own) for own in members)
    return fits and bool(find_spec("onnxruntime") and find_spec("onnx"))


def is_exportable(member: Json) -> bool:
    return bool(member.get("hidden_act", "gelu") == "gelu")


def has_gpu() -> bool:
    """Asks torch only if a driver is there, since its import takes seconds."""
    if not any(Path(file).exists() for file in _GPU_DRIVER_FILES):
        return False
    import torch

    return torch.cuda.is_available()


def default_threads() -> int:
    """OMP_NUM_THREADS, as for torch, or else the cores that a container's quota allows."""
    if (named := os.environ.get("OMP_NUM_THREADS", "")).isdigit() and int(named):
        return int(named)
    return _allowed_cores()


def int8_predictor(
    load_model: Callable[[], "PropagandaDetector"],
    config: Json,
    *,
    labels: Sequence[str],
    threads: int,
    weights_digest: str | None = None,
    quantization: str | None = None,
) -> Predictor:
    """`load_model` is called only if the cache knows no export of files with this digest."""
    from propaganda_detection.modeling.predictors.cache import ExportCache, Manifest, exported
    from propaganda_detection.modeling.predictors.int8 import Int8Predictor
    from propaganda_detection.modeling.predictors.quantization import choose_quantization

    chosen = choose_quantization(quantization)

    def export(cache: ExportCache) -> Manifest:
        from propaganda_detection.modeling.predictors.export import export_model

        return export_model(load_model(), cache, chosen)

    with exported(weights_digest and f"{weights_digest}.{chosen}", export) as (folder, manifest):
        return Int8Predictor(folder, manifest, config, labels=labels, threads=threads)


def backend_of(model: "PropagandaDetector", *, exact: bool = False) -> str:
    """Int8 on a CPU if ONNX Runtime is installed, else bf16 where that is fast, else as loaded."""
    import torch

    from propaganda_detection.modeling import kernels
    from propaganda_detection.modeling.predictors.pytorch import torch_backend

    configs = [member.config.to_dict() for member in (model.taggers | model.classifiers).values()]
    is_free = not (exact or model.dtype_was_named) and model.dtype == torch.float32
    if is_free and model.device.type == "cpu" and suits_int8(configs):
        return INT8_BACKEND
    autocast = is_free and all(map(_is_wide, configs)) and kernels.has_fast_bf16(model.device)
    return torch_backend(model, autocast=autocast)


def predictor_of(
    model: "PropagandaDetector", backend: str, threads: int | None = None
) -> Predictor:
    """The predictor for a model in memory, and for what `backend_of` gave."""
    import torch

    from propaganda_detection.modeling.predictors.pytorch import TorchPredictor

    # torch counts the host's cores, and threads beyond a quota only wait for each other.
    threads = threads or min(torch.get_num_threads(), _allowed_cores())
    if threads != torch.get_num_threads():
        torch.set_num_threads(threads)
    if backend != INT8_BACKEND:
        return TorchPredictor(model, autocast="autocast" in backend)
    config = model.config
    return int8_predictor(lambda: model, config.to_dict(), labels=config.labels, threads=threads)


def _allowed_cores() -> int:
    from joblib import cpu_count

    return int(cpu_count())


def _is_wide(member: Json) -> bool:
    return bool(member.get("hidden_size", 0) >= NARROWEST_ACCELERATED)
