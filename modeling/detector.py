"""The composite model: everything that the pipeline needs, as one folder or Hub repository."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from torch import nn
from transformers import PreTrainedModel

from propaganda_detection.modeling.adapters import ADAPTER_FILE, adapted_tokenizer
from propaganda_detection.modeling.detector_config import PropagandaDetectorConfig
from propaganda_detection.modeling.folder import (
    CONFIG_FILE,
    MEMBERS_FOLDER,
    STACKER_FILE,
    TABLES_FILE,
    TOKENIZER_FILES,
    ModelFolder,
    write_json,
)
from propaganda_detection.modeling.loading import load_tokenizer, quietly
from propaganda_detection.modeling.member import Member
from propaganda_detection.modeling.sources import access_options, encoder_folder, model_folder
from propaganda_detection.modeling.storage import load_member, member_config
from propaganda_detection.processing.decoding.decoder import Decoder
from propaganda_detection.processing.decoding.settings import DecodingSettings
from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.files import replacing
from propaganda_detection.processing.rules.stacker import Weights
from propaganda_detection.processing.rules.tables import RuleTables

_SAVED_FILES = (CONFIG_FILE, "README.md", TABLES_FILE, STACKER_FILE, *TOKENIZER_FILES)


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
        stacker: Mapping[str, Weights],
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

    @property
    def decoder(self) -> Decoder:
        settings = DecodingSettings.from_config(vars(self.config))
        return Decoder(
            labels=self.config.labels, settings=settings, tables=self.tables, stackers=self.stacker
        )

    def adopt(self, decoder: Decoder) -> None:
        """Take over what fitting found."""
        self.config.update(asdict(decoder.settings))
        self.tables, self.stacker = decoder.tables, decoder.stackers

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *args: Any, **kwargs: Any) -> Any:
        """Load from a folder or the Hub. Any missing or damaged part is an error."""
        folder = model_folder(pretrained_model_name_or_path, **kwargs)
        folder /= kwargs.get("subfolder") or ""
        stored = ModelFolder.read(folder, str(pretrained_model_name_or_path))
        device_map = kwargs.get("device_map")
        if isinstance(device_map, dict) or device_map in ("auto", "balanced", "sequential"):
            raise InputError("a detector runs on one device: pass `device`, not `device_map`")
        detector = cls.from_members(
            PropagandaDetectorConfig.from_dict(stored.config),
            folder,
            tables=stored.decoder.tables,
            stacker=stored.decoder.stackers,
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
        stacker: Mapping[str, Weights],
        dtype: Any = None,
        **access: Any,
    ) -> "PropagandaDetector":
        """Assemble a detector around the members and the tokenizer that a folder holds."""
        folders = {name: folder / MEMBERS_FOLDER / name for name in config.member_names}
        for own in map(member_config, folders.values()):
            if own.base_encoder:  # A first download shows its progress only here.
                encoder_folder(own.base_encoder, own.base_encoder_revision, **access)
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
        (folder / CONFIG_FILE).unlink(missing_ok=True)
        for name, member in (self.taggers | self.classifiers).items():
            with quietly():
                member.save_pretrained(folder / MEMBERS_FOLDER / name)
        self.tokenizer.save_pretrained(folder)
        self.save_fitted_parts(folder)

    def save_fitted_parts(self, folder: Path) -> None:
        """Write the tables, the stacker and last the config, which marks a folder as whole."""
        write_json(folder / TABLES_FILE, asdict(self.tables))
        write_json(folder / STACKER_FILE, self.stacker)
        self.config.architectures = [type(self).__name__]
        with replacing(folder / CONFIG_FILE) as scratch:
            self.config.to_json_file(scratch)


def read_detector_config(folder: Path, name: str) -> PropagandaDetectorConfig:
    """The config in a detector's folder. `name` is what the user called the model."""
    config: PropagandaDetectorConfig
    config = PropagandaDetectorConfig.from_dict(ModelFolder.read(folder, name).config)
    return config


def detector_tokenizer(folder: Path, config: PropagandaDetectorConfig, **access: Any) -> Any:
    """A folder's own tokenizer, or that of the encoder under its adapters."""
    first = member_config(folder / MEMBERS_FOLDER / (config.taggers or [""])[0])
    return adapted_tokenizer(first, **access) if first.base_encoder else load_tokenizer(str(folder))


def _check_replaceable(folder: Path) -> None:
    """A save may replace an earlier save, whole or cut short, and nothing else."""
    if (folder / "run.json").exists() or any(folder.glob(f"{MEMBERS_FOLDER}/*/{ADAPTER_FILE}")):
        raise InputError(f"{folder} holds a training run or its adapters; save to another folder")
    if not (folder / MEMBERS_FOLDER).is_dir():
        for name in _SAVED_FILES:
            if (folder / name).exists():
                raise InputError(f"saving would overwrite {folder / name}; save to another folder")
