"""Words a second against a stock BERT-base pipeline, from text to finished spans, in one run.

It also splits each model's time into the encoder and the rest, and sets the encoder's rate beside
that of one large fp32 matrix product.
"""

import argparse
import gc
import gzip
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import Any
from unittest.mock import patch

import torch

from propaganda_detection import pipeline
from propaganda_detection.pipelines.detection.batching import Runner
from propaganda_detection.pipelines.detection.pipeline import load_pipeline

BASELINE = "dslim/bert-base-NER"
TARGETS = {"base": 1.5, "fast": 10.0}
SLOWEST_AGAINST_BASE = 8
MATRIX_SIDE = 2048


def seconds(function: Callable[[], Any]) -> float:
    gc.collect()  # Or what loading left behind is collected during the timing.
    start = time.perf_counter()
    function()
    return time.perf_counter() - start


def matrix_rate() -> float:
    matrix = torch.randn(MATRIX_SIDE, MATRIX_SIDE)
    return 2 * MATRIX_SIDE**3 / min(seconds(lambda: matrix @ matrix) for _ in range(8))


class Meter:
    """Adds up the time that members take, and the operations of their layers' matrices."""

    def __init__(self, detect: Any) -> None:
        self.seconds = self.operations = 0.0
        self._backend = detect.runner().backend
        self._run, self._logits = self._backend.run, Runner.logits

    def measure(self, function: Callable[[], Any]) -> float:
        def run(member: Any, layers: Any, states: torch.Tensor, mask: torch.Tensor) -> Any:
            weights = sum(p.numel() for layer in layers for p in layer.parameters() if p.dim() == 2)
            self.operations += 2 * weights * int(mask.sum())
            return self._run(member, layers, states, mask)

        def logits(*arguments: Any) -> Any:
            start = time.perf_counter()
            result = self._logits(*arguments)
            self.seconds += time.perf_counter() - start
            return result

        with patch.object(self._backend, "run", run), patch.object(Runner, "logits", logits):
            return seconds(function)


def first_result(model: str, text: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "article.txt")).write_text(text, encoding="utf-8")
        command = [sys.executable, "-m", "propaganda_detection", "detect", file, "--model", model]
        return seconds(lambda: subprocess.run(command, check=True, capture_output=True))


def model_row(name: str, dtype: str | None, texts: list[str]) -> tuple[str, float, Meter]:
    detect = load_pipeline(name, device="cpu", dtype=dtype)
    detect("These spineless bureaucrats have declared war on every working family.")
    meter = Meter(detect)
    return detect.backend, meter.measure(lambda: detect(texts)), meter


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("news", type=Path, help="gzipped JSON Lines with `text`")
    parser.add_argument("--articles", type=int, default=10)
    parser.add_argument("--models", nargs="+", default=[*TARGETS, "accurate"])
    parser.add_argument("--exact", nargs="*", default=[*TARGETS], help="also time these in fp32")
    arguments = parser.parse_args()

    with gzip.open(arguments.news, "rt", encoding="utf-8") as lines:
        texts = [json.loads(line)["text"] for line in islice(lines, arguments.articles)]
    words, peak = sum(len(text.split()) for text in texts), matrix_rate()
    stock = pipeline("token-classification", BASELINE, aggregation_strategy="simple", stride=32)
    stock("A first call is slower.")
    baseline = seconds(lambda: stock(texts))
    print(f"{words:,} words. A matrix product runs at {peak / 1e9:.0f} GFLOP/s.\n")
    print("| Model | Back end | Words a second | Speed-up | Outside the members | Of matrix rate |")
    print(f"|---|---|---|---|---|---|\n| Baseline | | {words / baseline:,.0f} | 1.0 | | |")
    missed, totals = [], {}
    for name in arguments.models:
        for dtype in ("float32", None) if name in arguments.exact else (None,):
            backend, total, meter = model_row(name, dtype, texts)
            print(
                f"| `{name}` | {backend} | {words / total:,.0f} | {baseline / total:.1f} | "
                f"{1 - meter.seconds / total:.1%} | {meter.operations / meter.seconds / peak:.0%}",
                end=" |\n",
                flush=True,
            )
        totals[name] = total
        if baseline / total < TARGETS.get(name, 0):
            missed.append(f"{name} is under {TARGETS[name]} times the baseline")
    if totals.get("accurate", 0) > SLOWEST_AGAINST_BASE * totals.get("base", float("inf")):
        missed.append(f"accurate is over {SLOWEST_AGAINST_BASE} times slower than base")
    for name in arguments.models:
        waited = first_result(name, texts[0])
        print(f"\n{name}: {waited:.1f} s from command to result, {len(texts[0].split())} words")
    sys.exit("; ".join(missed) or None)


if __name__ == "__main__":
    main()
