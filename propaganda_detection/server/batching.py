"""The queue between many requests and one model."""

import asyncio
import logging
import threading
from concurrent.futures import Future, InvalidStateError, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from propaganda_detection.pipelines.detection.reading import Stopped
from propaganda_detection.processing.batching import batches
from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.tables.articles import Article
from propaganda_detection.processing.results import Result

if TYPE_CHECKING:
    from propaganda_detection.pipelines.detection.chain import Chain

MAX_WAITING_REQUESTS = 128
MAX_WAITING_CHARACTERS = 10_000_000
# A request passes one that is this many times longer, and longer than a long article.
_PASSING_RATIO = 4
_LONG_CHARACTERS = 10_000

_logger = logging.getLogger(__name__)


class QueueFullError(Exception):
    """Too much is waiting already."""


class ModelError(Exception):
    """The model failed for a reason that is not the request's fault."""


@dataclass(eq=False)
class _Job:
    articles: list[Article]
    language: str | None
    text: str  # All of them, which is how `batches` measures an item.
    answer: Future[list[Result]] = field(default_factory=Future)

    @property
    def characters(self) -> int:
        return len(self.text)

    def passes(self, other: "_Job") -> bool:
        return other.characters > max(_LONG_CHARACTERS, _PASSING_RATIO * self.characters)

    def suits(self, other: "_Job") -> bool:
        """Requests in one batch finish together, so neither may be much the longer."""
        return self.language == other.language and not (self.passes(other) or other.passes(self))


class Batcher:
    """Runs whatever arrived during the last model call as the next one, off the event loop.

    The chain pauses between groups of windows to ask whether it should stop. A much shorter
    request is answered in that pause, so the long one loses none of its work.
    """

    def __init__(self, chain: "Chain") -> None:
        self._chain = chain
        self._jobs: list[_Job] = []
        self._lock = threading.Lock()
        # Always the same thread: each further one would get its own heap and its own workers.
        self._thread = ThreadPoolExecutor(max_workers=1, thread_name_prefix="model")

    @property
    def waiting(self) -> int:
        """The number of requests that the model has not started on."""
        return len(self._jobs)

    async def read(self, articles: list[Article], language: str | None = None) -> list[Result]:
        """One result each. The work of a caller that is cancelled stops, or never starts."""
        job = _Job(articles, language, "".join(article.text for article in articles))
        with self._lock:
            characters = job.characters + sum(other.characters for other in self._jobs)
            if self.waiting >= MAX_WAITING_REQUESTS or characters > MAX_WAITING_CHARACTERS:
                raise QueueFullError
            self._jobs.append(job)
        self._thread.submit(self._run_next)
        try:
            return await asyncio.wrap_future(job.answer)
        finally:
            with self._lock, suppress(ValueError):
                self._jobs.remove(job)

    def _run_next(self, passing: _Job | None = None) -> None:
        """Run the oldest request, or the oldest that passes another, with those that suit it."""
        with self._lock:
            due = [job for job in self._jobs if passing is None or job.passes(passing)]
            batch: list[_Job] = next(batches([job for job in due if job.suits(due[0])]), [])
            self._jobs = [job for job in self._jobs if job not in batch]
        self._run(batch)

    def _run(self, batch: list[_Job]) -> None:
        batch = [job for job in batch if not job.answer.cancelled()]
        if not batch:
            return
        longest = max(batch, key=lambda job: job.characters)

        def should_stop() -> bool:
            self._run_next(passing=longest)
            abandoned = sum(job.characters for job in batch if job.answer.cancelled())
            return 2 * abandoned > sum(job.characters for job in batch)

        articles = [article for job in batch for article in job.articles]
        try:
            results = self._chain.analyse(
                articles, language=longest.language, should_stop=should_stop
            )
        except Stopped:
            self._run(batch)
        except Exception as error:
            self._recover(batch, error)
        else:
            for job in batch:
                own, results = results[: len(job.articles)], results[len(job.articles) :]
                with suppress(InvalidStateError):  # Cancelled meanwhile.
                    job.answer.set_result(own)

    def _recover(self, batch: list[_Job], error: Exception) -> None:
        if len(batch) > 1:
            # One by one, so that a request fails for its own text and for no one else's.
            for job in batch:
                self._run([job])
            return
        if not isinstance(error, InputError):
            _logger.error("the model failed on a request", exc_info=error)
            error = ModelError(type(error).__name__)
        with suppress(InvalidStateError):
            batch[0].answer.set_exception(error)
