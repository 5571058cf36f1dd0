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

_SUFFIXES = (".csv", ".svg", ".html")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the options of `propaganda compare`."""
    parser.add_argument(
        "results", type=Path, metavar="RESULTS", help="a JSON Lines or Parquet output of detect"
    )
    add = parser.add_argument_group("what to compare").add_argument
    add("--group-by", action="append", metavar="COLUMN", help="compare its values; repeatable")
    add("--reference", metavar="GROUP", help="give ratios to this group ('A / B' for two columns)")
    add("--adjust-for", action="append", metavar="COLUMN", help="such as a topic; repeatable")
    add("--period", choices=PERIODS, help="also give the rates over time")
    add("--date-column", default="date", metavar="COLUMN", help="holds the date (date)")
    add("--date-order", choices=DATE_ORDERS, help="of 03/04/2024 (as the other dates show)")

    add = parser.add_argument_group("correcting the model's errors").add_argument
    add("--reviewed", type=Path, metavar="FILE", help="a random sample of fully reviewed articles")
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
    add("--input", action="append", metavar="INPUT", help="the run's input; repeatable")
    add("--text-column", metavar="COLUMN", help="as for detect")
    add("--id-column", metavar="COLUMN", help="as for detect")
    add("--encoding", type=text_encoding, default="utf-8", help="as for detect")

    add = parser.add_argument_group("output").add_argument
    add(
        "--output",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="a tidy table (.csv), the chart over time (.svg) or a page (.html); repeatable",
    )
    add("--technique", metavar="NAME", help="print and chart this one (all together)")
    add("--overwrite", action="store_true", help="replace existing files")


def run(arguments: argparse.Namespace) -> int:
    """Write the outputs, and print the main figures."""
    from propaganda_detection.cli.rate_tables import summary
    from propaganda_detection.pipelines.comparison.run import compare

    for path in arguments.output:
        _check_output(path, arguments)
    own = ("command", "output", "technique", "overwrite")
    findings = compare(**{name: v for name, v in vars(arguments).items() if name not in own})
    text = summary(findings, arguments.technique, over_time=not arguments.output)
    for path in arguments.output:
        _write(findings, path, arguments.technique)
    print(text)
    return 0


def _check_output(path: Path, arguments: argparse.Namespace) -> None:
    if path.suffix.lower() not in _SUFFIXES:
        raise InputError(f"cannot write {path}: --output takes {', '.join(_SUFFIXES)}")
    if path.suffix.lower() == ".svg" and not arguments.period:
        raise InputError(f"{path} would be a chart over time, which needs --period")
    if not path.parent.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {path.parent}")
    if not path.exists():
        return
    read = [Path(name) for name in (arguments.reviewed, *(arguments.input or ())) if name]
    if any(other.exists() and path.samefile(other) for other in [arguments.results, *read]):
        raise InputError(f"{path} is an input; choose another --output")
    if not arguments.overwrite:
        raise InputError(f"{path} exists; choose another --output, or give --overwrite")


def _write(findings: "Findings", path: Path, technique: str | None) -> None:
    from propaganda_detection.report import write_comparison

    match path.suffix.lower():
        case ".csv":
            findings.write_csv(path)
        case ".svg":
            findings.write_chart(path, technique)
        case _:
            write_comparison(findings, path, model=findings.model, technique=technique)
