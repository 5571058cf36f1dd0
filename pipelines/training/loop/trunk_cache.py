"""The frozen layers' output for every example, computed once and kept on disk.

This spares a CPU their share of every later epoch. Members that are trained at the same time
share the work.
"""

import hashlib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import accumulate, repeat
from pathlib import Path

import numpy as np
import torch
from filelock import FileLock, Timeout
from torch import Tensor, nn
from tqdm.auto import tqdm

from propaganda_detection.modeling.kernels import cpu_kernels
from propaganda_detection.modeling.member import Member, mask_of, pad
from propaganda_detection.processing.files import replacing

_SHARD_SIZE = 128
_BATCH_SIZE = 16

Ids = tuple[int, ...]


class TrunkCache:
    """fp16 states, looked up by an example's token ids. No file stays open."""

    def __init__(
        self, member: Member, examples: Iterable[Sequence[int]], folder: Path, precision: str
    ) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        distinct = sorted(set(map(tuple, examples)), key=lambda ids: (len(ids), ids))
        weights = _trunk_digest(member)
        shards = {}
        for start in range(0, len(distinct), _SHARD_SIZE):
            shard = distinct[start : start + _SHARD_SIZE]
            name = hashlib.sha256(repr((weights, precision, shard)).encode()).hexdigest()[:32]
            shards[folder / f"{name}.npy"] = shard
        for path, shard in tqdm(shards.items(), desc="frozen layers", unit="shard"):
            with suppress(Timeout):  # Another process is on it; the next loop waits.
                _write_shard(member, shard, path, precision, wait=False)
        self._places: dict[Ids, tuple[Path, int]] = {}
        for path, shard in shards.items():
            _write_shard(member, shard, path, precision, wait=True)
            starts = accumulate(map(len, shard[:-1]), initial=0)
            self._places.update(zip(shard, zip(repeat(path), starts), strict=True))

    def states(self, examples: Iterable[Sequence[int]]) -> Tensor:
        """[batch, tokens, hidden], padded with zeros."""
        rows = [self._read(tuple(ids)) for ids in examples]
        return nn.utils.rnn.pad_sequence(rows, batch_first=True)

    def _read(self, ids: Ids) -> Tensor:
        path, start = self._places[ids]
        return torch.from_numpy(np.load(path, mmap_mode="r")[start : start + len(ids)].astype("f4"))


@torch.no_grad()
def _write_shard(
    member: Member, shard: list[Ids], path: Path, precision: str, *, wait: bool
) -> None:
    with (
        FileLock(path.with_suffix(".lock"), blocking=wait),
        cpu_kernels(fp32=precision == "fp32"),
        torch.autocast("cpu", torch.bfloat16, enabled=precision == "bf16"),
    ):
        if path.exists():
            return
        member.eval()
        parts = []
        for start in range(0, len(shard), _BATCH_SIZE):
            batch = shard[start : start + _BATCH_SIZE]
            mask = mask_of(batch)
            states = member.trunk(pad(batch, member.config.pad_token_id or 0), mask)
            parts.append(states[mask.bool()].half().numpy())
        with replacing(path) as scratch, scratch.open("wb") as file:
            np.save(file, np.concatenate(parts))


def _trunk_digest(member: Member) -> str:
    digest = hashlib.sha256()
    for tensor in member.trunk_weights():
        digest.update(tensor.detach().contiguous().numpy().data)
    return digest.hexdigest()
