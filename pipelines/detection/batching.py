"""Running several members over the same inputs."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch

from propaganda_detection.modeling.kernels import cpu_kernels
from propaganda_detection.modeling.member import Member, pad


@torch.inference_mode()
def run_members(
    members: Mapping[str, Member], rows: Sequence[Mapping[str, Any]], batch_size: int
) -> dict[str, list[np.ndarray]]:
    """Each member's logits for each row. Rows of like length share a batch, and members a trunk."""
    first = next(iter(members.values()))
    order = sorted(range(len(rows)), key=lambda index: -len(rows[index]["input_ids"]))
    logits = {name: [np.empty(0)] * len(rows) for name in members}
    with cpu_kernels(fp32=first.dtype == torch.float32):
        for start in range(0, len(order), batch_size):
            indices = order[start : start + batch_size]
            ids = [rows[index]["input_ids"] for index in indices]
            inputs = {
                "input_ids": pad(ids, first.config.pad_token_id or 0).to(first.device),
                "attention_mask": pad(([1] * len(row) for row in ids), 0).to(first.device),
            }
            extras = {
                key: torch.tensor([rows[index][key] for index in indices], device=first.device)
                for key in rows[0].keys() - inputs.keys()
            }
            trunks: dict[torch.nn.Module, torch.Tensor] = {}
            for name, member in members.items():
                shared = member.roberta.embeddings
                if shared not in trunks:
                    trunks[shared] = member.trunk(**inputs)
                output = member(**inputs, **extras, trunk_states=trunks[shared]).logits
                for index, row in zip(indices, output.cpu().numpy().copy(), strict=True):
                    logits[name][index] = row
    return logits


def softmax(logits: np.ndarray) -> np.ndarray:
    """Probabilities over the last axis, in double precision."""
    return torch.from_numpy(logits).double().softmax(dim=-1).numpy()
