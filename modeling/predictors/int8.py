"""The predictor that runs an export in ONNX Runtime, with no torch."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from propaganda_detection.modeling.predictors.predictor import (
    INT8_BACKEND,
    Pace,
    Predictor,
    Roles,
    Row,
)
from propaganda_detection.processing.decoding.crf import Crf
from propaganda_detection.processing.text.encoding import PlainTokenizer, TextEncoder

_ROWS_PER_THREAD = 8


class Int8Predictor(Predictor):
    """Runs each input alone, one per thread.

    Dynamic quantization takes its scales from all that it is given, so in a batch an input's
    result would depend on its neighbours. Alone it also needs no padding.
    """

    backend = INT8_BACKEND

    def __init__(
        self,
        folder: Path,
        manifest: Mapping[str, Any],
        config: Mapping[str, Any],
        *,
        labels: Sequence[str],
        threads: int,
    ) -> None:
        """`manifest` is what `export_model` returned, and names files in `folder`."""
        self._parts: Mapping[str, Mapping[str, str]] = manifest["members"]
        self._threads, self.quantization = threads, manifest["quantization"]
        names = {name for parts in self._parts.values() for name in parts.values()}
        graphs = [name for name in names if name.endswith(".onnx")]
        with ThreadPoolExecutor(threads) as pool:
            sessions = pool.map(open_session, [folder / name for name in graphs])
            self._sessions = dict(zip(graphs, sessions, strict=True))
        # Mapped, since a text touches few of a table's rows.
        self._tables = {n: np.load(folder / n, mmap_mode="r") for n in names.difference(graphs)}
        definition = (folder / manifest["tokenizer"]).read_text(encoding="utf-8")
        roles = Roles(
            labels=labels,
            taggers=config["taggers"],
            classifiers=config["classifiers"],
            crfs={name: Crf(*map(np.array, own)) for name, own in manifest["crfs"].items()},
            word_features=manifest["word_features"],
            word_techniques=manifest["word_techniques"],
        )
        tokenizer = PlainTokenizer(definition, *manifest["special_tokens"])
        super().__init__(roles, TextEncoder.for_model(tokenizer, config))

    def run_batch(self, members: Sequence[str], rows: Sequence[Row]) -> list[list[np.ndarray]]:
        with ThreadPoolExecutor(self._threads) as pool:
            return list(pool.map(lambda row: self._run_row(members, row), rows))

    def classify_words(self, member: str, features: np.ndarray) -> np.ndarray:
        return self._call(self._parts[member]["words"], features=np.ascontiguousarray(features))

    def classify_spans(self, member: str, parts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        inputs = np.concatenate([*parts, np.log(lengths)[:, None]], axis=1)
        return self._call(self._parts[member]["spans"], features=inputs)

    def _batch_size(self, pace: Pace) -> int:
        return _ROWS_PER_THREAD * self._threads

    def _run_row(self, members: Sequence[str], row: Row) -> list[np.ndarray]:
        ids = row["input_ids"]
        length = np.log1p([[row.get("span_length", 0)]], dtype=np.float32)
        trunks: dict[str, np.ndarray] = {}
        logits = []
        for parts in map(self._parts.__getitem__, members):
            if (trunk := parts["trunk"]) not in trunks:
                tokens = self._tables[parts["embeddings"]][ids].astype(np.float32)
                trunks[trunk] = self._call(trunk, states=tokens[None], places=np.arange(len(ids)))
            logits.append(self._call(parts["upper"], states=trunks[trunk], length=length)[0])
        return logits

    def _call(self, graph: str, **inputs: np.ndarray) -> np.ndarray:
        output: np.ndarray = self._sessions[graph].run(None, inputs)[0]
        return output


def open_session(graph: Path | bytes) -> onnxruntime.InferenceSession:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # It would keep a plan for each length of input.
    return onnxruntime.InferenceSession(
        graph,
        options,
        providers=["CPUExecutionProvider"],
        disabled_optimizers=["SkipLayerNormFusion"],  # Fused, the two take five times as long.
    )
