"""The most flagged articles of a stream, in bounded memory."""

import heapq
import math
from collections.abc import Callable


class MostFlagged:
    """Keeps the entries with the most spans that fit both limits. The earlier wins a tie."""

    def __init__(self, *, max_characters: int, max_entries: float = math.inf) -> None:
        self._max_entries = max_entries
        self._spare_characters = max_characters
        self._heap: list[tuple[int, int, str]] = []
        self._dropped_spans = -1

    def offer(self, number: int, spans: int, entry: Callable[[], str]) -> None:
        """Consider the stream's next article. `entry` is only called if it stands a chance."""
        if spans <= self._dropped_spans:
            return
        written = entry()
        heapq.heappush(self._heap, (spans, -number, written))
        self._spare_characters -= len(written)
        while len(self._heap) > self._max_entries or (
            self._spare_characters < 0 and len(self._heap) > 1
        ):
            self._dropped_spans, _, dropped = heapq.heappop(self._heap)
            self._spare_characters += len(dropped)

    def entries(self) -> list[str]:
        """What was kept, in the stream's order."""
        return [entry for *_, entry in sorted(self._heap, key=lambda kept: -kept[1])]
