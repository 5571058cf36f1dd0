"""Training and evaluation from Python, with the same behaviour as the commands."""

import logging
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from propaganda_detection.pipelines.detection.chain import Chain
from propaganda_detection.pipelines.detection.loading import load_chain
from propaganda_detection.pipelines.detection.pipeline import PropagandaDetectionPipeline
from propaganda_detection.pipelines.evaluation.audit import audit_model
from propaganda_detection.pipelines.evaluation.evaluation import evaluate_documents
from propaganda_detection.pipelines.training.data.sets import Data, read_sets
from propaganda_detection.pipelines.training.recipe_files import RecipeSource, load_recipe
from propaganda_detection.pipelines.training.run import run_recipe
from propaganda_detection.processing.formats.annotations import Corpus, read_corpus
from propaganda_detection.processing.formats.audited import read_outlets
from propaganda_detection.processing.formats.unlabelled import read_unlabelled

_log = logging.getLogger(__name__)


def train(
    data: Any,
    output: str | Path,
    *,
    recipe: RecipeSource = None,
    settings: Mapping[str, Any] | None = None,
    only: Collection[str] = (),
    unlabelled: str | Path | Iterable[str] | None = None,
    labels: str | Path | Sequence[str | Path] = (),
    texts: Sequence[str | Path] = (),
) -> Path:
    """Train a detector into the folder `output`, or resume there, and return the folder.

    `data` is a `Corpus` or anything that `read_corpus` reads. `settings` override the recipe's.
    The default recipe goes on from the model in `start_from`, or else is `base`. `labels` are
    further label files, whose articles may lie in the tables of `texts`.
    `unlabelled` is a file of articles, or their texts, for the recipe's teacher to label.
    """
    checked, corpus = load_recipe(recipe, settings), _corpus(data, "train", texts)
    sets = read_sets([labels] if isinstance(labels, str | Path) else labels, texts)
    given = Data.of(corpus, sets, [] if unlabelled is None else read_unlabelled(unlabelled))
    run_recipe(checked, given, Path(output), [only] if isinstance(only, str) else list(only))
    return Path(output)


def evaluate(
    model: str | Path | PropagandaDetectionPipeline,
    data: Any,
    *,
    ablation: bool = False,
    submission: str | Path | None = None,
    audit: bool | str | Path | Mapping[str, Sequence[str]] = False,
    against: str | Path | PropagandaDetectionPipeline | None = None,
) -> dict[str, Any]:
    """Score a pipeline, or a model by name, on labelled articles. Of PTC it reads the dev split.

    `audit` adds the audit. As a path, it names a table of articles with a `leaning` column.
    As a mapping, it has the texts of each leaning. `against` is a model to compare with.
    """
    corpus = _corpus(data, "dev")
    outlets = read_outlets(audit) if isinstance(audit, str | Path) else {}
    if isinstance(audit, Mapping):
        outlets = {key: [own] if isinstance(own, str) else [*own] for key, own in audit.items()}
    detect = _chain(model)
    results = evaluate_documents(
        detect,
        corpus.documents,
        corpus=corpus.format,
        ablation=ablation,
        submission=Path(submission) if submission else None,
        against=None if against is None else _chain(against),
    )
    return results | {"audit": audit_model(detect, corpus.documents, outlets)} if audit else results


def _chain(model: str | Path | PropagandaDetectionPipeline) -> Chain:
    return model.chain if isinstance(model, PropagandaDetectionPipeline) else load_chain(model)


def _corpus(data: Any, split: str, texts: Sequence[str | Path] = ()) -> Corpus:
    if isinstance(data, Corpus):
        return data
    corpus = read_corpus(data, split=split, texts=texts)
    if corpus.problems or corpus.agreement:
        _log.warning("%s", corpus.summary())
    return corpus
