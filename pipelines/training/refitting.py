"""A model's thresholds and scores, fitted again on a user's articles. No member is trained."""

import shutil
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from propaganda_detection.modeling.folder import (
    CONFIG_FILE,
    MEMBERS_FOLDER,
    STACKER_FILE,
    TABLES_FILE,
    TOKENIZER_FILES,
    ModelFolder,
    write_json,
)
from propaganda_detection.pipelines.detection.chain import Chain
from propaganda_detection.pipelines.evaluation.evaluation import record, seems_trained_on
from propaganda_detection.pipelines.evaluation.scores import summarise
from propaganda_detection.pipelines.training.data.sets import LabelSet
from propaganda_detection.pipelines.training.finishing import FEWEST_SPANS, Reader, read_and_fit
from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.spans import Document, labels_of


def refit(chain: Chain, model: ModelFolder, documents: Sequence[Document], output: Path) -> None:
    """Write a copy of the model to `output`. Its members and tables stay as they are."""
    _check(chain, documents, output)
    reader = Reader(chain.predictor, chain.decoder.tables, documents)
    fitted = read_and_fit(chain.decoder, [reader], documents, fit_rules=True)
    # Plain copies, since a cached or installed model's files may be links or read-only.
    shutil.copytree(
        model.path / MEMBERS_FOLDER, output / MEMBERS_FOLDER, copy_function=shutil.copyfile
    )
    for name in (name for name in TOKENIZER_FILES if (model.path / name).exists()):
        shutil.copyfile(model.path / name, output / name)
    write_json(output / TABLES_FILE, asdict(fitted.decoder.tables))
    write_json(output / STACKER_FILE, fitted.decoder.stackers)
    training = (model.config.get("training") or {}) | {"refit": LabelSet("", documents).facts()}
    changes = {"training": training, "evaluation": None, **asdict(fitted.decoder.settings)}
    write_json(output / CONFIG_FILE, model.config | changes)
    record(summarise(fitted.predictions, "the articles that it was refitted on"), output)


def _check(chain: Chain, documents: Sequence[Document], output: Path) -> None:
    if output.exists() and any(output.iterdir()):
        raise InputError(f"{output} is not empty; choose a new folder")
    if unknown := [label for label in labels_of(documents) if label not in chain.labels]:
        raise InputError(f"the model lacks the technique {unknown[0]!r}; `train --from` adds one")
    if (count := sum(len(document.spans) for document in documents)) < FEWEST_SPANS:
        raise InputError(
            f"fitting needs at least {FEWEST_SPANS} spans that people labelled, not {count}; "
            "with fewer, the model's own thresholds are better"
        )
    if seems_trained_on(chain, documents):
        raise InputError("the model seems to have learnt from these articles; fit it on others")
