"""What `POST /` takes and returns. The docstrings and descriptions are the OpenAPI text."""

import reprlib
from collections.abc import Sequence
from typing import Annotated, Any, Literal

from fastapi import HTTPException
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from propaganda_detection.pipelines.detection.options import Options
from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.results import Passage, Rates, Result, Voice

MAX_TEXTS = 1_000
# What token classifiers call a word outside every span. Clients list it by habit.
_OUTSIDE = "O"

# Without `fail_fast`, a list of a million numbers would make a million error messages.
_Strings = Annotated[list[str], Field(fail_fast=True, max_length=MAX_TEXTS)]


class Parameters(BaseModel):
    """What to return. The filters choose among spans or sentences, and do not change rates."""

    model_config = ConfigDict(strict=True, extra="forbid")

    level: Literal["span", "sentence", "article"] = "span"
    language: str | None = Field(
        default=None, max_length=40, description="The texts' language, for matching repetitions."
    )
    threshold: float | None = Field(
        default=None, ge=0, le=1, description="The lowest score to return."
    )
    techniques: _Strings | None = Field(default=None, description="Return only these techniques.")
    ignore_labels: _Strings | None = Field(default=None, description="Leave out these techniques.")
    quoted: bool | None = Field(
        default=None, description="Return only what is inside quotation marks, or only the rest."
    )
    voice: Voice | None = Field(
        default=None, description="Return only the writer's own, quoted or reported words."
    )
    aggregation_strategy: Literal["simple", "first", "average", "max"] | None = Field(
        default=None, description="No effect: spans are always whole words."
    )
    stride: int | None = Field(default=None, description="No effect: a text is always read whole.")

    def options(self, labels: Sequence[str]) -> Options:
        """The chain's options, or an `InputError` for a name that the model does not know."""
        wanted = labels if self.techniques is None else self.techniques
        ignored = [name for name in self.ignore_labels or () if name != _OUTSIDE]
        if wrong := [name for name in [*wanted, *ignored] if name not in labels]:
            raise InputError(
                f"unknown technique {reprlib.repr(wrong[0])}; this model has {list(labels)}"
            )
        shared = self.model_dump(include={"level", "language", "threshold", "quoted", "voice"})
        techniques = [name for name in wanted if name not in ignored]
        return Options.check(shared | {"techniques": techniques}, labels)


class ServiceOptions(BaseModel):
    """No effect: clients send these to the hosted service."""

    model_config = ConfigDict(strict=True, extra="forbid")

    wait_for_model: bool | None = None
    use_cache: bool | None = None
    use_gpu: bool | None = None


class Payload(BaseModel):
    """The Hugging Face inference payload for token classification."""

    model_config = ConfigDict(strict=True, extra="forbid")

    inputs: str | _Strings = Field(description="A text, or a list of texts.")
    parameters: Parameters | None = None
    options: ServiceOptions | None = None


Answer = list[Passage] | Rates


class Failure(BaseModel):
    """Why a request was refused."""

    error: str


def parse_payload(body: bytes) -> Payload:
    """The checked payload, or an `HTTPException` that names the first fault."""
    try:
        return Payload.model_validate_json(body)
    except ValidationError as error:
        raise _refusal(error) from None


def answer_from(result: Result, options: Options) -> Any:
    """The part of a result that was asked for. Filtering here lets requests share a batch."""
    if options.level == "article":
        return result.rates
    return options.keep(result.spans if options.level == "span" else result.sentences or ())


def _refusal(error: ValidationError) -> HTTPException:
    fault = error.errors(include_url=False)[0]
    place = [str(part)[:80] for part in fault["loc"]]
    if fault["type"] == "json_invalid":
        return HTTPException(400, f"the body is not valid UTF-8 JSON: {fault['ctx']['error']}")
    if not place or place == ["inputs"]:
        return HTTPException(422, 'the body must be an object with "inputs": {"inputs": "a text"}')
    if place[0] == "inputs":
        return HTTPException(
            422,
            f"inputs must be a string or a list of at most {MAX_TEXTS:,} strings, "
            f"not {reprlib.repr(fault['input'])}",
        )
    if fault["type"] == "extra_forbidden":
        inner: type[BaseModel] = Parameters if place[0] == "parameters" else ServiceOptions
        known = ", ".join((inner if len(place) > 1 else Payload).model_fields)
        return HTTPException(422, f"unknown key {'.'.join(place)}; the keys there are {known}")
    return HTTPException(422, f"{'.'.join(place)}: {fault['msg']}")
