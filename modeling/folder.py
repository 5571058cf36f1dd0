"""A model folder as plain JSON, which needs neither torch nor transformers to read."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import xxhash

from propaganda_detection.processing.decoding.decoder import Decoder
from propaganda_detection.processing.decoding.settings import DecodingSettings
from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.files import replacing
from propaganda_detection.processing.rules.tables import RuleTables

FORMAT_VERSION = 5
MODEL_TYPE = "propaganda-detector"
MEMBERS_FOLDER = "members"
CONFIG_FILE, TABLES_FILE, STACKER_FILE = "config.json", "tables.json", "stacker.json"
EXPORT_FILE = "export.json"
TOKENIZER_FILES = ("tokenizer.json", "tokenizer_config.json")

Json = dict[str, Any]


def upgrade(config: Json, tables: Json) -> tuple[Json, Json]:
    """A folder's files in today's format, with the results of the release that wrote them."""
    version = config.get("format_version")
    if version == 1:
        config = config | {"decoding": "viterbi", "ensemble": "union"}
    if version in (1, 2):
        tables = {"recurrence": {}} | tables
    if version in (1, 2, 3):
        config = config | {"passages": config.get("decoding") == "techniques", "whole_spans": False}
    if version in (1, 2, 3, 4):
        config = config | {"clause_ends": False}
    return config | {"format_version": FORMAT_VERSION}, tables


def check_format_version(version: object, what: str, newest: int = FORMAT_VERSION) -> None:
    """Refuse what a later release wrote."""
    if not isinstance(version, int) or version > newest:
        raise InputError(
            f"{what} has format version {version}, but this release reads versions up to "
            f"{newest}; upgrade propaganda-detection"
        )


@dataclass(frozen=True, kw_only=True)
class ModelFolder:
    """A whole detector's upgraded config, its members' configs and its decoder."""

    path: Path
    config: Json
    members: dict[str, Json]
    decoder: Decoder

    @classmethod
    def read(cls, path: Path, name: str) -> Self:
        """Any missing or damaged JSON is an error. `name` is what the user called the model."""
        if (path / EXPORT_FILE).is_file():
            raise InputError(
                f"{name} is an int8 export, which only detects, with --model or "
                "propaganda_detection.load; for this, name the model that it was made from"
            )
        config, decoder = read_decoder(path, name)
        names = dict.fromkeys([*config["taggers"], *config["classifiers"]])
        members = {name: read_member_config(path / MEMBERS_FOLDER / name) for name in names}
        if not members[config["taggers"][0]].get("base_encoder"):
            for file in TOKENIZER_FILES:
                if not (path / file).is_file():
                    raise _missing(path / file)
        return cls(path=path, config=config, members=members, decoder=decoder)

    def weights_digest(self) -> str:
        """Changes with any byte of the members, the tokenizer or a local encoder under them."""
        digest = xxhash.xxh3_128(json.dumps(self.members, sort_keys=True).encode())
        for file in self._weight_files():
            digest.update(file_digest(file).encode())
        return digest.hexdigest()

    def _weight_files(self) -> Iterator[Path]:
        yield from (self.path / name for name in TOKENIZER_FILES if (self.path / name).is_file())
        for name in self.members:
            yield from sorted((self.path / MEMBERS_FOLDER / name).glob("*.safetensors*"))
        # An encoder from the Hub is pinned by the digests in the member's config.
        for encoder in sorted({own.get("base_encoder") or "" for own in self.members.values()}):
            if encoder and Path(encoder).is_dir():
                yield from sorted(filter(Path.is_file, Path(encoder).iterdir()))


def read_decoder(path: Path, name: str) -> tuple[Json, Decoder]:
    """A folder's upgraded config, and all that turns its members' scores into results."""
    config, tables = upgrade(read_config(path, name), read_json(path / TABLES_FILE))
    labels = config["id2label"]
    decoder = Decoder(
        labels=[labels[str(index)] for index in range(len(labels))],
        settings=DecodingSettings.from_config(config),
        tables=RuleTables(
            **_parts(tables, path / TABLES_FILE, "seen_spans", "nesting", "recurrence")
        ),
        stackers=_parts(read_json(path / STACKER_FILE), path / STACKER_FILE, "given", "found"),
    )
    return config, decoder


def read_config(folder: Path, name: str) -> Json:
    """A detector's config as it is stored."""
    if not (folder / CONFIG_FILE).is_file():
        is_run = (folder / "run.json").exists()
        advice = "; run the same `train` command to finish" if is_run else ""
        raise InputError(f"{name} holds no finished model: config.json is missing{advice}")
    config = read_json(folder / CONFIG_FILE)
    if config.get("model_type") != MODEL_TYPE:
        raise not_a_detector(name, config.get("model_type"))
    check_format_version(config.get("format_version"), "the model")
    if missing := [key for key in ("taggers", "classifiers", "id2label") if not config.get(key)]:
        raise damaged(folder / CONFIG_FILE, f"it lacks {missing[0]}")
    return config


def read_member_config(folder: Path) -> Json:
    if not (folder / CONFIG_FILE).is_file() or not any(folder.glob("*.safetensors")):
        raise InputError(f"the member {folder.name} is missing or incomplete: see {folder}")
    return read_json(folder / CONFIG_FILE)


def write_json(path: Path, value: Mapping[str, Any], **layout: Any) -> None:
    with replacing(path) as scratch:
        scratch.write_text(json.dumps(value, **layout) + "\n", encoding="utf-8")


def file_digest(path: Path) -> str:
    """A hash that keeps up with the disk, since gigabytes are checked at every start."""
    digest = xxhash.xxh3_128()
    with path.open("rb") as file:
        while block := file.read(2**20):
            digest.update(block)
    return digest.hexdigest()


def not_a_detector(name: str, model_type: object) -> InputError:
    """The error for a plain encoder or a single member where a whole detector is needed."""
    return InputError(
        f"{name} is a {model_type!r} checkpoint, not a trained propaganda detector; "
        "`propaganda train` makes one from an encoder"
    )


def read_json(path: Path) -> Json:
    try:
        return dict(json.loads(path.read_bytes()))
    except FileNotFoundError:
        raise _missing(path) from None
    except (ValueError, TypeError) as error:
        raise damaged(path, repr(error)) from None


def _parts(values: Json, path: Path, *keys: str) -> Json:
    try:
        return {key: dict(values[key]) for key in keys}
    except (ValueError, KeyError, TypeError) as error:
        raise damaged(path, repr(error)) from None


def _missing(path: Path) -> InputError:
    return InputError(f"the model in {path.parent} is incomplete: {path.name} is missing")


def damaged(path: Path, cause: str) -> InputError:
    return InputError(f"{path} is truncated or damaged: {cause}")
