"""A recipe: a model's members, the steps that train them, and its decoder."""

import dataclasses
import difflib
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)
from transformers import TrainingArguments

from propaganda_detection.processing.errors import InputError

GOLD, OTHER_LABELS = "gold", "labels"
ARGUMENTS = frozenset(item.name for item in dataclasses.fields(TrainingArguments) if item.init)
_SET_BY_THE_RUN = {
    "output_dir": "give the output folder instead",
    "resume_from_checkpoint": "a run resumes by itself",
    "hub_token": "a recipe is shared with its model, so set HF_TOKEN instead",
    "push_to_hub": "use --push-to-hub, which uploads the whole model",
    "seed": "steps must differ, so set it at the top of the recipe or with --seed",
}


def _checked_arguments(arguments: dict[str, Any]) -> dict[str, Any]:
    for name in arguments:
        if name in _SET_BY_THE_RUN:
            raise ValueError(f"it cannot set {name}; {_SET_BY_THE_RUN[name]}")
        if name not in ARGUMENTS:
            raise ValueError(unknown_setting(name, ARGUMENTS))
    return arguments


Arguments = Annotated[dict[str, Any], AfterValidator(_checked_arguments)]
Name = Annotated[str, Field(pattern=r"^[\w-]+$")]
Count = Annotated[int, Field(ge=0)]
Share = Annotated[float, Field(ge=0, le=1)]
Fraction = Annotated[float, Field(ge=0, lt=1)]
Passes = dict[str, Annotated[float, Field(ge=0, le=1000)]]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)


class Member(_Table):
    """A network of the model. A setting that it leaves out is the recipe's."""

    kind: Literal["si", "tc", "tc-length", "single_pass"]
    encoder: str | None = None
    lora_rank: Count | None = None
    layers: Count | None = None
    frozen_share: Fraction | None = None
    dropout: Fraction | None = None


class MemberStep(_Table):
    """`start` is an earlier step. Left out, it is the member's last, or else its encoder."""

    name: Name
    member: str
    start: str | None = None


class Train(MemberStep):
    """`data` has the passes over each set of labels in one epoch."""

    do: Literal["train"]
    data: Passes
    only_if_untrained: bool = False
    calm_share: Share = 1.0
    recased_share: Share = 0.0
    twin_weight: Annotated[float, Field(ge=0)] = 0.0
    arguments: Arguments = Field(default_factory=dict)


class Narrow(MemberStep):
    do: Literal["narrow"]
    data: Passes
    units: Annotated[int, Field(ge=2)]


class Average(MemberStep):
    do: Literal["average"]


class Teach(_Table):
    """Leaves a set of labels under its own name."""

    do: Literal["teach"]
    name: Name
    teacher: str
    texts: Literal["unlabelled", "examples"] = "unlabelled"


Step = Train | Narrow | Average | Teach


class Lengths(_Table):
    window: Annotated[int, Field(gt=0)] = 96
    span: Annotated[int, Field(gt=0)] = 48
    sentence: Annotated[int, Field(gt=0)] = 32


class Decoding(_Table):
    decoding: Literal["techniques", "marginals", "viterbi"] = "techniques"
    given_only: list[str] = Field(default_factory=list)
    fit_rules: bool = True


class Recipe(_Table):
    """All that decides a model, besides its data. `docs/training.md` describes each setting."""

    encoder: str = "FacebookAI/roberta-base"
    start_from: str = ""
    keep_labels: bool = True
    seed: Annotated[int, Field(ge=0, le=2**31)] = 13
    held_out: Annotated[float, Field(gt=0, lt=1)] = 0.1
    folds: Count = 0
    lora_rank: Count = 0
    layers: Count = 0
    frozen_share: Fraction = 0.0
    dropout: Fraction = 0.1
    int8_products: bool = False
    lengths: Lengths = Lengths()
    arguments: Arguments = Field(default_factory=dict)
    members: dict[Name, Member]
    steps: list[Annotated[Step, Field(discriminator="do")]]
    decoder: Decoding = Decoding()

    @classmethod
    def of(cls, table: Mapping[str, Any]) -> Self:
        """A checked recipe from nested plain values."""
        try:
            return cls.model_validate(table)
        except ValidationError as error:
            fault = min(error.errors(), key=lambda own: own["type"] != "extra_forbidden")
        place, cause = ".".join(map(str, fault["loc"])), fault["msg"].removeprefix("Value error, ")
        if fault["type"] == "extra_forbidden":
            cause = unknown_setting(str(fault["loc"][-1]), SETTINGS)
        raise InputError(f"in the recipe, {place}: {cause}" if place else f"in the recipe, {cause}")

    @property
    def taggers(self) -> list[str]:
        return [name for name, own in self.members.items() if own.kind in ("si", "single_pass")]

    @property
    def classifiers(self) -> list[str]:
        return [name for name, own in self.members.items() if own.kind != "si"]

    def for_member(self, name: str) -> Self:
        """The recipe with one member's own settings in force."""
        own = self.members[name].model_dump(exclude={"kind"}, exclude_none=True)
        return self.model_copy(update=own)

    def steps_of(self, member: str) -> list[MemberStep]:
        return [own for own in self.steps if isinstance(own, MemberStep) and own.member == member]

    def start_of(self, step: MemberStep) -> MemberStep | None:
        earlier = [s for s in self.steps[: self.steps.index(step)] if isinstance(s, MemberStep)]  # type: ignore[arg-type]
        fitting = (
            s
            for s in reversed(earlier)
            if s.name == step.start or (not step.start and s.member == step.member)
        )
        return next(fitting, None)

    @model_validator(mode="after")
    def _check(self) -> Self:
        names = [step.name for step in self.steps]
        kinds = {self.members[name].kind for name in self.taggers}
        _require(self.folds != 1, "folds must be 0, or at least 2")
        _require(len(set(names)) == len(names), "two steps have the same name")
        _require(self.taggers, "a member of the kind si or single_pass must find the spans")
        _require(
            set(self.classifiers) > set(self.decoder.given_only),
            "a member of the kind tc, tc-length or single_pass must name found spans, "
            "and given_only may list only the others",
        )
        _require(
            self.decoder.decoding != "viterbi" or kinds == {"si"},
            "viterbi needs taggers with a CRF, which single_pass members lack",
        )
        for name in self.members:
            _require(self.steps_of(name), f"no step trains the member {name}")
        for step in (own for own in self.steps if isinstance(own, MemberStep)):
            _require(step.member in self.members, f"no member is called {step.member}")
            start = self.start_of(step)
            _require(start or not step.start, f"no step before {step.name} is called {step.start}")
            _require(
                isinstance(step, Train)
                or (start.member == step.member if start else self.start_from),
                f"{step.name} must follow a step that trains {step.member}",
            )
            _require(
                not start
                or self.for_member(start.member).encoder == self.for_member(step.member).encoder,
                f"{step.name} starts from {step.start}, so give both members the same encoder",
            )
        return self


SETTINGS = {
    name
    for kind in (Recipe, Member, Train, Narrow, Teach, Lengths, Decoding)
    for name in kind.model_fields
}


def unknown_setting(name: str, known: Iterable[str]) -> str:
    if name in ARGUMENTS:
        return f"{name} belongs in an `arguments` table"
    near = difflib.get_close_matches(name, list(known), n=1, cutoff=0.8)
    advice = f"did you mean {near[0]}?" if near else "if it had, CHANGELOG.md says what to write"
    return f"a recipe has no setting {name!r}; {advice}"


def _require(condition: object, rule: str) -> None:
    if not condition:
        raise ValueError(rule)
