"""A whole training run: the recipe's steps in order, then the decoder."""

import logging
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from accelerate import PartialState
from filelock import FileLock

from propaganda_detection.modeling.detector import detector_tokenizer, read_detector_config
from propaganda_detection.modeling.encoders import encoder_architecture
from propaganda_detection.modeling.folder import CONFIG_FILE
from propaganda_detection.modeling.loading import load_tokenizer
from propaganda_detection.pipelines.training import going_on
from propaganda_detection.pipelines.training.data.sets import Data, LabelSet, digest_of
from propaganda_detection.pipelines.training.data.splits import fold_articles, split_articles
from propaganda_detection.pipelines.training.finishing import finish_model, place_members
from propaganda_detection.pipelines.training.loop.arguments import training_arguments
from propaganda_detection.pipelines.training.plan import Part, Plan
from propaganda_detection.pipelines.training.recipe import GOLD, Recipe, Train
from propaganda_detection.pipelines.training.run_folder import filling, is_finished, record_run
from propaganda_detection.pipelines.training.starting_points import check_lengths
from propaganda_detection.pipelines.training.steps import Steps
from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.spans import labels_of, likely_spans
from propaganda_detection.processing.text.encoding import InputLengths, TextEncoder

_log = logging.getLogger(__name__)


def run_recipe(recipe: Recipe, data: Data, output: Path, only: Sequence[str] = ()) -> None:
    """Do the steps that `output` still lacks, or of those just what `only` names and needs."""
    names = [*recipe.members, *(step.name for step in recipe.steps)]
    if unknown := set(only) - set(names):
        raise InputError(f"no member is called {min(unknown)}, and no step: {sorted(set(names))}")
    trained = [step for step in recipe.steps if isinstance(step, Train)]
    device = [training_arguments(recipe, step, output).device for step in trained][-1]
    inputs = [own.digest for own in (LabelSet(GOLD, data.gold), *data.sets)]
    run = {"recipe": recipe.model_dump(mode="json"), "data": digest_of([*inputs, *data.unlabelled])}
    if is_finished(output, run):
        _log.info("%s is already finished", output)
        return
    plan = _plan(recipe, data, output / "work")
    _check_all_is_read(plan)
    jobs, tokenizer, processes = plan.jobs(only), _tokenizer(plan), PartialState()
    if not jobs:
        raise InputError(f"with this data, {' and '.join(only)} has nothing to do")
    steps = Steps(
        recipe=plan.recipe,
        encoder=TextEncoder(tokenizer, InputLengths(**dict(recipe.lengths))),
        labels=plan.labels,
        device=device,
        keeps_heads=not plan.parts,
    )
    processes.wait_for_everyone()
    if processes.is_main_process:
        counts = processes.num_processes, torch.get_num_threads()
        _log.info("Device: %s, processes: %d, threads in each: %d", device, *counts)
        record_run(output, run)
    for number, job in enumerate(jobs, start=1):
        with filling(job.folder) as result:
            if processes.is_main_process:
                verb = "Step" if result else "Already done:"
                _log.info("%s %s (%d of %d)", verb, job.title, number, len(jobs))
            if result:
                getattr(steps, job.step.do)(job, job.step, result)  # type: ignore[union-attr]
    if processes.is_main_process:
        with FileLock(plan.work / "fitting.lock"):
            if not (output / CONFIG_FILE).exists():
                members = plan.members(plan.whole)
                place_members({name: job for name, job in members.items() if job in jobs}, output)
                if not only:
                    finish_model(plan, output, tokenizer, device)
        if not only:
            shutil.rmtree(plan.work, ignore_errors=True)
    processes.wait_for_everyone()


def _plan(recipe: Recipe, data: Data, work: Path) -> Plan:
    gold = data.gold
    labels = {*labels_of(gold), *(label for own in data.sets for label in labels_of(own.documents))}
    start = going_on.open_model(recipe.start_from) if recipe.start_from else None
    if start:
        labels |= going_on.kept_labels(recipe, start, labels)
        if labels >= set(start.decoder.labels):
            recipe = going_on.with_rehearsal(recipe, gold)
    if not labels_of(gold):
        raise InputError("the articles have no labelled span to learn from")
    if start and going_on.keeps_decoder(recipe, start, gold, sorted(labels)):
        splits = []
    elif recipe.folds:
        splits = fold_articles(gold, folds=recipe.folds, seed=recipe.seed)
    else:
        splits = [split_articles(gold, held_out=recipe.held_out, seed=recipe.seed)]
    parts = [
        Part(LabelSet(GOLD, kept), list(map(likely_spans, out)), number if recipe.folds else None)
        for number, (kept, out) in enumerate(splits, start=1)
    ]
    whole = parts[0] if len(parts) == 1 else Part(LabelSet(GOLD, gold))
    return Plan(
        recipe=recipe,
        data=data,
        labels=sorted(labels),
        start=start,
        parts=parts,
        whole=whole,
        work=work,
    )


def _check_all_is_read(plan: Plan) -> None:
    """A recipe may leave a set out by name, but not by oversight."""
    jobs = plan.jobs()
    named = {name for step in plan.recipe.steps for name in getattr(step, "data", ())}
    read = {own.name for job in jobs for own, _ in job.data}
    for name in (own.name for own in plan.data.sets if own.name not in read):
        if name not in named:
            raise InputError(f"no step of the recipe reads {name}; add `labels` to a step's data")
        _log.warning("The recipe leaves out the set %s; to learn from it, rename its file", name)
    if plan.data.unlabelled and not any(job.texts is plan.data.unlabelled for job in jobs):
        raise InputError("--unlabelled needs a step that teaches, and one that reads its `labels`")


def _tokenizer(plan: Plan) -> Any:
    """The one that all members share, whose encoders must also read the recipe's lengths."""
    recipe, start = plan.recipe, plan.start
    if start:
        source = going_on.source_of(recipe.taggers[0], recipe, start)
        check_lengths(recipe, encoder_architecture(str(source)))
        return detector_tokenizer(start.path, read_detector_config(start.path, recipe.start_from))
    encoders = list(dict.fromkeys(recipe.for_member(name).encoder for name in recipe.members))
    for encoder in encoders:
        check_lengths(recipe, encoder_architecture(encoder))
    tokenizer, *others = map(load_tokenizer, encoders)
    if any(other.get_vocab() != tokenizer.get_vocab() for other in others):
        raise InputError(f"members share a tokenizer, but these differ: {', '.join(encoders)}")
    return tokenizer
