"""Write a model as one int8 folder, which runs without torch and without the network."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("output", metavar="DIR", type=Path, help="a new or empty folder")
    parser.add_argument("--model", required=True, help="a bundled model, a folder or a Hub id")
    parser.add_argument("--revision", help="a branch, tag or commit of a Hub model")


def run(arguments: argparse.Namespace) -> int:
    from propaganda_detection.pipelines.detection.loading import export

    export(arguments.model, arguments.output, revision=arguments.revision)
    size = sum(file.stat().st_size for file in arguments.output.rglob("*") if file.is_file())
    print(f"Exported {size / 1e6:,.0f} MB to {arguments.output}")
    return 0
