"""A whole training run: the taggers, the classifiers, then everything that is fitted on top."""

import logging
import shutil
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import torch
from accelerate import PartialState

from propaganda_detection.modeling.classifiers import (
    RobertaSpanForSequenceClassification,
    RobertaSpanLengthForSequenceClassification,
)
from propaganda_detection.modeling.detector import (
    MEMBERS_FOLDER,
    detector_tokenizer,
    read_detector_config,
)
from propaganda_detection.modeling.detector_config import PropagandaDetectorConfig
from propaganda_detection.modeling.loading import load_tokenizer
from propaganda_detection.modeling.sources import model_folder
from propaganda_detection.pipelines.sharing.bundled import resolve_model
from propaganda_detection.pipelines.training.arguments import training_arguments
from propaganda_detection.pipelines.training.examples import split_articles
from propaganda_detection.pipelines.training.fitting.finishing import finish_model
from propaganda_detection.pipelines.training.members import MemberStages
from propaganda_detection.pipelines.training.recipe import Recipe
from propaganda_detection.pipelines.training.run_folder import (
    check_folder,
    claim_folder,
    data_digest,
    lock_stage,
    recipe_as_begun,
)
from propaganda_detection.pipelines.training.starting_points import (
    check_lengths,
    encoder_architecture,
)
from propaganda_detection.pipelines.training.teaching import check_teacher
from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.ptc import is_training_split
from propaganda_detection.processing.spans import Document, labels_of
from propaganda_detection.processing.text.encoding import TextEncoder

_CLASSIFIERS = {
    "tc-plain": RobertaSpanForSequenceClassification,
    "tc-length": RobertaSpanLengthForSequenceClassification,
}
_log = logging.getLogger(__name__)


def run_recipe(
    documents: Sequence[Document],
    output: Path,
    recipe: Recipe,
    *,
    data_format: str,
    only: Collection[str] = (),
    unlabelled: Sequence[str] = (),
) -> None:
    """Do the stages that `output` still lacks, or of those just the members named in `only`."""
    recipe = recipe_as_begun(output, recipe)
    config = _member_names(recipe)
    if unknown := {*only, *recipe.members} - set(config.member_names):
        raise InputError(f"no member is called {min(unknown)}: {config.member_names}")
    if unlabelled and not recipe.single_pass.members:
        raise InputError(
            "only single-pass members learn from unlabelled articles; use --recipe fast, "
            "or add one with --set single_pass.members=1"
        )
    training, held_out = split_articles(documents, held_out=recipe.held_out, seed=recipe.seed)
    for own in (*map(recipe.for_member, recipe.members), recipe):  # Not hours later.
        for stage in (own.si, own.tc, own.single_pass):
            device = training_arguments(own, stage.arguments, output, own.seed).device
    digest, labelled = data_digest(documents, unlabelled), {item.text for item in documents}
    processes = PartialState()
    check_folder(output, recipe, digest)
    if (output / "config.json").exists():
        _log.info("%s is already finished", output)
        return
    tokenizer, sources, lineage = _origin(recipe, config)
    teacher = check_teacher(recipe.single_pass.teacher, labels_of(documents)) if unlabelled else {}
    processes.wait_for_everyone()
    if processes.is_main_process:
        counts = processes.num_processes, torch.get_num_threads()
        _log.info("Device: %s, processes: %d, threads in each: %d", device, *counts)
        claim_folder(output, recipe, digest)
    stages = MemberStages(
        recipe=recipe,
        encoder=TextEncoder(tokenizer, recipe.lengths),
        labels=labels_of(documents),
        training=training,
        held_out=held_out,
        unlabelled=[text for text in unlabelled if text not in labelled],
        output=output,
    )
    plan = _plan(stages, config, sources)
    for number, (name, stage_run) in enumerate(plan.items(), start=1):
        if not only or name in only:
            _run_stage(output, name, f"{name} ({number} of {len(plan) + 1})", stage_run)
    if not only and processes.is_main_process:
        lock = lock_stage(output, "fitting")
        try:
            _log.info("Fitting on %d held-out articles (last stage)", len(held_out))
            facts = {
                "data_format": data_format,
                "processes": processes.num_processes,
                "encoder": lineage.get("encoder"),
                "further_encoders": lineage.get("further_encoders", []),
                "ptc": is_training_split(documents)
                or any(f.get("ptc") for f in (lineage, teacher)),
            }
            finish_model(stages, config, tokenizer, facts, torch.device(device))
        finally:
            lock.release()
        shutil.rmtree(output / "work")
    processes.wait_for_everyone()


