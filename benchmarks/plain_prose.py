"""Spans scored 0.3 or more per 1,000 words of plain news reports, outside quotations."""

import argparse
import gzip
import json
from pathlib import Path

from propaganda_detection.pipelines.detection.loading import load_chain
from propaganda_detection.pipelines.sharing.bundled import BUNDLED_NAMES
from propaganda_detection.processing.text.counting import count_words

THRESHOLD = 0.3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", type=Path, help="gzipped JSON Lines with `text`")
    parser.add_argument("--models", nargs="+", default=BUNDLED_NAMES)
    arguments = parser.parse_args()

    with gzip.open(arguments.reports, "rt", encoding="utf-8") as lines:
        texts = [json.loads(line)["text"] for line in lines]
    words = sum(map(count_words, texts))
    print(f"{words:,} words\n\n| Model | Spans | Per 1,000 words |\n|---|---|---|")
    for name in arguments.models:
        spans = sum(map(len, load_chain(name)(texts, threshold=THRESHOLD, quoted=False)))
        print(f"| `{name}` | {spans} | {1000 * spans / words:.1f} |", flush=True)


if __name__ == "__main__":
    main()
