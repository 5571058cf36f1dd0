"""The encoders' layers in PyTorch. Other back ends replace only `run`."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from propaganda_detection.modeling.kernels import cpu_kernels
from propaganda_detection.modeling.member import Member


class Backend:
    """Runs layers as they were loaded."""

    def name(self, dtype: torch.dtype) -> str:
        """What users are told, for a model that was loaded as `dtype`."""
        return f"torch-{str(dtype).removeprefix('torch.')}"

    def run(
        self, member: Member, layers: Sequence[nn.Module], states: Tensor, attention_mask: Tensor
    ) -> Tensor:
        """The states, [batch, tokens, hidden], after consecutive layers of the member."""
        with cpu_kernels(fp32=states.dtype == torch.float32):
            return member.run_layers(layers, states, attention_mask)


class AutocastBackend(Backend):
    """Matrix products in bf16. The weights stay fp32, so a saved copy loses nothing."""

    def name(self, dtype: torch.dtype) -> str:
        return "torch-autocast-bfloat16"

    def run(
        self, member: Member, layers: Sequence[nn.Module], states: Tensor, attention_mask: Tensor
    ) -> Tensor:
        with torch.autocast(states.device.type, torch.bfloat16):
            return member.run_layers(layers, states, attention_mask).to(states.dtype)
