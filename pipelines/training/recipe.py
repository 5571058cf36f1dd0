"""A recipe: every setting of a training run, read from a small TOML file."""

import dataclasses
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.text.encoding import InputLengths


@dataclass(frozen=True, kw_only=True)
class TaggerSettings:
    """The `[si]` table."""

    seeds: int = 2
    empty_window_share: float = 1.0
    crf_learning_rate: float = 3e-3
    arguments: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class ClassifierSettings:
    """The `[tc]` table."""

    transfer: bool = True
    fit_rules: bool = True
    arguments: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """The settings of a run. Each `arguments` table holds `TrainingArguments` fields."""

    encoder: str = "FacebookAI/roberta-base"
    start_from: str = ""
    seed: int = 13
    held_out: float = 0.1
    lora_rank: int = 0
    lora_alpha: float = 32.0
    frozen_layers: int = 0
    dropout: float = 0.1
    lengths: InputLengths = field(default_factory=InputLengths)
    arguments: dict[str, Any] = field(default_factory=dict)
    si: TaggerSettings = field(default_factory=TaggerSettings)
    tc: ClassifierSettings = field(default_factory=ClassifierSettings)


def load_recipe(path: Path, overrides: Mapping[str, Any] | None = None) -> Recipe:
    """Read a recipe file."""
    return _build(Recipe, tomllib.loads(path.read_text()))


def _build(kind: Any, table: Mapping[str, Any]) -> Any:
    types = {item.name: item.type for item in dataclasses.fields(kind)}
    return kind(**{k: _build(types[k], v) if dataclasses.is_dataclass(types[k]) else v for k, v in table.items()})
