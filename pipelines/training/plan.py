"""Which members a recipe has, and the stages that train them, in order."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from propaganda_detection.modeling.classifiers import (
    RobertaSpanForSequenceClassification,
    RobertaSpanLengthForSequenceClassification,
)
from propaganda_detection.modeling.detector_config import PropagandaDetectorConfig
from propaganda_detection.pipelines.training.examples import fold_articles, split_articles
from propaganda_detection.pipelines.training.members import MemberStages
from propaganda_detection.pipelines.training.recipe import Recipe
from propaganda_detection.processing.errors import InputError

_CLASSIFIERS = {
    "tc-plain": RobertaSpanForSequenceClassification,
    "tc-length": RobertaSpanLengthForSequenceClassification,
}


@dataclass(frozen=True, kw_only=True)
class Stage:
    """Running it leaves one trained member in `result`."""

    name: str
    result: Path
    run: Callable[[], None]


def member_names(recipe: Recipe) -> PropagandaDetectorConfig:
    """The paper's classifiers come only with its taggers."""
    taggers, classifiers, single = _names(recipe)
    return PropagandaDetectorConfig(taggers=taggers + single, classifiers=classifiers + single)


def transfers(recipe: Recipe) -> dict[str, str]:
    """The tagger whose encoder each of the paper's classifiers starts from."""
    taggers, classifiers, _ = _names(recipe)
    if not recipe.tc.transfer:
        return {}
    return {name: taggers[list(_CLASSIFIERS).index(name) % len(taggers)] for name in classifiers}


def held_out_parts(whole: MemberStages) -> list[MemberStages]:
    """The sets of members whose held-out articles the decoder is fitted on.

    With folds, those members are scaffolding. Without, they are the model's own.
    """
    recipe, documents = whole.recipe, whole.training
    if not recipe.folds:
        training, held_out = split_articles(documents, held_out=recipe.held_out, seed=recipe.seed)
        return [replace(whole, training=training, held_out=held_out)]
    folds = fold_articles(documents, folds=recipe.folds, seed=recipe.seed)
    return [
        replace(whole, training=kept, held_out=out, fold=n, output=whole.work / f"fold-{n + 1}")
        for n, (kept, out) in enumerate(folds)
    ]


def plan_stages(
    whole: MemberStages,
    parts: Sequence[MemberStages],
    sources: Mapping[str, Path],
    only: Collection[str],
) -> Iterator[Stage]:
    """The stages of the members in `only`, or of all. `sources` are members to go on from."""
    recipe = whole.recipe
    taggers, classifiers, single = _names(recipe)
    # Leaving out a classifier changes no other member.
    places = [*taggers, *(_CLASSIFIERS if taggers else ()), *single]
    seeds = {name: recipe.seed + places.index(name) for name in taggers + classifiers + single}
    wanted = [name for name in seeds if not only or name in only]
    starts = dict(sources)
    if whole.unlabelled and single and recipe.single_pass.gold_last:
        lessons = replace(whole, training=[], output=whole.work / "taught")
        pupils = {name: _taught_start(recipe, name) for name in seeds}
        pupils |= {name: None for name in taggers if name in sources}
        for name in single:
            if name in map(pupils.get, wanted):
                own = replace(lessons, recipe=recipe.for_member(name))
                run = partial(own.train_single_pass, name, seeds[name], sources.get(name))
                yield Stage(name=f"{name}, taught", result=own.member_folder(name), run=run)
        starts |= {name: lessons.member_folder(own) for name, own in pupils.items() if own}
        whole, *parts = (replace(part, unlabelled=[]) for part in (whole, *parts))
    if recipe.single_pass.units:
        if any(name not in starts for name in single):
            raise InputError(
                "single_pass.units narrows a trained member, so it needs --from, "
                "or --unlabelled with single_pass.gold_last"
            )
        # Once for all folds, whose weights could not be averaged if they kept different units.
        narrowing = replace(parts[0], output=whole.work / "narrowed")
        for name in filter(single.__contains__, wanted):
            own = replace(narrowing, recipe=recipe.for_member(name))
            run = partial(own.narrow_single_pass, name, seeds[name], starts[name])
            starts[name] = own.member_folder(name)
            yield Stage(name=f"{name}, narrowed", result=starts[name], run=run)

    def trained(part: MemberStages, name: str, title: str) -> Stage:
        own, source = replace(part, recipe=recipe.for_member(name)), starts.get(name)
        if source is None and (tagger := transfers(recipe).get(name)):
            source = part.member_folder(tagger)
        train = own.train_tagger if name in taggers else own.train_single_pass
        if name in classifiers:
            train = partial(own.train_classifier, _CLASSIFIERS[name])
        run = partial(train, name, seeds[name], source)
        return Stage(name=title, result=part.member_folder(name), run=run)

    for name in wanted:
        for part in parts:
            yield trained(part, name, f"{name}, fold {part.fold + 1}" if recipe.folds else name)
        if recipe.average_folds:
            run = partial(whole.average, name, parts)
            yield Stage(name=name, result=whole.member_folder(name), run=run)
        elif recipe.folds:
            yield trained(whole, name, name)


def _names(recipe: Recipe) -> tuple[list[str], list[str], list[str]]:
    taggers = [f"si-{index + 1}" for index in range(recipe.si.seeds)]
    classifiers = [name for name in _CLASSIFIERS if recipe.tc.plain or name != "tc-plain"]
    single = [f"single-{index + 1}" for index in range(recipe.single_pass.members)]
    return taggers, classifiers if taggers else [], single


def _taught_start(recipe: Recipe, name: str) -> str | None:
    """The single-pass member whose lessons this member goes on from. A tagger needs a like one."""
    taggers, _, single = _names(recipe)
    if name not in taggers:
        return name if name in single else None

    def shape(member: str) -> tuple[str, int]:
        own = recipe.for_member(member)
        return own.encoder, own.layers

    return next((other for other in single if shape(other) == shape(name)), None)
