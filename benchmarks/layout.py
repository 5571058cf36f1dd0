"""SI F1 on PTC dev when its one sentence per line is laid out as users' text is.

Each layout swaps spaces and line breaks one for one, so the gold offsets still hold.
"""

import argparse
import re
import sys
from pathlib import Path

from propaganda_detection import Span, read_corpus
from propaganda_detection.pipelines.detection.loading import load_chain
from propaganda_detection.processing.scoring.measures import score

MAX_LOSS = 1.5


def paragraphs(text: str) -> str:
    return re.sub(r"(?<!\n)\n(?!\n)", " ", text)


def wrapped(text: str) -> str:
    return re.sub(r"(.{1,72}) ", "\\1\n", text.replace("\n", " "))


LAYOUTS = {
    "As published, one sentence per line": str,
    "Lines joined into paragraphs": paragraphs,
    "No blank lines, hard-wrapped at 72 columns": wrapped,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("ptc", type=Path)
    parser.add_argument("--model", default="base")
    arguments = parser.parse_args()

    documents = read_corpus(arguments.ptc, split="dev").documents
    gold = [document.spans for document in documents]
    detect = load_chain(arguments.model)
    print("| Layout | SI F1 |\n|---|---|")
    scores = []
    for name, layout in LAYOUTS.items():
        results = detect([layout(item.text) for item in documents])
        found = [[Span(span["start"], span["end"]) for span in own] for own in results]
        scores.append(100 * score("si", zip(gold, found, strict=True))["f1"])
        print(f"| {name} | {scores[-1]:.2f} |", flush=True)
    if scores[0] - min(scores) > MAX_LOSS:
        sys.exit(f"a layout loses more than {MAX_LOSS} points")


if __name__ == "__main__":
    main()
