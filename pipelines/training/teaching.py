"""A teacher's labels for unlabelled articles, kept on disk so that a resumed run reuses them."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from accelerate import PartialState
from safetensors.numpy import load_file, save_file
from tqdm.auto import tqdm

from propaganda_detection.modeling.detector import read_detector_config
from propaganda_detection.modeling.predictors.predictor import Pace
from propaganda_detection.modeling.sources import model_folder
from propaganda_detection.pipelines.detection.chain import Chain, Outputs
from propaganda_detection.pipelines.detection.inputs import Input
from propaganda_detection.pipelines.detection.loading import load_chain
from propaganda_detection.pipelines.sharing.bundled import resolve_model
from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.files import replacing
from propaganda_detection.processing.text.soft_labels import SoftLabels, covering_of

_ARTICLES_PER_FILE = 16
_FIELDS = ("word_ends", "tags", "spans", "techniques", "covering")


def check_teacher(teacher: str, labels: Sequence[str]) -> dict[str, Any]:
    """The facts of a teacher's own training. It must know the student's techniques."""
    config = read_detector_config(model_folder(resolve_model(teacher)), teacher)
    if unknown := [label for label in labels if label not in config.labels]:
        raise InputError(
            f"the teacher {teacher} lacks the technique {unknown[0]!r}; "
            "train a model on your labels first, and name it with --teacher"
        )
    return config.training or {}


def teach(
    teacher: str, texts: Sequence[str], labels: Sequence[str], folder: Path, device: str
) -> Iterator[SoftLabels]:
    """Each text's labels, in order. Several processes share the work."""
    starts = range(0, len(texts), _ARTICLES_PER_FILE)
    batches = {f"{n}.safetensors": texts[n : n + _ARTICLES_PER_FILE] for n in starts}
    whole = (own for own in folder.glob("*") if all((own / name).exists() for name in batches))
    own = next(whole, None) or _label(teacher, batches, labels, folder, device)
    PartialState().wait_for_everyone()
    return (soft for name, batch in batches.items() for soft in _read(own / name, len(batch)))


def _label(
    teacher: str,
    batches: Mapping[str, Sequence[str]],
    labels: Sequence[str],
    folder: Path,
    device: str,
) -> Path:
    """Write this process's share of the missing files, into a folder named for the teacher."""
    processes, detect = PartialState(), load_chain(teacher, device=device)
    own = folder / str(detect.fingerprint)[:16]
    if any(other != own for other in folder.glob("*")):
        raise InputError(
            f"the teacher {teacher} has changed since this run began; restore it, "
            f"or delete {folder} to label the articles again"
        )
    own.mkdir(parents=True, exist_ok=True)
    share = list(batches)[processes.process_index :: processes.num_processes]
    for name in tqdm(share, desc="the teacher's labels", unit="batch"):
        if not (own / name).exists():
            _write(detect, batches[name], labels, own / name)
    return own


def _write(teacher: Chain, texts: Sequence[str], labels: Sequence[str], path: Path) -> None:
    columns = [teacher.labels.index(label) for label in labels]
    arrays = {
        f"{index}.{name}": np.ascontiguousarray(array)
        for index, outputs in enumerate(teacher.outputs(list(map(Input, texts)), Pace()))
        for name, array in zip(_FIELDS, _arrays(outputs, columns), strict=True)
    }
    with replacing(path) as scratch:
        save_file(arrays, scratch)


def _arrays(outputs: Outputs, columns: list[int]) -> tuple[np.ndarray, ...]:
    """The members' mean opinions. The student gets rules and a stacker of its own."""
    techniques = np.mean(list(outputs.spans.posteriors.values()), axis=0)[:, columns]
    if outputs.words.covering:
        covering = np.stack(list(outputs.words.covering.values()), axis=1)[:, columns]
    else:
        covering = covering_of(outputs.words.encoded, outputs.spans.places, techniques)
    return (
        outputs.words.encoded.ends,
        outputs.words.mean_probabilities.astype(np.float32),
        np.array([[s.start, s.end] for s in outputs.spans.places], np.int64).reshape(-1, 2),
        techniques.astype(np.float32),
        covering.astype(np.float32),
    )


def _read(path: Path, count: int) -> Iterator[SoftLabels]:
    arrays = load_file(path)
    for index in range(count):
        yield SoftLabels(*(arrays[f"{index}.{name}"] for name in _FIELDS))
