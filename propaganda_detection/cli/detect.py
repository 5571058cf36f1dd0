"""Find the propaganda spans of a text, or of a whole corpus."""

import argparse
import io
import json
import sys
from collections.abc import Iterable
from pathlib import Path

from propaganda_detection.cli import detect_output
from propaganda_detection.cli.corpora import text_encoding
from propaganda_detection.cli.models import add_model_arguments, load_detector, loading_options
from propaganda_detection.cli.progress import Progress
from propaganda_detection.cli.terminal import highlight, one_line, wants_colour
from propaganda_detection.pipelines.corpus.analysis import Analyser, LocalAnalyser
from propaganda_detection.pipelines.corpus.cluster import ClusterAnalyser, Job
from propaganda_detection.pipelines.corpus.results import Provenance, Result
from propaganda_detection.pipelines.corpus.stored import EarlierRun
from propaganda_detection.pipelines.corpus.survey import survey_articles
from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.tables.columns import Columns
from propaganda_detection.processing.formats.tables.corpus import STANDARD_INPUT, Corpus, is_table

_STATUS_BAD_ROWS = 3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs",
        nargs="*",
        metavar="INPUT",
        help="a text file, - for standard input, a saved .html page, a folder of those, "
        "or a .csv, .tsv, .xlsx, .jsonl or .parquet table; files may be gzipped",
    )
    parser.add_argument(
        "--json", action="store_true", help="print the spans as JSON (several texts: JSON Lines)"
    )
    parser.add_argument(
        "--threshold", type=_score, metavar="SCORE", help="leave out spans that score less (0 to 1)"
    )
    parser.add_argument(
        "--technique", action="append", metavar="NAME", help="only this technique; repeatable"
    )
    parser.add_argument(
        "--spans",
        type=Path,
        metavar="EARLIER_OUTPUT",
        help="take the spans from a .jsonl or .parquet output, and load no model",
    )
    group = parser.add_argument_group("input")
    group.add_argument(
        "--encoding", type=text_encoding, default="utf-8", help="such as cp1252 or utf-16 (utf-8)"
    )
    group.add_argument(
        "--text-column", metavar="COLUMN", help="holds the article (text, body, ...)"
    )
    group.add_argument("--id-column", metavar="COLUMN", help="names it (id, ..., or its number)")
    detect_output.add_arguments(parser)
    add_model_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    # An earlier output that kept its texts is its own input.
    arguments.inputs = arguments.inputs or ([str(arguments.spans)] if arguments.spans else [])
    if not arguments.inputs:
        raise InputError("name a file to read, or - for standard input (see --help)")
    output = detect_output.chosen_output(arguments)
    progress = Progress(list_every_bad_row=not detect_output.records_bad_rows(output))
    with progress.showing_warnings():
        if output is None:
            _refuse_folders(arguments.inputs)
        corpus = Corpus(
            arguments.inputs,
            Columns(arguments.text_column, arguments.id_column, detect_output.columns(arguments)),
            encoding=arguments.encoding,
            ignored=detect_output.files_of(output),
        )
        filters = {"threshold": arguments.threshold, "techniques": arguments.technique}

        def load_analyser(earlier: Provenance | None = None) -> Analyser:
            # A run that began in fp32 stays there, even if a faster back end is installed now.
            if earlier and earlier.backend in (None, "torch-float32"):
                arguments.dtype = arguments.dtype or "float32"
            if arguments.ray:
                loading = loading_options(arguments)
                job = Job(loading=loading, filters=filters, cpus=arguments.ray_cpus or 1)
                return ClusterAnalyser(arguments.ray, job)
            return LocalAnalyser(load_detector(arguments), **filters)

        def load_run() -> EarlierRun:
            return EarlierRun(arguments.spans, corpus, **filters)

        if output is None:
            survey_articles(corpus)
            batches: Iterable[Iterable[Result]]
            batches = [load_run()] if arguments.spans else load_analyser().analyse(corpus)
            bad_rows = _print(
                (result for batch in batches for result in batch), arguments, progress
            )
        elif arguments.spans:
            bad_rows = detect_output.convert(corpus, output, load_run, progress)
        else:
            bad_rows = detect_output.analyse(
                corpus, output, load_analyser, progress, resume=arguments.resume
            )
    return _STATUS_BAD_ROWS if bad_rows else 0


def _print(results: Iterable[Result], arguments: argparse.Namespace, progress: Progress) -> int:
    """Show each result as it comes, and count the bad rows."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # Not every terminal has every character.
    is_single = len(arguments.inputs) == 1 and not is_table(arguments.inputs[0])
    bad_rows = 0
    for result in results:
        if result.error:
            if is_single:
                raise InputError(result.error)
            bad_rows += 1
            progress.bad_row(result.error)
        if arguments.json:
            print(json.dumps(result.spans if is_single else result.record()), flush=True)
        elif not result.error:
            view = highlight(result.article.text, result.spans, colour=wants_colour())
            heading = f"==> {one_line(result.article.id)} <=="
            print(view if is_single else f"{heading}\n{view}\n", flush=True)
    return bad_rows


def _refuse_folders(inputs: Iterable[str]) -> None:
    for name in inputs:
        if name != STANDARD_INPUT and Path(name).is_dir():
            raise InputError(
                f"{name} is a folder; name a file, or add --output FILE to read it all"
            )


def _score(value: str) -> float:
    try:
        if 0 <= float(value) <= 1:
            return float(value)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{value!r} is not a number from 0 to 1")
