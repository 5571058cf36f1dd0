"""Recipes from TOML files, with the user's overrides."""

import copy
import tomllib
from collections.abc import Mapping
from importlib import resources
from pathlib import Path
from typing import Any

from propaganda_detection.pipelines.training.going_on import recipe_for
from propaganda_detection.pipelines.training.recipe import (
    ARGUMENTS,
    SETTINGS,
    Member,
    Recipe,
    unknown_setting,
)
from propaganda_detection.processing.errors import InputError

RecipeSource = str | Path | Mapping[str, Any] | None
_WHOLE_VALUES: tuple[str, ...] = ("members", "steps", "start_from")


def load_recipe(source: RecipeSource, overrides: Mapping[str, Any] | None = None) -> Recipe:
    """A shipped recipe by name, a file or a table. Overrides have keys such as `tc.max_steps`.

    Without a source, it is `base`, or the one that fits the model in `start_from`.
    """
    overrides = {k: str(v) if isinstance(v, Path) else v for k, v in (overrides or {}).items()}
    folder = resources.files("propaganda_detection") / "recipes"
    shipped = {item.name.removesuffix(".toml"): item for item in folder.iterdir()}
    if source is None and overrides.get("start_from"):
        source = recipe_for(str(overrides["start_from"]))
    if not isinstance(source, Mapping):
        name = str(source or "base")
        if not (file := shipped.get(name, Path(name))).is_file():
            raise InputError(f"the recipe {name} is neither a file nor one of {sorted(shipped)}")
        try:
            source = tomllib.loads(file.read_text(encoding="utf-8-sig"))
        except ValueError as error:
            raise InputError(f"the recipe {name} is not TOML in UTF-8: {error}") from None
        if name in shipped and (overrides.get("encoder") or overrides.get("start_from")):
            overrides.setdefault("layers", 0)  # Its count suits only its own encoder.
    if "held_out" in overrides:
        overrides.setdefault("folds", 0)  # Folds would take its place.
    whole = {key: overrides.pop(key) for key in _WHOLE_VALUES if key in overrides}
    table = Recipe.of({**source, **whole}).model_dump()
    # General keys first, so that a narrower one wins whatever the order.
    for key in sorted(overrides, key=lambda key: key.count(".")):
        _override(table, key, copy.deepcopy(overrides[key]))
    return Recipe.of(table)


def _override(table: dict[str, Any], key: str, value: Any) -> None:
    """Before a setting's name may stand that of a step, a member or a kind."""
    *path, name = key.split(".")
    path = [part for part in path if part not in ("members", "steps", "arguments")]
    scope = ".".join(path)
    members = {
        own: member
        for own, member in table["members"].items()
        if scope in ("", own, member["kind"], member["kind"].partition("-")[0])
    }
    steps = [
        s for s in table["steps"] if not scope or scope == s["name"] or s.get("member") in members
    ]
    if scope in ("lengths", "decoder"):
        targets = [table[scope]]
    elif name in Member.model_fields:
        targets = [*members.values(), *([] if scope else [table])]
    elif name in table and not scope:
        targets = [table]
    elif name in ARGUMENTS:
        targets = [step["arguments"] for step in steps if "arguments" in step]
    else:
        targets = [step for step in steps if name in step]
    if not targets and name in SETTINGS | ARGUMENTS:
        raise InputError(f"no step or member of this recipe takes {key}")
    if not targets:
        raise InputError(unknown_setting(key, SETTINGS | ARGUMENTS))
    for target in targets:
        target[name] = value
