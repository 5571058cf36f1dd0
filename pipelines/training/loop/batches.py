"""Which rows share a batch, and how they become tensors."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import Sampler

from propaganda_detection.modeling.member import mask_of, pad
from propaganda_detection.processing.text.alignment import IGNORED

_BATCHES_SORTED_TOGETHER = 32


class EpochSampler(Sampler[int]):
    """Full batches of similar length, in an order that depends on the seed and the epoch alone.

    `passes` says how often an epoch takes each row. Rows that get a fraction take turns.
    `batch_size` is that of a whole update, so accumulation and more processes change nothing.
    """

    def __init__(
        self, *, lengths: np.ndarray, passes: np.ndarray, batch_size: int, seed: int
    ) -> None:
        random = np.random.default_rng(seed)
        groups = {
            own: random.permutation(np.flatnonzero(passes == own)) for own in np.unique(passes)
        }
        self._groups = [(rows, math.ceil(own * len(rows))) for own, rows in groups.items()]
        self._lengths, self._batch_size, self._seed, self._epoch = lengths, batch_size, seed, 0

    def set_epoch(self, epoch: int) -> None:
        self._epoch = epoch

    def __len__(self) -> int:
        count = sum(taken for _, taken in self._groups)
        return math.ceil(count / self._batch_size) * self._batch_size

    def __iter__(self) -> Iterator[int]:
        random = np.random.default_rng([self._seed, self._epoch])
        drawn = [
            np.resize(np.roll(rows, -self._epoch * taken), taken) for rows, taken in self._groups
        ]
        order = np.resize(random.permutation(np.concatenate(drawn)), len(self))
        step = _BATCHES_SORTED_TOGETHER * self._batch_size
        for start in range(0, len(order), step):
            group = order[start : start + step]
            group[:] = group[self._lengths[group].argsort(kind="stable")]
        return iter(random.permutation(order.reshape(-1, self._batch_size)).ravel().tolist())


def collate(rows: Sequence[Mapping[str, Any]], pad_token_id: int) -> dict[str, Tensor]:
    """Pads a task's inputs into one batch."""
    padding = {"input_ids": pad_token_id, "labels": IGNORED}
    batch = {"attention_mask": mask_of(row["input_ids"] for row in rows)}
    for name, first in rows[0].items():
        column = [row[name] for row in rows]
        batch[name] = pad(column, padding.get(name, 0)) if np.ndim(first) else torch.tensor(column)
    return batch
