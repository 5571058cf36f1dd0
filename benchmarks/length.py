"""Time and peak memory of the chain on one long document, made of PTC's dev articles."""

import argparse
import re
import resource
import sys
import time
from itertools import islice
from pathlib import Path

from propaganda_detection import read_corpus
from propaganda_detection.pipelines.detection.loading import load_chain

MAX_PEAK_GB = {"accurate": 8}
MAX_PEAK_GB_OF_OTHERS = 3
MAX_SLOWDOWN_PER_WORD = 1.25


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ptc", type=Path)
    parser.add_argument("--model", default="base")
    parser.add_argument("--dtype")
    parser.add_argument("--words", type=int, nargs="+", default=[5_000, 50_000])
    arguments = parser.parse_args()

    corpus = read_corpus(arguments.ptc, split="dev")
    words = re.findall(r"\S+\s*", "\n".join(article.text for article in corpus.documents))
    detect = load_chain(arguments.model, device="cpu", dtype=arguments.dtype)
    detect("".join(islice(words, 300)))
    print("| Words | Spans | Seconds | Words a second | Peak memory, GB |\n|---|---|---|---|---|")
    rates = []
    for count in sorted(min(count, len(words)) for count in arguments.words):
        start = time.perf_counter()
        spans = detect("".join(words[:count]))
        seconds = time.perf_counter() - start
        rates.append(count / seconds)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        peak *= 1 if sys.platform == "darwin" else 1024
        print(
            f"| {count:,} | {len(spans):,} | {seconds:.1f} | {rates[-1]:.0f} | {peak / 1e9:.2f} |"
        )
    limit = MAX_PEAK_GB.get(arguments.model, MAX_PEAK_GB_OF_OTHERS)
    if peak > limit * 1e9 or rates[0] > MAX_SLOWDOWN_PER_WORD * rates[-1]:
        sys.exit(f"over {limit} GB, or time grows faster than the text")


if __name__ == "__main__":
    main()
