"""Training and detection on a GPU, against the CPU. These need CUDA, so CI skips them."""

import json

import pytest
import torch

from propaganda_detection import evaluate, pipeline, train
from propaganda_detection.modeling.predictors import choice
from tests import tiny

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
ARTICLES = tiny.documents(6, seed=3)
TEXTS = [article.text for article in ARTICLES]
ON_GPU = {"use_cpu": False, "bf16": True}
BY_TECHNIQUE = {"decoder.decoding": "techniques", "max_steps": 200}


@pytest.fixture(scope="module", params=[{}, tiny.SINGLE_PASS | BY_TECHNIQUE], ids=["crf", "single"])
def model(request, tiny_recipe, tmp_path_factory):
    torch.cuda.reset_peak_memory_stats()
    before, folder = torch.cuda.memory_allocated(), tmp_path_factory.mktemp("gpu")
    train(tiny.documents(), folder, recipe=tiny_recipe, settings=ON_GPU | request.param)
    assert torch.cuda.max_memory_allocated() > before
    return str(folder)


def test_a_model_trained_on_the_gpu_has_learnt(model):
    assert evaluate(model, ARTICLES)["flc"]["f1"] > 0.9


@pytest.mark.parametrize(
    ("dtype", "backend", "tolerance"),
    [
        ("float32", "torch-float32", 1e-3),
        (None, "torch-autocast-bfloat16", 0.03),
        ("bfloat16", "torch-bfloat16", 0.03),
        ("float16", "torch-float16", 0.03),
    ],
)
def test_it_gives_the_cpus_results(model, dtype, backend, tolerance, monkeypatch):
    monkeypatch.setattr(choice, "NARROWEST_ACCELERATED", 0)
    exact = pipeline("propaganda-detection", model=model, device="cpu", dtype="float32")
    detect = pipeline("propaganda-detection", model=model, **{"dtype": dtype} if dtype else {})
    assert (detect.model.device.type, detect.backend) == ("cuda", backend)
    inputs = [*TEXTS, "", {"text": TEXTS[0], "spans": ARTICLES[0].spans}]
    for result, expected in zip(detect(inputs), exact(inputs), strict=True):
        assert result == [s | {"score": pytest.approx(s["score"], abs=tolerance)} for s in expected]


def test_the_command_takes_the_gpu(model, propaganda, tmp_path, monkeypatch):
    monkeypatch.setattr(choice, "NARROWEST_ACCELERATED", 0)
    data = tiny.write_jsonl(tmp_path / "data.jsonl", ARTICLES)
    status, out, _ = propaganda("evaluate", "--model", model, "--data", data, "--json")
    assert (status, json.loads(out)["backend"]) == (0, "torch-autocast-bfloat16")
