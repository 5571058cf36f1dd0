"""Running several members over the same inputs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch

from propaganda_detection.modeling.backends.pytorch import Backend
from propaganda_detection.modeling.member import Member, pad
from propaganda_detection.processing.text.encoding import TextEncoder


@dataclass(frozen=True)
class Runner:
    """How a model's inputs are built, batched and computed."""

    encoder: TextEncoder
    batch_size: int
    backend: Backend = field(default_factory=Backend)

    @torch.inference_mode()
    def logits(
        self, members: Mapping[str, Member], rows: Sequence[Mapping[str, Any]]
    ) -> dict[str, list[np.ndarray]]:
        """Each member's logits for each row. Like lengths share a batch, and members a trunk."""
        order = sorted(range(len(rows)), key=lambda index: -len(rows[index]["input_ids"]))
        logits = {name: [np.empty(0)] * len(rows) for name in members}
        for start in range(0, len(order), self.batch_size):
            indices = order[start : start + self.batch_size]
            for name, output in self._batch(members, [rows[index] for index in indices]).items():
                for index, row in zip(indices, output.cpu().numpy().copy(), strict=True):
                    logits[name][index] = row
        return logits

    def _batch(
        self, members: Mapping[str, Member], rows: Sequence[Mapping[str, Any]]
    ) -> dict[str, torch.Tensor]:
        first = next(iter(members.values()))
        ids = pad((row["input_ids"] for row in rows), first.config.pad_token_id or 0)
        mask = pad(([1] * len(row["input_ids"]) for row in rows), 0).to(first.device)
        extras = {
            key: torch.tensor([row[key] for row in rows], device=first.device)
            for key in rows[0].keys() - {"input_ids"}
        }
        trunks: dict[torch.nn.Module, torch.Tensor] = {}
        logits = {}
        for name, member in members.items():
            shared = member.roberta.embeddings
            if shared not in trunks:
                states = shared(input_ids=ids.to(first.device))
                trunks[shared] = self.backend.run(member, member.trunk_layers, states, mask)
            states = self.backend.run(member, member.upper_layers, trunks[shared], mask)
            logits[name] = member.read_out(states, attention_mask=mask, **extras)
        return logits


def softmax(logits: np.ndarray) -> np.ndarray:
    """Probabilities over the last axis, in double precision."""
    return torch.from_numpy(logits).double().softmax(dim=-1).numpy()
