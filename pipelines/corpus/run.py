"""A corpus run: survey the input, save results as they come, then write the output whole."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any, Protocol

from propaganda_detection.pipelines.corpus.analysis import Analyser
from propaganda_detection.pipelines.corpus.earlier import EarlierRun
from propaganda_detection.pipelines.corpus.outputs import Contents, Writer
from propaganda_detection.pipelines.corpus.results import FORMAT_VERSION, Provenance, Tally
from propaganda_detection.pipelines.corpus.stored import read_rows
from propaganda_detection.pipelines.corpus.survey import Survey, survey_articles
from propaganda_detection.pipelines.corpus.workspace import (
    RunRecord,
    Workspace,
    read_run_record,
    run_record_path,
)
from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.tables.articles import Article
from propaganda_detection.processing.results import Result

_INPUT_CHANGED = "the input changed during the run; restore it"


@dataclass(frozen=True)
class Output:
    """The file to write. One that stands alone, such as a report, gets no run record beside it."""

    path: Path
    format: str
    write: Writer
    keep: Sequence[str] = ()
    level: str = "span"
    overwrite: bool = False
    stands_alone: bool = False


class Observer(Protocol):
    """Whoever is waiting for a run."""

    def computing(self, provenance: Provenance) -> None:
        """Called once, when the model is loaded and there is work for it."""

    def saved(self, done: Tally, total: Tally) -> None:
        """Called before the first batch, with what earlier attempts saved, and after each."""

    def analysed(self, result: Result) -> None:
        """Called for each result that the model gives."""

    def bad_row(self, error: str) -> None:
        """Called for each bad row, as the output is written."""


def run_corpus(
    articles: Iterable[Article],
    output: Output,
    load_analyser: Callable[[Provenance | None], Analyser],
    observer: Observer,
    *,
    resume: bool = False,
) -> Tally:
    """Analyse the articles, which are read several times. The model loads after the checks.

    `load_analyser` is told how the run that is resumed was made.
    """
    with Workspace(output.path) as workspace:
        earlier = _run_to_resume(workspace, output, resume)
        survey = survey_articles(articles)
        if earlier:
            _check_same_input(earlier, survey, output)
        analyser = load_analyser(earlier.provenance if earlier else None)
        record = RunRecord(survey.digest, analyser.provenance)
        if earlier is None:
            workspace.begin(record, overwrite=output.overwrite)
        elif difference := earlier.provenance.unlike(record.provenance):
            raise _cannot_resume(output, difference)
        elif earlier.tally:
            return earlier.tally
        observer.computing(record.provenance)
        done = Tally()
        workspace.recover(articles, done)
        observer.saved(done, survey.total)
        for results in analyser.analyse(islice(articles, done.articles, None)):
            workspace.append(results)
            for result in results:
                done.add(result)
                observer.analysed(result)
            observer.saved(done, survey.total)
        if done.articles != survey.total.articles:
            raise InputError(_INPUT_CHANGED)
        saved = _saved_results(articles, workspace.journal)
        return _finish(workspace, output, saved, record, survey, observer)


def convert_run(
    articles: Iterable[Article],
    output: Output,
    load_run: Callable[[], EarlierRun],
    observer: Observer,
) -> Tally:
    """Write an earlier run's results in another form."""
    with Workspace(output.path) as workspace:
        _run_to_resume(workspace, output, resume=False)
        survey, earlier = survey_articles(articles), load_run()
        # A run that kept its texts is read without the documents that had the pages and times.
        survey = replace(survey, place_keys=sorted({*survey.place_keys, *earlier.place_keys}))
        record = RunRecord(survey.digest, earlier.provenance)
        return _finish(workspace, output, earlier, record, survey, observer)


def _run_to_resume(workspace: Workspace, output: Output, resume: bool) -> RunRecord | None:
    """The run that this one continues. Raises if starting would destroy something unasked."""
    unfinished = read_run_record(workspace.record) if resume else None
    if output.overwrite:
        return unfinished
    if workspace.record.exists() and not resume:
        raise InputError(
            f"{workspace.folder} holds an unfinished run; "
            "add --resume to finish it, or --overwrite to start again"
        )
    if not output.path.exists() or workspace.may_overwrite:
        return unfinished
    if resume and not unfinished:
        finished = read_run_record(run_record_path(output.path))
        if finished and finished.output and _describe(output).items() <= finished.output.items():
            return finished
    raise InputError(f"{output.path} already exists; choose another name, or add --overwrite")


def _check_same_input(earlier: RunRecord, survey: Survey, output: Output) -> None:
    if earlier.format_version < FORMAT_VERSION:
        raise InputError(
            f"cannot resume {output.path}: an earlier release began it, whose results differ; "
            "finish it with that release, or start again with --overwrite in place of --resume"
        )
    if earlier.input != survey.digest:
        raise _cannot_resume(output, "other articles, or other ids for them")
    if earlier.output and earlier.output.get("details") != survey.details_digest:
        shortcut = ", or give it as --spans and name a new --output, which needs no model"
        raise InputError(
            f"{output.path} is finished, but the input's kept columns or titles have changed "
            "since; start again with --overwrite in place of --resume"
            + (shortcut if output.format in ("jsonl", "parquet") else "")
        )


def _saved_results(articles: Iterable[Article], journal: Path) -> Iterator[Result]:
    for article, row in zip_longest(articles, read_rows(journal)):
        if article is None or row is None or article.digest != row.text_sha256:
            raise InputError(_INPUT_CHANGED)
        yield row.result_for(article)


def _cannot_resume(output: Output, difference: str) -> InputError:
    return InputError(
        f"cannot resume {output.path}: its run had {difference}; "
        "repeat the first command, or start again with --overwrite in place of --resume"
    )


def _finish(
    workspace: Workspace,
    output: Output,
    results: Iterable[Result],
    record: RunRecord,
    survey: Survey,
    observer: Observer,
) -> Tally:
    tally = Tally()

    def counted() -> Iterator[Result]:
        for result in results:
            tally.add(result)
            if result.error:
                observer.bad_row(result.error)
            yield result

    contents = Contents(record.provenance, survey, output.keep, output.level)
    workspace.publish(
        lambda path: output.write(counted(), path, contents), overwrite=output.overwrite
    )
    if not output.stands_alone:
        description = _describe(output) | {"details": survey.details_digest}
        finished = replace(record, output=description, tally=tally)
        workspace.write_record(run_record_path(output.path), finished)
    workspace.forget()
    return tally


def _describe(output: Output) -> dict[str, Any]:
    size = output.path.stat().st_size
    return {"format": output.format, "level": output.level, "keep": [*output.keep], "bytes": size}
