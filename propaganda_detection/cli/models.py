"""The options that choose a model, shared by the subcommands that run one."""

import argparse
from typing import Any


def add_model_arguments(parser: argparse.ArgumentParser) -> None:
    """Add `--model` and the options that say how to run it."""
    group = parser.add_argument_group("model")
    group.add_argument("--model", help="a bundled model's name, a folder or a Hub id (base)")
    group.add_argument("--revision", help="a branch, tag or commit of a Hub model")
    group.add_argument("--device", help="cpu, cuda, cuda:1, mps, ... (a GPU if there is one)")
    group.add_argument(
        "--dtype", choices=["float32", "bfloat16", "float16"], help="the precision (float32)"
    )
    group.add_argument("--batch-size", type=int, metavar="N", help="inputs per model call (16)")


def load_detector(arguments: argparse.Namespace) -> Any:
    """The pipeline that the options describe."""
    from propaganda_detection.pipelines.detection.pipeline import load_pipeline
    from propaganda_detection.pipelines.sharing.bundled import bundled

    return load_pipeline(
        bundled() if arguments.model is None else arguments.model,
        revision=arguments.revision,
        device=arguments.device,
        dtype=arguments.dtype,
        batch_size=arguments.batch_size,
    )
