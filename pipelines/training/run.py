"""A whole training run: the taggers, the classifiers, then everything that is fitted on top."""

import logging
import shutil
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from accelerate import PartialState

from propaganda_detection.modeling.detector import detector_tokenizer, read_detector_config
from propaganda_detection.modeling.detector_config import PropagandaDetectorConfig
from propaganda_detection.modeling.encoders import encoder_architecture
from propaganda_detection.modeling.folder import CONFIG_FILE, MEMBERS_FOLDER
from propaganda_detection.modeling.loading import load_tokenizer
from propaganda_detection.modeling.sources import model_folder
from propaganda_detection.pipelines.sharing.bundled import resolve_model
from propaganda_detection.pipelines.training.fitting.finishing import finish_model
from propaganda_detection.pipelines.training.loop.arguments import training_arguments
from propaganda_detection.pipelines.training.members import MemberStages
from propaganda_detection.pipelines.training.plan import (
    Stage,
    held_out_parts,
    member_names,
    plan_stages,
    transfers,
)
from propaganda_detection.pipelines.training.recipe import SHIPPED_NAMES, Recipe, load_recipe
from propaganda_detection.pipelines.training.run_folder import (
    check_folder,
    claim_folder,
    data_digest,
    lock_stage,
    recipe_of_earlier_release,
)
from propaganda_detection.pipelines.training.starting_points import check_lengths
from propaganda_detection.pipelines.training.teaching import check_teacher
from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.ptc import is_training_split
from propaganda_detection.processing.spans import Document, labels_of
from propaganda_detection.processing.text.encoding import TextEncoder

_log = logging.getLogger(__name__)


def choose_recipe(source: str | Path | None, overrides: Mapping[str, Any], output: Path) -> Recipe:
    """As `load_recipe`, but shipped recipes change between releases, and a run keeps its own."""
    if source in (None, *SHIPPED_NAMES) and (begun := recipe_of_earlier_release(output)):
        _log.warning("An earlier release began %s, so it goes on with its own settings", output)
        return begun
    recipe = load_recipe(source, overrides)
    if source in SHIPPED_NAMES and recipe.start_from and recipe.single_pass.members > 1:
        # A further member's settings suit its own encoder, which that model does not have.
        count = len(_start_config(recipe).single_pass_members)
        if 0 < count < recipe.single_pass.members:
            return load_recipe(source, {"single_pass.members": count, **overrides})
    return recipe


def _start_config(recipe: Recipe) -> PropagandaDetectorConfig:
    return read_detector_config(model_folder(resolve_model(recipe.start_from)), recipe.start_from)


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
    config = member_names(recipe)
    if unknown := {*only, *recipe.members} - set(config.member_names):
        raise InputError(f"no member is called {min(unknown)}: {config.member_names}")
    for own in (*map(recipe.for_member, recipe.members), recipe):  # Not hours later.
        stages = own.si.arguments, own.tc.arguments, own.single_pass.arguments
        for arguments in (*stages, own.taught_arguments):
            device = training_arguments(own, arguments, output, own.seed).device
    digest, labelled = data_digest(documents, unlabelled), {item.text for item in documents}
    processes = PartialState()
    check_folder(output, recipe, digest)
    if (output / CONFIG_FILE).exists():
        _log.info("%s is already finished", output)
        return
    tokenizer, sources, lineage = _origin(recipe, config)
    labels = _labels(recipe, documents)
    teacher = check_teacher(recipe.single_pass.teacher, labels) if unlabelled else {}
    if unlabelled and recipe.single_pass.screen:
        check_teacher(recipe.single_pass.screen, ())
    whole = MemberStages(
        recipe=recipe,
        encoder=TextEncoder(tokenizer, recipe.lengths),
        labels=labels,
        training=documents,
        unlabelled=[text for text in unlabelled if text not in labelled],
        output=output,
        work=output / "work",
    )
    parts = held_out_parts(whole)
    plan = list(plan_stages(whole, parts, sources, only))
    processes.wait_for_everyone()
    if processes.is_main_process:
        counts = processes.num_processes, torch.get_num_threads()
        _log.info("Device: %s, processes: %d, threads in each: %d", device, *counts)
        claim_folder(output, recipe, digest)
    for number, stage in enumerate(plan, start=1):
        _run_stage(output, stage, f"{number} of {len(plan) + (not only)}")
    if not only and processes.is_main_process:
        lock = lock_stage(output, "fitting")
        try:
            count = sum(len(part.held_out) for part in parts)
            _log.info("Fitting on %d held-out articles (last stage)", count)
            facts = {
                "data_format": data_format,
                "processes": processes.num_processes,
                "encoder": lineage.get("encoder"),
                "further_encoders": lineage.get("further_encoders", []),
                "ptc": is_training_split(documents)
                or any(f.get("ptc") for f in (lineage, teacher)),
                "credits": sorted({*lineage.get("credits", ()), *teacher.get("credits", ())}),
            }
            finish_model(whole, parts, config, tokenizer, facts, torch.device(device))
        finally:
            lock.release()
        shutil.rmtree(whole.work)
    processes.wait_for_everyone()


def _labels(recipe: Recipe, documents: Sequence[Document]) -> list[str]:
    """The data's labels. If most are techniques of the model to go on from, its others stay."""
    own = set(labels_of(documents))
    if recipe.start_from and recipe.keep_labels:
        known = set(_start_config(recipe).labels)
        if len(own & known) > len(own - known) and known - own:
            _log.info(
                "Keeping %d techniques of %s that the data lacks; keep_labels=false drops them",
                len(known - own),
                recipe.start_from,
            )
            own |= known
    return sorted(own)


def _origin(
    recipe: Recipe, new: PropagandaDetectorConfig
) -> tuple[Any, dict[str, Path], dict[str, Any]]:
    """The tokenizer, the trained member that each new one goes on from, and whom to credit."""
    if not recipe.start_from:
        own = {name: recipe.for_member(name).encoder for name in new.member_names}
        for classifier, tagger in transfers(recipe).items():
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


def _run_stage(output: Path, stage: Stage, place: str) -> None:
    processes = PartialState()
    lock = lock_stage(output, stage.name) if processes.is_main_process else None
    try:
        is_finished = stage.result.is_dir()
        processes.wait_for_everyone()
        if processes.is_main_process:
            verb = "Already trained:" if is_finished else "Training"
            _log.info("%s %s (%s)", verb, stage.name, place)
        if not is_finished:
            stage.run()
    finally:
        if lock:
            lock.release()
