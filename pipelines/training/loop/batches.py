"""Which examples share a batch, and how they become tensors."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import Sampler

from propaganda_detection.modeling.member import mask_of, pad
from propaganda_detection.pipelines.training.loop.trunk_cache import TrunkCache
from propaganda_detection.processing.text.alignment import IGNORED

_BATCHES_SORTED_TOGETHER = 32


class EpochSampler(Sampler[int]):
    """Full batches of similar length, in an order that depends on the seed and the epoch alone.

    Each epoch takes all required examples and the next `optional_share` of the optional ones.
    Examples past the end of `optional`, such as a teacher's, are spread over the `epochs`.
    `batch_size` is that of a whole update, so accumulation and more processes change nothing.
    """

    def __init__(
        self,
        *,
        lengths: Sequence[int],
        optional: Sequence[bool],
        optional_share: float,
        batch_size: int,
        seed: int,
        epochs: float = 1,
    ) -> None:
        self._lengths = np.array(lengths)
        self._required = np.flatnonzero(np.logical_not(optional))
        self._optional = np.random.default_rng(seed).permutation(np.flatnonzero(optional))
        self._taken = round(optional_share * len(self._optional))
        taught = np.arange(len(optional), len(lengths))
        self._taught = np.random.default_rng(seed).permutation(taught)
        self._taught_taken = math.ceil(len(taught) / max(epochs, 1))
        self._batch_size, self._seed, self._epoch = batch_size, seed, 0

    def set_epoch(self, epoch: int) -> None:
        self._epoch = epoch

    def __len__(self) -> int:
        count = len(self._required) + self._taken + self._taught_taken
        return math.ceil(count / self._batch_size) * self._batch_size

    def __iter__(self) -> Iterator[int]:
        random = np.random.default_rng([self._seed, self._epoch])
        optional = np.roll(self._optional, -self._epoch * self._taken)[: self._taken]
        taught = np.roll(self._taught, -self._epoch * self._taught_taken)[: self._taught_taken]
        order = random.permutation(np.concatenate([self._required, optional, taught]))
        order = np.resize(order, len(self))
        step = _BATCHES_SORTED_TOGETHER * self._batch_size
        for start in range(0, len(order), step):
            group = order[start : start + step]
            group[:] = group[self._lengths[group].argsort(kind="stable")]
        return iter(random.permutation(order.reshape(-1, self._batch_size)).ravel().tolist())


@dataclass
class Collator:
    """Pads the rows of `tag_windows`, `pair_spans` or `soft_windows` into one batch."""

    pad_token_id: int
    trunk_cache: TrunkCache | None = None

    def __call__(self, rows: Sequence[Mapping[str, Any]]) -> dict[str, Tensor]:
        padding = {"input_ids": self.pad_token_id, "labels": IGNORED}
        batch = {"attention_mask": mask_of(row["input_ids"] for row in rows)}
        for name, first in rows[0].items():
            column = [row[name] for row in rows]
            is_ragged = isinstance(first, list | np.ndarray)
            batch[name] = pad(column, padding.get(name, 0)) if is_ragged else torch.tensor(column)
        if self.trunk_cache:
            batch["trunk_states"] = self.trunk_cache.states([row["input_ids"] for row in rows])
        return batch
