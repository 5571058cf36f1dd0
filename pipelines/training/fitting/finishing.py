"""Turning trained members into a detector."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import torch

from propaganda_detection.modeling.detector import MEMBERS_FOLDER, PropagandaDetector
from propaganda_detection.modeling.detector_config import PropagandaDetectorConfig
from propaganda_detection.modeling.storage import member_config
from propaganda_detection.pipelines.detection.batching import Runner
from propaganda_detection.pipelines.detection.classification import Judge
from propaganda_detection.pipelines.detection.identification import find_spans
from propaganda_detection.pipelines.detection.pipeline import DEFAULT_BATCH_SIZE
from propaganda_detection.pipelines.evaluation.analysis import Analyser, Analysis
from propaganda_detection.pipelines.evaluation.scores import Prediction, summarise
from propaganda_detection.pipelines.sharing.cards import write_card
from propaganda_detection.pipelines.training.fitting import operating_points
from propaganda_detection.pipelines.training.fitting.stacking import (
    equal_any,
    fit_and_cross_validate,
)
from propaganda_detection.pipelines.training.members import MemberStages
from propaganda_detection.pipelines.training.recipe import flatten
from propaganda_detection.processing.rules.heuristics import RuleConstants
from propaganda_detection.processing.rules.tables import RuleTables
from propaganda_detection.processing.scoring.calibration import agree_with_any
from propaganda_detection.processing.scoring.measures import score
from propaganda_detection.processing.text.language import is_plainly_not_english

# Multilingual encoders have about 250,000 tokens, and read languages that they were not tuned on.
_LARGEST_MONOLINGUAL_VOCABULARY = 100_000
_STRAY_FOREIGN_SHARE = 0.02


def finish_model(
    stages: MemberStages,
    config: PropagandaDetectorConfig,
    tokenizer: Any,
    facts: dict[str, Any],
    device: torch.device,
) -> None:
    """Fit on articles that neither the members nor the tables saw, and complete the folder."""
    recipe, folder, held_out = stages.recipe, stages.output, stages.held_out
    documents = [*stages.training, *held_out]
    config.id2label = dict(enumerate(stages.labels))
    config.label2id = {label: index for index, label in enumerate(stages.labels)}
    config.lengths = asdict(recipe.lengths)
    config.decoding, config.ensemble = recipe.si.decoding, recipe.si.ensemble
    foreign = sum(is_plainly_not_english(document.text) for document in documents)
    config.english_only = (
        foreign <= _STRAY_FOREIGN_SHARE * len(documents)
        and len(tokenizer) <= _LARGEST_MONOLINGUAL_VOCABULARY
    )
    if not member_config(folder / MEMBERS_FOLDER / (config.taggers or [""])[0]).base_encoder:
        tokenizer.save_pretrained(folder)
    tables = RuleTables.from_documents(stages.training)
    model = PropagandaDetector.from_members(config, folder, tables=tables, stacker={})
    torch.nn.Module.to(model, device)
    config = model.config

    analyser = Analyser(model, Runner(stages.encoder, DEFAULT_BATCH_SIZE))
    taggings = analyser.tag(held_out)
    operating_points.fit_decoding(model, held_out, taggings)
    analyses = analyser.classify(held_out, taggings)
    is_fitted = recipe.tc.fit_rules
    constants = (
        operating_points.fit_rule_constants(model, analyses) if is_fitted else RuleConstants()
    )
    config.rule_constants = asdict(constants)
    if config.decoding == "marginals":
        analyses = _drop_weak_spans(model, analyses)
    config.evaluation = summarise(_fit_stackers(model, analyses), "held-out training articles")
    judge = Judge(model)
    averaged = ((a.document.spans, judge.spans(a.given, stacked=False)) for a in analyses)
    config.training = {
        **facts,
        "recipe": {key: _without_path(value) for key, value in flatten(asdict(recipe)).items()},
        "articles": len(documents),
        "unlabelled_articles": len(stages.unlabelled),
        "spans": sum(len(document.spans) for document in documents),
        "held_out": {
            "articles": len(held_out),
            **{task: config.evaluation[task]["f1"] for task in ("si", "tc", "flc")},
            "tc_without_stacker": score("tc", averaged)["f1"],
        },
    }
    model.tables = replace(RuleTables.from_documents(documents), recurrence=tables.recurrence)
    write_card(config, folder)
    model.save_fitted_parts(folder)


def _drop_weak_spans(model: PropagandaDetector, analyses: Sequence[Analysis]) -> list[Analysis]:
    """Fit the span threshold with a first stacker, and keep the spans that pass it."""
    opinions, gold = [a.found for a in analyses], [a.document.spans for a in analyses]
    _, scores = fit_and_cross_validate(Judge(model), opinions, gold, agree_with_any)
    model.config.span_threshold = operating_points.fit_span_threshold(model, analyses, scores)
    kept = find_spans(model, [analysis.tagging for analysis in analyses])
    return [replace(a, found=a.found.about(own)) for a, own in zip(analyses, kept, strict=True)]


def _fit_stackers(model: PropagandaDetector, analyses: Sequence[Analysis]) -> list[Prediction]:
    """Fit both stackers and the threshold after them. The predictions are cross-validated."""
    judge, gold = Judge(model), [analysis.document.spans for analysis in analyses]
    model.stacker["given"], given = fit_and_cross_validate(
        judge, [analysis.given for analysis in analyses], gold, equal_any
    )
    model.stacker["found"], found = fit_and_cross_validate(
        judge, [analysis.found for analysis in analyses], gold, agree_with_any
    )
    threshold = operating_points.fit_further_threshold(model, analyses, found)
    model.config.further_technique_threshold = judge.further_threshold = threshold
    return [
        Prediction(a.document, judge.choose(a.given, on_given), judge.choose(a.found, on_found))
        for a, on_given, on_found in zip(analyses, given, found, strict=True)
    ]


def _without_path(value: Any) -> Any:
    """The config gets shared, so it must not say where things lie on this computer."""
    is_path = (
        isinstance(value, str) and value and (Path(value).is_absolute() or Path(value).exists())
    )
    return "(local)" if is_path else value
