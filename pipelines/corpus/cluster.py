"""A corpus run's analysis on a Ray cluster. Reading, saving and resuming stay in this process."""

import json
import logging
import os
import warnings
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import astuple, dataclass, replace
from importlib.util import find_spec
from itertools import islice
from typing import Any

from propaganda_detection.pipelines.corpus.analysis import LocalAnalyser
from propaganda_detection.pipelines.corpus.results import Provenance
from propaganda_detection.pipelines.corpus.stored import stored_row
from propaganda_detection.processing.batching import batches
from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.documents.extract import Places
from propaganda_detection.processing.formats.tables.articles import Article
from propaganda_detection.processing.results import Filters, Result

# The corpus goes out in rounds, so that this process's memory does not grow with it. Workers
# start anew in each round, so a round must take far longer than loading a model.
BATCHES_PER_WORKER_AND_ROUND = 50


@dataclass(frozen=True, kw_only=True)
class Job:
    """What each worker needs: the arguments of `load_chain`, the filters and its cores."""

    loading: Mapping[str, Any]
    filters: Filters
    cpus: int

    def load(self) -> LocalAnalyser:
        from propaganda_detection.pipelines.detection.loading import load_chain

        return LocalAnalyser(load_chain(**self.loading, threads=self.cpus), self.filters)


class ClusterAnalyser:
    """One model per worker: on each GPU if the cluster has any, and otherwise on its CPUs."""

    def __init__(self, address: str, job: Job) -> None:
        self._ray = _connect(address)
        nodes = [node["Resources"] for node in self._ray.nodes() if node["Alive"]]
        gpus = job.loading.get("device") != "cpu" and any(node.get("GPU") for node in nodes)
        self._resources = {"num_cpus": job.cpus, "num_gpus": int(gpus)}
        self._workers = sum(
            int(min(node.get("CPU", 0) // job.cpus, node.get("GPU", 0) if gpus else float("inf")))
            for node in nodes
        )
        if not self._workers:
            raise InputError(f"no node of the cluster at {address} has {job.cpus} CPU(s) to offer")
        task = self._ray.remote(**self._resources, max_calls=1)(_provenance)  # Frees its model.
        try:
            self.provenance: Provenance = self._ray.get(task.remote(job))
        except self._ray.exceptions.RayError as error:
            raise _failure(error) from None
        # Left to themselves, workers on other processors would choose other arithmetic.
        loading = {**job.loading, "quantization": self.provenance.quantization}
        self._job = replace(job, loading=loading)

    def analyse(self, articles: Iterable[Article]) -> Iterator[list[Result]]:
        remaining = batches(articles)
        while round_ := list(islice(remaining, self._workers * BATCHES_PER_WORKER_AND_ROUND)):
            try:
                for batch, answer in zip(round_, self._map(round_), strict=True):
                    records, notices = json.loads(answer)
                    for notice in notices:
                        warnings.warn(notice, stacklevel=1)
                    rows = (stored_row(record, "a Ray worker's answer") for record in records)
                    yield [row.result_for(a) for a, row in zip(batch, rows, strict=True)]
            except self._ray.exceptions.RayError as error:
                raise _failure(error) from None

    def _map(self, round_: list[list[Article]]) -> Iterator[str]:
        data = self._ray.data
        rows = [
            {"articles": json.dumps([_packed(article) for article in batch])} for batch in round_
        ]
        answers = data.from_items(rows, override_num_blocks=len(rows)).map(
            _Worker,
            fn_constructor_args=(self._job, self.provenance),
            compute=data.ActorPoolStrategy(size=min(self._workers, len(rows))),
            **self._resources,
        )
        return (str(batch["answer"][0]) for batch in answers.iter_batches(batch_size=1))


class _Worker:
    def __init__(self, job: Job, expected: Provenance) -> None:
        self._job, self._expected = job, expected
        self._analyser: LocalAnalyser | None = None

    def __call__(self, row: dict[str, str]) -> dict[str, str]:
        # Not in the constructor, which Ray would retry for ever if it failed.
        analyser = self._analyser = self._analyser or self._load()
        articles = [
            Article(id_, text, {}, error, places=places and Places(*places))
            for id_, text, error, places in json.loads(row["articles"])
        ]
        with warnings.catch_warnings(record=True) as notices:
            warnings.simplefilter("always", UserWarning)
            results = [result for batch in analyser.analyse(articles) for result in batch]
        records = [result.compact_record() for result in results]
        return {"answer": json.dumps([records, [str(notice.message) for notice in notices]])}

    def _load(self) -> LocalAnalyser:
        analyser = self._job.load()
        if difference := analyser.provenance.unlike(self._expected):
            raise InputError(
                f"the nodes differ: one has {difference}; "
                "install the same on each, or name a --dtype"
            )
        return analyser


def _packed(article: Article) -> list[Any]:
    return [article.id, article.text, article.error, article.places and astuple(article.places)]


def _provenance(job: Job) -> Provenance:
    return job.load().provenance


def _connect(address: str) -> Any:
    if not find_spec("ray"):
        raise InputError('--ray needs Ray: pip install "propaganda-detection[ray]"')
    if address in ("", "local"):
        raise InputError("--ray takes the address of a running cluster, such as auto or HOST:6379")
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    import ray
    import ray.data

    try:
        ray.init(
            address, logging_level=logging.ERROR, log_to_driver=False, ignore_reinit_error=True
        )
    except (ConnectionError, ValueError, RuntimeError) as error:
        raise InputError(f"no Ray cluster answers at {address}: {error}") from None
    context = ray.data.DataContext.get_current()
    context.execution_options.preserve_order = True
    context.enable_progress_bars = context.print_on_execution_start = False
    logging.getLogger("ray.data").setLevel(logging.CRITICAL)
    return ray


def _failure(error: BaseException) -> InputError:
    """Ray puts a worker's traceback in its message, and the cause on the last line."""
    return InputError(f"a Ray worker failed: {str(error).strip().splitlines()[-1]}")