def _member_names(recipe: Recipe) -> PropagandaDetectorConfig:
    """The paper's classifiers come only with its taggers."""
    single = [f"single-{index + 1}" for index in range(recipe.single_pass.members)]
    return PropagandaDetectorConfig(
        taggers=[*(f"si-{index + 1}" for index in range(recipe.si.seeds)), *single],
        classifiers=[*(_CLASSIFIERS if recipe.si.seeds else ()), *single],
    )


def _transfers(recipe: Recipe) -> dict[str, str]:
    """The tagger whose encoder each of the paper's classifiers starts from."""
    if not (recipe.si.seeds and recipe.tc.transfer):
        return {}
    return {name: f"si-{index % recipe.si.seeds + 1}" for index, name in enumerate(_CLASSIFIERS)}


def _origin(
    recipe: Recipe, new: PropagandaDetectorConfig
) -> tuple[Any, dict[str, Path], dict[str, Any]]:
    """The tokenizer, the trained member that each new one goes on from, and whom to credit."""
    if not recipe.start_from:
        own = {name: recipe.for_member(name).encoder for name in new.member_names}
        for classifier, tagger in _transfers(recipe).items():
            if own[classifier] != own[tagger]:
                raise InputError(
                    f"{classifier} starts from {tagger}, so give both the same encoder, "
                    "or set tc.transfer=false"
                )
        encoders = sorted(dict.fromkeys(own.values()), key=lambda name: name != recipe.encoder)
        for encoder in encoders:
            check_lengths(recipe, encoder_architecture(encoder))
        tokenizer, *others = map(load_tokenizer, encoders)
        if any(other.get_vocab() != tokenizer.get_vocab() for other in others):
            raise InputError(f"members share a tokenizer, but these differ: {', '.join(encoders)}")
        name, *further = (None if Path(encoder).is_dir() else encoder for encoder in encoders)
        return tokenizer, {}, {"encoder": name, "further_encoders": list(filter(None, further))}
    folder = model_folder(resolve_model(recipe.start_from))
    config = read_detector_config(folder, recipe.start_from)
    sources = {
        name: folder / MEMBERS_FOLDER / (name if name in earlier else earlier[index % len(earlier)])
        for names, earlier in ((new.classifiers, config.classifiers), (new.taggers, config.taggers))
        for index, name in enumerate(names or ())
        if earlier
    }
    if unused := set(config.member_names) - {source.name for source in sources.values()}:
        _log.info("This recipe has no place for %s of %s", sorted(unused), recipe.start_from)
    check_lengths(recipe, encoder_architecture(str(sources[new.member_names[0]])))
    return detector_tokenizer(folder, config), sources, config.training or {}


def _plan(
    stages: MemberStages, config: PropagandaDetectorConfig, sources: dict[str, Path]
) -> dict[str, Callable[[], None]]:
    recipe, names = stages.recipe, config.taggers or []
    taggers, single = names[: recipe.si.seeds], names[recipe.si.seeds :]

    def own(name: str) -> MemberStages:
        return replace(stages, recipe=recipe.for_member(name))

    plan: dict[str, Callable[[], None]] = {}
    for name in taggers:
        seed = recipe.seed + len(plan)
        plan[name] = partial(own(name).train_tagger, name, seed=seed, source=sources.get(name))
    members = stages.output / MEMBERS_FOLDER
    starts = {name: members / tagger for name, tagger in _transfers(recipe).items()} | sources
    for name, kind in _CLASSIFIERS.items() if taggers else ():
        seed, source = recipe.seed + len(plan), starts.get(name)
        plan[name] = partial(own(name).train_classifier, name, kind, seed=seed, source=source)
    for name in single:
        seed = recipe.seed + len(plan)
        plan[name] = partial(own(name).train_single_pass, name, seed=seed, source=sources.get(name))
    return plan


def _run_stage(output: Path, name: str, title: str, stage_run: Callable[[], None]) -> None:
    processes = PartialState()
    lock = lock_stage(output, name) if processes.is_main_process else None
    try:
        is_finished = (output / MEMBERS_FOLDER / name).is_dir()
        processes.wait_for_everyone()
        if processes.is_main_process:
            _log.info("%s %s", "Already trained:" if is_finished else "Training", title)
        if not is_finished:
            stage_run()
    finally:
        if lock:
            lock.release()
