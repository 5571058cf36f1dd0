"""Find the propaganda spans of a text, or of a whole corpus."""

import argparse
import io
import json
import sys
import warnings
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain
from pathlib import Path

from propaganda_detection.cli import detect_output, terminal
from propaganda_detection.cli.corpora import text_encoding
from propaganda_detection.cli.models import add_model_arguments, load_detector, loading_options
from propaganda_detection.cli.progress import Progress
from propaganda_detection.pipelines.corpus.analysis import Analyser, LocalAnalyser
from propaganda_detection.pipelines.corpus.earlier import EarlierRun
from propaganda_detection.pipelines.corpus.outputs import Contents
from propaganda_detection.pipelines.corpus.results import Provenance
from propaganda_detection.pipelines.corpus.survey import survey_articles
from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.documents.extract import Extract
from propaganda_detection.processing.formats.tables.columns import Columns, plain_name
from propaganda_detection.processing.formats.tables.stream import (
    STANDARD_INPUT,
    ArticleStream,
    is_link,
    is_table,
)
from propaganda_detection.processing.rates.weak import weak_techniques
from propaganda_detection.processing.results import VOICES, Filters, Result

_STATUS_BAD_ROWS = 3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser, also="an http(s) link, ")
    parser.add_argument(
        "--json", action="store_true", help="print the result as JSON (several texts: JSON Lines)"
    )
    parser.add_argument(
        "--level",
        choices=["span", "sentence", "article"],
        help="mark spans, score every sentence, or give the article's rates (span)",
    )
    parser.add_argument("--language", metavar="NAME", help="of the texts, such as german or de")
    parser.add_argument(
        "--spans",
        type=Path,
        metavar="EARLIER_OUTPUT",
        help="take the results from a .jsonl or .parquet output, and load no model",
    )
    group = parser.add_argument_group("filters", "These leave out spans or sentences.")
    group.add_argument("--threshold", type=score_value, metavar="SCORE", help="the least (0 to 1)")
    group.add_argument(
        "--technique", action="append", metavar="NAME", help="only this technique; repeatable"
    )
    group.add_argument(
        "--voice",
        choices=[*VOICES, "all"],
        default="all",
        help="only the article's own words, those in quotation marks, or reported speech (all)",
    )
    detect_output.add_arguments(parser)
    add_model_arguments(parser)


def add_input_arguments(parser: argparse.ArgumentParser, *, also: str = "") -> None:
    """Add the inputs, and the options that say how to read them."""
    parser.add_argument(
        "inputs",
        nargs="*",
        metavar="INPUT",
        help=f"a .txt, .html, .pdf, .docx, .srt or .vtt file, a folder of those, {also}- for "
        "standard input, or a .csv, .tsv, .xlsx, .json(l) or .parquet table; files may be gzipped",
    )
    group = parser.add_argument_group("input")
    group.add_argument(
        "--encoding", type=text_encoding, default="utf-8", help="such as cp1252 or utf-16 (utf-8)"
    )
    group.add_argument(
        "--text-column",
        action="append",
        metavar="COLUMN",
        help="holds the article (text, body, ...); repeat it to read a title with the body",
    )
    group.add_argument("--id-column", metavar="COLUMN", help="names it (id, ..., or its number)")


def run(arguments: argparse.Namespace) -> int:
    # An earlier output that kept its texts is its own input.
    arguments.inputs = arguments.inputs or ([str(arguments.spans)] if arguments.spans else [])
    if not arguments.inputs:
        raise InputError("name a file to read, or - for standard input (see --help)")
    arguments.level = detect_output.chosen_level(arguments)
    output = detect_output.chosen_output(arguments)
    gives_offsets = (
        output.format in ("jsonl", "parquet", "spans", "sentences") if output else arguments.json
    )
    progress = Progress(
        list_every_bad_row=not detect_output.records_bad_rows(output),
        note_markup=gives_offsets and "text" not in map(plain_name, arguments.keep),
    )
    with progress.showing_warnings():
        if output is None:
            _refuse_folders(arguments.inputs)
        filters = _filters(arguments, shows_only_rates=output is None or output.format == "rates")
        articles = ArticleStream(
            arguments.inputs,
            Columns(arguments.text_column, arguments.id_column, detect_output.columns(arguments)),
            encoding=arguments.encoding,
            outputs=detect_output.files_of(output),
            fetch=_fetch,
        )

        def load_analyser(earlier: Provenance | None = None) -> Analyser:
            return _load_analyser(arguments, filters, earlier)

        def load_run() -> EarlierRun:
            return _load_run(arguments, articles, filters)

        if output is None:
            survey = survey_articles(articles)
            source = load_run() if arguments.spans else load_analyser()
            contents = Contents(source.provenance, survey, level=arguments.level)
            batches = [source] if isinstance(source, EarlierRun) else source.analyse(articles)
            bad_rows = _print(chain.from_iterable(batches), contents, arguments, progress)
        else:
            detect_output.protect(filter(None, [*articles.files, arguments.spans]), output)
            if arguments.spans:
                bad_rows = detect_output.convert(articles, output, load_run, progress)
            else:
                bad_rows = detect_output.analyse(
                    articles, output, load_analyser, progress, resume=arguments.resume
                )
    return _STATUS_BAD_ROWS if bad_rows else 0


