"""`propaganda serve` under many clients at once: errors, mixed-up answers, speed and memory."""

import argparse
import re
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib.resources import files

import httpx2
import psutil

MAX_MEMORY_GROWTH = 1.1

Spans = list[tuple[int, int, str, str]]


@dataclass
class Record:
    """What one client saw."""

    seconds: list[float] = field(default_factory=list)
    errors: int = 0
    wrong: int = 0


@contextmanager
def serving(model: str) -> Iterator[tuple[str, psutil.Process]]:
    command = [sys.executable, "-m", "propaganda_detection", "serve", "--port=0", "--model", model]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            for line in server.stderr:
                if address := re.match(r"Open (http://\S+)", line):
                    break
                sys.stderr.write(line)
            else:
                sys.exit("the server did not start")
            threading.Thread(target=sys.stderr.writelines, args=[server.stderr]).start()
            yield address[1], psutil.Process(server.pid)
        finally:
            server.terminate()
            server.wait()


def texts_for(clients: int) -> list[str]:
    """No two have their spans at the same offsets, so a mixed-up answer cannot pass."""
    sample = files("propaganda_detection").joinpath("sample.txt").read_text(encoding="utf-8")
    paragraph = sample.split("\n\n")[2]
    return ["\n" * number + f"Letter {number}. {paragraph}" for number in range(clients)]


def ask(client: httpx2.Client, text: str) -> Spans:
    found = client.post("/", json={"inputs": text}).raise_for_status().json()
    return [(span["start"], span["end"], span["word"], span["entity_group"]) for span in found]


def keep_asking(client: httpx2.Client, text: str, expected: Spans, deadline: float) -> Record:
    record = Record()
    while (start := time.perf_counter()) < deadline:
        try:
            record.wrong += ask(client, text) != expected
        except httpx2.HTTPError:
            record.errors += 1
        record.seconds.append(time.perf_counter() - start)
    return record


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="base")
    parser.add_argument("--clients", type=int, default=20)
    parser.add_argument("--seconds", type=float, default=45)
    arguments = parser.parse_args()
    texts, health, memory, alone, expected = texts_for(arguments.clients), [], [], [], []

    with (
        serving(arguments.model) as (url, server),
        httpx2.Client(base_url=url, timeout=300, trust_env=False) as client,
        ThreadPoolExecutor(arguments.clients) as pool,
    ):
        for text in texts:
            start = time.perf_counter()
            expected.append(ask(client, text))
            alone.append(time.perf_counter() - start)
        if not all(expected):
            sys.exit("the model finds nothing in a text, so a mixed-up answer would not show")
        began = time.perf_counter()
        running = [
            pool.submit(keep_asking, client, *pair, began + arguments.seconds)
            for pair in zip(texts, expected, strict=True)
        ]
        while wait(running, timeout=0.25).not_done:
            start = time.perf_counter()
            client.get("/health").raise_for_status()
            health.append(time.perf_counter() - start)
            memory.append(server.memory_info().rss / 1e6)
        elapsed = time.perf_counter() - began

    records = [future.result() for future in running]
    seconds = [value for record in records for value in record.seconds]
    errors, wrong = sum(r.errors for r in records), sum(r.wrong for r in records)
    third = len(memory) // 3
    peaks = [max(memory[:third]), max(memory[third:-third]), max(memory[-third:])]
    rows = {
        "Requests": f"{len(seconds):,} ({len(seconds) / elapsed:.1f} a second)",
        "Errors": errors,
        "Answers that differ from the same request sent alone": wrong,
        "Median answer, one client": f"{statistics.median(alone):.2f} s",
        f"Median answer, {len(texts)} clients": f"{statistics.median(seconds):.2f} s",
        "Slowest `/health`": f"{max(health):.2f} s",
        "Peak memory in each third of the run": ", ".join(f"{peak:,.0f} MB" for peak in peaks),
    }
    print(f"Each text has {len(texts[0].split())} words.\n\n| Measure | Result |\n|---|---|")
    for name, value in rows.items():
        print(f"| {name} | {value} |")
    if errors or wrong:
        sys.exit("some requests failed or got a wrong answer")
    if peaks[2] > MAX_MEMORY_GROWTH * max(peaks[:2]):
        sys.exit("memory was still growing at the end")


if __name__ == "__main__":
    main()
