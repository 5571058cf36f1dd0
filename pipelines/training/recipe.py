"""A recipe: every setting of a training run, read from a small TOML file."""

import dataclasses
import difflib
import json
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from importlib import resources
from pathlib import Path
from typing import Any, get_origin

from transformers import TrainingArguments

from propaganda_detection.pipelines.sharing.bundled import BUNDLED_NAMES
from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.text.encoding import InputLengths

_ARGUMENTS = frozenset(item.name for item in dataclasses.fields(TrainingArguments) if item.init)
_SET_BY_THE_RUN = {
    "output_dir": "give the output folder instead",
    "resume_from_checkpoint": "a run resumes by itself",
    "hub_token": "a recipe is shared with its model, so set HF_TOKEN instead",
    "push_to_hub": "use --push-to-hub, which uploads the whole model",
    "seed": "members must differ, so set it at the top of the recipe or with --seed",
}
SHIPPED_NAMES = (*BUNDLED_NAMES, "paper")
_DECODINGS = ("marginals", "viterbi", "techniques")
_STAGES = ("si", "tc", "single_pass")
_OWN_SETTINGS = ("encoder", "lora_rank", "lora_alpha", "layers", "frozen_share", "dropout")
_OWN_KEYS = (*_OWN_SETTINGS, "arguments")


