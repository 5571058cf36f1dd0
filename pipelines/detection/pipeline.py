"""`pipeline("propaganda-detection")`."""

import hashlib
import json
import numbers
import warnings
from collections.abc import Collection, Iterable, Iterator
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from transformers import Pipeline

from propaganda_detection.modeling.backends.choice import fastest_backend
from propaganda_detection.modeling.backends.pytorch import Backend
from propaganda_detection.modeling.detector import PropagandaDetector, not_a_detector
from propaganda_detection.pipelines.detection.batching import Runner
from propaganda_detection.pipelines.detection.classification import (
    Judge,
    Opinions,
    Request,
    ask_classifiers,
)
from propaganda_detection.pipelines.detection.identification import (
    Article,
    find_spans,
    tag_articles,
)
from propaganda_detection.pipelines.detection.inputs import Input, check_input, is_single, pools
from propaganda_detection.pipelines.sharing import hub
from propaganda_detection.pipelines.sharing.bundled import resolve_model
from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.rules.heuristics import RULES
from propaganda_detection.processing.text.encoding import InputLengths, TextEncoder
from propaganda_detection.processing.text.language import is_plainly_not_english

TASK = "propaganda-detection"
DEFAULT_BATCH_SIZE = 16
_SWITCHES = (*RULES, "stacker")
_FIELDS_ADDED = {
    2: ("decoding", "ensemble", "word_threshold", "span_threshold"),
    3: ("recurrence",),
}

Result = list[dict[str, Any]]


class PropagandaDetectionPipeline(Pipeline):
    """Finds spans and names their techniques (Chernyavskiy, Ilvovsky and Nakov, 2020).

    Unlike the stock pipelines, it pools documents and runs each stage over the whole pool.
    """

    model: PropagandaDetector
    # The detector brings its own tokenizer, which for adapters is their encoder's.
    _load_tokenizer: Any = False
    _load_processor: Any = False
    _load_image_processor: Any = False
    _load_video_processor: Any = False
    _load_feature_extractor: Any = False

    def __init__(self, model: Any, tokenizer: Any = None, **kwargs: Any) -> None:
        if not isinstance(model, PropagandaDetector):
            raise not_a_detector(model.name_or_path or "the model", model.config.model_type)
        if tokenizer is not None:
            raise InputError("a detector has its own tokenizer; leave out `tokenizer`")
        kwargs.pop("local_files_only", None)  # The factory hands on this option of its own.
        if isinstance(dtype := kwargs.get("dtype"), torch.dtype) and dtype != model.dtype:
            raise InputError(f"the model is already loaded as {model.dtype}; load it as {dtype}")
        super().__init__(model, model.tokenizer, **kwargs)
        self.batch_size = _checked_batch_size(self._batch_size, DEFAULT_BATCH_SIZE)
        self.encoder = TextEncoder(model.tokenizer, InputLengths(**(model.config.lengths or {})))
        is_named = model.dtype_was_named or dtype not in (None, "auto")
        self._backend = Backend() if is_named else fastest_backend(self.model)

    @property
    def backend(self) -> str:
        """What computes the encoders, such as "onnx-int8" or "torch-float32"."""
        return self._backend.name(self.model.dtype)

    def runner(self, batch_size: int | None = None) -> Runner:
        """This pipeline's way of running its members."""
        return Runner(self.encoder, batch_size or self.batch_size, self._backend)

    def __call__(  # type: ignore[override]
        self, inputs: Any, *, batch_size: int | None = None, **options: Any
    ) -> Any:
        """The spans of a text, a list of results for a list or tuple, or else a generator.

        An input is a string, or `{"text": ..., "spans": [(start, end), ...]}` to name the
        techniques of given spans. `threshold` and `techniques` filter the results. `repetition`,
        `seen_span`, `nesting` and `stacker` switch a step off when False.
        """
        forward = {"batch_size": _checked_batch_size(batch_size, self.batch_size)}
        postprocess = {**self._postprocess_params, **self._sanitize_parameters(**options)[2]}
        techniques = len(self.model.config.labels)

        def results(checked: Iterable[Input]) -> Iterator[Result]:
            for pool in pools(checked):
                yield from self.run_single(pool, {}, forward, postprocess)

        if is_single(inputs):
            return next(results([check_input(inputs, "the input", techniques)]))
        checked = (check_input(item, f"input {i}", techniques) for i, item in enumerate(inputs))
        return (
            list(results(list(checked))) if isinstance(inputs, list | tuple) else results(checked)
        )

    def _sanitize_parameters(self, **options: Any) -> tuple[dict[str, Any], ...]:
        known = ("threshold", "techniques", *_SWITCHES)
        if unknown := options.keys() - set(known):
            raise InputError(f"unknown option {min(unknown)!r}; the options are {', '.join(known)}")
        threshold = options.get("threshold")
        if threshold is not None and not (
            isinstance(threshold, numbers.Real) and 0 <= float(threshold) <= 1
        ):
            raise InputError(f"threshold must be a number from 0 to 1, not {threshold!r}")
        if (techniques := options.get("techniques")) is not None:
            names = [techniques] if is_single(techniques) else list(techniques)
            labels = self.model.config.labels
            if wrong := [name for name in names if name not in labels]:
                raise InputError(f"unknown technique {wrong[0]!r}; this model has {labels}")
            options["techniques"] = names
        return {}, {}, options

    def preprocess(self, input_: list[Input], **_: Any) -> Any:
        if self.model.config.english_only and any(is_plainly_not_english(i.text) for i in input_):
            warnings.warn(
                "a text does not look like English, and this model is English-only, "
                "so its spans there mean little",
                stacklevel=5,
            )
        return [(Article(item.text, self.encoder.encode(item.text)), item.spans) for item in input_]

    def _forward(self, input_tensors: Any, **parameters: Any) -> Any:
        model, runner = self.model, self.runner(parameters["batch_size"])
        raw = [article for article, spans in input_tensors if spans is None]
        taggings = tag_articles(model, runner, raw)
        found = zip(find_spans(model, taggings), taggings, strict=True)
        requests = [
            Request(article, *next(found)) if spans is None else Request(article, spans)
            for article, spans in input_tensors
        ]
        return ask_classifiers(model, runner, requests)

    def postprocess(self, model_outputs: Any, **options: Any) -> list[Result]:
        judge = Judge(self.model)
        enabled = [switch for switch in _SWITCHES if options.get(switch, True)]
        threshold, techniques = options.get("threshold") or 0.0, options.get("techniques")
        return [
            [
                span
                for span in _describe(judge, opinions, enabled)
                if span["score"] >= threshold
                and (techniques is None or span["entity_group"] in techniques)
            ]
            for opinions in model_outputs
        ]

    @cached_property
    def fingerprint(self) -> str:
        """A digest of everything in the model that decides its results."""
        model = self.model
        settings = model.config.to_diff_dict()
        for note in ("training", "evaluation", "transformers_version", "architectures"):
            settings.pop(note, None)
        tables = asdict(model.tables)
        # Unfinished runs hold the digest of a model without the fields that came after it.
        for version, names in _FIELDS_ADDED.items():
            for name in names if version > model.config.format_version else ():
                settings.pop(name, None)
                tables.pop(name, None)
        parts = [settings, tables, model.stacker]
        digest = hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode())
        for tensor in model.parameters():
            digest.update(tensor.detach().cpu().contiguous().view(torch.uint8).numpy().data)
        return digest.hexdigest()

    def save_pretrained(self, save_directory: Any, **kwargs: Any) -> None:
        """Write one self-contained folder, with a model card."""
        hub.save_with_card(self.model, Path(save_directory), **kwargs)

    def push_to_hub(self, repo_id: str, **options: Any) -> Any:
        """Upload what `save_pretrained` writes, in one commit."""
        return hub.push(self.model, repo_id, **options)


