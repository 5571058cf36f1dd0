"""The queue between many requests and one model."""

import asyncio
import logging
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from propaganda_detection.processing.errors import InputError

MAX_WAITING_REQUESTS = 128
MAX_WAITING_CHARACTERS = 10_000_000
# Requests in one batch finish together, so a short one never shares a batch with a long one.
_BATCH_CHARACTERS = 50_000

Results = list[list[dict[str, Any]]]

_logger = logging.getLogger(__name__)


class QueueFullError(Exception):
    """Too much is waiting already."""


class ModelError(Exception):
    """The model failed for a reason that is not the request's fault."""


@dataclass(eq=False)
class _Job:
    texts: list[str]
    characters: int
    answer: asyncio.Future[Results]


class Batcher:
    """Runs whatever arrived during the last model call as the next one, off the event loop."""

    def __init__(self, detect: Callable[[list[str]], Results]) -> None:
        self._detect = detect
        self._jobs: deque[_Job] = deque()
        self._worker: asyncio.Task[None] | None = None
        # Always the same thread: each further one would get its own heap and its own torch threads.
        self._thread = ThreadPoolExecutor(max_workers=1, thread_name_prefix="model")

    @property
    def waiting(self) -> int:
        """The number of requests that the model has not started on."""
        return len(self._jobs)

    async def detect(self, texts: list[str]) -> Results:
        """One result per text. A caller that is cancelled gives up its place in the queue."""
        job = _Job(texts, sum(map(len, texts)), asyncio.get_running_loop().create_future())
        characters = job.characters + sum(other.characters for other in self._jobs)
        if self.waiting >= MAX_WAITING_REQUESTS or characters > MAX_WAITING_CHARACTERS:
            raise QueueFullError
        self._jobs.append(job)
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._work())
        try:
            return await job.answer
        finally:
            if job in self._jobs:
                self._jobs.remove(job)

    async def _work(self) -> None:
        while self._jobs:
            batch = [self._jobs.popleft()]
            room = _BATCH_CHARACTERS - batch[0].characters
            while self._jobs and self._jobs[0].characters <= room:
                batch.append(self._jobs.popleft())
                room -= batch[-1].characters
            await self._run(batch)

    async def _run(self, batch: list[_Job]) -> None:
        texts = [text for job in batch for text in job.texts]
        loop = asyncio.get_running_loop()
        try:
            results = await loop.run_in_executor(self._thread, self._detect, texts)
        except Exception as error:
            await self._recover(batch, error)
            return
        start = 0
        for job in batch:
            if not job.answer.done():
                job.answer.set_result(results[start : start + len(job.texts)])
            start += len(job.texts)

    async def _recover(self, batch: list[_Job], error: Exception) -> None:
        if len(batch) > 1:
            # One by one, so that a request fails for its own text and for no one else's.
            for job in batch:
                await self._run([job])
            return
        if not isinstance(error, InputError):
            _logger.error("the model failed on a request", exc_info=error)
            error = ModelError(type(error).__name__)
        if not batch[0].answer.done():
            batch[0].answer.set_exception(error)
