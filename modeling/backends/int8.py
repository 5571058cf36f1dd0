"""The encoders' layers in ONNX Runtime, exported once for each set of weights."""

import hashlib
import zlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import onnxruntime
import torch
from filelock import FileLock
from huggingface_hub import cached_assets_path
from torch import Tensor, nn

from propaganda_detection.modeling.backends.int8_graph import INPUT, export_layers, has_vnni
from propaganda_detection.modeling.backends.pytorch import Backend
from propaganda_detection.modeling.member import Member

# Raise it with any change to the graph, so that cached exports are not reused.
_GRAPH_VERSION = 2
_VALUES_DIGESTED_PER_TENSOR = 4096


class Int8Backend(Backend):
    """Runs each input alone, one per thread.

    Dynamic quantization takes its scales from all that it is given, so in a batch an input's
    result would depend on its neighbours. Alone it also needs no padding.
    """

    def __init__(self) -> None:
        onnxruntime.disable_telemetry_events()
        self._sessions: dict[tuple[nn.Module, ...], onnxruntime.InferenceSession] = {}

    def __getstate__(self) -> dict[str, object]:
        """Sessions cannot be pickled, and a copy of a pipeline can open its own."""
        return {"_sessions": {}}

    def name(self, dtype: torch.dtype) -> str:
        return "onnx-int8"

    def run(
        self, member: Member, layers: Sequence[nn.Module], states: Tensor, attention_mask: Tensor
    ) -> Tensor:
        if not layers:
            return states
        if (key := tuple(layers)) not in self._sessions:
            self._sessions[key] = _open_session(member, layers)
        inputs, outputs = states.numpy(), torch.zeros_like(states)
        results = outputs.numpy()

        def run_row(row: int, length: int) -> None:
            feed = {INPUT: inputs[row : row + 1, :length]}
            results[row, :length] = self._sessions[key].run(None, feed)[0][0]

        with ThreadPoolExecutor(torch.get_num_threads()) as threads:
            list(threads.map(run_row, range(len(states)), attention_mask.sum(dim=1).tolist()))
        return outputs


def _open_session(member: Member, layers: Sequence[nn.Module]) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # It would keep a plan for each length of input.
    try:
        graph: Path | bytes = _cached_export(member, layers)
    except OSError:  # A full or read-only cache costs only time.
        graph = export_layers(member, layers)
    return onnxruntime.InferenceSession(
        graph,
        options,
        providers=["CPUExecutionProvider"],
        disabled_optimizers=["SkipLayerNormFusion"],  # Fused, the two take five times as long.
    )


def _cached_export(member: Member, layers: Sequence[nn.Module]) -> Path:
    """The graph's file. Its name ends in a checksum, so a cut or damaged one is made again."""
    folder, key = cached_assets_path("propaganda-detection", "int8"), _digest(member, layers)
    with FileLock(folder / f"{key}.lock"):
        for path in folder.glob(f"{key}-*.onnx"):
            if path == _path(folder, key, path.read_bytes()):
                return path
            path.unlink()
        graph = export_layers(member, layers)
        path = _path(folder, key, graph)
        try:
            path.write_bytes(graph)
        except OSError:
            with suppress(OSError):
                path.unlink()
            raise
    return path


def _path(folder: Path, key: str, graph: bytes) -> Path:
    return folder / f"{key}-{zlib.crc32(graph):08x}.onnx"


def _digest(member: Member, layers: Sequence[nn.Module]) -> str:
    """Tells one set of layers from another. A sample will do, since training moves all values."""
    settings = _GRAPH_VERSION, has_vnni(), member.config.num_attention_heads
    digest = hashlib.sha256(repr(settings).encode())
    for layer in layers:
        for tensor in layer.parameters():
            values = tensor.detach().flatten()[:_VALUES_DIGESTED_PER_TENSOR]
            digest.update(f"{tensor.shape}".encode() + values.numpy().tobytes())
    return digest.hexdigest()[:32]
