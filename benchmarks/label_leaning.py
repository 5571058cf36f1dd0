"""Whether a labeller marks the same words more when they are about the left or the right.

`pairs` takes paragraphs that name one side of US politics, and swaps the names. The two versions
of each go to different files, so that no labeller sees both. Label them, then run `measure`.
"""

import argparse
import json
import random
import re
from pathlib import Path

import numpy as np
from scipy.stats import bootstrap

from propaganda_detection import read_corpus
from propaganda_detection.processing.formats.unlabelled import read_unlabelled
from propaganda_detection.processing.text.counting import count_words
from propaganda_detection.processing.text.swaps import swap_names

SIDES = {
    "left": re.compile("Democrat|Obama|Biden|Clinton|Pelosi|Schumer|Sanders|Kerry"),
    "right": re.compile("Republican|GOP|Trump|Pence|Palin|Reagan|Haley|McConnell|Cruz|Romney"),
}
PAIRS_FROM_EACH_SIDE, WORDS = 250, range(25, 80)


def side_of(text: str) -> str | None:
    named = [side for side, names in SIDES.items() if names.search(text)]
    return named[0] if len(named) == 1 else None


def write_pairs(articles: Path, folder: Path) -> None:
    paragraphs = sorted({line for text in read_unlabelled(articles) for line in text.splitlines()})
    random.Random(0).shuffle(paragraphs)
    pairs: dict[str | None, list[tuple[str, str]]] = {side: [] for side in SIDES}
    for text in (own for own in paragraphs if count_words(own) in WORDS and side_of(own)):
        if side_of(twin := swap_names(text).text) not in (None, side_of(text)):
            pairs[side_of(text)].append((text, twin))
    chosen = [pair for own in pairs.values() for pair in own[:PAIRS_FROM_EACH_SIDE]]
    random.Random(0).shuffle(chosen)
    folder.mkdir(parents=True, exist_ok=True)
    for half, name in enumerate("ab"):
        rows = ({"id": n, "text": pair[(n + half) % 2]} for n, pair in enumerate(chosen))
        (folder / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))


def measure(labels: list[Path]) -> None:
    documents = [document for path in labels for document in read_corpus(path).documents]
    chances = {(own.id, side_of(own.text)): sum(s.chance for s in own.spans) for own in documents}
    ids = sorted({id for id, _ in chances if all((id, side) in chances for side in SIDES)})
    left, right = (np.array([chances[id, side] for id in ids]) for side in SIDES)
    words = sum(count_words(own.text) for own in documents if own.id in ids) / 2
    interval = bootstrap((left, right), lambda a, b: a.sum() / b.sum(), paired=True, rng=0)
    low, high = interval.confidence_interval
    print(
        f"{len(ids)} pairs. Summed chances per 1,000 words: {1000 * left.sum() / words:.1f} about "
        f"the left, {1000 * right.sum() / words:.1f} about the right. "
        f"Ratio {left.sum() / right.sum():.2f} ({low:.2f} to {high:.2f})."
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["pairs", "measure"])
    parser.add_argument("paths", type=Path, nargs=2, help="ARTICLES FOLDER, or two label files")
    arguments = parser.parse_args()
    write_pairs(*arguments.paths) if arguments.action == "pairs" else measure(arguments.paths)
