"""Configs of the models that a detector is made of."""

from typing import Any

from transformers import RobertaConfig

from propaganda_detection.modeling.folder import FORMAT_VERSION, check_format_version
from propaganda_detection.modeling.pins import Pin


class MemberConfig(RobertaConfig):
    """A RoBERTa config, with what is needed to store the model as adapters over a named encoder.

    `frozen_layers` counts the lower layers that, like the embeddings, training left untouched.
    """

    format_version: int = FORMAT_VERSION
    base_encoder: str | None = None
    base_encoder_revision: str | None = None
    base_encoder_digest: str | None = None
    base_tokenizer_digest: str | None = None
    frozen_layers: int = 0
    lora_rank: int = 0
    lora_alpha: float | int = 0

    def __post_init__(self, **kwargs: Any) -> None:
        check_format_version(self.format_version, "the model")
        super().__post_init__(**kwargs)
        self.update(self.pin)

    @property
    def pin(self) -> dict[str, str | None]:
        """The fields that pin the encoder, for a member that goes on from this one's adapters."""
        return Pin.of(vars(self))._asdict()


class RobertaCrfConfig(MemberConfig):
    """Config of `RobertaCrfForTokenClassification`. Its labels are the tags, not `techniques`."""

    model_type = "roberta-crf"
    keys_to_ignore_at_inference = ["covering"]  # noqa: RUF012

    techniques: list[str] | None = None


class RobertaSpanConfig(MemberConfig):
    """Config of `RobertaSpanForSequenceClassification`."""

    model_type = "roberta-span"


class RobertaSpanLengthConfig(MemberConfig):
    """Config of `RobertaSpanLengthForSequenceClassification`."""

    model_type = "roberta-span-length"


class RobertaSinglePassConfig(MemberConfig):
    """Config of `RobertaSinglePassModel`."""

    model_type = "roberta-single-pass"

    word_features: int = 192
    word_techniques: bool = False
