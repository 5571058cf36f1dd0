"""The stages that train one member each."""

import json
import logging
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import repeat
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import torch
from accelerate import PartialState
from datasets import Dataset
from tqdm.auto import tqdm
from transformers import EvalPrediction, TrainingArguments, set_seed

from propaganda_detection.modeling.adapters import halve_frozen_weights
from propaganda_detection.modeling.detector import MEMBERS_FOLDER
from propaganda_detection.modeling.kernels import cpu_kernels, has_fast_int8
from propaganda_detection.modeling.lean_layers import quantize_frozen_weights
from propaganda_detection.modeling.member import Member
from propaganda_detection.modeling.narrowing import narrow
from propaganda_detection.modeling.single_pass import RobertaSinglePassModel
from propaganda_detection.modeling.storage import save_mean, save_trained
from propaganda_detection.modeling.tagger import RobertaCrfForTokenClassification
from propaganda_detection.pipelines.training.candidates import taught_pairs
from propaganda_detection.pipelines.training.examples import (
    Labelled,
    build_examples,
    is_empty,
    sample_batches,
    swapped_document,
    tagger_row,
    with_swapped_names,
)
from propaganda_detection.pipelines.training.loop.arguments import training_arguments
from propaganda_detection.pipelines.training.loop.batches import Collator
from propaganda_detection.pipelines.training.loop.trainer import MemberTrainer
from propaganda_detection.pipelines.training.loop.trunk_cache import TrunkCache
from propaganda_detection.pipelines.training.recipe import Recipe
from propaganda_detection.pipelines.training.starting_points import (
    M,
    new_member,
    shaped_as_checkpoint,
)
from propaganda_detection.pipelines.training.teaching import teach
from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.scoring.metrics import PropagandaMetric
from propaganda_detection.processing.spans import Document, Span
from propaganda_detection.processing.text import alignment
from propaganda_detection.processing.text.encoding import TextEncoder
from propaganda_detection.processing.text.soft_labels import SoftLabels, soft_windows

_log = logging.getLogger(__name__)
_Rows: TypeAlias = Dataset | list[dict[str, Any]]
_SWAPPED_SHARE = 1 / 3
_Metrics = Callable[[EvalPrediction], dict[str, float]]


