"""Words a second against a stock BERT-base pipeline, from text to finished spans, in one run."""

import argparse
import gc
import gzip
import json
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from propaganda_detection import pipeline
from propaganda_detection.modeling.predictors.quantization import sums_exactly
from propaganda_detection.pipelines.detection.loading import load_chain
from propaganda_detection.pipelines.sharing.bundled import BUNDLED_NAMES

BASELINE = "dslim/bert-base-NER"
WITH_VNNI = {"base": 2.0, "fast": 15.0, "accurate": 0.7, "multilingual": 2.0}
WITHOUT_VNNI = {"base": 1.0, "fast": 8.0, "accurate": 0.25}


def seconds(function: Callable[[], Any]) -> float:
    gc.collect()  # Or what loading left behind is collected during the timing.
    start = time.perf_counter()
    function()
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("news", type=Path, help="gzipped JSON Lines with `text`")
    parser.add_argument("--articles", type=int, default=10)
    parser.add_argument("--models", nargs="+", default=BUNDLED_NAMES)
    parser.add_argument("--dtype")
    arguments = parser.parse_args()

    with gzip.open(arguments.news, "rt", encoding="utf-8") as lines:
        texts = [json.loads(line)["text"] for line in islice(lines, arguments.articles)]
    words = sum(len(text.split()) for text in texts)
    stock = pipeline("token-classification", BASELINE, aggregation_strategy="simple", stride=32)
    stock("A first call is slower.")
    baseline = seconds(lambda: stock(texts))
    print(f"{words:,} words.\n\n| Model | Back end | Words a second | Times the baseline |")
    print(f"|---|---|---|---|\n| Baseline | torch-float32 | {words / baseline:,.0f} | 1.0 |")
    missed, targets = [], WITH_VNNI if sums_exactly() else WITHOUT_VNNI
    for name in arguments.models:
        chain = load_chain(name, device="cpu", dtype=arguments.dtype)
        chain("These spineless bureaucrats have declared war on every working family.")
        total = seconds(partial(chain, texts))
        print(f"| `{name}` | {chain.backend} | {words / total:,.0f} | {baseline / total:.1f} |")
        if baseline / total < targets.get(name, 0):
            missed.append(f"{name} is under {targets[name]} times the baseline")
    sys.exit("; ".join(missed) or None)


if __name__ == "__main__":
    main()
