"""From a recipe's steps to jobs. A job is named for all that decides its result.

So a step that never reads the gold is one job for all folds, and a folder with that name is done.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from propaganda_detection.modeling.folder import ModelFolder
from propaganda_detection.pipelines.training.data.sets import Data, LabelSet, digest_of
from propaganda_detection.pipelines.training.going_on import open_model, source_of
from propaganda_detection.pipelines.training.recipe import (
    GOLD,
    OTHER_LABELS,
    Average,
    MemberStep,
    Narrow,
    Recipe,
    Teach,
    Train,
)
from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.annotations import read_corpus
from propaganda_detection.processing.formats.unlabelled import written_examples
from propaganda_detection.processing.spans import Document, labels_of

_NOT_OF_ONE_MEMBER = {"members", "steps", "decoder", "held_out", "folds", "keep_labels"}


@dataclass(frozen=True)
class Part:
    """The gold that some members learn from, and the gold that they never see."""

    training: LabelSet
    held_out: Sequence[Document] = ()
    fold: int | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Job:
    """One run of a step, which leaves `folder`. `data` has its sets, or the jobs that make them."""

    step: MemberStep | Teach
    folder: Path
    starts: Sequence["Job"] = ()
    source: Path | None = None  # The weights to go on from; with none, the encoder's.
    data: Sequence[tuple["LabelSet | Job", float]] = ()
    texts: Sequence[str] = ()
    held_out: Sequence[Document] = ()
    fold: int | None = None

    @property
    def name(self) -> str:
        return self.step.name

    @property
    def title(self) -> str:
        return self.name + (f", fold {self.fold}" if self.fold else "")

    @property
    def digest(self) -> str:
        return self.folder.name.rpartition(".")[2]

    @cached_property
    def sets(self) -> list[tuple[LabelSet, float]]:
        return [
            (
                LabelSet(own.name, read_corpus(own.folder).documents)
                if isinstance(own, Job)
                else own,
                passes,
            )
            for own, passes in self.data
        ]

    def with_needs(self) -> Iterator["Job"]:
        """The jobs that must be done first, then itself."""
        for own in (*self.starts, *(own for own, _ in self.data if isinstance(own, Job))):
            yield from own.with_needs()
        yield self


@dataclass(frozen=True, kw_only=True)
class Plan:
    """The decoder is fitted on what `parts` hold out, and the model's members learn `whole`."""

    recipe: Recipe
    data: Data
    labels: Sequence[str]
    start: ModelFolder | None
    parts: Sequence[Part]
    whole: Part
    work: Path
    _jobs: dict[Path, Job] = field(default_factory=dict)

    def members(self, part: Part) -> dict[str, Job]:
        """The job that finishes each member."""
        jobs = {
            name: self.job(self.recipe.steps_of(name)[-1], part) for name in self.recipe.members
        }
        if idle := [name for name, job in jobs.items() if job is None]:
            raise InputError(f"no step of {idle[0]} reads the gold; give its labels with --labels")
        return {name: job for name, job in jobs.items() if job}

    def jobs(self, only: Sequence[str] = ()) -> list[Job]:
        """In the recipe's order: all, or those that the named members and steps need."""
        goals = [job for part in (*self.parts, self.whole) for job in self.members(part).values()]
        needed = list(dict.fromkeys(own for goal in goals for own in goal.with_needs()))
        if only:
            named = (j for j in needed if j.name in only or getattr(j.step, "member", 0) in only)
            needed = list(dict.fromkeys(own for job in named for own in job.with_needs()))
        order = [step.name for step in self.recipe.steps]
        return sorted(needed, key=lambda job: order.index(job.name))

    def job(self, step: MemberStep | None, part: Part) -> Job | None:
        """A step without data, or with nothing to average, passes its start on."""
        if step is None:
            return None
        before = self.recipe.start_of(step)
        is_known = self.start and step.member in self.start.members
        if is_known and before and before.member != step.member:
            before = None  # Another member's weights would replace what this one has learnt.
        start = self.job(before, part)
        if isinstance(step, Average):
            folds = [job for own in self.parts if (job := self.job(before, own))]
            if part.fold or len(set(folds)) < 2 or not self._can_average(folds):
                return start
            return self._once(step, [job.digest for job in folds], starts=folds)
        assert isinstance(step, Train | Narrow)
        is_trained = start or self.start
        if not (data := self._data(step, part)) or (isinstance(step, Narrow) and not is_trained):
            return start
        if isinstance(step, Train) and step.only_if_untrained and is_trained:
            return start
        source = self.start and source_of(step.member, self.recipe, self.start)
        reads_gold = bool(step.data.get(GOLD))
        inputs = [
            self.recipe.for_member(step.member).model_dump(exclude=_NOT_OF_ONE_MEMBER),
            [self.recipe.members[step.member].kind, self.recipe.decoder.decoding],
            start.digest if start else self._start_digest,
            [(own.digest, passes) for own, passes in data],
        ]
        return self._once(
            step,
            inputs,
            starts=[start] if start else [],
            source=start.folder if start else source,
            data=data,
            held_out=part.held_out if reads_gold else (),
            fold=part.fold if reads_gold or (start and start.fold) else None,
        )

    def _can_average(self, folds: Sequence[Job]) -> bool:
        """Weights have a useful mean only if they come from one trained start, with its units."""
        jobs = [own for job in folds for own in job.with_needs() if not isinstance(own.step, Teach)]
        is_shared = bool(self.start) or any(not own.fold for own in jobs)
        return is_shared and not any(own.fold and isinstance(own.step, Narrow) for own in jobs)

    def _data(self, step: Train | Narrow, part: Part) -> list[tuple[LabelSet | Job, float]]:
        earlier = [own.name for own in self.recipe.steps[: self.recipe.steps.index(step)]]
        others: list[LabelSet | Job] = [*self.data.sets]
        others += [job for job in self._lessons if job.name in earlier]
        unnamed = step.data.get(OTHER_LABELS, 0)
        data: list[tuple[LabelSet | Job, float]] = [(part.training, step.data.get(GOLD, 0.0))]
        data += [(own, step.data.get(own.name, unnamed)) for own in others]
        return [(own, passes) for own, passes in data if passes]

    @cached_property
    def _start_digest(self) -> str | None:
        return self.start.weights_digest() if self.start else None

    @cached_property
    def _lessons(self) -> list[Job]:
        jobs = []
        for step in (own for own in self.recipe.steps if isinstance(own, Teach)):
            is_rehearsal = step.texts == "examples"
            if not (texts := written_examples() if is_rehearsal else self.data.unlabelled):
                continue
            teacher = open_model(step.teacher)
            unknown = sorted({*labels_of(self.data.gold)} - {*teacher.decoder.labels})
            if unknown and not is_rehearsal:
                raise InputError(
                    f"the teacher {step.teacher} lacks the technique {unknown[0]!r}; "
                    "train a model on your labels first, and name it with --teacher"
                )
            jobs.append(self._once(step, [teacher.weights_digest(), *texts], texts=texts))
        return jobs

    def _once(self, step: MemberStep | Teach, inputs: Sequence[Any], **fields: Any) -> Job:
        settings: Mapping[str, Any] = step.model_dump(exclude={"data"}, exclude_defaults=True)
        folder = self.work / f"{step.name}.{digest_of([settings, self.labels, *inputs])}"
        return self._jobs.setdefault(folder, Job(step=step, folder=folder, **fields))
