"""`pipeline("propaganda-detection")`: the chain, as a `transformers.Pipeline`."""

from pathlib import Path
from typing import Any

import pyarrow as pa
import torch
from transformers import Pipeline

from propaganda_detection.modeling.detector import PropagandaDetector
from propaganda_detection.modeling.folder import not_a_detector
from propaganda_detection.modeling.predictors.choice import backend_of, predictor_of
from propaganda_detection.modeling.predictors.predictor import INT8_BACKEND, Predictor
from propaganda_detection.pipelines.detection.chain import Chain
from propaganda_detection.pipelines.detection.devices import GPU_FAULTS, tried_out, warn_of_fallback
from propaganda_detection.pipelines.detection.options import Options, check_count
from propaganda_detection.pipelines.sharing import hub
from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.arrow_types import rates_type, sentence_type, span_type

TASK = "propaganda-detection"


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
        is_gpu_named = kwargs.get("device") is not None or model.device.type != "cpu"
        try:
            self._start(model, kwargs)
            if not is_gpu_named and self.device.type != "cpu":
                tried_out(self.chain)
        except GPU_FAULTS as error:
            if is_gpu_named or self.device.type == "cpu":
                raise
            warn_of_fallback(error)
            self._start(model, kwargs | {"device": "cpu"})

    def _start(self, model: PropagandaDetector, kwargs: dict[str, Any]) -> None:
        super().__init__(model, model.tokenizer, **kwargs)
        check_count("batch_size", self._batch_size)
        #: What computes the encoders, such as "onnx-int8" or "torch-float32".
        self.backend = backend_of(self.model, exact=kwargs.get("dtype") not in (None, "auto"))
        self._predictor: Predictor | None = None
        self._exported_weights: list[tuple[int, int]] = []

    def __getstate__(self) -> dict[str, Any]:
        """ONNX Runtime's sessions cannot be pickled, and a copy can open its own."""
        return self.__dict__ | {"_predictor": None}

    @property
    def chain(self) -> Chain:
        """The first use may export the model, and so may the first after its weights change."""
        weights = _weights_state(self.model) if self.backend == INT8_BACKEND else []
        if self._predictor is None or weights != self._exported_weights:
            self._predictor = predictor_of(self.model, self.backend)
            self._exported_weights = weights
        config = self.model.config
        return Chain(
            predictor=self._predictor,
            decoder=self.model.decoder,
            english_only=config.english_only,
            evaluation=config.evaluation,
            batch_size=self._batch_size,
        )

    def __call__(self, inputs: Any, **options: Any) -> Any:  # type: ignore[override]
        """The spans of a text, a list of results for a list or tuple, or else a generator.

        An input is a string, or `{"text": ..., "spans": [(start, end), ...]}` to name the
        techniques of given spans. `level` gives sentences or an article's rates instead.
        `threshold`, `techniques`, `voice` and `quoted` filter the results. See `docs/api.md`.
        """
        return self._forward(inputs, **self._forward_params | options)

    def features(self, level: str = "span") -> Any:
        """The `datasets` type of one result, for `Dataset.map(..., features=...)`."""
        from datasets import Features

        labels = self.model.config.labels
        Options.check({"level": level}, labels)
        kinds = {"span": span_type(), "sentence": sentence_type(), "article": rates_type(labels)}
        return Features.from_arrow_schema(pa.schema({level: kinds[level]}))[level]

    def save_pretrained(self, save_directory: Any, **kwargs: Any) -> None:
        """Write one self-contained folder, with a model card."""
        hub.save_with_card(self.model, Path(save_directory), **kwargs)

    def push_to_hub(self, repo_id: str, **options: Any) -> Any:
        """Upload what `save_pretrained` writes, in one commit."""
        return hub.push(self.model, repo_id, **options)

    def _sanitize_parameters(self, **options: Any) -> tuple[dict[str, Any], ...]:
        if (techniques := Options.check(options, self.model.config.labels).techniques) is not None:
            options["techniques"] = techniques  # The caller's may be an iterator.
        return {}, options, {}

    # The chain does all three stages, since it crosses between text and tensors twice.
    def preprocess(self, input_: Any, **_: Any) -> Any:
        return input_

    def _forward(self, input_tensors: Any, **options: Any) -> Any:
        return self.chain(input_tensors, **options)

    def postprocess(self, model_outputs: Any, **_: Any) -> Any:
        return model_outputs


def _weights_state(model: torch.nn.Module) -> list[tuple[int, int]]:
    """Where each tensor lies, and how many changes torch has counted in it."""
    tensors = (*model.parameters(), *model.buffers())
    return [(own.data_ptr(), 0 if own.is_inference() else own._version) for own in tensors]
