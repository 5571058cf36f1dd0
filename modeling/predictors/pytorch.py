"""The predictor that runs a detector's own modules, on any device."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any

import numpy as np
import torch

from propaganda_detection.modeling.detector import PropagandaDetector
from propaganda_detection.modeling.kernels import cpu_kernels
from propaganda_detection.modeling.member import mask_of, pad
from propaganda_detection.modeling.predictors.predictor import Predictor, Roles, Row
from propaganda_detection.modeling.single_pass import RobertaSinglePassModel
from propaganda_detection.processing.decoding.crf import Crf
from propaganda_detection.processing.text.encoding import TextEncoder


def roles_of(model: PropagandaDetector) -> Roles:
    single = {n: m for n, m in model.taggers.items() if isinstance(m, RobertaSinglePassModel)}
    crfs = {name: member.crf for name, member in model.taggers.items() if name not in single}
    return Roles(
        labels=model.config.labels,
        taggers=list(model.taggers),
        classifiers=list(model.classifiers),
        crfs={
            name: Crf(*map(_array, (crf.start_transitions, crf.transitions, crf.end_transitions)))
            for name, crf in crfs.items()
        },
        word_features={name: member.config.word_features for name, member in single.items()},
        word_techniques=[n for n, m in model.taggers.items() if hasattr(m, "word_classifier")],
    )


def torch_backend(model: PropagandaDetector, *, autocast: bool) -> str:
    """What users are told."""
    return f"torch-{'autocast-bfloat16' if autocast else str(model.dtype).removeprefix('torch.')}"


class TorchPredictor(Predictor):
    """With `autocast`, the encoders' matrix products are in bf16, and the weights stay fp32."""

    def __init__(self, model: PropagandaDetector, *, autocast: bool = False) -> None:
        encoder = TextEncoder.for_model(model.tokenizer, model.config.to_dict())
        super().__init__(roles_of(model), encoder)
        self.backend = torch_backend(model, autocast=autocast)
        self._model, self._autocast = model, autocast
        self._members = model.taggers | model.classifiers

    @torch.inference_mode()
    def run_batch(self, members: Sequence[str], rows: Sequence[Row]) -> list[list[np.ndarray]]:
        device, padding = self._model.device, self._members[members[0]].config.pad_token_id or 0
        ids = pad((row["input_ids"] for row in rows), padding).to(device)
        mask = mask_of(row["input_ids"] for row in rows).to(device)
        lengths = torch.tensor([row.get("span_length", 0) for row in rows], device=device)
        trunks: dict[torch.nn.Module, torch.Tensor] = {}
        logits = []
        for member in map(self._members.__getitem__, members):
            shared = member.roberta.embeddings
            with self._precision():
                if shared not in trunks:
                    trunks[shared] = member.trunk(ids, mask)
                states = member.encode(ids, mask, trunks[shared]).to(member.dtype)
            logits.append(_array(member.read_out(states, attention_mask=mask, span_length=lengths)))
        return [list(own) for own in zip(*logits, strict=True)]

    @torch.inference_mode()
    def classify_words(self, member: str, features: np.ndarray) -> np.ndarray:
        return _array(self._members[member].classify_words(self._tensor(features)))

    @torch.inference_mode()
    def classify_spans(self, member: str, parts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        return _array(self._members[member].classify(*self._tensor(parts), self._tensor(lengths)))

    def _precision(self) -> AbstractContextManager[Any]:
        if self._autocast:
            return torch.autocast(self._model.device.type, torch.bfloat16)
        return cpu_kernels(fp32=self._model.dtype == torch.float32)

    def _tensor(self, array: np.ndarray) -> torch.Tensor:
        return torch.from_numpy(array).to(self._model.device)


def _array(tensor: torch.Tensor) -> np.ndarray:
    return tensor.detach().cpu().numpy()
