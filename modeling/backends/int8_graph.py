"""RoBERTa layers as an ONNX graph with int8 matrix products, for one input without padding.

RoBERTa's states have outliers that plain dynamic quantization cannot hold. Those in a few fixed
channels move into the weights (SmoothQuant, Xiao et al., 2023). Those of a few tokens, before the
feed-forward output, get a scale per token.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

from propaganda_detection.modeling.member import Member

INPUT = "states"
_GELU_FLOOR = 0.2  # No negative GELU value is larger than this.
_PROBE_TOKENS = 64
_FREQUENT_TOKENS = 5000
_CONTRIB = "com.microsoft"


def has_vnni() -> bool:
    """Whether the processor sums eight-bit products without saturating."""
    processor = torch.cpu.get_capabilities()
    return bool(processor.get("avx512_vnni") or processor.get("avx_vnni"))


def quantize(weight: Tensor) -> tuple[Tensor, Tensor]:
    """The [inputs, outputs] levels of a linear layer's weights, and each output's step."""
    peaks = weight.abs().amax(dim=1)
    if not has_vnni():
        # x86 then adds neighbouring products in 16 bits, so two levels may sum to at most 128.
        peaks = peaks.maximum((weight[:, 1:] + weight[:, :-1]).abs().amax(dim=1))
    steps = peaks.clamp(min=1e-12) / 127
    return (weight.T / steps).round().to(torch.int8), steps


@torch.no_grad()
def export_layers(member: Member, layers: Sequence[nn.Module]) -> bytes:
    """The serialized graph, from [1, tokens, hidden] to the same shape."""
    graph, states = _Graph(), INPUT
    peaks = _channel_peaks(member)
    for layer in layers:
        states = graph.layer(states, layer, member.config.num_attention_heads, *peaks[layer])
    shape: list[int | str] = [1, "tokens", member.config.hidden_size]
    inputs = [helper.make_tensor_value_info(INPUT, TensorProto.FLOAT, shape)]
    outputs = [helper.make_tensor_value_info(states, TensorProto.FLOAT, shape)]
    model = helper.make_model(
        helper.make_graph(graph.nodes, "layers", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_CONTRIB, 1)],
        ir_version=9,
    )
    return bytes(model.SerializeToString())


def _channel_peaks(member: Member) -> dict[nn.Module, tuple[Tensor, Tensor]]:
    """Each channel's largest value before a layer's attention, and before its feed-forward part.

    The outliers lie in the same channels for any text, so arbitrary tokens show them.
    """
    config = member.config
    count = min(_PROBE_TOKENS, config.max_position_embeddings // 2)
    words = np.linspace(4, min(config.vocab_size, _FREQUENT_TOKENS) - 1, count, dtype=int)
    ids = torch.tensor([[config.bos_token_id, *words, config.eos_token_id]])
    states, peaks = member.roberta.embeddings(input_ids=ids), {}
    layer: Any
    for layer in member.roberta.encoder.layer:
        attended = layer.attention(states)[0]
        peaks[layer] = states.abs().amax(dim=(0, 1)), attended.abs().amax(dim=(0, 1))
        states = layer.output(layer.intermediate(attended), attended)
    return peaks


class _Graph:
    """Collects nodes. Each method returns the name of its result."""

    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def layer(self, states: str, layer: Any, heads: int, first: Tensor, second: Tensor) -> str:
        own, mixer = layer.attention.self, layer.attention.output
        joined = self._smoothed(states, first, own.query, own.key, own.value)
        parts = [f"{joined}.{part}" for part in ("query", "key", "value")]
        self.nodes.append(helper.make_node("Split", [joined], parts, axis=-1))
        context = self._node("MultiHeadAttention", *parts, num_heads=heads, domain=_CONTRIB)
        mixed = self._product(context, mixer.dense.weight, mixer.dense.bias)
        states = self._normalised(mixed, states, mixer.LayerNorm)
        widened = self._smoothed(states, second, layer.intermediate.dense)
        output = self._per_token(self._node("Gelu", widened, domain=_CONTRIB), layer.output.dense)
        return self._normalised(output, states, layer.output.LayerNorm)

    def _smoothed(self, inputs: str, peaks: Tensor, *linears: nn.Linear) -> str:
        factors = (peaks / peaks.median()).clamp(min=1).sqrt()
        weight = torch.cat([linear.weight for linear in linears]) * factors
        bias = torch.cat([linear.bias for linear in linears])
        return self._product(self._node("Mul", inputs, self._constant(1 / factors)), weight, bias)

    def _per_token(self, inputs: str, linear: nn.Linear) -> str:
        peaks = self._node("ReduceMax", inputs, axes=[-1])
        scales = self._node("Max", peaks, self._constant(torch.tensor(_GELU_FLOOR)))
        product = self._product(self._node("Div", inputs, scales), linear.weight)
        return self._node("Add", self._node("Mul", product, scales), self._constant(linear.bias))

    def _product(self, inputs: str, weight: Tensor, bias: Tensor | None = None) -> str:
        levels, steps = quantize(weight)
        offsets = [] if bias is None else ["", self._constant(bias)]
        operands = [inputs, self._constant(levels), self._constant(steps), *offsets]
        return self._node("DynamicQuantizeMatMul", *operands, domain=_CONTRIB)

    def _normalised(self, update: str, states: str, norm: nn.LayerNorm) -> str:
        operands = self._node("Add", update, states), *map(self._constant, (norm.weight, norm.bias))
        return self._node("LayerNormalization", *operands, epsilon=norm.eps)

    def _node(self, kind: str, *inputs: str, **attributes: Any) -> str:
        name = f"{kind}{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [name], **attributes))
        return name

    def _constant(self, tensor: Tensor) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(tensor.detach().numpy(), name))
        return name
