"""Turning trained members into a detector."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import torch
from tqdm.auto import tqdm

from propaganda_detection.modeling.detector import PropagandaDetector
from propaganda_detection.modeling.detector_config import PropagandaDetectorConfig
from propaganda_detection.modeling.predictors.choice import backend_of, predictor_of
from propaganda_detection.modeling.predictors.predictor import Pace, Predictor
from propaganda_detection.modeling.storage import member_config
from propaganda_detection.pipelines.evaluation.scores import summarise
from propaganda_detection.pipelines.sharing.cards import write_card
from propaganda_detection.pipelines.training.fitting.fit import fit
from propaganda_detection.pipelines.training.fitting.held_out import HeldOut
from propaganda_detection.pipelines.training.members import MemberStages
from propaganda_detection.pipelines.training.recipe import flatten
from propaganda_detection.processing.batching import batches
from propaganda_detection.processing.decoding.scores import SpanScores, WordScores
from propaganda_detection.processing.rules.heuristics import RULES
from propaganda_detection.processing.rules.tables import RuleTables
from propaganda_detection.processing.scoring.measures import score
from propaganda_detection.processing.spans import Document, Span
from propaganda_detection.processing.text.language import is_plainly_not_english

# Multilingual encoders have about 250,000 tokens, and read languages that they were not tuned on.
_LARGEST_MONOLINGUAL_VOCABULARY = 100_000
_STRAY_FOREIGN_SHARE = 0.02


def finish_model(
    whole: MemberStages,
    parts: Sequence[MemberStages],
    config: PropagandaDetectorConfig,
    tokenizer: Any,
    facts: dict[str, Any],
    device: torch.device,
) -> None:
    """Fit on articles that neither the members nor the tables saw, and complete the folder."""
    recipe, folder, documents = whole.recipe, whole.output, whole.training
    config.id2label = dict(enumerate(whole.labels))
    config.label2id = {label: index for index, label in enumerate(whole.labels)}
    config.lengths = asdict(recipe.lengths)
    config.decoding, config.ensemble = recipe.si.decoding, recipe.si.ensemble
    paired = [name for name in config.classifiers or () if name not in config.single_pass_members]
    config.given_only = paired if recipe.tc.given_only else []
    foreign = sum(is_plainly_not_english(document.text) for document in documents)
    config.english_only = (
        foreign <= _STRAY_FOREIGN_SHARE * len(documents)
        and len(tokenizer) <= _LARGEST_MONOLINGUAL_VOCABULARY
    )
    articles: list[HeldOut] = []
    for part in parts:
        tables = RuleTables.from_documents(part.training)
        model = _assemble(config, part, tokenizer, tables)
        torch.nn.Module.to(model, device)
        articles += read_held_out(predictor_of(model, backend_of(model)), part.held_out, tables)
    final = RuleTables.from_documents(documents)
    # The stackers' features depend on whether there are such weights.
    if not recipe.folds or not all(own.tables.recurrence for own in articles):
        final = replace(final, recurrence={} if recipe.folds else tables.recurrence)
        for own in articles:
            own.tables = replace(own.tables, recurrence=final.recurrence)
    if recipe.folds:
        model = _assemble(config, whole, tokenizer, final)
    config = model.config
    fitted = fit(
        replace(model.decoder, tables=final), articles, documents, fit_rules=recipe.tc.fit_rules
    )
    model.adopt(decoder := fitted.decoder)
    config.evaluation = summarise(fitted.predictions, "held-out training articles")
    averaged = (
        (own.document.spans, own.judge(decoder).spans(own.given(decoder), RULES))
        for own in articles
    )
    config.training = {
        **facts,
        "recipe": {key: _without_path(value) for key, value in flatten(asdict(recipe)).items()},
        "articles": len(documents),
        "unlabelled_articles": len(whole.unlabelled),
        "spans": sum(len(document.spans) for document in documents),
        "held_out": {
            "articles": len(articles),
            **{task: config.evaluation[task]["f1"] for task in ("si", "tc", "flc")},
            "tc_without_stacker": score("tc", averaged)["f1"],
        },
    }
    write_card(config, folder)
    model.save_fitted_parts(folder)


def _assemble(
    config: PropagandaDetectorConfig, part: MemberStages, tokenizer: Any, tables: RuleTables
) -> PropagandaDetector:
    if not member_config(part.member_folder(config.member_names[0])).base_encoder:
        tokenizer.save_pretrained(part.output)
    return PropagandaDetector.from_members(config, part.output, tables=tables, stacker={})


def read_held_out(
    predictor: Predictor, documents: Sequence[Document], tables: RuleTables
) -> list[HeldOut]:
    """One fold's outputs. Neither its members nor its tables may have seen the documents."""

    def classify(words: WordScores, places: Sequence[Span]) -> SpanScores:
        return predictor.spans([(words, places)], Pace())[0]

    return [
        HeldOut(document, words, tables, classify)
        for batch in batches(tqdm(documents, desc="held-out articles", unit="article"))
        for document, words in zip(
            batch, predictor.words([own.text for own in batch], Pace()), strict=True
        )
    ]


def _without_path(value: Any) -> Any:
    """The config gets shared, so it must not say where things lie on this computer."""
    is_path = (
        isinstance(value, str) and value and (Path(value).is_absolute() or Path(value).exists())
    )
    return "(local)" if is_path else value
