"""Going on from a trained model, without losing what it knows."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from propaganda_detection.modeling.folder import MEMBERS_FOLDER, ModelFolder
from propaganda_detection.modeling.sources import model_folder
from propaganda_detection.pipelines.sharing.bundled import resolve_model
from propaganda_detection.pipelines.training.recipe import GOLD, Narrow, Recipe, Teach, Train
from propaganda_detection.pipelines.training.tasks import TASKS
from propaganda_detection.processing.spans import Document, labels_of
from propaganda_detection.processing.text.counting import count_words

_log = logging.getLogger(__name__)
_REHEARSAL = "rehearsal"
_ARGUMENTS = {
    "learning_rate": 4e-4,
    "num_train_epochs": 3,
    "per_device_train_batch_size": 8,
    "warmup_steps": 0.05,
    "weight_decay": 0.01,
    "adam_beta2": 0.98,
}
_RANK_OVER_WHOLE_WEIGHTS = 16
# A small corpus is read several times in an epoch, or rehearsal would drown it.
_LEAST_WORDS_IN_AN_EPOCH, _MOST_PASSES = 4_000, 6
_REHEARSED_SHARE = 0.5
_FEWEST_SPANS_TO_REFIT = 200


def open_model(name: str, **options: Any) -> ModelFolder:
    return ModelFolder.read(model_folder(resolve_model(name), **options), name)


def recipe_for(name: str) -> dict[str, Any]:
    """A model's own members and decoding, with one step for each member."""
    start = open_model(name)
    kinds = {task.network.config_class.model_type: kind for kind, task in TASKS.items()}
    members = {
        member: {
            "kind": kinds[config["model_type"]],
            "lora_rank": config.get("lora_rank") or _RANK_OVER_WHOLE_WEIGHTS,
            "frozen_share": (config.get("frozen_layers", 0) + 0.5) / config["num_hidden_layers"],
        }
        for member, config in start.members.items()
    }
    data = {GOLD: 1, "labels": 1}
    steps = [{"do": "train", "name": own, "member": own, "data": data} for own in members]
    settings = start.decoder.settings
    return {
        "dropout": 0.0,
        "lengths": start.config.get("lengths") or {},
        "arguments": _ARGUMENTS,
        "members": members,
        "steps": [{"do": "teach", "name": "taught", "teacher": name}, *steps],
        "decoder": {"decoding": settings.decoding, "given_only": list(settings.given_only)},
    }


def source_of(member: str, recipe: Recipe, start: ModelFolder) -> Path:
    """The start's member of that name, or else its first with the same job."""
    role = "taggers" if member in recipe.taggers else "classifiers"
    return (
        start.path / MEMBERS_FOLDER / (member if member in start.members else start.config[role][0])
    )


def kept_labels(recipe: Recipe, start: ModelFolder, own: set[str]) -> set[str]:
    """The start's other techniques stay, unless the data has a scheme of its own."""
    known = set(start.decoder.labels)
    is_own_scheme = len(own - known) >= max(len(own & known), 2)
    if is_own_scheme or not recipe.keep_labels or known <= own:
        return set()
    _log.info(
        "Keeping %d techniques of %s that the data lacks; keep_labels=false drops them",
        len(known - own),
        recipe.start_from,
    )
    return known - own


def with_rehearsal(recipe: Recipe, gold: Sequence[Document]) -> Recipe:
    """Each step on the gold also learns the start's own answers for the written examples."""
    words = sum(count_words(document.text) for document in gold)
    passes = min(max(round(_LEAST_WORDS_IN_AN_EPOCH / max(words, 1)), 1), _MOST_PASSES)
    steps = [Teach(do="teach", name=_REHEARSAL, teacher=recipe.start_from, texts="examples")]
    for step in recipe.steps:
        if isinstance(step, Train | Narrow):
            own = {GOLD: passes * step.data.get(GOLD, 0), _REHEARSAL: 0.0}
            own[_REHEARSAL] = _REHEARSED_SHARE if own[GOLD] else 0.0
            step = step.model_copy(update={"data": step.data | own})
        steps.append(step)  # type: ignore[arg-type]
    return recipe.model_copy(update={"steps": steps})


def keeps_decoder(
    recipe: Recipe, start: ModelFolder, gold: Sequence[Document], labels: Sequence[str]
) -> bool:
    """Few spans fit a worse decoder. So do many, if they leave most techniques unmarked."""
    suits = (
        set(recipe.taggers) == set(start.config["taggers"])
        and set(recipe.classifiers) == set(start.config["classifiers"])
        and recipe.decoder.decoding == start.decoder.settings.decoding
    )
    by_people = [document for document in gold if not document.labelled_by]
    spans = sum(len(own.spans) for own in by_people) * (1 if recipe.folds else recipe.held_out)
    return suits and (spans < _FEWEST_SPANS_TO_REFIT or 2 * len(labels_of(gold)) < len(labels))
