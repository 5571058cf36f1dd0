"""`Trainer`, with this project's sampler, its twins and a learning rate of its own for the CRF."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.utils.data import Sampler
from transformers import Trainer, TrainerCallback

from propaganda_detection.pipelines.training.loop.batches import EpochSampler
from propaganda_detection.pipelines.training.loop.twins import twin_disagreement
from propaganda_detection.processing.text.encoding import TextEncoder

_CRF_LEARNING_RATE = 3e-3


class _EpochSetter(TrainerCallback):
    """When several processes resume within an epoch, Trainer's own call misses the sampler."""

    def __init__(self, sampler: EpochSampler) -> None:
        self._sampler = sampler

    def on_epoch_begin(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        self._sampler.set_epoch(int(state.epoch or 0))


class MemberTrainer(Trainer):
    """Trains one member."""

    def __init__(
        self,
        *,
        encoder: TextEncoder,
        lengths: np.ndarray,
        passes: np.ndarray,
        twin_weight: float,
        **settings: Any,
    ) -> None:
        super().__init__(**settings)
        self._encoder, self._twin_weight = encoder, twin_weight
        args = self.args
        self._sampler = EpochSampler(
            lengths=lengths,
            passes=passes,
            batch_size=args.train_batch_size * args.gradient_accumulation_steps * args.world_size,
            seed=args.seed if args.data_seed is None else args.data_seed,
        )
        self.add_callback(_EpochSetter(self._sampler))

    def last_checkpoint(self) -> str | None:
        """Trainer writes its state file last, so a checkpoint without one was cut short."""
        saved = Path(str(self.args.output_dir)).glob("checkpoint-*")
        for checkpoint in sorted(saved, key=lambda path: -int(path.name.rpartition("-")[2])):
            with suppress(FileNotFoundError, ValueError):
                json.loads((checkpoint / "trainer_state.json").read_bytes())
                return str(checkpoint)
        return None

    def _get_train_sampler(self, train_dataset: Any = None) -> Sampler[int]:
        return self._sampler

    def compute_loss(
        self, model: Any, inputs: Any, return_outputs: bool = False, num_items_in_batch: Any = None
    ) -> Any:
        loss, outputs = super().compute_loss(model, inputs, True, num_items_in_batch)
        if self._twin_weight and model.training:
            # Unwrapped, since processes would wait for one whose batch has no names.
            member = self.accelerator.unwrap_model(model)
            penalty = twin_disagreement(member, self._encoder, inputs, outputs)
            loss = loss + self._twin_weight * penalty
        return (loss, outputs) if return_outputs else loss

    def create_optimizer(self, model: Any = None) -> torch.optim.Optimizer:
        """Move the CRF to its own group: its few scores must travel far, and must not decay."""
        is_new = self.optimizer is None
        optimizer = super().create_optimizer(model)
        crf = getattr(self.model, "crf", None)
        if is_new and crf is not None:
            scores = list(crf.parameters())
            for group in optimizer.param_groups:
                group["params"] = [p for p in group["params"] if all(p is not s for s in scores)]
            optimizer.add_param_group(
                {"params": scores, "lr": _CRF_LEARNING_RATE, "weight_decay": 0.0}
            )
        return optimizer
