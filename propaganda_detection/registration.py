"""Tells transformers about the configs, the models and the task."""

import logging
import sys
from functools import wraps
from pathlib import Path
from typing import Any

import transformers
from huggingface_hub import constants
from transformers import (
    AutoConfig,
    AutoModel,
    AutoModelForSequenceClassification,
    AutoModelForTokenClassification,
)
from transformers.pipelines import PIPELINE_REGISTRY

from propaganda_detection.modeling.detector import PropagandaDetector
from propaganda_detection.modeling.single_pass import RobertaSinglePassModel
from propaganda_detection.modeling.storage import MEMBER_CLASSES
from propaganda_detection.modeling.tagger import RobertaCrfForTokenClassification
from propaganda_detection.pipelines.detection.pipeline import TASK, PropagandaDetectionPipeline
from propaganda_detection.pipelines.sharing.bundled import BUNDLED_NAMES, bundled

# The environment variable comes too late if the caller imported the Hub client first.
constants.HF_HUB_DISABLE_TELEMETRY = True

_MODELS: list[Any] = [PropagandaDetector, *MEMBER_CLASSES.values()]
for kind in _MODELS:
    AutoConfig.register(kind.config_class.model_type, kind.config_class)
    AutoModel.register(kind.config_class, kind)
for member in MEMBER_CLASSES.values():
    is_tagger = member in (RobertaCrfForTokenClassification, RobertaSinglePassModel)
    auto = AutoModelForTokenClassification if is_tagger else AutoModelForSequenceClassification
    auto.register(member.config_class, member)

PIPELINE_REGISTRY.register_pipeline(
    TASK,
    pipeline_class=PropagandaDetectionPipeline,
    pt_model=PropagandaDetector,
    default={"model": (bundled("base"), "main")},
    type="text",
)
# With this attribute, a saved pipeline would carry source code and a local path.
del PropagandaDetectionPipeline._registered_impl  # type: ignore[attr-defined]

# The default is pinned by this package's version, so the advice to name a revision does not apply.
logging.getLogger("transformers.pipelines").addFilter(
    lambda record: f"defaulted to {bundled('base')} " not in record.getMessage()
)

_stock_pipeline = transformers.pipeline


@wraps(_stock_pipeline)
def pipeline(task: Any = None, model: Any = None, *args: Any, **kwargs: Any) -> Any:
    is_bundled = task == TASK and isinstance(model, str) and model in BUNDLED_NAMES
    if is_bundled and not Path(model, "config.json").is_file():
        model = bundled(model)
    return _stock_pipeline(task, model, *args, **kwargs)


# The factory asks the Hub for a model's name before it looks at the task, and offers no hook.
# transformers imports itself a second time, so there can be two modules of that name.
for module in (transformers, sys.modules["transformers"], sys.modules["transformers.pipelines"]):
    vars(module)["pipeline"] = pipeline
