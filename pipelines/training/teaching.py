"""A teacher's labels for unlabelled articles, kept on disk so that a resumed run reuses them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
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
from propaganda_detection.pipelines.training.recipe import SinglePassSettings
from propaganda_detection.pipelines.training.screening import excerpts
from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.files import replacing
from propaganda_detection.processing.text.soft_labels import SoftLabels, covering_of

_ARTICLES_PER_FILE = 16
_FIELDS = ("word_ends", "tags", "spans", "techniques", "covering")
_PLACES = "places"  # [excerpts, 3]: the article, the start and the end. Absent for whole articles.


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
    settings: SinglePassSettings,
    texts: Sequence[str],
    labels: Sequence[str],
    folder: Path,
    device: str,
) -> Iterator[tuple[str, SoftLabels]]:
    """Each text, or its screened excerpts, with labels. Several processes share the work."""
    starts = range(0, len(texts), _ARTICLES_PER_FILE)
    batches = {f"{n}.safetensors": texts[n : n + _ARTICLES_PER_FILE] for n in starts}
    whole = (own for own in folder.glob("*") if all((own / name).exists() for name in batches))
    own = next(whole, None) or _label(settings, batches, labels, folder, device)
    PartialState().wait_for_everyone()
    return (lesson for name, batch in batches.items() for lesson in _read(own / name, batch))


def _label(
    settings: SinglePassSettings,
    batches: Mapping[str, Sequence[str]],
    labels: Sequence[str],
    folder: Path,
    device: str,
) -> Path:
    """Write this process's share of the missing files, into a folder named for the teacher."""
    teacher = settings.teacher
    processes, detect = PartialState(), load_chain(teacher, device=device)
    screen = _screen(settings.screen, detect, device) if settings.screen else None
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
            places = _screened(screen, batches[name], name) if screen else None
            _write(detect, batches[name], places, labels, own / name)
    return own


def _screen(name: str, teacher: Chain, device: str) -> Chain:
    screen = load_chain(name, device=device)
    own = screen.predictor.encoder
    # With the teacher's windows, an excerpt is divided as it would be in its article.
    window = min(own.lengths.window, teacher.predictor.encoder.lengths.window)
    own.lengths = replace(own.lengths, window=window)
    return screen


def _screened(screen: Chain, texts: Sequence[str], file: str) -> np.ndarray:
    random = np.random.default_rng(list(file.encode()))
    places = [
        [index, excerpt.start, excerpt.end]
        for index, words in enumerate(screen.predictor.words(texts, Pace()))
        for excerpt in excerpts(words, random)
    ]
    return np.array(places or [[0, 0, len(texts[0])]], np.int64)  # A stage needs some lesson.


def _parts(texts: Sequence[str], places: np.ndarray | None) -> Sequence[str]:
    return texts if places is None else [texts[index][start:end] for index, start, end in places]


def _write(
    teacher: Chain,
    texts: Sequence[str],
    places: np.ndarray | None,
    labels: Sequence[str],
    path: Path,
) -> None:
    columns = [teacher.labels.index(label) for label in labels]
    inputs = list(map(Input, _parts(texts, places)))
    arrays = {
        f"{index}.{name}": np.ascontiguousarray(array)
        for index, outputs in enumerate(teacher.outputs(inputs, Pace()))
        for name, array in zip(_FIELDS, _arrays(outputs, columns), strict=True)
    }
    with replacing(path) as scratch:
        save_file(arrays if places is None else arrays | {_PLACES: places}, scratch)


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


def _read(path: Path, texts: Sequence[str]) -> Iterator[tuple[str, SoftLabels]]:
    arrays = load_file(path)
    for index, text in enumerate(_parts(texts, arrays.get(_PLACES))):
        yield text, SoftLabels(*(arrays[f"{index}.{name}"] for name in _FIELDS))
