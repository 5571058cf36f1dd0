"""The options that say which articles to read, and how."""

import argparse
import sys
from pathlib import Path

from propaganda_detection.cli.terminal import printable
from propaganda_detection.processing.formats.annotations import FORMATS, Corpus, read_corpus


def add_corpus_arguments(
    parser: argparse.ArgumentParser, *, split: str, required: bool = True
) -> None:
    """Add `--data` and the options that say how to read it."""
    group = parser.add_argument_group("labelled articles")
    group.add_argument(
        "--data",
        type=Path,
        required=required,
        metavar="PATH",
        help="a review, a PTC or brat folder, or an annotation tool's JSON or JSON Lines export",
    )
    add_reading_arguments(group, split=split)


def add_reading_arguments(group: argparse._ArgumentGroup, *, split: str) -> None:
    group.add_argument(
        "--format",
        choices=[name for name in FORMATS if name != "dataset"],
        help="(recognised from the data)",
    )
    group.add_argument("--text-key", metavar="KEY", help="the field that holds the text")
    group.add_argument(
        "--texts",
        type=Path,
        nargs="+",
        default=[],
        metavar="TABLE",
        help="the articles, for labels that hold only ids and digests",
    )
    group.add_argument("--split", default=split, help=f"the part of PTC to read ({split})")


def load_corpus(arguments: argparse.Namespace, *, quiet: bool = False) -> Corpus:
    """Read the articles, and say what was read, dropped and repaired."""
    corpus = read_corpus(
        arguments.data,
        split=arguments.split,
        format=arguments.format,
        text_key=arguments.text_key,
        texts=arguments.texts,
    )
    if not quiet:
        print(printable(corpus.summary()), file=sys.stderr)
    return corpus


def text_encoding(name: str) -> str:
    """The value of an `--encoding` option."""
    try:
        "a".encode(name)
    except (LookupError, UnicodeError):
        raise argparse.ArgumentTypeError(f"{name!r} is not a text encoding") from None
    return name
