"""What each kind of step does. It reads folders and labels, and fills one folder."""

import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from accelerate import PartialState
from datasets import Dataset
from torch import Tensor
from tqdm.auto import tqdm
from transformers import set_seed

from propaganda_detection.modeling import narrowing
from propaganda_detection.modeling.adapters import halve_frozen_weights
from propaganda_detection.modeling.folder import read_member_config
from propaganda_detection.modeling.kernels import cpu_kernels, has_fast_int8
from propaganda_detection.modeling.lean_layers import quantize_frozen_weights
from propaganda_detection.modeling.member import Member
from propaganda_detection.modeling.storage import save_mean, save_trained
from propaganda_detection.pipelines.detection.loading import load_chain
from propaganda_detection.pipelines.training.data.augmenters import recased
from propaganda_detection.pipelines.training.loop.arguments import seed_of, training_arguments
from propaganda_detection.pipelines.training.loop.batches import collate
from propaganda_detection.pipelines.training.loop.trainer import MemberTrainer
from propaganda_detection.pipelines.training.plan import Job
from propaganda_detection.pipelines.training.recipe import MemberStep, Narrow, Recipe, Teach, Train
from propaganda_detection.pipelines.training.starting_points import new_member
from propaganda_detection.pipelines.training.tasks import TASKS, Row, Task
from propaganda_detection.pipelines.training.teaching import write_lessons
from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.text.encoding import TextEncoder

_TEXTS_PER_FILE = 64
_NARROWING_ROWS, _NARROWING_BATCH, _NARROWING_CALM_SHARE = 640, 8, 1 / 3


@dataclass(frozen=True, kw_only=True)
class Steps:
    """Each method is a step's `do`. It leaves its result in `result`, beside which it may work."""

    recipe: Recipe
    encoder: TextEncoder
    labels: Sequence[str]
    device: torch.device
    keeps_heads: bool  # A decoder that is kept suits only the heads that it was fitted on.

    def train(self, job: Job, step: Train, result: Path) -> None:
        arguments = training_arguments(self.recipe, step, result.parent)
        spans = (span for own, _ in job.sets for item in own.documents for span in item.spans)
        task = replace(
            self._task(step),
            is_graded=any(span.chance < 1 for span in spans),
            smoothing=arguments.label_smoothing_factor,
        )
        arguments.label_smoothing_factor = 0.0  # Trainer's own takes no chances as labels.
        rows, passes = _rows(task, job, step.calm_share, step.recased_share)
        is_watched = bool(job.held_out) and arguments.eval_strategy != "no"
        if not is_watched:
            arguments.eval_strategy, arguments.load_best_model_at_end = "no", False
        member = self._member(task, job, step)
        is_fp32 = self._speed_up(member, bf16=arguments.bf16)
        trainer = MemberTrainer(
            model=member,
            args=arguments,
            train_dataset=rows,
            eval_dataset=task.dataset(job.held_out) if is_watched else None,
            data_collator=_collator(task, member),
            compute_metrics=partial(task.metrics, member, job.held_out),
            encoder=self.encoder,
            lengths=rows["length"][:],
            passes=passes,
            twin_weight=step.twin_weight,
        )
        with cpu_kernels(fp32=is_fp32):
            trainer.train(resume_from_checkpoint=trainer.last_checkpoint())
        if not all(weights.isfinite().all() for weights in member.parameters()):
            raise InputError(f"{step.name} diverged; lower the learning rate")
        if trainer.is_world_process_zero():
            save_trained(member, result)
            if (logs := result.parent / "runs").is_dir():  # TensorBoard's.
                shutil.copytree(
                    logs, job.folder.parents[1] / "logs" / step.name, dirs_exist_ok=True
                )

    def narrow(self, job: Job, step: Narrow, result: Path) -> None:
        """In every process, since a long wait for the first would time out."""
        task = self._task(step)
        member = self._member(task, job, step)
        if step.units < member.config.intermediate_size:
            rows, passes = _rows(task, job, _NARROWING_CALM_SHARE)
            waits = np.random.default_rng(seed_of(self.recipe, step)).exponential(1 / passes)
            drawn = list(rows.select(waits.argsort()[:_NARROWING_ROWS]).sort("length"))
            starts, make = range(0, len(drawn), _NARROWING_BATCH), _collator(task, member)
            batches = [make(drawn[start : start + _NARROWING_BATCH]) for start in starts]
            with cpu_kernels(fp32=True):
                narrowing.narrow(member, tqdm(batches, desc="narrowing", unit="batch"), step.units)
        if PartialState().is_main_process:
            save_trained(member, result)

    def average(self, job: Job, step: MemberStep, result: Path) -> None:
        if PartialState().is_main_process:
            save_mean([start.folder for start in job.starts], result)

    def teach(self, job: Job, step: Teach, result: Path) -> None:
        """Processes share the files, and a resumed run keeps those that are written."""
        processes, teacher = PartialState(), load_chain(step.teacher, device=str(self.device))
        result.mkdir(parents=True, exist_ok=True)
        starts = range(0, len(job.texts), _TEXTS_PER_FILE)
        for start in tqdm(starts[processes.process_index :: processes.num_processes], unit="batch"):
            if not (path := result / f"{start:09}.jsonl").exists():
                write_lessons(
                    teacher, job.texts[start : start + _TEXTS_PER_FILE], self.labels, path
                )

    def _task(self, step: MemberStep) -> Task:
        kind = TASKS[self.recipe.members[step.member].kind]
        return kind(encoder=self.encoder, labels=self.labels)

    def _member(self, task: Task, job: Job, step: MemberStep) -> Member:
        """It has technique curves if the decoding needs them, or if its start had them."""
        earlier = read_member_config(job.source) if job.source else {}
        curves = bool(earlier.get("techniques") or earlier.get("word_techniques"))
        curves |= self.recipe.decoder.decoding == "techniques" and not self.keeps_heads
        set_seed(seed_of(self.recipe, step))
        own = self.recipe.for_member(step.member)
        return new_member(task.network, own, source=job.source, **task.head(curves=curves))

    def _speed_up(self, member: Member, *, bf16: bool) -> bool:
        """Prepare the frozen weights for cheaper products. True if they stay in fp32."""
        if self.device.type == "cpu":
            member.set_attn_implementation("eager")  # The fused kernel's backward pass is slower.
        if bf16 and member.config.base_encoder:
            halve_frozen_weights(member)
        is_int8 = self.recipe.int8_products and member.config.lora_rank and not bf16
        if is_int8 := is_int8 and has_fast_int8(self.device):
            quantize_frozen_weights(member.roberta)
        return not (bf16 or is_int8)


def _rows(
    task: Task, job: Job, calm_share: float, recased_share: float = 0.0
) -> tuple[Dataset, np.ndarray]:
    """The rows of all of a job's sets, and how often an epoch takes each."""
    drawn = [
        (variant, passes)
        for own, passes in job.sets
        for document in own.documents
        for variant in (document, *recased(document, recased_share))
    ]
    rows = task.dataset([document for document, _ in drawn])
    if not len(rows):
        raise InputError(f"the labels of the step {job.name} hold no span to learn from")
    passes = np.array([own for _, own in drawn])[rows["article"][:]]
    return rows, passes * np.where(rows["calm"][:], calm_share, 1)


def _collator(task: Task, member: Member) -> Callable[[Any], dict[str, Tensor]]:
    return partial(_batch, task, member.config.pad_token_id or 0)


def _batch(task: Task, pad_token_id: int, rows: Sequence[Row]) -> dict[str, Tensor]:
    return collate(list(map(task.inputs, rows)), pad_token_id)
