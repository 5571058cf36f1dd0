"""The bundled models on texts unlike PTC's: plain prose, comments with fallacies, and headlines.

`encyclopedia.txt` and `headlines.txt` are model-written, and no model learnt from them.
"""

import argparse
import gzip
import json
from pathlib import Path
from string import capwords
from typing import Any

from propaganda_detection import Span
from propaganda_detection.pipelines.detection.chain import Chain
from propaganda_detection.pipelines.detection.loading import load_chain
from propaganda_detection.pipelines.sharing.bundled import BUNDLED_NAMES
from propaganda_detection.processing.scoring.measures import score
from propaganda_detection.processing.text.counting import count_words

THRESHOLD = 0.3
HEADER = ["Model", "Wikinews", "Encyclopedia", "Fallacies named", "Title Case", "Capitals"]


def rows_of(path: Path) -> list[dict[str, Any]]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return list(map(json.loads, lines))


def lines_of(name: str) -> list[str]:
    return Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()


def false_alarms(detect: Chain, texts: list[str]) -> str:
    """Per 1,000 words, outside quotations."""
    spans = sum(map(len, detect(texts, threshold=THRESHOLD, quoted=False)))
    return f"{1000 * spans / sum(map(count_words, texts)):.1f}"


def named(detect: Chain, comments: list[dict[str, Any]]) -> str:
    """How often the comment's technique is among its spans."""
    results = zip(comments, detect([own["text"] for own in comments]), strict=True)
    right = sum(any(s["entity_group"] == own["label"] for s in spans) for own, spans in results)
    return f"{right / len(comments):.0%}"


def agreements(detect: Chain, headlines: list[str]) -> list[str]:
    """FLC in other cases, with the spans of the same words as a sentence for the gold."""
    plain, *recased = (
        [[Span(s["start"], s["end"], s["entity_group"]) for s in own] for own in detect(texts)]
        for texts in (headlines, [*map(capwords, headlines)], [*map(str.upper, headlines)])
    )
    return [f"{100 * score('flc', zip(plain, own, strict=True))['f1']:.0f}" for own in recased]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("checks", type=Path, help="a folder with wikinews and reddit-fallacies")
    parser.add_argument("--models", nargs="+", default=BUNDLED_NAMES)
    arguments = parser.parse_args()

    reports = [row["text"] for row in rows_of(arguments.checks / "wikinews.jsonl.gz")]
    comments = rows_of(arguments.checks / "reddit-fallacies.jsonl.gz")
    print(f"| {' | '.join(HEADER)} |\n{'|---' * len(HEADER)}|")
    for name in arguments.models:
        detect = load_chain(name)
        cells = [false_alarms(detect, own) for own in (reports, lines_of("encyclopedia.txt"))]
        cells += [named(detect, comments), *agreements(detect, lines_of("headlines.txt"))]
        print(f"| `{name}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
