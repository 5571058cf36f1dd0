"""The composite model: everything that the pipeline needs, as one folder or Hub repository."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from torch import nn
from transformers import PreTrainedConfig, PreTrainedModel

from propaganda_detection.modeling.adapters import ADAPTER_FILE
from propaganda_detection.modeling.detector_config import PropagandaDetectorConfig
from propaganda_detection.modeling.loading import (
    access_options,
    encoder_state,
    load_tokenizer,
    model_folder,
    quietly,
)
from propaganda_detection.modeling.member import Member
from propaganda_detection.modeling.storage import load_member, member_config
from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.rules.tables import RuleTables

MEMBERS_FOLDER = "members"
_TABLES_FILE, _STACKER_FILE = "tables.json", "stacker.json"
_TOKENIZER_FILES = ("tokenizer.json", "tokenizer_config.json")
_SAVED_FILES = ("config.json", "README.md", _TABLES_FILE, _STACKER_FILE, *_TOKENIZER_FILES)


class PropagandaDetector(PreTrainedModel):
    """Span taggers, technique classifiers, the rules' tables, the stacker and the tokenizer.

    `stacker` has one set of weights for "given" spans and one for spans "found" in raw text.
    """

    config: PropagandaDetectorConfig

    def __init__(
        self,
        config: PropagandaDetectorConfig,
        *,
        members: Mapping[str, Member],
        tokenizer: Any,
        tables: RuleTables,
        stacker: dict[str, dict[str, float]],
    ) -> None:
        super().__init__(config)
        self.members = nn.ModuleDict(members)
        self.tokenizer, self.tables, self.stacker = tokenizer, tables, stacker
        self.dtype_was_named = False
        self.eval()

    @property
    def taggers(self) -> dict[str, Any]:
        return {name: self.members[name] for name in self.config.taggers or ()}

    @property
    def classifiers(self) -> dict[str, Any]:
        return {name: self.members[name] for name in self.config.classifiers or ()}

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *args: Any, **kwargs: Any) -> Any:
        """Load from a folder or the Hub. Any missing or damaged part is an error."""
        folder = model_folder(pretrained_model_name_or_path, **kwargs)
        folder /= kwargs.get("subfolder") or ""
        config = read_detector_config(folder, str(pretrained_model_name_or_path))
        device_map = kwargs.get("device_map")
        if isinstance(device_map, dict) or device_map in ("auto", "balanced", "sequential"):
            raise InputError("a detector runs on one device: pass `device`, not `device_map`")
        recurrence = ["recurrence"] if config.format_version >= 3 else []
        detector = cls.from_members(
            config,
            folder,
            tables=RuleTables(
                **_read_json(folder / _TABLES_FILE, "seen_spans", "nesting", *recurrence)
            ),
            stacker=_read_json(folder / _STACKER_FILE, "given", "found"),
            dtype=kwargs.get("dtype"),
            **access_options(kwargs),
        )
        detector.dtype_was_named = kwargs.get("dtype") not in (None, "auto")
        return detector if device_map is None else detector.to(device_map)

    @classmethod
    def from_members(
        cls,
        config: PropagandaDetectorConfig,
        folder: Path,
        *,
        tables: RuleTables,
        stacker: dict[str, dict[str, float]],
        dtype: Any = None,
        **access: Any,
    ) -> "PropagandaDetector":
        """Assemble a detector around the members and the tokenizer that a folder holds."""
        folders = {name: folder / MEMBERS_FOLDER / name for name in config.member_names}
        encoders = {member_config(path).base_encoder for path in folders.values()}
        for encoder in filter(None, encoders):
            encoder_state(encoder, **access)  # A first download shows its progress only here.
        members: dict[str, Member] = {}
        for name, path in folders.items():
            with quietly():
                member = load_member(path, dtype=dtype, **access)
            for earlier in members.values():
                if member.share_trunk(earlier):
                    break
            members[name] = member
        tokenizer = detector_tokenizer(folder, config, **access)
        return cls(config, members=members, tokenizer=tokenizer, tables=tables, stacker=stacker)

    def save_pretrained(self, save_directory: Any, *args: Any, **kwargs: Any) -> None:
        """Write a self-contained folder, with adapters merged into their encoders."""
        if kwargs.get("push_to_hub"):
            raise InputError(
                "`save_pretrained` only saves; upload with the pipeline's `push_to_hub`"
            )
        folder = Path(save_directory)
        _check_replaceable(folder)
        # A save that is cut short must not load as a mix of two models.
        (folder / "config.json").unlink(missing_ok=True)
        for name, member in (self.taggers | self.classifiers).items():
            with quietly():
                member.save_pretrained(folder / MEMBERS_FOLDER / name)
        self.tokenizer.save_pretrained(folder)
        self.save_fitted_parts(folder)

    def save_fitted_parts(self, folder: Path) -> None:
        """Write the tables, the stacker and last the config, which marks a folder as whole."""
        for name, value in ((_TABLES_FILE, asdict(self.tables)), (_STACKER_FILE, self.stacker)):
            (folder / name).write_text(json.dumps(value) + "\n", encoding="utf-8")
        self.config.architectures = [type(self).__name__]
        write_detector_config(self.config, folder)


def read_detector_config(folder: Path, name: str) -> PropagandaDetectorConfig:
    """The config in a detector's folder. `name` is what the user called the model."""
    if not (folder / "config.json").is_file():
        advice = (
            "; run the same `train` command to finish" if (folder / "run.json").exists() else ""
        )
        raise InputError(f"{name} holds no finished model: config.json is missing{advice}")
    values, _ = PreTrainedConfig.get_config_dict(folder)
    if values.get("model_type") != PropagandaDetectorConfig.model_type:
        raise not_a_detector(name, values.get("model_type"))
    config: PropagandaDetectorConfig = PropagandaDetectorConfig.from_dict(values)
    return config


