import io
import subprocess
import sys
from types import SimpleNamespace

import pytest

from propaganda_detection.cli import main


@pytest.mark.parametrize("command", [[], ["train"]])
def test_help_loads_no_heavy_library(command):
    python = [sys.executable, "-X", "importtime", "-m", "propaganda_detection"]
    result = subprocess.run([*python, *command, "--help"], capture_output=True, text=True)
    imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert result.stdout.startswith("usage: propaganda")
    assert "argparse" in imported
    assert not imported & {"torch", "transformers", "datasets", "sklearn", "nltk", "pyarrow"}


def test_an_unknown_command_gets_one_line(propaganda):
    status, out, err = propaganda("guess")
    assert (status, out, len(err.splitlines())) == (2, "", 1)


@pytest.fixture
def probe(monkeypatch):
    """A subcommand that prints its options."""

    def add_arguments(parser):
        parser.add_argument_group("group").add_argument("--one", default="default")
        parser.add_argument("--many", nargs="+", default=["default"])

    def run(arguments):
        print(arguments.one, *arguments.many)
        return 0

    command = SimpleNamespace(add_arguments=add_arguments, run=run)
    monkeypatch.setattr(main, "_COMMANDS", ("probe",))
    monkeypatch.setitem(sys.modules, "propaganda_detection.cli.probe", command)


def test_no_repeated_option_is_dropped(propaganda, probe):
    assert propaganda("probe", "--many", "a", "b", "--many", "c")[1] == "default a b c\n"
    assert propaganda("probe", "--one", "a", "--one", "a")[1] == "a default\n"
    status, _, err = propaganda("probe", "--one", "default", "--one", "b")
    assert status == 2 and "--one: given twice" in err


def test_output_survives_an_encoding_that_lacks_its_letters(probe, monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "cp1252", newline=""))
    assert main.main(["probe", "--one", "é", "--many", "я"]) == 0
    assert sys.stdout.buffer.getvalue() == b"\xe9 \\u044f\n"
