"""Near copies of an article, such as a wire story under other bylines, by MinHash."""

import base64
import struct
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import regex
from annotated_types import Predicate

from propaganda_detection.processing.text.segmentation import UNSPACED_SCRIPTS

if TYPE_CHECKING:
    import numpy as np

_WORD = regex.compile(rf"[{UNSPACED_SCRIPTS}]|[\w--[{UNSPACED_SCRIPTS}]]+", regex.V1)
_RUN_WORDS, _HASHES, _BAND = 4, 63, 3
_LEAST_SHARED = 0.5  # Of the runs of words in either text.
_SKETCH = regex.compile(rf"[A-Za-z0-9+/]{{{_HASHES * 8 // 3}}}")

Sketch = Annotated[str, Predicate(_SKETCH.fullmatch)]


def sketch_of(text: str) -> str | None:
    """What a run stores to find copies without their texts: the low 16 bits of each hash."""
    from rensa import RMinHash

    if not (words := _WORD.findall(text.casefold())):
        return None
    starts = range(max(len(words) - _RUN_WORDS + 1, 1))
    hashes = RMinHash(num_perm=_HASHES, seed=0)
    hashes.update(" ".join(words[start : start + _RUN_WORDS]) for start in starts)
    low_bits = (own & 0xFFFF for own in hashes.digest())
    return base64.b64encode(struct.pack(f"<{_HASHES}H", *low_bits)).decode()


def families_of(sketches: Sequence[str | None]) -> "np.ndarray":
    """A number for each text, which its near copies share. A text without a sketch has none."""
    import numpy as np
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    known = np.flatnonzero([sketch is not None for sketch in sketches])
    data = b"".join(base64.b64decode(sketch) for sketch in sketches if sketch is not None)
    hashes = np.frombuffer(data, "<u2").reshape(-1, _HASHES)
    links = []
    # Each text is compared with the first that has the same band, so the work is linear.
    for start in range(0, _HASHES, _BAND):
        keys = hashes[:, start : start + _BAND] @ (1 << 16 * np.arange(_BAND))
        _, firsts, buckets = np.unique(keys, return_index=True, return_inverse=True)
        is_copy = (hashes == hashes[firsts[buckets]]).mean(axis=1) >= _LEAST_SHARED
        links.append([known[is_copy], known[firsts[buckets][is_copy]]])
    ends = np.concatenate(links, axis=1)
    graph = coo_array((np.ones(ends.shape[1]), tuple(ends)), (len(sketches),) * 2)
    return np.asarray(connected_components(graph, directed=False)[1])
