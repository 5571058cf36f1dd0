"""`propaganda detect --output`: its options, the report, and what a run says when it ends."""

import argparse
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from propaganda_detection.cli.progress import Progress
from propaganda_detection.pipelines.corpus.analysis import Analyser
from propaganda_detection.pipelines.corpus.earlier import EarlierRun
from propaganda_detection.pipelines.corpus.outputs import WRITERS, Contents
from propaganda_detection.pipelines.corpus.outputs.contents import TEXT
from propaganda_detection.pipelines.corpus.results import Provenance, Tally
from propaganda_detection.pipelines.corpus.run import Output, convert_run, run_corpus
from propaganda_detection.pipelines.corpus.workspace import run_record_path, workspace_path
from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.tables.columns import plain_name
from propaganda_detection.processing.formats.tables.stream import ArticleStream
from propaganda_detection.processing.results import Result

_REPORT = "html"
_EXPORTS = ("label-studio", "doccano")
# The one level that a format can hold. The others hold any.
_LEVELS = {"spans": "span", "sentences": "sentence", "rates": "article"}
_LEVELS |= dict.fromkeys(_EXPORTS, "span")
# An extension's first format that holds the level is its default.
_FORMATS = {
    ".jsonl": ("jsonl", "doccano"),
    ".parquet": ("parquet",),
    ".csv": ("spans", "sentences", "rates", "counts"),
    ".html": (_REPORT,),
    ".json": ("label-studio", "doccano", "jsonl"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add `--output` and the options that need it."""
    group = parser.add_argument_group("output")
    group.add_argument(
        "--output",
        type=Path,
        metavar="FILE",
        help="a .jsonl, .parquet, .csv or .html file to write",
    )
    group.add_argument(
        "--format",
        choices=[*WRITERS, _REPORT],
        help="spans, sentences, rates and counts are CSV (follows the extension and --level)",
    )
    group.add_argument(
        "--keep",
        action="append",
        default=[],
        metavar="COLUMN",
        help="copy this column to the output, or with `text` the text; repeatable",
    )
    group.add_argument(
        "--group-by",
        action="append",
        default=[],
        metavar="COLUMN",
        help="compare its values in the report; repeatable",
    )
    group.add_argument("--resume", action="store_true", help="finish a run that was cut short")
    group.add_argument("--overwrite", action="store_true", help="replace an existing output")
    group = parser.add_argument_group("cluster")
    group.add_argument("--ray", metavar="ADDRESS", help="analyse on this Ray cluster, such as auto")
    group.add_argument("--ray-cpus", type=int, metavar="N", help="cores for each worker (1)")


def chosen_level(arguments: argparse.Namespace) -> str:
    """`--level`, or else the one that `--format` holds."""
    level: str = arguments.level or _LEVELS.get(arguments.format, "span")
    if _LEVELS.get(arguments.format, level) != level or (
        arguments.format == "counts" and level == "sentence"
    ):
        raise InputError(f"--format {arguments.format} cannot hold --level {level}")
    return level


def chosen_output(arguments: argparse.Namespace) -> Output | None:
    """The output that the options describe, or an error if they contradict each other."""
    if arguments.ray_cpus is not None and (arguments.ray_cpus < 1 or not arguments.ray):
        raise InputError("--ray-cpus takes a positive number, and goes with --ray ADDRESS")
    if (path := arguments.output) is None:
        for option in ("format", "keep", "group_by", "resume", "overwrite", "ray"):
            if getattr(arguments, option):
                raise InputError(f"--{option.replace('_', '-')} needs --output FILE")
        return None
    if path.is_dir():
        raise InputError(f"{path} is a folder; give --output a file's name")
    if arguments.json or str(path) == "-":
        raise InputError("use either --json, for standard output, or --output with a file's name")
    if arguments.spans and arguments.resume:
        raise InputError("--spans runs no model, so there is nothing to --resume")
    if arguments.spans and arguments.ray:
        raise InputError("--spans runs no model, so leave out --ray")
    format_ = _format(path, arguments.format, arguments.level)
    if arguments.group_by and format_ != _REPORT:
        raise InputError("--group-by is for an .html report; --keep copies a column")
    keep = dict.fromkeys(TEXT if plain_name(name) == TEXT else name for name in arguments.keep)
    return Output(
        path.resolve() if path.is_symlink() else path,
        format_,
        WRITERS.get(format_) or partial(_write_report, group_by=arguments.group_by),
        keep=list(keep),
        level=arguments.level,
        overwrite=arguments.overwrite,
        stands_alone=format_ == _REPORT,
    )


def columns(arguments: argparse.Namespace) -> tuple[str, ...]:
    """The columns to read besides the id and the text."""
    names = [name for name in arguments.keep if plain_name(name) != TEXT]
    return tuple(dict.fromkeys([*names, *arguments.group_by]))


def protect(inputs: Iterable[Path], output: Output) -> None:
    """Refuse to write over a file that is read, whether it was named or lies in a folder."""
    if output.path.exists() and any(p.exists() and p.samefile(output.path) for p in inputs):
        raise InputError(f"{output.path} is also an input; choose another name for the output")


def files_of(output: Output | None) -> list[Path]:
    """Everything that a run writes."""
    return (
        [output.path, run_record_path(output.path), workspace_path(output.path)] if output else []
    )


def records_bad_rows(output: Output | None) -> bool:
    """Whether the output has a place for a bad row's cause."""
    return output is not None and output.format not in _EXPORTS


def analyse(
    articles: ArticleStream,
    output: Output,
    load_analyser: Callable[[Provenance | None], Analyser],
    progress: Progress,
    *,
    resume: bool,
) -> int:
    """Run the model into the output, and count the bad rows."""
    try:
        tally = run_corpus(articles, output, load_analyser, progress, resume=resume)
    except (KeyboardInterrupt, OSError, InputError) as error:
        if progress.done is None:
            raise
        advice = (
            f"{_count(progress.done.articles, 'article')} saved; "
            "repeat the command with --resume to finish"
        )
        if isinstance(error, KeyboardInterrupt):
            progress.say(advice)
            raise
        if isinstance(error, OSError):
            cause = f"{error.filename or output.path}: {error.strerror or error}"
            raise InputError(f"{cause}; {advice}") from None
        raise InputError(f"{error}; {advice}") from None
    return _summarise(tally, output, progress, "wrote" if progress.done else "already finished")


def convert(
    articles: ArticleStream, output: Output, load_run: Callable[[], EarlierRun], progress: Progress
) -> int:
    """Write an earlier run into the output, and count the bad rows."""
    return _summarise(convert_run(articles, output, load_run, progress), output, progress, "wrote")


def _summarise(tally: Tally, output: Output, progress: Progress, verb: str) -> int:
    summary = f"{verb} {output.path}: {_count(tally.articles, 'article')}, "
    summary += _count(tally.spans, "span")
    if tally.bad_rows:
        fate = "recorded with the cause" if records_bad_rows(output) else "left out"
        summary += f"; {_count(tally.bad_rows, 'bad row')}, {fate}"
    progress.say(summary)
    return tally.bad_rows


def _format(path: Path, chosen: str | None, level: str) -> str:
    suffix = path.suffix.lower()
    if chosen is None and (suffix not in _FORMATS or suffix == ".json"):
        raise InputError(
            f"the name {path.name} does not tell the format; "
            "end it in .jsonl, .parquet, .csv or .html, or add --format label-studio for .json"
        )
    misleads = suffix in (".gz", ".tsv", ".xlsx") or (suffix == ".parquet") != (chosen == "parquet")
    if chosen and (misleads or chosen not in _FORMATS.get(suffix, [chosen])):
        right = next(end for end, formats in _FORMATS.items() if chosen in formats)
        raise InputError(f"--format {chosen} writes a {right} file, not {path.name}")
    return chosen or next(name for name in _FORMATS[suffix] if _LEVELS.get(name, level) == level)


def _write_report(
    results: Iterable[Result], path: Path, contents: Contents, *, group_by: list[str]
) -> None:
    from propaganda_detection.report import write_report
    from propaganda_detection.report.options import Shown

    run = contents.provenance
    write_report(
        results,
        path,
        group_by=list(dict.fromkeys(group_by)),
        evaluation=run.evaluation,
        model=run.model_name,
        english_only=bool(run.english_only),
        filters=Shown.of(run.filters),
    )


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
