"""`propaganda detect` with the fake detector, in this process or in its own."""

import csv
import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from propaganda_detection.cli import detect
from propaganda_detection.cli.main import main
from tests.corpus import fake_detector

FAKE_COMMAND = [sys.executable, fake_detector.__file__]
TEXTS = {
    "007": "He is a liar, and “evil” too.",
    "1e5": "Nothing here.",
    "c": 'She said "really";\r\n💩 liar',
}


@dataclass
class Outcome:
    status: int
    out: str
    err: str


class Command:
    """Runs in `folder`. `detector` can be swapped between calls."""

    def __init__(self, folder, monkeypatch, capsys):
        self.detector, self.loads, self._capsys = fake_detector.FakeDetector(), 0, capsys
        monkeypatch.chdir(folder)
        monkeypatch.setattr(detect, "load_detector", self._load)

    def __call__(self, line, status=0):
        try:
            actual = main(["detect", *line.split()])
        except SystemExit as usage_error:
            actual = usage_error.code
        outcome = Outcome(actual, *self._capsys.readouterr())
        assert outcome.status == status, outcome.err
        return outcome

    def refusal(self, line, status=1):
        """The one line that a failing command prints."""
        outcome = self(line, status)
        assert (outcome.out, outcome.err.count("\n")) == ("", 1), outcome.err
        return outcome.err

    def _load(self, arguments, quantization):
        self.loads, self.dtype, self.quantization = self.loads + 1, arguments.dtype, quantization
        return self.detector


def in_process_of_its_own(line, *, before=None, input=None, **environment):
    return subprocess.run(
        [*FAKE_COMMAND, "detect", *line.split()],
        env=os.environ | environment,
        preexec_fn=before,
        input=input,
        capture_output=True,
        encoding="utf-8",
    )


def write_csv(name, rows, *, encoding="utf-8", **dialect):
    with Path(name).open("w", encoding=encoding, newline="") as file:
        csv.writer(file, **dialect).writerows(rows)


def write_news(name="news.csv"):
    rows = zip(TEXTS, ["Post", "Herald", "Post"], TEXTS.values(), strict=True)
    write_csv(name, [("id", "outlet", "text"), *rows])


def read_csv(name):
    with Path(name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def read_lines(name):
    return [json.loads(line) for line in Path(name).read_bytes().splitlines()]


def files():
    return sorted(path.name for path in Path().iterdir())