@dataclass(frozen=True, kw_only=True)
class TaggerSettings:
    """The `[si]` table."""

    seeds: int = 2
    empty_window_share: float = 1.0
    crf_learning_rate: float = 3e-3
    decoding: str = "marginals"
    ensemble: str = "union"
    word_techniques: bool = False
    swapped_names: bool = False
    arguments: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class ClassifierSettings:
    """The `[tc]` table."""

    plain: bool = True
    transfer: bool = True
    fit_rules: bool = True
    given_only: bool = False
    swapped_names: bool = False
    arguments: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class SinglePassSettings:
    """The `[single_pass]` table."""

    members: int = 0
    teacher: str = "base"
    screen: str = ""
    units: int = 0
    empty_window_share: float = 1.0
    word_techniques: bool = False
    swapped_names: bool = False
    gold_last: bool = False
    taught: dict[str, Any] = field(default_factory=dict)
    arguments: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """The settings of a run. Each `arguments` table holds `TrainingArguments` fields.

    `members` has, by a member's name, the settings in which it differs from the others.
    """

    encoder: str = "FacebookAI/roberta-base"
    start_from: str = ""
    keep_labels: bool = True
    seed: int = 13
    held_out: float = 0.1
    folds: int = 0
    average_folds: bool = False
    lora_rank: int = 0
    lora_alpha: float = 32.0
    layers: int = 0
    frozen_share: float = 0.0
    dropout: float = 0.1
    twin_weight: float = 0.0
    int8_products: bool = False
    lengths: InputLengths = field(default_factory=InputLengths)
    arguments: dict[str, Any] = field(default_factory=dict)
    si: TaggerSettings = field(default_factory=TaggerSettings)
    tc: ClassifierSettings = field(default_factory=ClassifierSettings)
    single_pass: SinglePassSettings = field(default_factory=SinglePassSettings)
    members: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        si, single = self.si, self.single_pass
        limits = {
            "seed must be from 0 to 2**31": 0 <= self.seed <= 2**31,
            "held_out must lie between 0 and 1": 0 < self.held_out < 1,
            "folds must be 0, or at least 2": self.folds == 0 or self.folds >= 2,
            "average_folds needs folds": bool(self.folds) or not self.average_folds,
            "lora_rank must not be negative": self.lora_rank >= 0,
            "layers must not be negative": self.layers >= 0,
            "lora_alpha must be positive": self.lora_alpha > 0,
            "frozen_share must be at least 0 and under 1": 0 <= self.frozen_share < 1,
            "dropout must be at least 0 and under 1": 0 <= self.dropout < 1,
            "twin_weight must not be negative": self.twin_weight >= 0,
            "lengths must be positive": min(dataclasses.astuple(self.lengths)) > 0,
            "single_pass.members must not be negative": single.members >= 0,
            "single_pass.units must be 0, or at least 2": single.units == 0 or single.units >= 2,
            "single_pass.units needs a single-pass member": bool(single.members)
            or not single.units,
            "si.seeds must be at least 1, or 0 beside single-pass members": (
                si.seeds >= (0 if single.members else 1)
            ),
            "si.decoding must be marginals, viterbi or techniques": si.decoding in _DECODINGS,
            "decoding by techniques needs a tagger or single-pass member with word_techniques": (
                si.decoding != "techniques"
                or bool(si.seeds and si.word_techniques)
                or bool(single.members and single.word_techniques)
            ),
            "tc.given_only needs a single-pass member, to judge found spans": (
                bool(single.members) or not self.tc.given_only
            ),
            "si.ensemble must be union or mean": si.ensemble in ("union", "mean"),
            "si.decoding must be marginals or techniques for a mean or a single-pass member": (
                si.decoding != "viterbi" or (si.ensemble == "union" and not single.members)
            ),
            "single_pass.empty_window_share must be from 0 to 1": (
                0 <= single.empty_window_share <= 1
            ),
            "si.empty_window_share must be from 0 to 1": 0 <= self.si.empty_window_share <= 1,
            "si.crf_learning_rate must not be negative": self.si.crf_learning_rate >= 0,
        }
        for rule, holds in limits.items():
            if not holds:
                raise InputError(f"in the recipe, {rule}")
        of_single = single.arguments | single.taught
        for name in [*self.arguments, *self.si.arguments, *self.tc.arguments, *of_single]:
            if name in _SET_BY_THE_RUN:
                raise InputError(f"a recipe cannot set {name}; {_SET_BY_THE_RUN[name]}")
            if name not in _ARGUMENTS:
                raise _unknown(name, _ARGUMENTS)
        if (self.arguments | self.si.arguments).get("label_smoothing_factor"):
            raise InputError("label smoothing would bypass the CRF; set tc.label_smoothing_factor")
        if of_single.get("label_smoothing_factor"):
            raise InputError("a single-pass member has a loss of its own, without label smoothing")
        for name in self.members:
            self.for_member(name)

    @property
    def taught_arguments(self) -> dict[str, Any]:
        """The arguments of the stage in which a single-pass member learns from its teacher."""
        return self.single_pass.arguments | {"num_train_epochs": 1} | self.single_pass.taught

    def for_member(self, name: str) -> "Recipe":
        """The recipe as one member sees it."""
        own = _build(dict, self.members.get(name, {}), f"members.{name}")
        if unknown := own.keys() - set(_OWN_KEYS):
            raise InputError(f"members.{name} takes {', '.join(_OWN_KEYS)}, not {min(unknown)}")
        table = dataclasses.asdict(self) | {key: own[key] for key in _OWN_SETTINGS if key in own}
        arguments = _build(dict, own.get("arguments", {}), f"members.{name}.arguments")
        table[_stage_of(name)]["arguments"] |= arguments
        try:
            return build_recipe(table | {"members": {}})
        except InputError as error:
            raise InputError(f"for members.{name}: {error}") from None


