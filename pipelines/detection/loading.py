"""The chain for a model's name. After the model's first use on a CPU, this needs no torch."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import xxhash

from propaganda_detection.modeling.folder import EXPORT_FILE, ModelFolder
from propaganda_detection.modeling.predictors import choice
from propaganda_detection.modeling.predictors.deployed import ExportFolder, write_export
from propaganda_detection.modeling.predictors.predictor import Predictor
from propaganda_detection.modeling.sources import model_folder
from propaganda_detection.pipelines.detection.chain import Chain
from propaganda_detection.pipelines.detection.devices import GPU_FAULTS, tried_out, warn_of_fallback
from propaganda_detection.pipelines.detection.options import check_count
from propaganda_detection.pipelines.sharing.bundled import resolve_model
from propaganda_detection.processing.errors import InputError

if TYPE_CHECKING:
    from propaganda_detection.modeling.detector import PropagandaDetector


def load_chain(
    model: str | Path,
    *,
    revision: str | None = None,
    device: str | None = None,
    dtype: str | None = None,
    batch_size: int | None = None,
    quantization: str | None = None,
    threads: int | None = None,
) -> Chain:
    """`model` is a bundled model's name, a folder or a Hub id. `quantization` pins int8's kind."""
    check_count("batch_size", batch_size)
    folder = _read_folder(resolve_model(model), revision)
    digest = folder.weights_digest()

    def chain_on(device: str) -> Chain:
        predictor = _predictor(folder, digest, device, dtype, threads, quantization)
        if quantization not in (None, predictor.quantization):
            raise InputError(
                f"this run began in int8, but the back end here is {predictor.backend}"
            )
        results = [digest, asdict(folder.decoder), folder.config.get("lengths")]
        return Chain(
            predictor=predictor,
            decoder=folder.decoder,
            english_only=folder.config.get("english_only", False),
            evaluation=folder.config.get("evaluation"),
            batch_size=batch_size,
            name=Path(model).resolve().name if Path(model).is_dir() else str(model),
            fingerprint=xxhash.xxh3_128_hexdigest(json.dumps(results, sort_keys=True).encode()),
        )

    if device is None and isinstance(folder, ModelFolder) and choice.has_gpu():
        try:
            return tried_out(chain_on("cuda"))
        except (*GPU_FAULTS, _UnusableDeviceError) as error:
            warn_of_fallback(error)
    return chain_on(device or "cpu")


def load(model: str | Path, *, threads: int | None = None) -> Callable[..., Any]:
    """A function with the pipeline's inputs, options and results, which runs on the CPU.

    For a folder from `propaganda export`, it needs no torch, transformers or network.
    """
    return load_chain(model, device="cpu", threads=check_count("threads", threads))


def export(model: str | Path, output: Path, *, revision: str | None = None) -> None:
    """Write the folder that `load` takes."""
    if output.exists() and (not output.is_dir() or any(output.iterdir())):
        raise InputError(f"{output} is not an empty folder; remove it, or name another")
    _require("onnx", "onnxruntime")
    folder = _read_folder(resolve_model(model), revision)
    if isinstance(folder, ExportFolder):
        raise InputError(f"{model} is an export already; copy the folder")
    if not all(map(choice.is_exportable, folder.members.values())):
        raise InputError(f"{model} cannot be exported: only encoders with GELU run in int8")
    write_export(folder, _load_model(folder.path, "cpu", "float32"), output)


class _UnusableDeviceError(InputError):
    pass


def _read_folder(name: str, revision: str | None) -> ModelFolder | ExportFolder:
    """A Hub model that is whole in the cache needs no network, unless a revision is named."""

    def read(path: Path) -> ModelFolder | ExportFolder:
        return (ExportFolder if (path / EXPORT_FILE).is_file() else ModelFolder).read(path, name)

    if revision is None:
        with suppress(InputError):
            return read(model_folder(name, local_files_only=True))
    return read(model_folder(name, revision=revision))


def _predictor(
    folder: ModelFolder | ExportFolder,
    digest: str,
    device: str,
    dtype: str | None,
    threads: int | None,
    quantization: str | None,
) -> Predictor:
    int8: dict[str, Any] = {
        "threads": threads or choice.default_threads(),
        "quantization": quantization,
    }
    if isinstance(folder, ExportFolder):
        if device != "cpu" or dtype:
            raise InputError("an export runs only in int8 on a CPU; leave out --device and --dtype")
        _require("onnxruntime")
        return folder.predictor(**int8)
    load_model, members = partial(_load_model, folder.path, device, dtype), folder.members.values()
    is_fp32 = dtype is None and all(own.get("dtype") in (None, "float32") for own in members)
    if device == "cpu" and is_fp32 and choice.suits_int8(members):
        return choice.int8_predictor(
            load_model, folder.config, labels=folder.decoder.labels, weights_digest=digest, **int8
        )
    detector = load_model()
    return choice.predictor_of(detector, choice.backend_of(detector), threads)


def _require(*modules: str) -> None:
    if not all(map(find_spec, modules)):
        raise InputError(
            'an export needs the onnx extra; in the project\'s folder, run: pip install ".[onnx]"'
        )


def _load_model(folder: Path, device: str, dtype: str | None) -> "PropagandaDetector":
    if not find_spec("torch"):
        raise InputError("without torch, only a folder from `propaganda export` can be loaded")
    import torch

    from propaganda_detection.modeling.detector import PropagandaDetector

    try:
        torch.zeros(1, device=device).cpu()
    except (*GPU_FAULTS, ImportError) as error:
        cause = str(error).partition("\n")[0]
        raise _UnusableDeviceError(f"the device {device} cannot be used: {cause}") from None
    detector: PropagandaDetector = PropagandaDetector.from_pretrained(folder, dtype=dtype)
    torch.nn.Module.to(detector, device)
    return detector
