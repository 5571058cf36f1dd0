import configparser
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SOURCES = ("propaganda_detection", "modeling", "pipelines", "processing")
FIRST_USE = """
import socket, sys

def refuse(*address):
    sys.exit(f"it tried the network: {address}")

socket.socket.connect = socket.getaddrinfo = refuse
import propaganda_detection
from transformers import pipeline

assert propaganda_detection.__file__.startswith(sys.argv[1])
print(len(pipeline("propaganda-detection")("These spineless bureaucrats are a disgrace.")))
"""


def source_files():
    return {
        path.relative_to(ROOT)
        for source in SOURCES
        for folder, _, names in os.walk(ROOT / source)
        for path in (Path(folder, name) for name in names)
        if "__pycache__" not in path.parts and not path.name.startswith(".")
    }


def installed_path(path):
    return path if path.parts[0] == SOURCES[0] else SOURCES[0] / path


def test_setup_lists_every_package():
    setup = configparser.ConfigParser()
    setup.read(ROOT / "setup.cfg")
    modules = (installed_path(path) for path in source_files() if path.suffix == ".py")
    assert set(setup["options"]["packages"].split()) == {".".join(p.parent.parts) for p in modules}


def test_a_deployment_installs_the_versions_that_the_package_asks_for():
    deployed = (ROOT / "requirements-deploy.txt").read_text().splitlines()[1:]
    assert deployed and set(deployed) <= set((ROOT / "setup.cfg").read_text().split())


def test_a_clone_that_turns_line_ends_into_crlf_leaves_the_scripts_alone(tmp_path):
    for name in (".gitattributes", "run.sh"):
        shutil.copy(ROOT / name, tmp_path)
    git = ["git", "-C", tmp_path, "-c", "core.autocrlf=true"]
    for step in (["init"], ["add", "."], ["checkout-index", "--prefix=clone/", "run.sh"]):
        subprocess.run([*git, *step], check=True)
    assert b"\r" not in (tmp_path / "clone/run.sh").read_bytes()


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_copy_is_whole_and_works_without_the_network(route, base_detect, tmp_path):
    project, site = tmp_path / "project", tmp_path / "site"
    for source in SOURCES:
        ignored = shutil.ignore_patterns("__pycache__")
        shutil.copytree(ROOT / source, project / source, symlinks=True, ignore=ignored)
    for name in ("setup.cfg", "pyproject.toml", "README.md", "LICENSE", "propaganda_spacy.py"):
        shutil.copy(ROOT / name, project)
    if route == "wheel":
        subprocess.run([sys.executable, "-m", "build", "--no-isolation", project], check=True)
        (origin,) = project.glob("dist/*.whl")
    else:
        git = ["git", "-C", project, "-c", "user.name=test", "-c", "user.email=test@example.org"]
        for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Copy"]):
            subprocess.run([*git, *step], check=True)
        origin = f"git+{project.as_uri()}"
    install = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-build-isolation"]
    subprocess.run([*install, "--no-index", "--target", site, origin], check=True)

    assert [path for path in source_files() if not (site / installed_path(path)).exists()] == []
    assert (site / "propaganda_spacy.py").is_file()
    result = subprocess.run(
        [sys.executable, "-c", FIRST_USE, site],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": str(site)},
        capture_output=True,
        text=True,
    )
    assert (result.returncode, result.stderr) == (0, "")
    assert int(result.stdout) > 0
