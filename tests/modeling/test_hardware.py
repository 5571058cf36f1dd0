"""A GPU that cannot run the model, and a container with few of its host's cores."""

import builtins
import io
import os

import pytest
import torch
from transformers.pipelines import base

from propaganda_detection import InputError, pipeline
from propaganda_detection.modeling.predictors import choice
from propaganda_detection.modeling.predictors.pytorch import TorchPredictor
from propaganda_detection.pipelines.detection import loading
from tests import tiny

TEXT = tiny.documents(1, seed=3)[0].text
FALLBACK = r"the GPU cannot run this model \(.+\); going on with the CPU"


@pytest.fixture
def broken_gpu(monkeypatch):
    if torch.cuda.is_available():
        pytest.skip("this GPU works")
    monkeypatch.setattr(choice, "has_gpu", lambda: True)
    monkeypatch.setattr(base, "is_torch_cuda_available", lambda: True)


@pytest.mark.parametrize(
    ("load", "refusal"),
    [
        (loading.load_chain, InputError),
        (
            lambda model, **own: pipeline("propaganda-detection", str(model), **own),
            (RuntimeError, AssertionError),
        ),
    ],
    ids=["commands", "pipeline"],
)
def test_only_a_gpu_that_was_named_stops_a_run(load, refusal, tiny_model, tiny_chain, broken_gpu):
    with pytest.warns(UserWarning, match=FALLBACK):
        assert load(tiny_model)(TEXT) == tiny_chain(TEXT) != []
    with pytest.raises(refusal):
        load(tiny_model, device="cuda")


def test_a_gpu_that_holds_the_weights_but_no_batch_gives_way(
    tiny_model, tiny_chain, broken_gpu, monkeypatch
):
    load_model, run_batch, devices = loading._load_model, TorchPredictor.run_batch, []

    def on_cpu(folder, device, dtype):
        devices.append(device)
        return load_model(folder, "cpu", dtype)

    def short_of_memory(self, members, rows):
        if devices[-1] == "cuda" and len(rows) >= 16:
            raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2 GiB.")
        return run_batch(self, members, rows)

    monkeypatch.setattr(loading, "_load_model", on_cpu)
    monkeypatch.setattr(TorchPredictor, "run_batch", short_of_memory)
    with pytest.warns(UserWarning, match=r"\(CUDA out of memory\)"):
        assert loading.load_chain(tiny_model)(TEXT) == tiny_chain(TEXT)
    assert devices == ["cuda", "cpu"]


@pytest.mark.skipif(not hasattr(os, "sched_getaffinity"), reason="needs Linux")
def test_threads_follow_a_containers_quota(tiny_model, monkeypatch):
    quota, exists, opened, chosen = "/sys/fs/cgroup/cpu.max", os.path.exists, open, []

    def with_quota(file, *rest, **options):
        return io.StringIO("300000 100000") if file == quota else opened(file, *rest, **options)

    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(64)))
    monkeypatch.setattr(os.path, "exists", lambda path: path == quota or exists(path))
    monkeypatch.setattr(builtins, "open", with_quota)
    monkeypatch.setattr(torch, "get_num_threads", lambda: 64)
    monkeypatch.setattr(torch, "set_num_threads", chosen.append)
    loading.load_chain(tiny_model, device="cpu", dtype="float32")
    assert (choice.default_threads(), chosen) == (3, [3])
