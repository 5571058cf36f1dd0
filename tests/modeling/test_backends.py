import copy
import errno
import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from propaganda_detection import pipeline
from propaganda_detection.modeling.backends import choice, int8, int8_graph
from tests import tiny

TEXTS = [article.text for article in tiny.documents(6, seed=3)]


@pytest.fixture
def load(tiny_model, tmp_path, monkeypatch):
    """Loads the tiny model as a wide one would be, with an empty cache."""
    monkeypatch.setattr(choice, "NARROWEST_ACCELERATED", 0)
    monkeypatch.setattr(int8, "cached_assets_path", lambda *_: tmp_path)

    def run(model=tiny_model, **options):
        return pipeline("propaganda-detection", model=str(model), device="cpu", **options)

    return run


@pytest.fixture
def exports(monkeypatch):
    calls, export = [], int8.export_layers

    def counted(*arguments):
        calls.append(arguments)
        time.sleep(0.05)  # Long enough for a rival to arrive.
        return export(*arguments)

    monkeypatch.setattr(int8, "export_layers", counted)
    return calls


def spans(results):
    return [[(s["start"], s["end"], s["entity_group"]) for s in result] for result in results]


@pytest.mark.parametrize(
    ("has_onnx", "has_bf16", "options", "expected"),
    [
        (True, True, {}, "onnx-int8"),
        (False, True, {}, "torch-autocast-bfloat16"),
        (False, False, {}, "torch-float32"),
        (True, True, {"dtype": "float32"}, "torch-float32"),
        (True, True, {"model_kwargs": {"dtype": torch.float32}}, "torch-float32"),
        (True, True, {"dtype": "bfloat16"}, "torch-bfloat16"),
    ],
)
def test_the_fastest_back_end_is_chosen_unless_a_dtype_is_named(
    load, tiny_detect, monkeypatch, has_onnx, has_bf16, options, expected
):
    monkeypatch.setattr(choice, "find_spec", lambda name: has_onnx)
    monkeypatch.setattr(choice, "has_fast_bf16", lambda device: has_bf16)
    detect = load(**options)
    assert detect.backend == expected
    assert spans(detect(TEXTS)) == spans(tiny_detect(TEXTS)) != [[]] * len(TEXTS)


def test_int8_states_are_near_the_exact_ones(load):
    member = load().model.members["si-1"]
    states, mask = torch.randn(2, 9, 32), torch.tensor([[1] * 9, [1] * 4 + [0] * 5])
    with torch.no_grad():
        for weights in member.roberta.encoder.parameters():
            weights.normal_(std=0.2)  # So that no part of a layer is too small to matter.
        exact = member.run_layers(member.upper_layers, states, mask)[mask.bool()]
    found = int8.Int8Backend().run(member, member.upper_layers, states, mask)[mask.bool()]
    assert 0 < (found - exact).std() < 0.02 * exact.std()


def test_int8_states_do_not_depend_on_the_batch(load):
    member, backend = load().model.members["si-1"], int8.Int8Backend()
    states, mask = torch.randn(2, 9, 32), torch.tensor([[1] * 9, [1] * 4 + [0] * 5])
    states[0] *= 50
    together = backend.run(member, member.upper_layers, states, mask)[1:, :4]
    alone = backend.run(member, member.upper_layers, states[1:, :4], mask[1:, :4])
    assert torch.equal(together, alone)


def test_racing_pipelines_export_each_member_once(load, exports, tmp_path):
    detectors = [load() for _ in range(3)]
    with ThreadPoolExecutor(3) as threads:
        first, *others = threads.map(lambda detect: detect(TEXTS), detectors)
    assert others == [first, first]
    assert len(exports) == len(list(tmp_path.glob("*.onnx"))) == 4


def test_processors_with_and_without_vnni_share_no_export(load, tmp_path, monkeypatch):
    for has_vnni in (False, True):
        monkeypatch.setattr(torch.cpu, "get_capabilities", {"avx_vnni": has_vnni}.copy)
        load()(TEXTS)
    assert len(list(tmp_path.glob("*.onnx"))) == 8


def test_without_vnni_weights_use_the_range_that_cannot_saturate(monkeypatch):
    monkeypatch.setattr(torch.cpu, "get_capabilities", dict)
    weight = torch.randn(200, 64, generator=torch.Generator().manual_seed(0))
    weight[0], weight[1, 5] = -1, 100  # The worst case, and a lone outlier.
    levels, steps = int8_graph.quantize(weight)
    assert 255 * (levels[1:].int() + levels[:-1].int()).abs().max() < 2**15
    assert levels[5, 1] > 120
    assert ((levels * steps - weight.T).abs() <= 0.501 * steps).all()


def test_a_cut_export_is_made_again(load, exports, tmp_path):
    expected = load()(TEXTS)
    path = next(tmp_path.glob("*.onnx"))
    path.write_bytes(path.read_bytes()[:1000])
    assert load()(TEXTS) == expected
    assert len(exports) == 5


def test_a_cache_that_cannot_be_written_changes_no_result(load, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EROFS, "Read-only file system")

    expected = load()(TEXTS)
    monkeypatch.setattr(int8, "cached_assets_path", refuse)
    assert load()(TEXTS) == expected


def test_a_used_pipeline_can_be_copied_and_saves_exact_weights(load, tiny_model, tmp_path):
    detect = load()
    assert detect(TEXTS) == copy.deepcopy(detect)(TEXTS)
    detect.save_pretrained(tmp_path / "copy")
    torch.testing.assert_close(
        tiny.weights(tmp_path / "copy"), tiny.weights(tiny_model), rtol=0, atol=0
    )


def test_onnx_runtimes_telemetry_is_off():
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
