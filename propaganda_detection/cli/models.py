"""The options that choose a model, shared by the subcommands that run one."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from propaganda_detection.pipelines.sharing.bundled import BUNDLED_NAMES, bundled

if TYPE_CHECKING:
    from propaganda_detection.pipelines.detection.chain import Chain


def add_model_arguments(parser: argparse.ArgumentParser) -> None:
    """Add `--model` and the options that say how to run it."""
    group = parser.add_argument_group("model")
    group.add_argument("--model", help=f"{', '.join(BUNDLED_NAMES)}, a folder or a Hub id (base)")
    group.add_argument(
        "--revision", help="a branch, tag or commit of a Hub model; main fetches the newest"
    )
    group.add_argument("--device", help="cpu, cuda, cuda:1, mps, ... (cuda if there is one)")
    group.add_argument(
        "--dtype",
        choices=["float32", "bfloat16", "float16"],
        help="the precision; float32 is exact (the fastest here: int8, bfloat16 or float32)",
    )
    group.add_argument("--batch-size", type=int, metavar="N", help="inputs per model call (16)")


def loading_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """The arguments of `load_chain`, for a process in another folder or on another machine."""
    model = "base" if arguments.model is None else arguments.model
    is_folder = model and model not in BUNDLED_NAMES and Path(model).is_dir()
    return {"model": Path(model).resolve() if is_folder else model, **_run_options(arguments)}


def load_detector(arguments: argparse.Namespace, **overrides: Any) -> "Chain":
    """The chain that the options describe. `overrides` are further arguments of `load_chain`."""
    from propaganda_detection.pipelines.detection.loading import load_chain

    model = bundled() if arguments.model is None else arguments.model
    return load_chain(**{"model": model, **_run_options(arguments), **overrides})


def _run_options(arguments: argparse.Namespace) -> dict[str, Any]:
    return {key: getattr(arguments, key) for key in ("revision", "device", "dtype", "batch_size")}
