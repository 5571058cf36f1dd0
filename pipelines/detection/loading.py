"""The chain for a model's name. After the model's first use on a CPU, this needs no torch."""

import json
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import xxhash

from propaganda_detection.modeling.folder import ModelFolder
from propaganda_detection.modeling.predictors import choice
from propaganda_detection.modeling.sources import model_folder
from propaganda_detection.pipelines.detection.chain import Chain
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
    digest, members = folder.weights_digest(), folder.members.values()
    device = device or ("cuda" if choice.has_gpu() else "cpu")
    load_model = partial(_load_model, folder.path, device, dtype, threads)
    is_fp32 = dtype is None and all(own.get("dtype") in (None, "float32") for own in members)
    if device == "cpu" and is_fp32 and choice.suits_int8(members):
        predictor = choice.int8_predictor(
            load_model,
            folder.config,
            labels=folder.decoder.labels,
            threads=threads or choice.default_threads(),
            weights_digest=digest,
            quantization=quantization,
        )
    else:
        detector = load_model()
        predictor = choice.predictor_of(detector, choice.backend_of(detector))
    if quantization not in (None, predictor.quantization):
        raise InputError(f"this run began in int8, but the back end here is {predictor.backend}")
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


def _read_folder(name: str, revision: str | None) -> ModelFolder:
    """A Hub model that is whole in the cache needs no network, unless a revision is named."""
    if revision is None:
        with suppress(InputError):
            return ModelFolder.read(model_folder(name, local_files_only=True), name)
    return ModelFolder.read(model_folder(name, revision=revision), name)


def _load_model(
    folder: Path, device: str, dtype: str | None, threads: int | None
) -> "PropagandaDetector":
    import torch

    from propaganda_detection.modeling.detector import PropagandaDetector

    try:
        torch.zeros(1, device=device).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"the device {device} cannot be used: {cause}") from None
    if threads:
        torch.set_num_threads(threads)
    detector: PropagandaDetector = PropagandaDetector.from_pretrained(folder, dtype=dtype)
    torch.nn.Module.to(detector, device)
    return detector
