"""Peak memory of `propaganda detect --output`, for corpora of several sizes.

Each size runs in a process of its own. This script imports nothing heavy, since a child's peak
starts at its parent's size.
"""

import argparse
import gzip
import json
import os
import sys
import tempfile
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from pathlib import Path

_COMMAND = (sys.executable, "-m", "propaganda_detection")
_SAMPLE = Path(__file__).parents[1] / "propaganda_detection" / "sample.txt"


def main(argv: Sequence[str] | None = None, command: Sequence[str] = _COMMAND) -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument(
        "--source", type=Path, help="JSON Lines with `text`, maybe gzipped (the sample article)"
    )
    parser.add_argument(
        "--articles", type=int, nargs="+", default=[300, 3000], metavar="N", help="(300 3000)"
    )
    parser.add_argument("--words", type=int, metavar="N", help="at most, per article (all)")
    parser.add_argument("--model", default="base", help="(base)")
    arguments = parser.parse_args(argv)

    print("| Articles | Words | Peak memory, MB |\n|---|---|---|", flush=True)
    for count in arguments.articles:
        with tempfile.TemporaryDirectory() as folder:
            corpus, output = Path(folder, "corpus.jsonl"), Path(folder, "spans.jsonl")
            words = _write_corpus(corpus, arguments.source, count, arguments.words)
            options = ["--output", str(output), "--model", arguments.model]
            peak = _peak_bytes([*command, "detect", str(corpus), *options])
        print(f"| {count:,} | {words:,} | {peak / 1e6:,.0f} |", flush=True)


def _write_corpus(path: Path, source: Path | None, count: int, cap: int | None) -> int:
    total = 0
    with path.open("w", encoding="utf-8") as file:
        for text in islice(_texts(source), count):
            words = text.split()[:cap]
            total += len(words)
            print(json.dumps({"text": " ".join(words) if cap else text}), file=file)
    return total


def _texts(source: Path | None) -> Iterator[str]:
    """The source's texts, over and over."""
    if source is None:
        yield from cycle([_SAMPLE.read_text(encoding="utf-8")])
        return
    while True:
        opener = gzip.open if source.suffix == ".gz" else open
        with opener(source, "rt", encoding="utf-8") as lines:
            yield json.loads(lines.readline())["text"]  # An empty file must fail, not loop.
            yield from (json.loads(line)["text"] for line in lines)


def _peak_bytes(command: Sequence[str]) -> int:
    _, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ), 0)
    if status:
        sys.exit(f"the run failed with status {os.waitstatus_to_exitcode(status)}")
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)


if __name__ == "__main__":
    main()
