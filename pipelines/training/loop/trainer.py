"""`Trainer`, with this project's sampler, its twins and a learning rate of its own for the CRF."""

from collections.abc import Sequence
from typing import Any

import torch
from torch.utils.data import Sampler
from transformers import Trainer, TrainerCallback

from propaganda_detection.pipelines.training.loop.batches import EpochSampler
from propaganda_detection.pipelines.training.loop.twins import twin_disagreement
from propaganda_detection.processing.text.encoding import TextEncoder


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
        optional: Sequence[bool],
        optional_share: float = 1.0,
        crf_learning_rate: float = 0.0,
        twin_weight: float = 0.0,
        **settings: Any,
    ) -> None:
        super().__init__(**settings)
        self._crf_learning_rate = crf_learning_rate
        self._encoder, self._twin_weight = encoder, twin_weight
        args = self.args
        self._sampler = EpochSampler(
            lengths=[len(row["input_ids"]) for row in settings["train_dataset"]],
            optional=optional,
            optional_share=optional_share,
            batch_size=args.train_batch_size * args.gradient_accumulation_steps * args.world_size,
            seed=args.seed if args.data_seed is None else args.data_seed,
            epochs=args.num_train_epochs,
        )
        self.add_callback(_EpochSetter(self._sampler))

    def _get_train_sampler(self, train_dataset: Any = None) -> Sampler[int]:
        return self._sampler

    def compute_loss(
        self, model: Any, inputs: Any, return_outputs: bool = False, num_items_in_batch: Any = None
    ) -> Any:
        batch = dict(inputs)  # Label smoothing takes the labels out.
        loss, outputs = super().compute_loss(model, inputs, True, num_items_in_batch)
        if self._twin_weight and model.training:
            # Unwrapped, since processes would wait for one whose batch has no names.
            member = self.accelerator.unwrap_model(model)
            penalty = twin_disagreement(member, self._encoder, batch, outputs)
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
                {"params": scores, "lr": self._crf_learning_rate, "weight_decay": 0.0}
            )
        return optimizer
