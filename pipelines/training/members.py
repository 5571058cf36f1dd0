"""The stages that train one member each."""

import json
import logging
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import torch
from datasets import Dataset
from transformers import EvalPrediction, TrainingArguments, set_seed

from propaganda_detection.modeling.adapters import halve_frozen_weights
from propaganda_detection.modeling.detector import MEMBERS_FOLDER
from propaganda_detection.modeling.kernels import cpu_kernels
from propaganda_detection.modeling.member import Member
from propaganda_detection.modeling.single_pass import RobertaSinglePassModel
from propaganda_detection.modeling.storage import save_trained
from propaganda_detection.modeling.tagger import RobertaCrfForTokenClassification
from propaganda_detection.pipelines.training.arguments import training_arguments
from propaganda_detection.pipelines.training.batches import Collator
from propaganda_detection.pipelines.training.examples import build_examples
from propaganda_detection.pipelines.training.recipe import Recipe
from propaganda_detection.pipelines.training.starting_points import new_member
from propaganda_detection.pipelines.training.teaching import teach
from propaganda_detection.pipelines.training.trainer import MemberTrainer
from propaganda_detection.pipelines.training.trunk_cache import TrunkCache
from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.scoring.metrics import PropagandaMetric
from propaganda_detection.processing.spans import Document, Span
from propaganda_detection.processing.text import alignment
from propaganda_detection.processing.text.encoding import TextEncoder
from propaganda_detection.processing.text.soft_labels import SoftLabels, soft_windows
from propaganda_detection.processing.text.swaps import swapped_document

_log = logging.getLogger(__name__)
_Rows: TypeAlias = Dataset | list[dict[str, Any]]
_Metrics = Callable[[EvalPrediction], dict[str, float]]