def load_pipeline(
    model: str | Path,
    *,
    revision: str | None = None,
    device: str | None = None,
    dtype: str | None = None,
    batch_size: int | None = None,
) -> PropagandaDetectionPipeline:
    """The pipeline for a bundled model's name, a folder or a Hub id."""
    _checked_batch_size(batch_size, DEFAULT_BATCH_SIZE)
    if device is not None:
        try:
            torch.zeros(1, device=device).cpu()
        except (RuntimeError, AssertionError, ImportError) as error:
            cause = str(error).partition("\n")[0]
            raise InputError(f"the device {device} cannot be used: {cause}") from None
    detector = PropagandaDetector.from_pretrained(
        resolve_model(model), revision=revision, dtype=dtype
    )
    return PropagandaDetectionPipeline(detector, task=TASK, device=device, batch_size=batch_size)


def _describe(judge: Judge, opinions: Opinions, enabled: Collection[str]) -> Result:
    if not opinions.request.spans:
        return []
    stacked = "stacker" in enabled
    causes = judge.deciding_rules(opinions, enabled, stacked=stacked)
    results = []
    for choice in judge.choose(opinions, judge.scores(opinions, enabled, stacked=stacked)):
        span = choice.span
        is_repetition = choice.column == judge.rules.repetition_column
        others = opinions.evidence.other_occurrences(choice.row) if is_repetition else []
        results.append(
            {
                "entity_group": span.label,
                "score": round(float(choice.score), 5),
                "word": opinions.request.article.text[span.start : span.end],
                "start": span.start,
                "end": span.end,
                "rule": causes[span],
                "occurrences": [[other.start, other.end] for other in others],
            }
        )
    return results


def _checked_batch_size(value: object, default: int) -> int:
    if value is None:
        return default
    if not isinstance(value, int) or value < 1:
        raise InputError(f"batch_size must be a positive integer, not {value!r}")
    return value
