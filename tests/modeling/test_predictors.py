import copy
import errno
import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file

from propaganda_detection import InputError, pipeline
from propaganda_detection.modeling import kernels
from propaganda_detection.modeling.predictors import cache, choice, quantization
from propaganda_detection.modeling.predictors.int8 import open_session
from propaganda_detection.modeling.predictors.int8_graph import Graph, channel_peaks
from propaganda_detection.modeling.predictors.quantization import FULL, PAIRED
from propaganda_detection.pipelines.detection import loading
from tests import tiny

TEXTS = [article.text for article in tiny.documents(6, seed=3)]
GRAPHS = 8  # A trunk and an upper part for each of four members.


@pytest.fixture(autouse=True)
def exports(tmp_path, monkeypatch):
    """An empty cache, and tiny models that count as wide."""
    monkeypatch.setattr(choice, "NARROWEST_ACCELERATED", 0)
    monkeypatch.setattr(cache, "cache_folder", lambda: tmp_path / "exports")
    return tmp_path / "exports"


@pytest.fixture
def load(tiny_model):
    def run(model=tiny_model, **options):
        return pipeline("propaganda-detection", model=str(model), device="cpu", **options)

    return run


@pytest.fixture
def built(monkeypatch):
    calls, serialized = [], Graph.serialized

    def counted(*arguments):
        calls.append(arguments)
        time.sleep(0.02)  # Long enough for a rival to arrive.
        return serialized(*arguments)

    monkeypatch.setattr(Graph, "serialized", counted)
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
    monkeypatch.setattr(kernels, "has_fast_bf16", lambda device: has_bf16)
    detect = load(**options)
    assert detect.backend == expected
    assert spans(detect(TEXTS)) == spans(tiny_detect(TEXTS)) != [[]] * len(TEXTS)


@pytest.mark.parametrize("model", ["tiny_model", "tiny_student", "tiny_with_curves"])
def test_every_head_gives_in_int8_what_it_gives_in_torch(model, load, request):
    folder = request.getfixturevalue(model)
    inputs = [*TEXTS, "", {"text": TEXTS[0], "spans": [(0, 9), (3, 4), (20, 60)]}]
    exact = load(folder, dtype="float32")(inputs)
    for result, expected in zip(loading.load_chain(folder)(inputs), exact, strict=True):
        assert result == [s | {"score": pytest.approx(s["score"], abs=0.02)} for s in expected]


@torch.no_grad()
def test_int8_layers_hold_planted_outliers(load):
    """Like RoBERTa's: a huge channel in every token, and a huge unit in the first token alone."""
    member = load().model.members["si-1"]
    layer = member.roberta.encoder.layer[0]
    torch.manual_seed(0)
    for weights in layer.parameters():
        weights.normal_(std=0.2)  # So that no part of the layer is too small to matter.
    for norm in (member.roberta.embeddings.LayerNorm, layer.attention.output.LayerNorm):
        norm.weight[:], norm.bias[5] = 1, 0
    member.roberta.embeddings.LayerNorm.bias[5] = 60
    own = layer.attention.self
    for linear in (own.query, own.key, own.value):
        linear.weight[:, 5] /= 60
    states = member.roberta.embeddings(input_ids=torch.randint(5, 200, (1, 30)))
    widened = torch.nn.functional.gelu(torch.randn(1, 30, 64))
    widened[0, 0, 3] = 500

    def error(build, inputs, exact):
        graph = Graph(quantization.choose_quantization(None))
        output = build(graph, graph.input("x", *inputs.shape))
        found = open_session(graph.serialized(output)).run(None, {"x": inputs.numpy()})[0]
        return float(np.std((found - exact.numpy())[:, 1:]) / exact[:, 1:].std())

    peaks, query, narrow = channel_peaks(member)[layer][0], own.query, layer.output.dense
    for linear, inputs, careful in (
        (query, states, lambda graph, x: graph._smoothed(x, peaks, query)),
        (narrow, widened, lambda graph, x: graph._per_token(x, narrow)),
    ):

        def plain(graph, x, linear=linear):
            return graph.product(x, linear.weight, linear.bias)

        exact = linear(inputs)
        assert error(careful, inputs, exact) < 0.03 < 0.06 < error(plain, inputs, exact)
    whole = error(lambda g, x: g.layers(x, [layer], channel_peaks(member)), states, layer(states))
    assert 0 < whole < 0.02