@dataclass(frozen=True, kw_only=True)
class MemberStages:
    """Trains members into `output/members/NAME`, from the last checkpoint if there is one."""

    recipe: Recipe
    encoder: TextEncoder
    labels: Sequence[str]
    training: Sequence[Document]
    held_out: Sequence[Document]
    unlabelled: Sequence[str]
    output: Path

    def train_tagger(self, name: str, *, seed: int, source: Path | None) -> None:
        """Train one seed of the span tagger."""
        settings = self.recipe.si
        arguments = self._arguments(name, seed, settings.arguments)
        tagger = new_member(RobertaCrfForTokenClassification, self.recipe, alignment.TAGS, source)
        training, held_out = self._examples(alignment.tag_windows)
        self._train(
            name,
            tagger,
            arguments,
            training,
            held_out,
            compute_metrics=self._si_metrics(tagger),
            optional=[max(tags) == alignment.OUTSIDE for tags in training["labels"]],
            optional_share=settings.empty_window_share,
            crf_learning_rate=settings.crf_learning_rate,
        )

    def train_classifier(
        self, name: str, kind: type[Member], *, seed: int, source: Path | None
    ) -> None:
        """Train one technique classifier, on one copy of each span per technique."""
        if source and not source.is_dir():
            raise InputError(f"{name} starts from {source.name}, so train that first")
        arguments = self._arguments(name, seed, self.recipe.tc.arguments)
        classifier = new_member(kind, self.recipe, self.labels, source)
        training, held_out = self._examples(alignment.pair_spans, labels=self.labels)
        self._train(
            name,
            classifier,
            arguments,
            training,
            held_out,
            compute_metrics=self._tc_metrics,
            optional=[False] * len(training),
        )

    def train_single_pass(self, name: str, *, seed: int, source: Path | None) -> None:
        """Train one single-pass member. Swapped and taught windows are each seen once."""
        settings = self.recipe.single_pass
        arguments = self._arguments(name, seed, settings.arguments)
        training, held_out = map(self._gold_windows, (self.training, self.held_out))
        optional = [not len(row["span_labels"]) and _is_all_outside(row) for row in training]
        training += self._swapped_windows() + self._taught_windows(str(arguments.device))
        set_seed(arguments.seed)
        head = {"word_techniques": settings.word_techniques}
        self._train(
            name,
            new_member(RobertaSinglePassModel, self.recipe, self.labels, source, **head),
            arguments,
            training,
            held_out,
            optional=optional,
            optional_share=settings.empty_window_share,
            gold_last=settings.gold_last,
        )

    def _gold_windows(self, documents: Sequence[Document]) -> list[dict[str, Any]]:
        rows: list[dict[str, Any]] = []
        for document in documents:
            encoded = self.encoder.encode(document.text)
            labels = SoftLabels.certain(encoded, document.spans, self.labels)
            rows += soft_windows(self.encoder, encoded, labels)
        return rows

    def _swapped_windows(self) -> list[dict[str, Any]]:
        if not self.recipe.single_pass.swapped_names:
            return []
        rows = []
        for document, names in map(swapped_document, self.training):
            encoded = self.encoder.encode(document.text)
            changed = {encoded.words_of(name)[0] for name in names}
            labels = SoftLabels.certain(encoded, document.spans, self.labels)
            windows = self.encoder.windows(encoded)
            for window, row in zip(
                windows, soft_windows(self.encoder, encoded, labels), strict=True
            ):
                if not changed.isdisjoint(range(window.first, window.last)):
                    rows.append(row)
        return rows

    def _taught_windows(self, device: str) -> list[dict[str, Any]]:
        if not self.unlabelled:
            return []
        teacher, folder = self.recipe.single_pass.teacher, self.output / "work" / "teacher"
        taught = teach(teacher, self.unlabelled, self.labels, folder, device)
        return [
            row
            for text, labels in zip(self.unlabelled, taught, strict=True)
            for row in soft_windows(self.encoder, self.encoder.encode(text), labels)
        ]

    def _arguments(self, name: str, seed: int, stage: dict[str, Any]) -> TrainingArguments:
        arguments = training_arguments(self.recipe, stage, self.output / "work" / name, seed)
        set_seed(arguments.seed)
        return arguments

    def _examples(self, function: Callable[..., Any], **settings: Any) -> list[Dataset]:
        return [
            build_examples(documents, function, encoder=self.encoder, **settings)
            for documents in (self.training, self.held_out)
        ]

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
        if member.config.frozen_layers and is_lone_cpu:
            examples = [row["input_ids"] for rows in (training, held_out) for row in rows]
            folder = self.output / "work" / "trunk"
            collator.trunk_cache = TrunkCache(member, examples, folder, bf16=arguments.bf16)
        if arguments.bf16 and member.config.base_encoder:
            halve_frozen_weights(member)
        if arguments.device.type == "cpu":
            member.set_attn_implementation("eager")  # The fused kernel's backward pass is slower.
        trainer = MemberTrainer(
            model=member,
            args=arguments,
            train_dataset=training,
            eval_dataset=held_out,
            data_collator=collator,
            **settings,
        )
        work = Path(str(arguments.output_dir))
        with cpu_kernels(fp32=not arguments.bf16):
            trainer.train(resume_from_checkpoint=_last_whole_checkpoint(work))
            if not all(weights.isfinite().all() for weights in member.parameters()):
                raise InputError(f"{name} diverged; lower the learning rate, in a new folder")
            f1 = trainer.evaluate()["eval_f1"] if "compute_metrics" in settings else None
        if trainer.is_world_process_zero():
            if f1 is not None:
                _log.info("%s alone has F1 %.1f on held-out articles", name, 100 * f1)
            save_trained(member, work / "finished")
            (self.output / MEMBERS_FOLDER).mkdir(exist_ok=True)
            (work / "finished").rename(self.output / MEMBERS_FOLDER / name)
            if (work / "runs").is_dir():  # TensorBoard's logs.
                shutil.copytree(work / "runs", self.output / "logs" / name, dirs_exist_ok=True)
            shutil.rmtree(work)
        trainer.accelerator.wait_for_everyone()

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


def _is_all_outside(row: dict[str, Any]) -> bool:
    return not row["tag_labels"][:, [alignment.BEGIN, alignment.INSIDE]].any()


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
