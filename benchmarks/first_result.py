"""From command to result on one article, against a script that runs a stock BERT-base pipeline.

Each command runs once to fill the caches. The figures are the medians of the further runs.
"""

import argparse
import gzip
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

WORDS = 800
STOCK = """
import sys
from transformers import pipeline

tag = pipeline("ner", "dslim/bert-base-NER", aggregation_strategy="simple", stride=32)
print(tag(open(sys.argv[1], encoding="utf-8").read()))
"""
LARGEST_SHARE = {"fast": 0.25, "base": 0.5}
LARGEST_MEGABYTES = {"fast": 600}


def run(command: list[str]) -> tuple[float, float]:
    """Seconds, and the peak memory in megabytes."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"this failed: {command}")
    unit = 1 if sys.platform == "darwin" else 1024
    return time.perf_counter() - start, usage.ru_maxrss * unit / 1e6


def measure(command: list[str], runs: int) -> tuple[float, float]:
    seconds, megabytes = zip(*[run(command) for _ in range(1 + runs)][1:], strict=True)
    return median(seconds), median(megabytes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("news", type=Path, help="gzipped JSON Lines with `text`")
    parser.add_argument("--models", nargs="+", default=list(LARGEST_SHARE))
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()

    with gzip.open(arguments.news, "rt", encoding="utf-8") as lines:
        articles = (re.findall(r"\S+\s*", json.loads(line)["text"]) for line in lines)
        text = "".join(next(words for words in articles if len(words) >= WORDS)[:WORDS])
    missed = []
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "article.txt")).write_text(text, encoding="utf-8")
        baseline, megabytes = measure([sys.executable, "-c", STOCK, str(file)], arguments.runs)
        print("| Model | Seconds | Of the baseline's | Peak memory, MB |\n|---|---|---|---|")
        print(f"| Baseline | {baseline:.1f} | | {megabytes:,.0f} |")
        for name in arguments.models:
            command = [sys.executable, "-m", "propaganda_detection", "detect", str(file)]
            seconds, megabytes = measure([*command, "--model", name], arguments.runs)
            print(f"| `{name}` | {seconds:.1f} | {seconds / baseline:.0%} | {megabytes:,.0f} |")
            if seconds > LARGEST_SHARE.get(name, float("inf")) * baseline:
                missed.append(f"{name} takes over {LARGEST_SHARE[name]:.0%} of the baseline's time")
            if megabytes > LARGEST_MEGABYTES.get(name, float("inf")):
                missed.append(f"{name} needs over {LARGEST_MEGABYTES[name]} MB")
    sys.exit("; ".join(missed) or None)


if __name__ == "__main__":
    main()