def test_int8_results_do_not_depend_on_the_batch(load):
    detect = load()
    assert detect(TEXTS) == [detect(text) for text in TEXTS]


def test_racing_pipelines_export_each_member_once(load, built, exports):
    detectors = [load() for _ in range(3)]
    with ThreadPoolExecutor(3) as threads:
        first, *others = threads.map(lambda detect: detect(TEXTS), detectors)
    assert others == [first, first]
    assert len(built) == len(list(exports.glob("*.onnx"))) == GRAPHS


def test_after_its_first_use_a_model_is_not_loaded_into_torch(tiny_model, monkeypatch):
    expected = loading.load_chain(tiny_model)(TEXTS)
    monkeypatch.setattr(loading, "_load_model", lambda *_: pytest.fail("it was loaded"))
    assert loading.load_chain(tiny_model)(TEXTS) == expected


def test_one_changed_weight_on_disk_changes_the_scores(tiny_model, tmp_path):
    folder = shutil.copytree(tiny_model, tmp_path / "model")
    before = loading.load_chain(folder)
    path = folder / "members/si-1/model.safetensors"
    weights, times = load_file(path), path.stat()
    weights["roberta.encoder.layer.1.output.dense.weight"][17, 33] = 50
    save_file(weights, path, metadata={"format": "pt"})
    os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))
    after = loading.load_chain(folder)
    assert after.fingerprint != before.fingerprint
    assert after(TEXTS, level="article") != before(TEXTS, level="article")


def test_pruning_a_pipeline_that_is_in_use_changes_its_scores(load):
    from torch.nn.utils import prune

    detect = load()
    before = detect(TEXTS, level="article")
    prune.l1_unstructured(detect.model.members["si-1"].upper_layers[-1].output.dense, "weight", 0.9)
    assert detect(TEXTS, level="article") != before


def test_a_run_keeps_to_its_quantization_or_is_refused(tiny_model, exports, monkeypatch):
    monkeypatch.setattr(quantization, "sums_exactly", lambda: True)
    assert loading.load_chain(tiny_model).quantization == FULL
    assert loading.load_chain(tiny_model, quantization=PAIRED).quantization == PAIRED
    assert len(list(exports.glob("*.onnx"))) == 2 * GRAPHS
    monkeypatch.setattr(quantization, "sums_exactly", lambda: False)
    assert loading.load_chain(tiny_model).quantization == PAIRED
    with pytest.raises(InputError, match="needs a processor with VNNI"):
        loading.load_chain(tiny_model, quantization=FULL)
    with pytest.raises(InputError, match="began in int8"):
        loading.load_chain(tiny_model, quantization=PAIRED, dtype="float32")


def test_the_overflow_probe_is_the_largest_product():
    graph = Graph(FULL)
    product = graph.product(graph.input("states", 8, 64), torch.full((16, 64), 127.0))
    assert graph.serialized(product) == quantization.PROBE.read_bytes()


def test_a_cut_export_is_made_again(tiny_model, built, exports):
    expected = loading.load_chain(tiny_model)(TEXTS)
    path = next(exports.glob("*.onnx"))
    path.write_bytes(path.read_bytes()[:1000])
    assert loading.load_chain(tiny_model)(TEXTS) == expected
    assert len(built) == GRAPHS + 1


def test_only_exports_that_nothing_has_used_for_a_month_are_removed(tiny_model, built, exports):
    loading.load_chain(tiny_model)
    used = set(exports.iterdir())
    for name, days in (("old.onnx", 40), ("recent.onnx", 20)):
        (exports / name).touch()
        for path in (exports / name, *used):
            os.utime(path, (time.time() - (40 if path in used else days) * 86400,) * 2)
    loading.load_chain(tiny_model)
    assert set(exports.iterdir()) == used | {exports / "recent.onnx"}
    assert len(built) == GRAPHS


def test_a_cache_that_cannot_be_written_changes_no_result(load, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EROFS, "Read-only file system")

    expected = load()(TEXTS)
    monkeypatch.setattr(cache, "FileLock", refuse)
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
