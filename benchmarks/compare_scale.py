"""What `compare` takes on a large made-up run: processor time, memory and the CSV's size.

A tenth of the articles are reprints under another byline, without the last twentieth of the words.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from datetime import date, timedelta
from pathlib import Path

from propaganda_detection.processing.formats.tables.articles import Article
from propaganda_detection.processing.glossary import GLOSSARY
from propaganda_detection.processing.results import Rates, Result
from propaganda_detection.processing.text.sketches import sketch_of

MOST_MEGABYTES, WORDS = 25, 200


def rates_of(own: float) -> Rates:
    each = dict.fromkeys(GLOSSARY, round(own / len(GLOSSARY), 5))
    return {
        "words": WORDS,
        "rate": 3 * own,
        "own_rate": own,
        "quoted_rate": own,
        "techniques": {name: 3 * rate for name, rate in each.items()},
        "own_techniques": each,
        "reported_rate": own,
        "reported_techniques": each,
        "speakers": [],
    }


def write_run(path: Path, size: int, outlets: int) -> None:
    draw, vocabulary = random.Random(0), [f"w{number}" for number in range(5000)]
    words: list[str] = []
    with path.open("w", encoding="utf-8") as file:
        for number in range(size):
            if number % 10 == 9:
                words = [f"By Writer {number}", *words[: -WORDS // 20], "Subscribe now"]
            else:
                words = draw.choices(vocabulary, k=WORDS)
            day = date(2024, 1, 1) + timedelta(draw.randrange(364))
            kept = {"outlet": f"Outlet {draw.randrange(outlets)}", "date": day.isoformat()}
            article = Article(str(number), " ".join(words))
            record = Result(article, [], rates=rates_of(draw.expovariate(0.2))).record(kept)
            file.write(f"{json.dumps(record | {'text_sketch': sketch_of(article.text)})}\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--articles", type=int, default=50_000)
    parser.add_argument("--outlets", type=int, default=500)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        run, table = Path(folder, "run.jsonl"), Path(folder, "rates.csv")
        write_run(run, arguments.articles, arguments.outlets)
        options = ["--group-by", "outlet", "--period", "week", "--output", str(table)]
        command = [sys.executable, "-m", "propaganda_detection", "compare", str(run), *options]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            printed = " ".join(process.stdout.read().split())  # type: ignore[union-attr]
            usage = os.wait4(process.pid, 0)[2]
        megabytes = table.stat().st_size / 1e6
    found, made = printed.partition("another text: ")[2].partition(" ")[0], arguments.articles // 10
    print(f"Reprints found: {found} of {made:,}")
    print(f"Processor time: {usage.ru_utime + usage.ru_stime:.0f} s")
    print(f"Peak memory: {usage.ru_maxrss / 1e3:.0f} MB\nCSV: {megabytes:.0f} MB")
    if megabytes > MOST_MEGABYTES or abs(int(found.replace(",", "")) / made - 1) > 0.01:
        sys.exit("the table is too large, or reprints were miscounted")


if __name__ == "__main__":
    main()
