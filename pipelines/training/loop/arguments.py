"""A step's `TrainingArguments`: the project's defaults, under the recipe's values."""

import zlib
from pathlib import Path

import torch
from transformers import TrainingArguments
from transformers.integrations import get_reporting_integration_callbacks

from propaganda_detection.modeling.kernels import has_fast_bf16
from propaganda_detection.pipelines.training.recipe import MemberStep, Recipe, Train
from propaganda_detection.processing.errors import InputError

_DEFAULTS = {
    "report_to": "none",
    "logging_steps": 25,
    "save_steps": 200,
    "save_total_limit": 2,
    "dataloader_pin_memory": False,
    "disable_tqdm": False,
}
_TAKE_FRACTIONS = ("warmup_steps", "logging_steps", "save_steps", "eval_delay")


def seed_of(recipe: Recipe, step: MemberStep) -> int:
    """By the step's name, so that adding or leaving out another step changes nothing."""
    return recipe.seed + zlib.crc32(step.name.encode()) % 2**30


def training_arguments(recipe: Recipe, step: Train, folder: Path) -> TrainingArguments:
    """Unless the recipe says otherwise, use an accelerator and bf16 where there is one."""
    values = {**_DEFAULTS, "seed": seed_of(recipe, step), **recipe.arguments, **step.arguments}
    accelerator = torch.accelerator.current_accelerator(check_available=True)
    use_cpu = values.setdefault("use_cpu", accelerator is None)
    device = torch.device("cpu") if use_cpu or accelerator is None else accelerator
    values.setdefault("bf16", has_fast_bf16(device) and not values.get("fp16"))
    for name, value in values.items():
        default = TrainingArguments.__dataclass_fields__[name].default
        is_count = type(default) is int and name not in _TAKE_FRACTIONS
        if (isinstance(default, int | float) and isinstance(value, str | list | dict)) or (
            is_count and isinstance(value, float)
        ):
            raise InputError(f"in the recipe, {name} takes a value like {default!r}, not {value!r}")
    try:
        arguments = TrainingArguments(output_dir=str(folder), **values)
    except (ValueError, TypeError) as error:
        raise InputError(f"the recipe's arguments are not valid: {error}") from None
    if arguments.label_smoothing_factor and not recipe.members[step.member].kind.startswith("tc"):
        raise InputError("label smoothing would bypass the CRF; set tc.label_smoothing_factor")
    positive = ("per_device_train_batch_size", "gradient_accumulation_steps", "num_train_epochs")
    for name in (*positive, "learning_rate"):
        if getattr(arguments, name) <= 0:
            raise InputError(f"in the recipe, {name} must be positive")
    try:
        for tracker in get_reporting_integration_callbacks(arguments.report_to):
            tracker()
    except (RuntimeError, ImportError, ValueError) as error:
        raise InputError(f"the recipe's report_to cannot be used: {error}") from None
    # Training batches are always full, and scoring needs every held-out prediction.
    arguments.dataloader_drop_last = arguments.prediction_loss_only = False
    arguments.remove_unused_columns = False
    return arguments