def _filters(arguments: argparse.Namespace, *, shows_only_rates: bool) -> Filters:
    filters = Filters(
        threshold=arguments.threshold,
        techniques=arguments.technique,
        voice=None if arguments.voice == "all" else arguments.voice,
    )
    if arguments.level == "article" and shows_only_rates and filters != Filters():
        warnings.warn("--threshold, --technique and --voice do not change rates", stacklevel=1)
    if arguments.language is None:
        return filters
    from propaganda_detection.processing.rules.stemmers import check_language

    return replace(filters, language=check_language(arguments.language))


def _fetch(link: str, encoding: str) -> Extract:
    from propaganda_detection.processing.formats.documents.links import fetch_document

    return fetch_document(link, encoding)


def _load_analyser(
    arguments: argparse.Namespace, filters: Filters, earlier: Provenance | None
) -> Analyser:
    # A resumed run keeps its arithmetic, even if a faster kind is on offer now.
    if earlier and earlier.backend and earlier.backend.startswith("torch-"):
        arguments.dtype = arguments.dtype or earlier.backend.removeprefix("torch-")
    quantization = earlier and earlier.quantization
    if arguments.ray:
        from propaganda_detection.pipelines.corpus.cluster import ClusterAnalyser, Job

        loading = loading_options(arguments) | {"quantization": quantization}
        job = Job(loading=loading, filters=filters, cpus=arguments.ray_cpus or 1)
        return ClusterAnalyser(arguments.ray, job)
    return LocalAnalyser(load_detector(arguments, quantization=quantization), filters)


def _load_run(
    arguments: argparse.Namespace, articles: ArticleStream, filters: Filters
) -> EarlierRun:
    if arguments.language:
        raise InputError("--spans runs no model, so leave out --language")
    earlier = EarlierRun(arguments.spans, articles, filters)
    if arguments.level == "sentence" and not earlier.has_sentences:
        raise InputError(f"{earlier.path} has no sentences; run the model with --level sentence")
    if arguments.level == "article" and not earlier.has_rates:
        raise InputError(
            f"{earlier.path} has no rates, as an earlier release made it; run the model again"
        )
    return earlier


def _print(
    results: Iterable[Result], contents: Contents, arguments: argparse.Namespace, progress: Progress
) -> int:
    """Show each result as it comes, and count the bad rows."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # Escapes would make prose hard to read.
    is_single = len(arguments.inputs) == 1 and not is_table(arguments.inputs[0])
    bad_rows = 0
    for result in map(contents.at_level, results):
        progress.analysed(result)
        if result.error:
            if is_single:
                raise InputError(result.error)
            bad_rows += 1
            progress.bad_row(result.error)
        if arguments.json:
            levels = {"span": result.spans, "sentence": result.sentences, "article": result.rates}
            print(json.dumps(levels[contents.level] if is_single else result.record()), flush=True)
        elif not result.error:
            name = ": ".join(filter(None, [result.article.id, result.article.title]))
            view, heading = _view(result, contents), f"==> {terminal.one_line(name)} <=="
            print(view if is_single else f"{heading}\n{view}\n", flush=True)
    return bad_rows


def _view(result: Result, contents: Contents) -> str:
    if result.sentences is not None:
        return terminal.list_sentences(result.sentences, colour=terminal.wants_colour())
    if contents.level == "article" and result.rates:
        weak = weak_techniques(contents.provenance.evaluation)
        return terminal.tabulate_rates(result.rates, weak)
    return terminal.highlight(result.article.text, result.spans, colour=terminal.wants_colour())


def _refuse_folders(inputs: Iterable[str]) -> None:
    for name in inputs:
        if name != STANDARD_INPUT and not is_link(name) and Path(name).is_dir():
            raise InputError(
                f"{name} is a folder; name a file, or add --output FILE to read it all"
            )


def score_value(value: str) -> float:
    """The value of a `--threshold` option."""
    try:
        if 0 <= float(value) <= 1:
            return float(value)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{value!r} is not a number from 0 to 1")
