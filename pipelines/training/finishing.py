"""Trained members become a detector: they read held-out gold, and a decoder is fitted on that."""

import logging
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import torch
from tqdm.auto import tqdm

from propaganda_detection.modeling.detector import PropagandaDetector
from propaganda_detection.modeling.detector_config import PropagandaDetectorConfig
from propaganda_detection.modeling.folder import MEMBERS_FOLDER
from propaganda_detection.modeling.predictors.choice import backend_of, predictor_of
from propaganda_detection.modeling.predictors.predictor import Pace, Predictor
from propaganda_detection.modeling.storage import member_config
from propaganda_detection.pipelines.evaluation.scores import summarise
from propaganda_detection.pipelines.sharing.cards import write_card
from propaganda_detection.pipelines.training.fitting.fit import Fitted, fit
from propaganda_detection.pipelines.training.fitting.held_out import HeldOut, Tagged
from propaganda_detection.pipelines.training.fitting.operating_points import fit_finder
from propaganda_detection.pipelines.training.history import history
from propaganda_detection.pipelines.training.plan import Job, Plan
from propaganda_detection.processing.batching import batches
from propaganda_detection.processing.decoding.decoder import Decoder
from propaganda_detection.processing.decoding.scores import places_of
from propaganda_detection.processing.rules.tables import RuleTables
from propaganda_detection.processing.spans import Document, likely_spans
from propaganda_detection.processing.text.language import is_plainly_not_english

_log = logging.getLogger(__name__)
FEWEST_SPANS = 100  # Fewer give no score worth quoting.
# Multilingual encoders have about 250,000 tokens, and read languages that they were not tuned on.
_LARGEST_MONOLINGUAL_VOCABULARY = 100_000
_STRAY_FOREIGN_SHARE = 0.02


class Reader(NamedTuple):
    """Members and tables, and gold that neither has seen."""

    predictor: Predictor
    tables: RuleTables
    documents: Sequence[Document]


def read_and_fit(
    start: Decoder, readers: Sequence[Reader], corpus: Sequence[Document], *, fit_rules: bool
) -> Fitted:
    """The members read twice, since the fitted thresholds decide which spans are classified."""
    tagged = [
        (reader, Tagged(document, words))
        for reader in readers
        for batch in batches(tqdm(reader.documents, desc="held-out articles", unit="article"))
        for document, words in zip(
            batch, reader.predictor.words([own.text for own in batch], Pace()), strict=True
        )
    ]
    decoder, articles = fit_finder(start, [own for _, own in tagged]), []
    for reader, own in tagged:
        places = places_of([*own.document.spans, *decoder.find(own.words)])
        (spans,) = reader.predictor.spans([(own.words, places)], Pace())
        articles.append(HeldOut(own.document, own.words, reader.tables, spans))
    return fit(decoder, articles, corpus, fit_rules=fit_rules)


def place_members(jobs: Mapping[str, Job], folder: Path) -> None:
    for name, job in jobs.items():
        shutil.rmtree(folder / MEMBERS_FOLDER / name, ignore_errors=True)
        shutil.copytree(job.folder, folder / MEMBERS_FOLDER / name)


def finish_model(plan: Plan, folder: Path, tokenizer: Any, device: torch.device) -> None:
    """Complete a folder that holds the model's members."""
    recipe = plan.recipe
    foreign = sum(is_plainly_not_english(document.text) for document in plan.data.gold)
    in_capitals = sum(document.text.isupper() for document in plan.data.gold)
    config = PropagandaDetectorConfig(
        taggers=recipe.taggers,
        classifiers=recipe.classifiers,
        id2label=dict(enumerate(plan.labels)),
        label2id={label: index for index, label in enumerate(plan.labels)},
        lengths=dict(recipe.lengths),
        english_only=foreign <= _STRAY_FOREIGN_SHARE * len(plan.data.gold)
        and len(tokenizer) <= _LARGEST_MONOLINGUAL_VOCABULARY,
        sentence_case=2 * in_capitals < len(plan.data.gold),  # Or the members know capitals best.
        training=(training := history(plan)),
    )
    if plan.start and not plan.parts:
        _log.info("Keeping the thresholds and stacker of %s", recipe.start_from)
        tables = plan.start.decoder.tables.with_documents(list(map(likely_spans, plan.data.gold)))
        decoder = replace(plan.start.decoder, tables=tables)
    else:
        held_out = [document for part in plan.parts for document in part.held_out]
        _log.info("Fitting the decoder on %d held-out articles", len(held_out))
        fitted = _fit(plan, config, tokenizer, device)
        decoder, training["held_out"] = fitted.decoder, {"articles": len(held_out)}
        if sum(len(own.spans) for own in held_out if not own.labelled_by) >= FEWEST_SPANS:
            config.evaluation = summarise(fitted.predictions, "held-out training articles")
            training["held_out"] |= {t: config.evaluation[t]["f1"] for t in ("si", "tc", "flc")}
    model = _assemble(config, folder, tokenizer)
    model.adopt(decoder)
    write_card(model.config, folder)
    model.save_fitted_parts(folder)


def _fit(
    plan: Plan, config: PropagandaDetectorConfig, tokenizer: Any, device: torch.device
) -> Fitted:
    gold, readers = list(map(likely_spans, plan.data.gold)), []
    for part in plan.parts:
        place_members(plan.members(part), folder := plan.work / f"fold-{part.fold or 0}")
        model = _assemble(config, folder, tokenizer)
        torch.nn.Module.to(model, device)
        tables = RuleTables.from_documents(list(map(likely_spans, part.training.documents)))
        readers.append(Reader(predictor_of(model, backend_of(model)), tables, part.held_out))
    final = RuleTables.from_documents(gold)
    # The stackers' features depend on whether there are such weights.
    if len(readers) == 1 or not all(own.tables.recurrence for own in readers):
        weights = readers[0].tables.recurrence if len(readers) == 1 else {}
        final = replace(final, recurrence=weights)
        readers = [own._replace(tables=replace(own.tables, recurrence=weights)) for own in readers]
    chosen = plan.recipe.decoder
    start = Decoder(labels=plan.labels, tables=final)
    start = start.with_settings(decoding=chosen.decoding, given_only=chosen.given_only)
    return read_and_fit(start, readers, gold, fit_rules=chosen.fit_rules)


def _assemble(config: PropagandaDetectorConfig, folder: Path, tokenizer: Any) -> PropagandaDetector:
    if not member_config(folder / MEMBERS_FOLDER / config.member_names[0]).base_encoder:
        tokenizer.save_pretrained(folder)
    return PropagandaDetector.from_members(config, folder, tables=RuleTables(), stacker={})
