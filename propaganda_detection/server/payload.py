"""What `POST /` takes and returns. The docstrings and descriptions are the OpenAPI text."""

import reprlib
from collections.abc import Sequence
from typing import Annotated, Any, Literal

from fastapi import HTTPException
from pydantic import BaseModel, ConfigDict, Field, ValidationError

MAX_TEXTS = 1_000

# Without `fail_fast`, a list of a million numbers would make a million error messages.
_Strings = Annotated[list[str], Field(fail_fast=True, max_length=MAX_TEXTS)]


class Parameters(BaseModel):
    """Filters for the spans."""

    model_config = ConfigDict(strict=True, extra="forbid")

    threshold: float | None = Field(
        default=None, ge=0, le=1, description="The lowest score to return."
    )
    techniques: _Strings | None = Field(default=None, description="Return only these techniques.")
    ignore_labels: _Strings | None = Field(default=None, description="Leave out these techniques.")
    aggregation_strategy: Literal["simple", "first", "average", "max"] | None = Field(
        default=None, description="No effect: spans are always whole words."
    )
    stride: int | None = Field(default=None, description="No effect: a text is always read whole.")

    def keeps(self, span: dict[str, Any]) -> bool:
        """Whether a span passes. Filtering here lets unlike requests share a batch."""
        return (
            span["score"] >= (self.threshold or 0)
            and (self.techniques is None or span["entity_group"] in self.techniques)
            and span["entity_group"] not in (self.ignore_labels or ())
        )


class Payload(BaseModel):
    """The Hugging Face inference payload for token classification."""

    model_config = ConfigDict(strict=True, extra="forbid")

    inputs: str | _Strings = Field(description="A text, or a list of texts.")
    parameters: Parameters | None = None
    options: dict[str, Any] | None = Field(
        default=None, description="No effect: for the hosted service."
    )


class FoundSpan(BaseModel):
    """`text[start:end]`, counted in code points, and its technique."""

    entity_group: str
    score: float
    word: str
    start: int
    end: int
    rule: str | None = Field(description="The rule that decided the technique, if one did.")
    occurrences: list[tuple[int, int]] = Field(description="For Repetition, the other places.")


class Failure(BaseModel):
    """Why a request was refused."""

    error: str


def parse_payload(body: bytes, labels: Sequence[str]) -> Payload:
    """The checked payload, or an `HTTPException` that names the first fault."""
    try:
        payload = Payload.model_validate_json(body)
    except ValidationError as error:
        raise _refusal(error) from None
    techniques = payload.parameters.techniques if payload.parameters else None
    if wrong := [name for name in techniques or () if name not in labels]:
        raise HTTPException(
            422, f"unknown technique {reprlib.repr(wrong[0])}; this model has {list(labels)}"
        )
    return payload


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
        known = ", ".join((Parameters if len(place) > 1 else Payload).model_fields)
        return HTTPException(422, f"unknown key {'.'.join(place)}; the keys there are {known}")
    return HTTPException(422, f"{'.'.join(place)}: {fault['msg']}")
