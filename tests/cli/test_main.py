import subprocess
import sys

import pytest


@pytest.mark.parametrize("command", [[], ["detect"], ["train"]])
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
