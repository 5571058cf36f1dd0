"""A detector's members as files for `Int8Predictor`. The embeddings and heads stay unquantized."""

import io
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

import numpy as np
import torch
import xxhash
from onnx import TensorProto

from propaganda_detection.modeling.classifiers import (
    RobertaSpanForSequenceClassification,
    RobertaSpanLengthForSequenceClassification,
)
from propaganda_detection.modeling.detector import PropagandaDetector
from propaganda_detection.modeling.predictors.cache import ExportCache
from propaganda_detection.modeling.predictors.int8_graph import Graph, Peaks, channel_peaks
from propaganda_detection.modeling.predictors.pytorch import roles_of
from propaganda_detection.modeling.single_pass import RobertaSinglePassModel
from propaganda_detection.modeling.tagger import RobertaCrfForTokenClassification
from propaganda_detection.modeling.word_techniques import RARE
from propaganda_detection.processing.text.encoding import PlainTokenizer


@torch.no_grad()
def export_model(
    model: PropagandaDetector, cache: ExportCache, quantization: str
) -> dict[str, Any]:
    """Add the files that the cache lacks, and return the manifest that names them.

    A file is keyed by all the values that went into it, so members share their frozen layers.
    """
    roles, tokenizer = roles_of(model), PlainTokenizer.of(model.tokenizer)
    definition = tokenizer.definition.encode()
    return {
        "quantization": quantization,
        "tokenizer": cache.add(xxhash.xxh3_128_hexdigest(definition), ".json", lambda: definition),
        "special_tokens": [tokenizer.cls, tokenizer.sep],
        "word_features": roles.word_features,
        "word_techniques": roles.word_techniques,
        "crfs": {
            name: [crf.start.tolist(), crf.transitions.tolist(), crf.end.tolist()]
            for name, crf in roles.crfs.items()
        },
        "members": {
            name: _MemberExport(member, quantization).add_to(cache)
            for name, member in model.members.items()
        },
    }


class _MemberExport:
    def __init__(self, member: Any, quantization: str) -> None:
        self._member, self._quantization = member, quantization

    def add_to(self, cache: ExportCache) -> dict[str, str]:
        member, config = self._member, self._member.config
        embeddings = member.roberta.embeddings
        shape = config.num_attention_heads, config.layer_norm_eps, config.pad_token_id
        trunk = _digest([embeddings, *member.trunk_layers], shape, self._quantization)
        heads = [module for module in member.children() if module is not member.roberta]
        upper = _digest([*member.upper_layers, *heads], trunk, config.model_type)
        graphs: dict[str, Callable[[], bytes]] = {"trunk": self._trunk, "upper": self._upper}
        if isinstance(member, RobertaSinglePassModel):
            graphs["spans"] = self._spans
            graphs |= {"words": self._words} if config.word_techniques else {}
        parts = {
            "embeddings": cache.add(_digest([embeddings.word_embeddings]), ".npy", self._table)
        }
        for part, build in graphs.items():
            parts[part] = cache.add(f"{part}.{trunk if part == 'trunk' else upper}", ".onnx", build)
        return parts

    @cached_property
    def _peaks(self) -> Peaks:
        return channel_peaks(self._member)

    def _table(self) -> bytes:
        file = io.BytesIO()
        np.save(file, self._member.roberta.embeddings.word_embeddings.weight.half().numpy())
        return file.getvalue()

    def _trunk(self) -> bytes:
        graph, embeddings = Graph(self._quantization), self._member.roberta.embeddings
        tokens = graph.input("states", 1, "tokens", self._member.config.hidden_size)
        places = graph.input("places", "tokens", kind=TensorProto.INT64)
        # RoBERTa counts positions from past its padding token.
        table = embeddings.position_embeddings.weight[embeddings.padding_idx + 1 :]
        table = graph.constant(table + embeddings.token_type_embeddings.weight[0])
        states = graph.normalised(graph.node("Gather", table, places), tokens, embeddings.LayerNorm)
        return graph.serialized(graph.layers(states, self._member.trunk_layers, self._peaks))

    def _upper(self) -> bytes:
        graph, member = Graph(self._quantization), self._member
        states = graph.input("states", 1, "tokens", member.config.hidden_size)
        length = graph.input("length", 1, 1)
        states = graph.layers(states, member.upper_layers, self._peaks)
        if isinstance(member, RobertaSinglePassModel):
            return graph.serialized(_linear(graph, states, member.tagger, member.features))
        if isinstance(member, RobertaCrfForTokenClassification) and member.config.techniques:
            weight = torch.cat([member.classifier.weight, member.word_classifier.weight])
            bias = torch.cat([member.classifier.bias, member.word_classifier.bias + RARE])
            return graph.serialized(graph.exact_product(states, weight, bias))
        if isinstance(member, RobertaSpanForSequenceClassification):
            states = _first_token(graph, states)
        elif isinstance(member, RobertaSpanLengthForSequenceClassification):
            rest = graph.node("Slice", states, *map(graph.constant, ([1], [2**31], [1])))
            mean = graph.node("ReduceMean", rest, axes=[1], keepdims=0)
            features = graph.node("Concat", _first_token(graph, states), mean, length, axis=1)
            states = graph.node("Tanh", _linear(graph, features, member.dense))
        return graph.serialized(_linear(graph, states, member.classifier))

    def _words(self) -> bytes:
        graph, head = Graph(self._quantization), self._member.word_classifier
        features = graph.input("features", "words", head.in_features)
        bias = self._member.classify_words(torch.zeros(head.in_features))
        return graph.serialized(graph.exact_product(features, head.weight, bias))

    def _spans(self) -> bytes:
        graph, member = Graph(self._quantization), self._member
        features = graph.input("features", "spans", member.dense.in_features)
        hidden = graph.gelu(_linear(graph, features, member.dense))
        return graph.serialized(_linear(graph, hidden, member.classifier))


def _linear(graph: Graph, inputs: str, *layers: torch.nn.Linear) -> str:
    weight, bias = (torch.cat([getattr(own, key) for own in layers]) for key in ("weight", "bias"))
    return graph.exact_product(inputs, weight, bias)


def _first_token(graph: Graph, states: str) -> str:
    return graph.node("Gather", states, graph.constant(0), axis=1)


def _digest(modules: Iterable[torch.nn.Module], *settings: object) -> str:
    digest = xxhash.xxh3_128(repr(settings).encode())
    for module in modules:
        for name, tensor in module.state_dict().items():  # With buffers, such as pruning's masks.
            digest.update(f"{name}{tensor.shape}".encode())
            digest.update(tensor.contiguous().numpy().data)
    return digest.hexdigest()
