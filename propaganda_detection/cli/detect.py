"""Show the propaganda spans of a text."""

import argparse
import json
import sys
from pathlib import Path

from propaganda_detection.cli.models import add_model_arguments, load_detector
from propaganda_detection.cli.terminal import highlight, wants_colour


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", metavar="FILE", help="a text file, or - for standard input")
    parser.add_argument("--json", action="store_true", help="print the spans as JSON")
    add_model_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    data = sys.stdin.buffer.read() if arguments.input == "-" else Path(arguments.input).read_bytes()
    text = data.decode("utf-8-sig")
    spans = load_detector(arguments)(text)
    print(json.dumps(spans) if arguments.json else highlight(text, spans, colour=wants_colour()))
    return 0
