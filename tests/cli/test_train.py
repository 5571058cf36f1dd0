import hashlib
import io
import json
import os
import socket
import subprocess
import sys
import tarfile
import threading
import time
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
import torch

from tests import tiny

ONE_THREAD = {**os.environ, "OMP_NUM_THREADS": "1"}
# Runs the command, and notes each file that the process writes in the output folder.
# The first run dies as it starts its twelfth step's checkpoint.
WATCHED_COMMAND = """
import os, sys
from propaganda_detection.cli.main import main

output = sys.argv[sys.argv.index("--output") + 1]
path = f"{output}.writes-{os.environ['RANK']}"
is_first_run = not os.path.exists(path)
log = open(path, "w", buffering=1)

def note(event, details):
    writes = event == "os.rename" or (event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR))
    if writes and str(details[0]).startswith(output + os.sep):
        print(details[event == "os.rename"], file=log)
        if is_first_run and "checkpoint-12" in str(details[0]):
            os._exit(1)

sys.addaudithook(note)
sys.exit(main())
"""


def test_flags_override_the_recipe_and_progress_stays_off_standard_output(
    propaganda, tiny_data, tiny_recipe, tmp_path
):
    flags = [
        "--seed",
        3,
        "--set",
        "max_steps=2",
        "--set",
        "tc.weight_decay=0.5",
        "--set",
        "optim=sgd",
    ]
    status, out, err = propaganda(
        "train", "--data", tiny_data, "--output", tmp_path, "--recipe", tiny_recipe, *flags
    )
    assert (status, out) == (0, "")
    assert "Read 20 articles, 60 spans, 3 labels" in err
    assert "Step tc-length (4 of 4)" in err
    assert "No scores, since too few spans" in err and "FLC" not in err
    assert "F1" not in (tmp_path / "README.md").read_text(encoding="utf-8")
    recipe = json.loads((tmp_path / "run.json").read_text())["recipe"]
    assert recipe["seed"] == 3
    assert recipe["steps"][-1]["arguments"] == {"max_steps": 2, "optim": "sgd", "weight_decay": 0.5}


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--data", "nowhere"], "nowhere does not exist"),
        (["--recipe", "grand"], "neither a file nor one of"),
        (["--set", "epochs"], "not KEY=VALUE"),
        (["--only", "si-9"], "no member is called si-9"),
        (["--private"], "goes with --push-to-hub"),
    ],
)
def test_a_mistake_gets_one_line(propaganda, tiny_data, tiny_recipe, tmp_path, flags, message):
    options = {"--data": tiny_data, "--output": tmp_path, "--recipe": tiny_recipe}
    others = [part for option in options.items() if option[0] != flags[0] for part in option]
    status, _, err = propaganda("train", *others, *flags)
    assert status != 0
    assert message in err.splitlines()[-1]


def test_it_downloads_checks_and_trains_on_the_archive(propaganda, tiny_recipe, tmp_path):
    source = tiny.write_ptc(tmp_path / "src", "train", tiny.documents(), "train-task2-TC.labels")
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w:gz") as files:
        files.add(source, "datasets")
    (tmp_path / "ptc.tgz").write_bytes(archive.getvalue())
    command = ["train", "--data", tmp_path / "ptc", "--output", tmp_path / "run"]
    command += ["--recipe", tiny_recipe, "--set", "max_steps=1", "--download-ptc"]
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        command.append(f"http://127.0.0.1:{server.server_port}/ptc.tgz")
        refused = propaganda(*command)
        accepted = propaganda(*command, "--checksum", hashlib.md5(archive.getvalue()).hexdigest())
        server.shutdown()
    assert refused[0] == 1
    assert "checksum" in refused[2]
    assert accepted[0] == 0
    assert (tmp_path / "run/config.json").is_file()


def test_a_killed_run_of_several_steps_resumes_to_the_same_model(
    propaganda, tiny_encoder, tiny_data, tmp_path
):
    recipe = tmp_path / "steps.toml"
    recipe.write_text(
        tiny.recipe(tiny_encoder, folds=2, **{k: tiny.IN_STEPS[k] for k in tiny.SINGLE_PASS})
    )
    labels = tiny.write_jsonl(tmp_path / "news.jsonl", tiny.documents(seed=5))
    command = ["train", "--data", tiny_data, "--labels", labels, "--recipe", recipe]
    command += ["--set", "save_steps=2", "--set", "dropout=0.1", "--output"]
    killed = [sys.executable, "-m", "propaganda_detection", *command, tmp_path / "killed"]
    with subprocess.Popen(killed) as process:
        while not any(tmp_path.glob("killed/work/mixed*/checkpoint-6")) and process.poll() is None:
            time.sleep(0.005)
        process.kill()
    status, _, err = propaganda(*command, tmp_path / "killed")
    assert (process.returncode, status) == (-9, 0)
    assert "Already done: narrowed" in err
    assert propaganda(*command, tmp_path / "whole")[0] == 0
    resumed, whole = (tiny.weights(tmp_path / name) for name in ("killed", "whole"))
    torch.testing.assert_close(resumed, whole, rtol=0, atol=0)


@pytest.mark.skipif(sys.platform != "linux", reason="names the loopback interface")
def test_two_processes_resume_within_an_epoch_to_the_model_of_one_and_only_the_first_writes(
    propaganda, tiny_data, tiny_recipe, tmp_path
):
    (tmp_path / "watched.py").write_text(WATCHED_COMMAND)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = ["train", "--data", tiny_data, "--recipe", tiny_recipe, "--set", "max_steps=12"]
    command += ["--set", "optim=sgd", "--set", "save_steps=4", "--set", "frozen_share=0.0"]
    launcher = [sys.executable, "-m", "accelerate.commands.launch", "--multi_gpu"]
    launcher += ["--num_processes=2", "--main_process_ip=127.0.0.1", f"--main_process_port={port}"]
    halves = ["--output", tmp_path / "two", "--set", "per_device_train_batch_size=8"]
    launch = partial(
        subprocess.run,
        [*launcher, tmp_path / "watched.py", *command, *halves],
        env={**ONE_THREAD, "GLOO_SOCKET_IFNAME": "lo"},
        timeout=600,
    )
    assert launch().returncode != 0
    state = json.loads(
        next(tmp_path.glob("two/work/si-1*/checkpoint-8/trainer_state.json")).read_text()
    )
    assert state["epoch"] > 1
    assert state["epoch"] % 1
    assert launch().returncode == 0
    assert json.loads((tmp_path / "two/config.json").read_text())["training"]["processes"] == 2
    assert "stacker.json" in (tmp_path / "two.writes-0").read_text()
    others = (tmp_path / "two.writes-1").read_text().split()
    assert [path for path in others if not path.endswith("rng_state_1.pth")] == []
    assert propaganda(*command, "--output", tmp_path / "one")[0] == 0
    torch.testing.assert_close(
        tiny.weights(tmp_path / "two"), tiny.weights(tmp_path / "one"), atol=1e-5, rtol=1e-4
    )
