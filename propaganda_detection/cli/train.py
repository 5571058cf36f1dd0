"""Train the whole system on labelled articles, or resume a run that was cut short."""

import argparse
import os
import sys
import tomllib
from pathlib import Path
from typing import Any

from propaganda_detection.cli.corpora import add_corpus_arguments, load_corpus
from propaganda_detection.cli.notices import showing_notices
from propaganda_detection.cli.score_tables import overall_table
from propaganda_detection.cli.terminal import one_line
from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats import ptc_download
from propaganda_detection.processing.formats.unlabelled import read_unlabelled


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--output", type=Path, required=True, metavar="DIR", help="the new model's folder"
    )
    add_corpus_arguments(parser, split="train")
    group = parser.add_argument_group("recipe")
    group.add_argument(
        "--recipe",
        help="base, fast, accurate, multilingual, paper or a .toml file "
        "(base; with --from, one that suits that model)",
    )
    start = group.add_mutually_exclusive_group()
    start.add_argument("--encoder", metavar="NAME", help="a RoBERTa or BERT encoder to start from")
    start.add_argument(
        "--from", dest="start_from", metavar="MODEL", help="a detector to go on from, such as base"
    )
    group.add_argument("--seed", type=int, metavar="N")
    group.add_argument("--epochs", type=float, metavar="N", help="for every step")
    group.add_argument(
        "--set",
        type=_setting,
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="any recipe or TrainingArguments field, such as si.learning_rate=3e-4; repeatable",
    )
    group.add_argument(
        "--only",
        action="append",
        default=[],
        metavar="NAME",
        help="do just what this member or step needs (si-1, single-1, ...) and stop; repeatable",
    )
    group = parser.add_argument_group("model-labelled articles")
    group.add_argument(
        "--labels",
        type=Path,
        nargs="+",
        default=[],
        metavar="PATH",
        help="label files, or folders of them, to learn from beside --data",
    )
    group.add_argument(
        "--unlabelled", type=Path, metavar="FILE", help="articles in any form that `detect` reads"
    )
    group.add_argument(
        "--teacher", metavar="MODEL", help="the detector that labels them (the recipe's)"
    )
    group = parser.add_argument_group("before and after")
    group.add_argument(
        "--download-ptc",
        nargs="?",
        const=ptc_download.URL,
        metavar="URL",
        help="first fetch the PTC corpus into --data, unless it is there",
    )
    group.add_argument(
        "--checksum", default=ptc_download.MD5, metavar="MD5", help="of the archive (PTC v2's)"
    )
    group.add_argument("--push-to-hub", metavar="REPO", help="upload the finished model")
    group.add_argument("--private", action="store_true", help="make that repository private")


def run(arguments: argparse.Namespace) -> int:
    if arguments.private and not arguments.push_to_hub:
        raise InputError("--private goes with --push-to-hub")
    if arguments.only and arguments.push_to_hub:
        raise InputError("--push-to-hub needs a finished model, so leave out --only")
    if arguments.teacher and not arguments.unlabelled:
        raise InputError("--teacher needs --unlabelled FILE, the articles for it to label")
    if arguments.download_ptc:
        ptc_download.download_ptc(arguments.data, arguments.download_ptc, arguments.checksum)
    is_main = os.environ.get("RANK", "0") == "0"  # Set by `accelerate launch` and torchrun.
    corpus = load_corpus(arguments, quiet=not is_main)
    unlabelled = read_unlabelled(arguments.unlabelled) if arguments.unlabelled else []

    from propaganda_detection.modeling.detector import PropagandaDetector
    from propaganda_detection.pipelines.sharing.hub import check_access, push
    from propaganda_detection.pipelines.training.data.sets import Data, read_sets
    from propaganda_detection.pipelines.training.recipe_files import load_recipe
    from propaganda_detection.pipelines.training.run import run_recipe

    output = arguments.output
    recipe = load_recipe(arguments.recipe, _overrides(arguments))
    if arguments.push_to_hub and is_main:
        check_access(arguments.push_to_hub)
    with showing_notices():
        data = Data.of(corpus, read_sets(arguments.labels, arguments.texts), unlabelled)
        run_recipe(recipe, data, output, arguments.only)
    if is_main and not arguments.only:
        describe_model(output)
        if arguments.push_to_hub:
            model = PropagandaDetector.from_pretrained(output)
            print(push(model, arguments.push_to_hub, private=arguments.private or None))
    return 0


def describe_model(output: Path) -> None:
    from propaganda_detection.modeling.folder import read_config

    lines = ["No scores, since too few spans that people labelled were held out; try `evaluate`."]
    if scores := read_config(output, str(output)).get("evaluation"):
        lines = [
            f"On {scores['articles']:,} articles ({one_line(scores['corpus'])}):",
            overall_table({task: scores[task] for task in ("si", "tc", "flc")}),
        ]
    print(*lines, f"The model is in {one_line(str(output))}", sep="\n", file=sys.stderr)


def _overrides(arguments: argparse.Namespace) -> dict[str, Any]:
    flags = {
        "encoder": arguments.encoder,
        "start_from": "" if arguments.encoder else arguments.start_from,
        "seed": arguments.seed,
        "teacher": arguments.teacher,
        "num_train_epochs": arguments.epochs,
    }
    return {key: value for key, value in flags.items() if value is not None} | dict(arguments.set)


def _setting(text: str) -> tuple[str, Any]:
    """A value is read as TOML, and a bare word as a string."""
    key, equals, value = (part.strip() for part in text.partition("="))
    if not key or not equals:
        raise argparse.ArgumentTypeError(f"{text!r} is not KEY=VALUE")
    try:
        literal = value.lower() if value in ("True", "False") else value
        return key, tomllib.loads(f"value = {literal}")["value"]
    except tomllib.TOMLDecodeError:
        return key, value
