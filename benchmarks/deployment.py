"""Export a model, install the package without torch, and compare its results there and here.

It fails if they differ, or if anything there opens a socket. CI runs it.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
SAMPLE = ROOT / "propaganda_detection/sample.txt"
DEPLOYED = """
import json, os, sys
from importlib.util import find_spec

def refuse_sockets(event, arguments):
    if event.startswith("socket."):
        print("it tried the network:", event, arguments, file=sys.stderr, flush=True)
        os._exit(1)

sys.addaudithook(refuse_sockets)
assert not any(map(find_spec, ("torch", "transformers")))
from propaganda_detection import load

print(json.dumps(load("model")(open(sys.argv[1], encoding="utf-8").read())))
"""


def megabytes(folder: Path) -> float:
    files = (Path(root, name) for root, _, names in os.walk(folder) for name in names)
    return sum(file.lstat().st_size for file in files) / 1e6


def install(folder: Path) -> Path:
    """As docs/deploy.md says, but from a copy, since a build leaves files in its source."""
    source, python = folder / "source", folder / "venv/bin/python"
    for name in ("propaganda_detection", "modeling", "pipelines", "processing"):
        shutil.copytree(ROOT / name, source / name, symlinks=True)
    for file in filter(Path.is_file, ROOT.iterdir()):
        shutil.copy(file, source)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder / "venv"], check=True)
    pip = [sys.executable, "-m", "pip", "--python", python, "install", "--quiet", "--no-compile"]
    subprocess.run([*pip, "-r", source / "requirements-deploy.txt"], check=True)
    subprocess.run([*pip, "--no-deps", source], check=True)
    return python


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--model", default="fast")
    model = parser.parse_args().model
    command = [sys.executable, "-m", "propaganda_detection"]
    detect = ["detect", SAMPLE, "--json", "--device", "cpu", "--model"]
    expected = json.loads(subprocess.check_output([*command, *detect, model]))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        subprocess.run([*command, "export", "--model", model, folder / "model"], check=True)
        os.environ.pop("PYTHONPATH", None)
        python = install(folder)
        print(f"The environment takes {megabytes(folder / 'venv'):,.0f} MB.")
        (home := folder / "home").mkdir()

        def there(*arguments: object) -> object:
            line = list(map(str, arguments))
            return json.loads(subprocess.check_output(line, cwd=folder, env={"HOME": str(home)}))

        found = {
            "load": there(python, "-c", DEPLOYED, SAMPLE),
            "the command": there(python.with_name("propaganda"), *detect, "model"),
        }
        if written := list(home.iterdir()):
            sys.exit(f"it wrote to {written[0]}")
    if wrong := [way for way, spans in found.items() if not spans or spans != expected]:
        sys.exit(f"{wrong[0]} gave {found[wrong[0]]}, not {expected}")
    print(f"Both ways give the same {len(expected)} spans, with the same scores.")


if __name__ == "__main__":
    main()
