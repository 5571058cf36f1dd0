"""How well `voice` and `speaker` agree with people's labels of attribution, and what they cost.

The labels are JSON Lines with `text` and `spans`, the attributed words, each with the offsets of
its `sources`. A found span is truly attributed if most of its characters lie in such a span.
"""

import argparse
import gzip
import json
import re
import sys
import time
from collections import Counter
from pathlib import Path

import numpy as np

from propaganda_detection.pipelines.detection.loading import load_chain
from propaganda_detection.processing.spans import Span
from propaganda_detection.processing.voice.voices import Voices

TARGETS = {"Own spans that are truly own": 0.8, "Agreement": 0.87, "Right speaker": 0.7}
MOST_COST = 0.1


def capitalised(words: str) -> list[str]:
    return re.findall(r"[A-Z][\w-]+", words)


def named_source(text: str, label: dict) -> set[str]:
    """The capitalised words of a source that is a name, up to any description after a comma."""
    head = " ".join(text[start:end] for start, end in label["sources"]).partition(",")[0]
    words = re.sub(r"\(.*?\)", "", head).split()
    is_pronoun = len(words) == 1 and words[0].lower() in ("he", "she", "they", "it", "i", "we")
    is_name = words and words[-1][0].isupper() and not is_pronoun
    return set(capitalised(" ".join(words))) if is_name else set()


def outcomes(row: dict, spans: list[dict]) -> Counter:
    text, found = row["text"], Counter()
    is_attributed = np.zeros(len(text), bool)
    for label in row["spans"]:
        is_attributed[label["start"] : label["end"]] = True
    for span in {(span["start"], span["end"]): span for span in spans}.values():
        start, end = span["start"], span["end"]
        is_own = bool(is_attributed[start:end].mean() <= 0.5)
        found.update(spans=1, own=span["voice"] == "own", unquoted=not span["quoted"])
        found["truly own"] += is_own and span["voice"] == "own"
        found["truly unquoted"] += is_own and not span["quoted"]
        found["agreed"] += is_own == (span["voice"] == "own")
        found["marks agreed"] += is_own != span["quoted"]
        found["own in truth"] += is_own
        around = [
            s
            for s in row["spans"]
            if 2 * (min(end, s["end"]) - max(start, s["start"])) > end - start
        ]
        if sources := list(filter(None, (named_source(text, label) for label in around))):
            surname = capitalised(span["speaker"] or "")[-1:]
            found["named"] += 1
            found["answered"] += bool(span["speaker"])
            found["right"] += any(source.intersection(surname) for source in sources)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("labels", type=Path, help="a .jsonl.gz file")
    parser.add_argument("--model", default="fast")
    arguments = parser.parse_args()
    with gzip.open(arguments.labels) as file:
        rows = list(map(json.loads, file))

    chain = load_chain(arguments.model, threads=1)
    started = time.process_time()
    results = chain.analyse([row["text"] for row in rows])
    whole = time.process_time() - started
    for result in results:
        sentences = [Span(own["start"], own["end"]) for own in result.sentences]
        voices = Voices(result.article.text, sentences)
        for passage in (*result.spans, *result.spans, *result.sentences):  # Rates ask again.
            voices.of(passage["start"], passage["end"])
    cost = (time.process_time() - started - whole) / whole

    n = sum((outcomes(row, own.spans) for row, own in zip(rows, results, strict=True)), Counter())
    shares = (n["truly own"] / n["own"], n["agreed"] / n["spans"], n["right"] / n["named"])
    by_marks = (n["truly unquoted"] / n["unquoted"], n["marks agreed"] / n["spans"], 0)
    print("| Measure | Of spans | Result | By quotation marks alone |\n|---|---|---|---|")
    for name, size, share, before in zip(
        TARGETS, ("own", "spans", "named"), shares, by_marks, strict=True
    ):
        print(f"| {name} | {n[size]:,} | {share:.1%} | {before:.1%} |")
    print(f"\nOf the truly own spans, {n['truly own'] / n['own in truth']:.1%} are called own.")
    print(f"Of the speakers that it names, {n['right'] / n['answered']:.1%} are right.")
    print(f"Voices take {cost:.1%} of the processor time.")
    missed = [name for name, share in zip(TARGETS, shares, strict=True) if share < TARGETS[name]]
    if missed := missed + ["Cost"] * (cost > MOST_COST):
        sys.exit(f"below the target: {'; '.join(missed)}")


if __name__ == "__main__":
    main()
