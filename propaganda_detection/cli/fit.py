"""Refit a model's thresholds and scores on your reviewed articles, with no training."""

import argparse
from pathlib import Path

from propaganda_detection.cli.corpora import add_corpus_arguments, load_corpus
from propaganda_detection.cli.models import add_model_arguments, load_detector
from propaganda_detection.cli.notices import showing_notices
from propaganda_detection.cli.train import describe_model


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--output", type=Path, required=True, metavar="DIR", help="the new model's folder"
    )
    add_corpus_arguments(parser, split="train")
    add_model_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    documents = load_corpus(arguments).by_people()

    from propaganda_detection.pipelines.training.going_on import open_model
    from propaganda_detection.pipelines.training.refitting import refit

    with showing_notices():
        model = open_model(arguments.model or "base", revision=arguments.revision)
        refit(load_detector(arguments, model=model.path), model, documents, arguments.output)
    describe_model(arguments.output)
    return 0
