"""What a model's config and card say of how it was made."""

from pathlib import Path
from typing import Any

from accelerate import PartialState

from propaganda_detection.pipelines.training.data.sets import LabelSet, digest_of
from propaganda_detection.pipelines.training.going_on import open_model
from propaganda_detection.pipelines.training.plan import Job, Plan
from propaganda_detection.pipelines.training.recipe import Teach
from propaganda_detection.processing.formats.ptc import is_training_split


def history(plan: Plan) -> dict[str, Any]:
    """The recipe, each job with the digests of its inputs, and whom to credit."""
    recipe, gold, jobs = plan.recipe, plan.data.gold, plan.jobs()
    earlier = (plan.start and plan.start.config.get("training")) or {}
    teachers = [open_model(job.step.teacher) for job in jobs if isinstance(job.step, Teach)]
    lineage = [earlier, *(own.config.get("training") or {} for own in teachers)]
    credits = [credit for own in lineage for credit in own.get("credits", ())]
    credits += [own.credit for job in jobs for own, _ in job.data if isinstance(own, LabelSet)]
    own = dict.fromkeys(recipe.for_member(name).encoder for name in recipe.members)
    encoders: list[Any] = [name for name in own if not Path(name).is_dir()]
    if plan.start:
        encoders = [earlier.get("encoder"), *earlier.get("further_encoders", ())]
    return {
        "recipe": _without_paths(recipe.model_dump(mode="json", exclude_none=True)),
        "start_digest": plan.start and plan.start.weights_digest()[:16],
        "steps": list(map(_step, jobs)),
        "articles": len(gold),
        "spans": sum(len(document.spans) for document in gold),
        "data_format": plan.data.format,
        "processes": PartialState().num_processes,
        "encoder": next(iter(encoders), None),
        "further_encoders": encoders[1:],
        "ptc": is_training_split(gold) or any(own.get("ptc") for own in lineage),
        "credits": sorted(set(filter(None, credits))),
    }


def _step(job: Job) -> dict[str, Any]:
    data = {own.name: own.facts() | {"passes": passes} for own, passes in job.sets}
    if isinstance(job.step, Teach):
        data = {job.step.texts: {"digest": digest_of(job.texts), "articles": len(job.texts)}}
    return {
        "name": job.name,
        "fold": job.fold,
        "starts": [start.title for start in job.starts],
        "data": data,
    }


def _without_paths(value: Any, key: str = "") -> Any:
    """The config gets shared, so it must not say where things lie on this computer."""
    if isinstance(value, dict):
        return {name: _without_paths(own, name) for name, own in value.items()}
    if isinstance(value, list):
        return [_without_paths(own, key) for own in value]
    is_name = key in ("name", "member", "start", "do", "kind", "texts") or not isinstance(
        value, str
    )
    is_path = not is_name and value and (Path(value).is_absolute() or Path(value).exists())
    return "(local)" if is_path else value
