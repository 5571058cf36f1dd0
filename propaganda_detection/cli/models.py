"""The options that choose a model, shared by the subcommands that run one."""

import argparse
from pathlib import Path
from typing import Any

from propaganda_detection.pipelines.sharing.bundled import BUNDLED_NAMES, bundled


def add_model_arguments(parser: argparse.ArgumentParser) -> None:
    """Add `--model` and the options that say how to run it."""
    group = parser.add_argument_group("model")
    group.add_argument("--model", help="base, fast, a folder or a Hub id (base)")
    group.add_argument("--revision", help="a branch, tag or commit of a Hub model")
    group.add_argument("--device", help="cpu, cuda, cuda:1, mps, ... (a GPU if there is one)")
    group.add_argument(
        "--dtype",
        choices=["float32", "bfloat16", "float16"],
        help="the precision; float32 is exact (the fastest here: int8, bfloat16 or float32)",
    )
    group.add_argument("--batch-size", type=int, metavar="N", help="inputs per model call (16)")


def loading_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """The arguments of `load_pipeline`, valid from any working folder."""
    model = Path(arguments.model or "")
    is_folder = arguments.model and arguments.model not in BUNDLED_NAMES and model.is_dir()
    return {**_options(arguments), **({"model": model.resolve()} if is_folder else {})}


def load_detector(arguments: argparse.Namespace) -> Any:
    """The pipeline that the options describe."""
    from propaganda_detection.pipelines.detection.pipeline import load_pipeline

    options = _options(arguments)
    return load_pipeline(**options | ({"model": bundled()} if arguments.model is None else {}))


def _options(arguments: argparse.Namespace) -> dict[str, Any]:
    names = ("revision", "device", "dtype", "batch_size")
    model = "base" if arguments.model is None else arguments.model
    return {"model": model, **{name: getattr(arguments, name) for name in names}}
