"""Scoring a detector on a corpus."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from propaganda_detection.modeling.folder import CONFIG_FILE, read_config, write_json
from propaganda_detection.pipelines.detection.chain import Chain
from propaganda_detection.pipelines.evaluation.ablation import ablate
from propaganda_detection.pipelines.evaluation.predictions import Prediction, predict, run_members
from propaganda_detection.pipelines.evaluation.scores import (
    differences,
    summarise,
    write_submission,
)
from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.rules.stems import match_key
from propaganda_detection.processing.spans import Document, labels_of, likely_spans

# On new articles, far fewer of the phrases are known from training.
_SUSPICIOUSLY_KNOWN = 0.9
_FEWEST_PHRASES_TO_TELL = 20


def evaluate_documents(
    chain: Chain,
    documents: Sequence[Document],
    *,
    corpus: str,
    ablation: bool = False,
    submission: Path | None = None,
    against: Chain | None = None,
) -> dict[str, Any]:
    """SI and FLC scores on the raw text, and TC scores on the gold spans."""
    if count := sum(bool(document.labelled_by) for document in documents):
        warnings.warn(
            f"{count:,} of the articles are model-labelled, so the scores show agreement with "
            "that model, and not accuracy",
            stacklevel=2,
        )
        documents, corpus = list(map(likely_spans, documents)), f"{corpus}, model-labelled"
    if not labels_of(documents):
        raise InputError("the corpus has no labelled span to score against")
    _warn_of_unfair_scores(chain, "the model", documents)
    if against:
        _warn_of_unfair_scores(against, "the other model", documents)
    outputs, predictions = [], []
    for document, own in zip(documents, run_members(chain, documents), strict=True):
        predictions.append(predict(chain.decoder, document, own))
        outputs += [own] if ablation else []
    if submission:
        write_submission(predictions, submission)
    results = summarise(predictions, corpus) | {"backend": chain.backend}
    if ablation:
        results["ablation"] = ablate(chain.decoder, documents, outputs)
    if against:
        paired = differences(predictions, _predict(against, documents))
        results["against"] = {"model": against.name, **paired}
    return results


def submit(chain: Chain, documents: Sequence[Document], folder: Path) -> None:
    """Write submission files for articles whose spans have no techniques."""
    write_submission(_predict(chain, documents), folder)


def record(results: dict[str, Any], folder: Path) -> None:
    """Make these the scores or the audit, or both, that a model's card and its reports quote."""
    # Cards need transformers, which scoring in int8 does not.
    from propaganda_detection.modeling.detector import read_detector_config
    from propaganda_detection.pipelines.sharing.cards import write_card

    config = read_config(folder, str(folder))
    recorded = {key: own for key, own in results.items() if key not in ("ablation", "against")}
    earlier = config.get("evaluation") or {}
    if "audit" in recorded:
        recorded["audit"] = earlier.get("audit", {}) | recorded["audit"]
    config["evaluation"] = earlier | recorded
    write_json(folder / CONFIG_FILE, config, indent=2, sort_keys=True)
    write_card(read_detector_config(folder, str(folder)), folder)


def seems_trained_on(chain: Chain, documents: Sequence[Document]) -> bool:
    keys = {match_key(item.text[s.start : s.end]) for item in documents for s in item.spans} - {()}
    known = sum(bool(chain.decoder.tables.techniques_seen(key)) for key in keys)
    return len(keys) >= _FEWEST_PHRASES_TO_TELL and known >= _SUSPICIOUSLY_KNOWN * len(keys)


def _predict(chain: Chain, documents: Sequence[Document]) -> list[Prediction]:
    pairs = zip(documents, run_members(chain, documents), strict=True)
    return [predict(chain.decoder, *pair) for pair in pairs]


def _warn_of_unfair_scores(chain: Chain, name: str, documents: Sequence[Document]) -> None:
    if unknown := [label for label in labels_of(documents) if label not in chain.labels]:
        warnings.warn(
            f"{name} lacks these techniques, which count as misses: {unknown}", stacklevel=3
        )
    if seems_trained_on(chain, documents):
        warnings.warn(
            f"{name} seems to have been trained on these articles, so its scores are too high; "
            "score it on others",
            stacklevel=3,
        )