def write_detector_config(config: PropagandaDetectorConfig, folder: Path) -> None:
    """Replace a folder's config in one step."""
    partial = folder / "config.json.partial"
    config.to_json_file(partial)
    partial.replace(folder / "config.json")


def detector_tokenizer(folder: Path, config: PropagandaDetectorConfig, **access: Any) -> Any:
    """A folder's own tokenizer, or that of the encoder under its adapters."""
    first = folder / MEMBERS_FOLDER / (config.taggers or [""])[0]
    encoder = member_config(first).base_encoder
    for name in _TOKENIZER_FILES:
        if not encoder and not (folder / name).is_file():
            raise InputError(f"the model in {folder} is incomplete: {name} is missing")
    return load_tokenizer(encoder or str(folder), **access)


def not_a_detector(name: str, model_type: object) -> InputError:
    """The error for a plain encoder or a single member where a whole detector is needed."""
    return InputError(
        f"{name} is a {model_type!r} checkpoint, not a trained propaganda detector; "
        "`propaganda train` makes one from an encoder"
    )


def _check_replaceable(folder: Path) -> None:
    """A save may replace an earlier save, whole or cut short, and nothing else."""
    if (folder / "run.json").exists() or any(folder.glob(f"{MEMBERS_FOLDER}/*/{ADAPTER_FILE}")):
        raise InputError(f"{folder} holds a training run or its adapters; save to another folder")
    if not (folder / MEMBERS_FOLDER).is_dir():
        for name in _SAVED_FILES:
            if (folder / name).exists():
                raise InputError(f"saving would overwrite {folder / name}; save to another folder")


def _read_json(path: Path, *keys: str) -> dict[str, Any]:
    try:
        values = json.loads(path.read_bytes())
        return {key: dict(values[key]) for key in keys}
    except FileNotFoundError:
        raise InputError(
            f"the model in {path.parent} is incomplete: {path.name} is missing"
        ) from None
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is truncated or damaged: {error!r}") from None
