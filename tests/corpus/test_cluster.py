"""`--ray`, on a real cluster of two nodes on loopback."""

import ipaddress
import os
import secrets
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from tests import tiny
from tests.corpus.command import read_lines, write_csv

ARTICLES = 3000  # Six batches.
TWO_NODES = """
import pathlib, signal
from ray.cluster_utils import Cluster

home, cluster = pathlib.Path.home(), Cluster()
node = dict(num_cpus=1, num_gpus=0, object_store_memory=10**8, node_ip_address="127.0.0.1")
cluster.add_node(**node, include_dashboard=False)
cluster.add_node(**node)
(home / "address.partial").write_text(cluster.address)
(home / "address.partial").rename(home / "address")
signal.pause()
"""


def wait_for(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


class Cluster:
    def __init__(self, home):
        # Without this file, Ray asks cloud metadata services where it is, even with statistics off.
        (home / "ray_bootstrap_config.yaml").write_text("{}")
        self.environment = os.environ | {
            "HOME": str(home),
            "RAY_TMPDIR": str(home),
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # On any system, this means loopback only.
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": secrets.token_hex(32),
        }
        command = [sys.executable, "-c", TWO_NODES]
        self.home, self.starter = home, psutil.Popen(command, env=self.environment)
        self.runs = []

    def ask_processes(self, question):
        answers = {}
        for process in self.starter.children(recursive=True) if self.is_running() else ():
            with suppress(psutil.NoSuchProcess):
                answers[process] = question(process)
        return answers

    def is_running(self):
        return self.starter.poll() is None

    def workers(self):
        titles = self.ask_processes(lambda process: " ".join(process.cmdline()))
        return [process for process, title in titles.items() if "Map(_Worker)" in title]

    def detect(self, *arguments):
        command = [sys.executable, "-m", "propaganda_detection", "detect", *map(str, arguments)]
        command += ["--ray", (self.home / "address").read_text()]
        run = subprocess.Popen(command, env=self.environment, stderr=subprocess.PIPE, text=True)
        self.runs.append(run)
        return run

    def stop(self):
        for process in [*self.runs, *self.ask_processes(id), self.starter]:
            with suppress(psutil.NoSuchProcess):
                process.kill()


@pytest.fixture(scope="module")
def cluster():
    # Ray's sockets need a shorter path than pytest's.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        cluster = Cluster(Path(home))
        try:
            wait_for(lambda: Path(home, "address").exists() or not cluster.is_running())
            assert cluster.is_running()
            yield cluster
        finally:
            cluster.stop()


def test_rows_equal_a_local_runs_when_a_worker_is_killed(
    cluster, tiny_model, propaganda, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    rows = [(article.id, "Post", article.text) for article in tiny.documents(ARTICLES, seed=1)]
    write_csv("in.csv", [("id", "outlet", "text"), *rows[:9], ("short",), *rows[9:]])
    options = ["in.csv", "--model", os.path.relpath(tiny_model), "--keep", "outlet", "--output"]
    run = cluster.detect(*options, "ray.jsonl")
    journal = Path("ray.jsonl.partial/results.jsonl")
    wait_for(lambda: (journal.exists() and journal.stat().st_size) or run.poll() is not None)
    workers = cluster.workers()
    assert len({worker.ppid() for worker in workers}) == 2, run.communicate()[1]
    listening = cluster.ask_processes(lambda process: process.net_connections("tcp"))
    workers[0].kill()
    assert len(read_lines(journal)) < ARTICLES
    messages = run.communicate()[1]

    assert run.returncode == propaganda("detect", *options, "local.jsonl")[0] == 3, messages
    assert Path("ray.jsonl").read_bytes() == Path("local.jsonl").read_bytes()
    assert sum(len(row["spans"]) for row in read_lines("ray.jsonl")) > ARTICLES
    hosts = {item.laddr.ip for items in listening.values() for item in items}
    assert {ipaddress.ip_address(h.removeprefix("::ffff:")).is_loopback for h in hosts} == {True}


def test_a_workers_error_is_one_line(cluster, tmp_path):
    (tmp_path / "a.txt").write_text("A text.")
    run = cluster.detect(tmp_path / "a.txt", "--model", tmp_path, "--output", tmp_path / "o.jsonl")
    message = run.communicate()[1]
    assert (run.returncode, message.count("\n")) == (1, 1), message
    assert "config.json is missing" in message


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--ray auto", "--ray needs --output"),
        ("--output o.jsonl --ray local", "a running cluster"),
        ("--output o.jsonl --ray-cpus 2", "goes with --ray"),
        ("--output o.jsonl --ray auto --ray-cpus 0", "positive"),
    ],
)
def test_options_that_cannot_work_are_refused(detect, options, cause):
    Path("a.txt").write_text("A text.")
    assert cause in detect.refusal(f"a.txt {options}")
