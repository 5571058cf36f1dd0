"""RoBERTa layers as an ONNX graph with int8 matrix products, for one input without padding.

RoBERTa's states have outliers that plain dynamic quantization cannot hold. Those in a few fixed
channels move into the weights (SmoothQuant, Xiao et al., 2023). Those of a few tokens, before the
feed-forward output, get a scale per token.
"""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

from propaganda_detection.modeling.int8_products import quantize
from propaganda_detection.modeling.member import Member
from propaganda_detection.modeling.predictors.quantization import PAIRED

_GELU_FLOOR = 0.2  # No negative GELU value is larger than this.
_PROBE_TOKENS = 64
_FREQUENT_TOKENS = 5000
_CONTRIB = "com.microsoft"

Peaks = Mapping[nn.Module, tuple[Tensor, Tensor]]


def channel_peaks(member: Member) -> Peaks:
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


class Graph:
    """Collects nodes. Each method returns the name of its result."""

    def __init__(self, quantization: str) -> None:
        self._quantization = quantization
        self._nodes: list[Any] = []
        self._constants: list[Any] = []
        self._inputs: list[Any] = []

    def serialized(self, output: str) -> bytes:
        outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)]
        model = helper.make_model(
            helper.make_graph(self._nodes, "graph", self._inputs, outputs, self._constants),
            opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_CONTRIB, 1)],
            ir_version=9,
        )
        return bytes(model.SerializeToString())

    def input(self, name: str, *shape: int | str, kind: int = TensorProto.FLOAT) -> str:
        self._inputs.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def layers(self, states: str, layers: Iterable[Any], peaks: Peaks) -> str:
        """From [1, tokens, hidden] to the same shape."""
        for layer in layers:
            (first, second), own, mixer = peaks[layer], layer.attention.self, layer.attention.output
            joined = self._smoothed(states, first, own.query, own.key, own.value)
            parts = [f"{joined}.{part}" for part in ("query", "key", "value")]
            self._nodes.append(helper.make_node("Split", [joined], parts, axis=-1))
            heads = own.num_attention_heads
            context = self.node("MultiHeadAttention", *parts, num_heads=heads, domain=_CONTRIB)
            mixed = self.product(context, mixer.dense.weight, mixer.dense.bias)
            states = self.normalised(mixed, states, mixer.LayerNorm)
            widened = self._smoothed(states, second, layer.intermediate.dense)
            output = self._per_token(self.gelu(widened), layer.output.dense)
            states = self.normalised(output, states, layer.output.LayerNorm)
        return states

    def product(self, inputs: str, weight: Tensor, bias: Tensor | None = None) -> str:
        """A linear layer in int8."""
        levels, steps = quantize(weight, paired=self._quantization == PAIRED)
        offsets = [] if bias is None else ["", self.constant(bias)]
        operands = [inputs, self.constant(levels), self.constant(steps), *offsets]
        return self.node("DynamicQuantizeMatMul", *operands, domain=_CONTRIB)

    def exact_product(self, inputs: str, weight: Tensor, bias: Tensor) -> str:
        """A linear layer in fp32."""
        product = self.node("MatMul", inputs, self.constant(weight.T))
        return self.node("Add", product, self.constant(bias))

    def gelu(self, inputs: str) -> str:
        return self.node("Gelu", inputs, domain=_CONTRIB)

    def normalised(self, update: str, states: str, norm: nn.LayerNorm) -> str:
        operands = self.node("Add", update, states), *map(self.constant, (norm.weight, norm.bias))
        return self.node("LayerNormalization", *operands, epsilon=norm.eps)

    def node(self, kind: str, *inputs: str, **attributes: Any) -> str:
        name = f"{kind}{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, inputs, [name], **attributes))
        return name

    def constant(self, values: Any) -> str:
        name = f"constant{len(self._constants)}"
        array = torch.as_tensor(values).detach().numpy()
        self._constants.append(numpy_helper.from_array(array, name))
        return name

    def _smoothed(self, inputs: str, peaks: Tensor, *linears: nn.Linear) -> str:
        # Pruning can leave most channels at zero.
        factors = (peaks / peaks.median().clamp(min=1e-6)).clamp(min=1).sqrt()
        weight = torch.cat([linear.weight for linear in linears]) * factors
        bias = torch.cat([linear.bias for linear in linears])
        return self.product(self.node("Mul", inputs, self.constant(1 / factors)), weight, bias)

    def _per_token(self, inputs: str, linear: nn.Linear) -> str:
        peaks = self.node("ReduceMax", inputs, axes=[-1])
        scales = self.node("Max", peaks, self.constant(_GELU_FLOOR))
        product = self.product(self.node("Div", inputs, scales), linear.weight)
        return self.node("Add", self.node("Mul", product, scales), self.constant(linear.bias))