@dataclass(frozen=True, kw_only=True)
class MemberStages:
    """Trains members into `output/members/NAME`, from the last checkpoint if there is one.

    `work` is the whole run's folder of things that can be made again.
    """

    recipe: Recipe
    encoder: TextEncoder
    labels: Sequence[str]
    training: Sequence[Document]
    held_out: Sequence[Document] = ()
    unlabelled: Sequence[str]
    fold: int = 0
    output: Path
    work: Path

    def member_folder(self, name: str) -> Path:
        return self.output / MEMBERS_FOLDER / name

    def train_tagger(self, name: str, seed: int, source: Path | None) -> None:
        """Train one seed of the span tagger."""
        settings = self.recipe.si
        arguments = self._arguments(name, seed, settings.arguments)
        head = {"techniques": list(self.labels) if settings.word_techniques else None}
        tagger = self._member(
            RobertaCrfForTokenClassification, name, alignment.TAGS, source, **head
        )
        swaps = self._swaps(settings.swapped_names, seed)
        training: _Rows
        if (is_taught := self._teaches_the_papers_members) or settings.word_techniques:
            gold = self._gold_windows(self.training, swaps)
            taught = self._windows(self._taught(str(arguments.device)), swaps) if is_taught else []
            training = [tagger_row(row, is_soft=is_taught) for row in gold + taught]
            optional = list(map(is_empty, gold))
            set_seed(arguments.seed)
        else:
            training = self._examples(self.training, alignment.tag_windows, swaps)
            optional = [max(tags) == alignment.OUTSIDE for tags in training["labels"]]
        held_out = self._examples(self.held_out, alignment.tag_windows, repeat(False))
        self._train(
            name,
            tagger,
            arguments,
            training,
            held_out,
            compute_metrics=self._si_metrics(tagger),
            optional=optional,
            optional_share=settings.empty_window_share,
            crf_learning_rate=settings.crf_learning_rate,
        )

    def train_classifier(
        self, kind: type[Member], name: str, seed: int, source: Path | None
    ) -> None:
        """Train one technique classifier, on one copy of each span per technique."""
        if source and not source.is_dir():
            raise InputError(f"{name} starts from {source.name}, so train that first")
        arguments = self._arguments(name, seed, self.recipe.tc.arguments)
        classifier = self._member(kind, name, self.labels, source)
        pairs = partial(alignment.pair_spans, labels=self.labels)
        swaps = self._swaps(self.recipe.tc.swapped_names, seed)
        gold = self._examples(self.training, pairs, swaps)
        training: _Rows = gold
        if self._teaches_the_papers_members:
            lessons = with_swapped_names(self._taught(str(arguments.device)), swaps)
            # Trainer's own smoothing takes no probabilities as labels.
            smoothing, arguments.label_smoothing_factor = arguments.label_smoothing_factor, 0.0
            training = taught_pairs(self.encoder, gold, lessons, len(self.labels), smoothing)
            set_seed(arguments.seed)
        held_out = self._examples(self.held_out, pairs, repeat(False))
        self._train(
            name,
            classifier,
            arguments,
            training,
            held_out,
            compute_metrics=self._tc_metrics,
            optional=[False] * len(gold),
        )

    def train_single_pass(self, name: str, seed: int, source: Path | None) -> None:
        """Train one single-pass member, on the gold, the teacher's labels or both."""
        settings = self.recipe.single_pass
        stage = settings.arguments if self.training else self.recipe.taught_arguments
        arguments = self._arguments(name, seed, stage)
        if not self.training:  # An earlier release's checkpoints mix both kinds of labels.
            shutil.rmtree(self.work / name, ignore_errors=True)
        swaps = partial(self._swaps, settings.swapped_names, seed)
        gold = self._gold_windows(self.training, swaps())
        taught = self._windows(self._taught(str(arguments.device)), swaps())
        # Beside the gold, each taught window is seen once. On their own, once in each epoch.
        optional = list(map(is_empty, gold)) if gold else [False] * len(taught)
        set_seed(arguments.seed)
        self._train(
            name,
            self._single_pass(name, source),
            arguments,
            gold + taught,
            self._gold_windows(self.held_out, repeat(False)),
            optional=optional,
            optional_share=settings.empty_window_share,
        )

    def narrow_single_pass(self, name: str, seed: int, source: Path) -> None:
        """Store a trained member with fewer feed-forward units, unless it has few enough."""
        settings = self.recipe.single_pass
        set_seed(seed)
        member = self._single_pass(name, source)
        # In every process, since a long wait for the first would time out.
        if settings.units < member.config.intermediate_size:
            gold = self._gold_windows(self.training, repeat(False))
            batches = map(Collator(member.config.pad_token_id or 0), sample_batches(gold, seed))
            with cpu_kernels(fp32=True):
                narrow(member, tqdm(list(batches), desc="narrowing", unit="batch"), settings.units)
        if PartialState().is_main_process:
            save_trained(member, finished := self._member_work(name) / "finished")
            self._keep(name, finished)
        PartialState().wait_for_everyone()

    def average(self, name: str, folds: Sequence["MemberStages"]) -> None:
        """Make a member from the mean of its folds' weights."""
        if PartialState().is_main_process:
            finished = self.work / name / "finished"
            save_mean([fold.member_folder(name) for fold in folds], finished)
            self._keep(name, finished)
        PartialState().wait_for_everyone()

    @property
    def _teaches_the_papers_members(self) -> bool:
        return bool(self.unlabelled) and not self.recipe.single_pass.members

    def _member(
        self, kind: type[M], name: str, labels: Sequence[str], source: Path | None, **head: Any
    ) -> M:
        member = new_member(kind, self.recipe, labels, source, **head)
        checkpoint = _last_whole_checkpoint(self._member_work(name))
        return shaped_as_checkpoint(member, Path(checkpoint)) if checkpoint else member

    def _single_pass(self, name: str, source: Path | None) -> Member:
        head = {"word_techniques": self.recipe.single_pass.word_techniques}
        return self._member(RobertaSinglePassModel, name, self.labels, source, **head)

    def _member_work(self, name: str) -> Path:
        """The folder of a member's checkpoints."""
        return self.output / "work" / name

    def _gold_windows(
        self, documents: Sequence[Document], swaps: Iterator[bool]
    ) -> list[dict[str, Any]]:
        return self._windows(map(self._certain, documents), swaps)

    def _certain(self, document: Document) -> Labelled:
        encoded = self.encoder.encode(document.text)
        return document.text, SoftLabels.certain(encoded, document.spans, self.labels)

    def _taught(self, device: str) -> Iterable[Labelled]:
        if not self.unlabelled:
            return []
        folder = self.work / "teacher-labels"
        return teach(self.recipe.single_pass, self.unlabelled, self.labels, folder, device)

    def _swaps(self, is_wanted: bool, seed: int) -> Iterator[bool]:
        """Whether each article in turn has its names swapped. The seed and the fold decide."""
        random = np.random.default_rng(seed + self.fold)
        while True:
            yield is_wanted and random.random() < _SWAPPED_SHARE

    def _windows(self, articles: Iterable[Labelled], swaps: Iterator[bool]) -> list[dict[str, Any]]:
        return [
            row
            for text, labels in with_swapped_names(articles, swaps)
            for row in soft_windows(self.encoder, self.encoder.encode(text), labels)
        ]

    def _arguments(self, name: str, seed: int, stage: dict[str, Any]) -> TrainingArguments:
        arguments = training_arguments(self.recipe, stage, self._member_work(name), seed)
        set_seed(arguments.seed)
        return arguments

    def _examples(
        self, documents: Sequence[Document], function: Callable[..., Any], swaps: Iterator[bool]
    ) -> Dataset:
        shown = [swapped_document(own) if next(swaps) else own for own in documents]
        return build_examples(shown, function, encoder=self.encoder)

    def _train(
        self,
        name: str,
        member: Member,
        arguments: TrainingArguments,
        training: _Rows,
        held_out: _Rows,
        **settings: Any,
    ) -> None:
        collator = Collator(member.config.pad_token_id or 0)
        is_lone_cpu = arguments.device.type == "cpu" and arguments.world_size == 1
        is_reread = bool(self.training) or arguments.num_train_epochs > 1
        precision = self._precision(member, arguments)
        if not len(held_out):
            arguments.eval_strategy, arguments.load_best_model_at_end = "no", False
        elif arguments.eval_strategy == "no" and "compute_metrics" not in settings:
            held_out = []
        if precision == "int8":
            quantize_frozen_weights(member.roberta)
        if member.config.frozen_layers and is_lone_cpu and is_reread:
            examples = [row["input_ids"] for rows in (training, held_out) for row in rows]
            collator.trunk_cache = TrunkCache(member, examples, self.work / "trunk", precision)
        if precision == "bf16" and member.config.base_encoder:
            halve_frozen_weights(member)
        if arguments.device.type == "cpu":
            member.set_attn_implementation("eager")  # The fused kernel's backward pass is slower.
        trainer = MemberTrainer(
            model=member,
            args=arguments,
            train_dataset=training,
            eval_dataset=held_out,
            data_collator=collator,
            encoder=self.encoder,
            twin_weight=self.recipe.twin_weight,
            **settings,
        )
        work = Path(str(arguments.output_dir))
        with cpu_kernels(fp32=precision == "fp32"):
            trainer.train(resume_from_checkpoint=_last_whole_checkpoint(work))
            if not all(weights.isfinite().all() for weights in member.parameters()):
                raise InputError(f"{name} diverged; lower the learning rate, in a new folder")
            is_scored = "compute_metrics" in settings and len(held_out)
            f1 = trainer.evaluate()["eval_f1"] if is_scored else None
        if trainer.is_world_process_zero():
            if f1 is not None:
                _log.info("%s alone has F1 %.1f on held-out articles", name, 100 * f1)
            save_trained(member, work / "finished")
            if (work / "runs").is_dir():  # TensorBoard's logs.
                shutil.copytree(work / "runs", self.work.parent / "logs" / name, dirs_exist_ok=True)
            self._keep(name, work / "finished")
        trainer.accelerator.wait_for_everyone()

    def _precision(self, member: Member, arguments: TrainingArguments) -> str:
        """That of the products with frozen weights."""
        if arguments.bf16:
            return "bf16"
        is_wanted = self.recipe.int8_products and member.config.lora_rank
        return "int8" if is_wanted and has_fast_int8(arguments.device) else "fp32"

    def _keep(self, name: str, finished: Path) -> None:
        (self.output / MEMBERS_FOLDER).mkdir(exist_ok=True)
        finished.rename(self.member_folder(name))
        shutil.rmtree(finished.parent)

    def _si_metrics(self, tagger: RobertaCrfForTokenClassification) -> _Metrics:
        def compute(prediction: EvalPrediction) -> dict[str, float]:
            logits = torch.as_tensor(prediction.predictions, device=tagger.device)
            words = torch.as_tensor(prediction.label_ids != alignment.IGNORED, device=tagger.device)
            tags = [tag for path in tagger.decode(logits, words) for tag in path]
            predicted, start = [], 0
            for document in self.held_out:
                encoded = self.encoder.encode(document.text)
                end = start + len(encoded.starts)
                predicted.append(alignment.tags_to_spans(encoded, tags[start:end]))
                start = end
            gold = [document.spans for document in self.held_out]
            return PropagandaMetric("si").compute_spans(predictions=predicted, references=gold)

        return compute

    def _tc_metrics(self, prediction: EvalPrediction) -> dict[str, float]:
        best = iter(torch.as_tensor(prediction.predictions).argmax(dim=1).tolist())
        gold = [document.spans for document in self.held_out]
        predicted = [
            [Span(s.start, s.end, self.labels[next(best)]) for s in spans] for spans in gold
        ]
        return PropagandaMetric("tc").compute_spans(predictions=predicted, references=gold)


def _last_whole_checkpoint(work: Path) -> str | None:
    """Trainer writes its state file last, so a checkpoint without a readable one was cut short."""
    checkpoints = sorted(work.glob("checkpoint-*"), key=lambda path: int(path.name.split("-")[-1]))
    for checkpoint in reversed(checkpoints):
        try:
            json.loads((checkpoint / "trainer_state.json").read_bytes())
        except (FileNotFoundError, ValueError):
            continue
        return str(checkpoint)
    return None
