"""Compare the rates of a finished run by group and over time."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from propaganda_detection.cli.corpora import text_encoding
from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.annotations import FORMATS
from propaganda_detection.processing.rates.dates import DATE_ORDERS, PERIODS

if TYPE_CHECKING:
    from propaganda_detection.pipelines.comparison.findings import Findings

_SUFFIXES = (".csv", ".svg", ".pdf", ".png", ".html")
_PRINTED_PERIODS = 100  # Where a CSV has them all.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the options of `propaganda compare`."""
    parser.add_argument(
        "results", type=Path, metavar="RESULTS", help="a JSON Lines or Parquet output of detect"
    )
    add = parser.add_argument_group("what to compare").add_argument
    add("--group-by", action="append", metavar="COLUMN", help="or speaker; repeatable")
    add("--min-articles", type=int, default=1, metavar="N", help="leave out smaller groups")
    add("--reference", metavar="GROUP", help="give ratios to this group ('A / B' for two columns)")
    add("--adjust-for", action="append", metavar="COLUMN", help="such as a topic; repeatable")
    add("--phrases", action="store_true", help="list the commonest and the distinctive phrases")

    add = parser.add_argument_group("change over time").add_argument
    add("--period", choices=PERIODS, help="give the rates by period, and their trends")
    add("--techniques-over-time", action="store_true", help="write every technique by period")
    add("--before-after", metavar="DATE", help="compare the rates from this day on with earlier")
    add("--date-column", default="date", metavar="COLUMN", help="holds the date (date)")
    add("--date-order", choices=DATE_ORDERS, help="of 03/04/2024 (as the other dates show)")

    add = parser.add_argument_group("correcting the model's errors").add_argument
    add(
        "--reviewed",
        type=Path,
        action="append",
        metavar="FILE",
        help="a random sample of fully reviewed articles; repeat it for each reviewer",
    )
    add(
        "--sampled-by",
        action="append",
        metavar="COLUMN",
        help="another tool's sample was drawn within its values; repeatable (--group-by)",
    )
    formats = [name for name in FORMATS if name != "dataset"]
    add("--format", choices=formats, help="of that tool's file (recognised from the data)")
    add("--text-key", metavar="KEY", help="its field that holds the text")

    add = parser.add_argument_group("columns that the run did not keep").add_argument
    add(
        "--input",
        action="append",
        metavar="INPUT",
        help="the run's input, or a table of its ids; repeatable",
    )
    add("--text-column", action="append", metavar="COLUMN", help="as for detect")
    add("--id-column", metavar="COLUMN", help="as for detect")
    add("--encoding", type=text_encoding, default="utf-8", help="as for detect")

    add = parser.add_argument_group("output").add_argument
    add(
        "--output",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="a tidy table (.csv), a figure (.svg, .pdf, .png) or a page (.html); repeatable",
    )
    add("--chart", choices=("groups", "time"), help="what a figure shows (time, with --period)")
    add("--phrase-table", type=Path, metavar="FILE", help="write the phrases as CSV")
    add("--technique", metavar="NAME", help="print and chart this one (all together)")
    add("--overwrite", action="store_true", help="replace existing files")


def run(arguments: argparse.Namespace) -> int:
    """Write the outputs, and print the main figures."""
    from propaganda_detection.cli.notices import showing_notices
    from propaganda_detection.cli.rate_tables import summary
    from propaganda_detection.pipelines.comparison.run import compare

    table, technique = arguments.phrase_table, arguments.technique
    for path in arguments.output:
        _check_output(path, arguments, "--output", _SUFFIXES)
    if table:
        _check_output(table, arguments, "--phrase-table", (".csv",))
        if table.resolve() in map(Path.resolve, arguments.output):
            raise InputError(f"{table} cannot be both --output and --phrase-table")
    if not arguments.period and (arguments.chart == "time" or arguments.techniques_over_time):
        raise InputError("a chart or a table over time needs --period")
    own = ("command", "output", "technique", "overwrite", "chart", "phrase_table")
    options = {name: value for name, value in vars(arguments).items() if name not in own}
    options["phrases"] |= bool(table)
    options["techniques_over_time"] = arguments.techniques_over_time or technique or False
    findings = compare(**options)
    has_csv = any(path.suffix.lower() == ".csv" for path in arguments.output)
    most = _PRINTED_PERIODS if has_csv else None
    text = summary(findings, technique, findings.phrases, most_periods=most)
    with showing_notices():
        for path in arguments.output:
            _write(findings, path, technique, arguments.chart)
    if table:
        findings.write_phrases(table)
    print(text)
    return 0


def _check_output(
    path: Path, arguments: argparse.Namespace, option: str, suffixes: tuple[str, ...]
) -> None:
    if path.suffix.lower() not in suffixes:
        raise InputError(f"cannot write {path}: {option} takes {', '.join(suffixes)}")
    if not path.parent.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {path.parent}")
    if not path.exists():
        return
    read = [Path(name) for name in (*(arguments.reviewed or ()), *(arguments.input or ()))]
    if any(other.exists() and path.samefile(other) for other in [arguments.results, *read]):
        raise InputError(f"{path} is an input; choose another {option}")
    if not arguments.overwrite:
        raise InputError(f"{path} exists; choose another {option}, or give --overwrite")


def _write(findings: "Findings", path: Path, technique: str | None, chart: str | None) -> None:
    from propaganda_detection.report import write_comparison

    match path.suffix.lower():
        case ".csv":
            findings.write_csv(path)
        case ".html":
            write_comparison(findings, path, model=findings.model, technique=technique)
        case _:
            findings.write_chart(path, technique, chart)