def load_recipe(source: str | Path | None, overrides: Mapping[str, Any] | None = None) -> Recipe:
    """A shipped recipe by name, or a file. Overrides have dotted keys, such as `si.seeds`.

    Without a source, it is the recipe of the bundled model to start from, or else `base`.
    """
    folder = resources.files("propaganda_detection") / "recipes"
    shipped = {item.name.removesuffix(".toml"): item for item in folder.iterdir()}
    if source is None:
        start = (overrides or {}).get("start_from")
        source = str(start) if start in BUNDLED_NAMES else "base"
    file = shipped.get(str(source), Path(source))
    if not file.is_file():
        raise InputError(f"the recipe {source} is neither a file nor one of {sorted(shipped)}")
    try:
        table = tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise InputError(f"the recipe {source} is not TOML in UTF-8: {error}") from None
    table = dataclasses.asdict(build_recipe(table))
    # General keys first, so that a stage's or a member's own override wins whatever the order.
    overrides = dict(overrides or {})
    if str(source) in shipped and (overrides.get("encoder") or overrides.get("start_from")):
        overrides.setdefault("layers", 0)  # A shipped recipe's count suits only its own encoder.
    if str(source) in shipped and isinstance(count := overrides.get("single_pass.members"), int):
        for number in range(count, table["single_pass"]["members"]):
            table["members"].pop(f"single-{number + 1}", None)
    for key in sorted(overrides, key=lambda key: (key.startswith("members"), key.count("."))):
        _override(table, key, overrides[key])
        if key.startswith("members"):
            build_recipe(table)  # The next override counts on their shape.
    return build_recipe(table)


def build_recipe(table: Mapping[str, Any]) -> Recipe:
    """A checked recipe from nested plain values."""
    try:
        plain = json.loads(json.dumps(table, default=Path.__fspath__))
    except (TypeError, AttributeError):
        raise InputError(
            "a recipe holds only numbers, strings, booleans, lists and tables"
        ) from None
    recipe: Recipe = _build(Recipe, plain, "")
    return recipe


def flatten(table: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested tables as one, with dotted keys."""
    flat: dict[str, Any] = {}
    for key, value in table.items():
        flat |= (
            flatten(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
        )
    return flat


def _override(table: dict[str, Any], key: str, value: Any) -> None:
    """A bare `TrainingArguments` name, or one after a stage's name, goes to its `arguments`."""
    *path, name = key.split(".")
    target: Any = table
    if len(path) > 1 and path[0] == "members":
        own = table["members"].setdefault(path[1], {})
        is_shared = any(name in table[stage] for stage in _STAGES) or name in table
        (own if is_shared else own.setdefault("arguments", {}))[name] = value
        return
    for part in path:
        if not isinstance(target := target.get(part), dict):
            raise _unknown(key, flatten(table))
    if name not in target and "arguments" in target:
        if name not in _ARGUMENTS:
            raise _unknown(name, [*flatten(table), *_ARGUMENTS])
        target = target["arguments"]
    if target is table["arguments"]:
        for stage in _STAGES:
            table[stage]["arguments"].pop(name, None)
    for member, own in table["members"].items():
        if not path or path[0] == _stage_of(member):
            (own if name in _OWN_SETTINGS else own.get("arguments", {})).pop(name, None)
    target[name] = value


def _stage_of(member: str) -> str:
    kind = member.partition("-")[0]
    return kind if kind in _STAGES else "single_pass"


def _build(kind: Any, value: Any, key: str) -> Any:
    if not dataclasses.is_dataclass(kind):
        expected = get_origin(kind) or kind
        if type(value) is not expected and (expected, type(value)) != (float, int):
            raise InputError(f"in the recipe, {key} must be {expected.__name__}, not {value!r}")
        return expected(value)
    fields = {item.name: item.type for item in dataclasses.fields(kind)}
    if not isinstance(value, dict):
        raise InputError(f"in the recipe, {key} must be a table, not {value!r}")
    if unknown := value.keys() - fields.keys():
        if min(unknown) in _ARGUMENTS:
            raise InputError(f"in the recipe, {min(unknown)} belongs in an `arguments` table")
        raise _unknown(min(unknown), fields)
    parts = {n: _build(fields[n], item, f"{key}.{n}".lstrip(".")) for n, item in value.items()}
    return kind(**parts)  # type: ignore[operator]


def _unknown(name: str, known: Iterable[str]) -> InputError:
    near = difflib.get_close_matches(name, list(known), n=1)
    advice = f"; did you mean {near[0]}?" if near else ""
    return InputError(f"a recipe has no setting {name!r}{advice}")
