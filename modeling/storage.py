"""A detector's members on disk: whole, or as adapters over an encoder that is loaded by name."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file

from propaganda_detection.modeling.adapters import ADAPTER_FILE, adapter_state
from propaganda_detection.modeling.classifiers import (
    RobertaSpanForSequenceClassification,
    RobertaSpanLengthForSequenceClassification,
)
from propaganda_detection.modeling.folder import read_member_config
from propaganda_detection.modeling.loading import quietly
from propaganda_detection.modeling.member import Member
from propaganda_detection.modeling.member_configs import MemberConfig
from propaganda_detection.modeling.single_pass import RobertaSinglePassModel
from propaganda_detection.modeling.tagger import RobertaCrfForTokenClassification
from propaganda_detection.processing.errors import InputError

MEMBER_CLASSES: dict[str, type[Member]] = {
    kind.config_class.model_type: kind
    for kind in (
        RobertaCrfForTokenClassification,
        RobertaSinglePassModel,
        RobertaSpanForSequenceClassification,
        RobertaSpanLengthForSequenceClassification,
    )
}


def save_trained(member: Member, folder: Path) -> None:
    """Store adapters alone if the encoder under them has a name, and otherwise the whole model."""
    config = member.config
    config.architectures = [type(member).__name__]
    if config.lora_rank and config.base_encoder:
        config.save_pretrained(folder)
        save_file(adapter_state(member), folder / ADAPTER_FILE)
    else:
        state = {name: tensor.cpu() for name, tensor in member.state_dict().items()}
        with quietly():
            member.from_adapted_state(config, state).save_pretrained(folder)


def save_mean(members: Sequence[Path], folder: Path) -> None:
    """Store the mean weights of members trained from one start (Wortsman et al., 2022)."""
    shutil.copytree(members[0], folder, dirs_exist_ok=True)
    for file in folder.glob("*.safetensors"):
        states = [load_file(member / file.name) for member in members]
        mean = {
            name: torch.stack([state[name].double() for state in states]).mean(0).to(first.dtype)
            for name, first in states[0].items()
        }
        save_file(mean, file, metadata={"format": "pt"})


def member_config(folder: Path) -> MemberConfig:
    """The config of the member in a folder."""
    values = read_member_config(folder)
    if values.get("model_type") not in MEMBER_CLASSES:
        raise InputError(f"{folder} holds a {values.get('model_type')!r} model, not a member")
    config: MemberConfig = MEMBER_CLASSES[values["model_type"]].config_class.from_dict(values)
    return config


def load_member(folder: Path, *, dtype: Any = None, **access: Any) -> Member:
    """The member in a folder, whichever its class, with any adapters merged."""
    config = member_config(folder)
    kind = MEMBER_CLASSES[config.model_type]
    config.architectures = [kind.__name__]  # So that a missing head is an error.
    member: Member = kind.from_pretrained(
        str(folder), config=config, dtype=dtype or "auto", **access
    )
    return member
