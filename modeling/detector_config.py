"""The config of a whole detector."""

from typing import Any

from transformers import PreTrainedConfig

from propaganda_detection.modeling.folder import FORMAT_VERSION, MODEL_TYPE, check_format_version


class PropagandaDetectorConfig(PreTrainedConfig):
    """Names the members. The fields of `DecodingSettings` lie beside these."""

    model_type = MODEL_TYPE

    format_version: int = FORMAT_VERSION
    taggers: list[str] | None = None
    classifiers: list[str] | None = None
    lengths: dict[str, int] | None = None
    english_only: bool = False
    sentence_case: bool = False
    training: dict[str, Any] | None = None
    evaluation: dict[str, Any] | None = None

    def __post_init__(self, **kwargs: Any) -> None:
        check_format_version(self.format_version, "the model")
        super().__post_init__(**kwargs)

    @property
    def member_names(self) -> list[str]:
        """Each member once. A single-pass member is both a tagger and a classifier."""
        return list(dict.fromkeys([*(self.taggers or ()), *(self.classifiers or ())]))

    @property
    def single_pass_members(self) -> list[str]:
        return [name for name in self.classifiers or () if name in (self.taggers or ())]

    @property
    def labels(self) -> list[str]:
        """The techniques, in the order of the classifiers' outputs."""
        names: dict[Any, str] = self.id2label or {}
        return [names[index] for index in range(len(names))]
