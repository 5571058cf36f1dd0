"""Model cards, generated from what training and evaluation recorded in the config."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from huggingface_hub import EvalResult, ModelCardData

from propaganda_detection.modeling.detector_config import PropagandaDetectorConfig
from propaganda_detection.processing.files import replacing
from propaganda_detection.processing.scoring.audit_tables import rate_rows, swap_rows
from propaganda_detection.processing.scoring.sentences import reliability_rows

_TASKS = {
    "si": "Finding spans (SI)",
    "tc": "Naming the technique of given spans (TC)",
    "flc": "Both, from raw text (FLC)",
}
_FEWEST_SPANS_OF_A_TECHNIQUE = 10
_PTC_CREDIT = """\
It learnt from the training split of the Propaganda Techniques Corpus (PTC), version 2, by
Da San Martino, Barrón-Cedeño, Wachsmuth, Petrov and Nakov (SemEval-2020 Task 11, CC BY 4.0),
which six professional annotators labelled."""
_FLAT = """
- On raw text, spans do not nest: a phrase inside a longer span is not reported on its own."""
_OTHER_LANGUAGES = """
- Its scores are calibrated only for the language of its training articles. In another, use them to
  rank spans, and not as chances."""
_LIMITS = """\
## Limits

- A technique is a way of wording. It does not make a claim false, or its author dishonest.
- Quoted and reported speech is flagged like the author's own words. `voice` tells them apart by
  rules, which know reported speech only in English.
- Many flags are wrong and many spans are missed, as the tables show. Read the span before you rely
  on it, and never judge a person or an outlet by this output alone.
- Techniques with few training spans are seldom found.
- Text unlike the training articles, in topic, period or genre, may score lower."""


def write_card(config: PropagandaDetectorConfig, folder: Path, name: str | None = None) -> None:
    """Write a model's `README.md`."""
    with replacing(folder / "README.md") as scratch:
        scratch.write_text(detector_card(config, name), encoding="utf-8")


def detector_card(
    config: PropagandaDetectorConfig, name: str | None = None, *, bundled: str | None = None
) -> str:
    """The card of a whole model. `name` is its Hub id, and `bundled` its name in this package."""
    imports = "bundled, pipeline" if bundled else "pipeline"
    source = f'bundled("{bundled}")' if bundled else json.dumps(name or "FOLDER_OR_HUB_ID")
    name = name or bundled
    training, evaluation = config.training or {}, config.evaluation
    encoder, further = training.get("encoder"), training.get("further_encoders")
    languages = (evaluation or {}).get("languages")
    metadata = ModelCardData(
        model_name=name or "propaganda-detection",
        language="en" if config.english_only else "multilingual" if languages else None,
        library_name="transformers",
        pipeline_tag="token-classification",
        base_model=[encoder, *further] if encoder and further else encoder,
        tags=["propaganda-detection"],
        inference=False,  # The hosted widget lacks this package.
        eval_results=_eval_results(evaluation) if evaluation else None,
    )
    sections = [
        f"---\n{metadata.to_yaml()}\n---",
        f"# {_escape(name or 'Propaganda detector')}",
        f"""\
Finds propaganda spans in text and names each with one of {len(config.labels)} techniques,
by the method of Chernyavskiy, Ilvovsky and Nakov (SemEval-2020 Task 11). It needs the
`propaganda-detection` package.

```py
from propaganda_detection import {imports}

detect = pipeline("propaganda-detection", model={source})
detect("These spineless bureaucrats have declared war on every working family.")
```""",
        *(_score_sections(evaluation) if evaluation else ()),
        *([language_section(languages)] if languages else ()),
        *(_audit_sections(evaluation["audit"]) if evaluation and "audit" in evaluation else ()),
        *(_training_sections(training) if training else ()),
        _LIMITS
        + ("" if config.decoding == "techniques" else _FLAT)
        + ("\n- It reads English only." if config.english_only else _OTHER_LANGUAGES),
    ]
    return "\n\n".join(sections) + "\n"


def member_card(config: PropagandaDetectorConfig, member: str, kind: str, name: str) -> str:
    """The card of one member, of the class `kind`, that is shared on its own."""
    training = config.training or {}
    own = training.get("recipe", {}).get("members", {}).get(member, {}).get("encoder")
    metadata = ModelCardData(
        library_name="transformers",
        base_model=own if own in training.get("further_encoders", ()) else training.get("encoder"),
        tags=["propaganda-detection"],
        inference=False,
    )
    credit = "".join(f"\n{paragraph}\n" for paragraph in _credits(training))
    return f"""\
---
{metadata.to_yaml()}
---

# {_escape(name)}

The member `{member}` of a propaganda detector, without the other members, the rules or the stacker.

```py
from propaganda_detection import {kind}

model = {kind}.from_pretrained({json.dumps(name)})
```
{credit}"""


def _eval_results(evaluation: dict[str, Any]) -> list[EvalResult]:
    return [
        EvalResult(
            task_type="token-classification",
            dataset_type=re.sub(r"[^a-z0-9]+", "-", evaluation["corpus"].lower()).strip("-")
            or "own",
            dataset_name=evaluation["corpus"],
            metric_type="f1",
            metric_name=f"{task.upper()} F1",
            metric_value=round(evaluation[task]["f1"], 4),
        )
        for task in _TASKS
    ]


def _score_sections(evaluation: dict[str, Any]) -> list[str]:
    tc, flc = evaluation["techniques"]["tc"], evaluation["techniques"]["flc"]

    def f1(row: dict[str, Any]) -> str:
        return _percent(row["f1"]) if row["support"] >= _FEWEST_SPANS_OF_A_TECHNIQUE else "too few"

    return [
        "## Scores",
        f"In percent, on {evaluation['articles']} articles ({_escape(evaluation['corpus'])}), "
        "with the task's official measures.",
        _table(
            ["Task", "Precision", "Recall", "F1"],
            (
                [title, *(_percent(evaluation[task][key]) for key in ("precision", "recall", "f1"))]
                for task, title in _TASKS.items()
            ),
        ),
        _table(
            ["Technique", "Gold spans", "TC F1", "FLC F1"],
            (
                [_escape(label), row["support"], *(f1(own[label]) for own in (tc, flc))]
                for label, row in tc.items()
                if row["support"]
            ),
        ),
        "## Choosing a threshold",
        "On raw text, `score` estimates the chance that a span overlaps a real one of its\n"
        "technique. Here a span counts as right if it does.",
        _table(
            ["`threshold`", "Spans returned", "Of those, right", "Of real spans, found"],
            (
                [
                    row["threshold"],
                    row["spans"],
                    _percent(row["precision"]),
                    _percent(row["recall"]),
                ]
                for row in evaluation["thresholds"]
            ),
        ),
        "A calibration error is the mean gap between score and share right, over ten bins.",
        _table(["On raw text", "Value"], reliability_rows(evaluation)),
    ]


def language_section(languages: dict[str, dict[str, Any]]) -> str:
    """What `benchmarks/languages.py` measured."""

    def beside(scores: dict[str, Any], own: str, baseline: str) -> str:
        return f"{_percent(scores[own])} ({_percent(scores[baseline])})" if own in scores else ""

    header = ["Language", "Texts", "F1 by character (flagging all)", "Text flagged (labelled)"]
    rows = (
        [
            _escape(language),
            f"{own['texts']:,}",
            beside(own, "f1", "f1_of_flagging_all"),
            beside(own, "share_flagged", "share_labelled"),
            f"{own['auc']:.2f}",
            beside(own, "tc", "tc_of_commonest"),
            _escape(own["source"]),
        ]
        for language, own in languages.items()
    )
    return f"""\
## Other languages

Only these were measured, at the default settings. No model learnt from these texts. The AUC
is by word, or by sentence where no spans are labelled; chance gives 0.5. TC is on the spans whose
techniques have the model's names. Where it flags far less text than is labelled, it misses most
spans: rank sentences by their scores, or go on training it with labels in that language.

{_table([*header, "AUC", "TC (commonest technique)", "Source"], rows)}"""


def _audit_sections(audit: dict[str, Any]) -> list[str]:
    sections = ["## Audit"]
    if swaps := audit.get("swaps"):
        header, *rows = swap_rows(swaps)
        sections += [
            "Parties, politicians, religions and countries were swapped for counterparts in "
            f"{swaps['articles']:,} articles.\n"
            "A span survives if one of its technique still overlaps its place.",
            _table(header, rows),
        ]
    header, *rows = rate_rows(audit)
    sections += [
        "Every span on plain expository text is a false alarm.",
        _table(header, ([_escape(cell) for cell in row] for row in rows)),
    ]
    if "leanings" in audit:
        sections.append(
            "The rates by leaning describe these articles, which differ in topic and genre too.\n"
            "They are no verdict on the fairness of the model or of the outlets."
        )
    return sections


def _training_sections(training: dict[str, Any]) -> Iterator[str]:
    yield "## Training"
    yield from _credits(training)
    yield from map(_escape, training.get("notes", ()))
    if count := training.get("unlabelled_articles"):
        yield f"It also learnt from {count:,} model-labelled articles, through a teacher."
    if start := training.get("recipe", {}).get("start_from"):
        digest = training.get("start_digest")
        yield f"It began as the model {_escape(start)}{f' (`{digest}`)' if digest else ''}."
    if "steps" in training:
        yield from _history(training["steps"], training["recipe"])
    if "refit" in training:
        yield f"Its thresholds and scores were refitted on {_size(training['refit'])}."
    elif held_out := training.get("held_out"):
        yield (
            f"The thresholds and the stacker were fitted on {held_out['articles']:,} of its "
            f"{training['articles']:,} articles, each read by members that had not learnt it."
        )
        if any("unlabelled" in step["data"] for step in training.get("steps", ())):
            yield "If its teacher had learnt them, this model's held-out scores may be too high."
    else:
        yield "It keeps that model's thresholds and stacker."
    yield "`config.json` has the whole recipe."


def _history(jobs: Sequence[dict[str, Any]], recipe: dict[str, Any]) -> Iterator[str]:
    """The sets of labels, then the steps that read them."""
    steps = {step["name"]: step for step in recipe["steps"]}

    def in_fold(name: str, job: dict[str, Any]) -> str:
        return _escape(f"{name}, fold {job['fold']}" if job["fold"] else name)

    def work(step: dict[str, Any]) -> str:
        if step["do"] != "train":
            return _escape(f"{step['do']} {step.get('units') or step.get('teacher') or ''}")
        own = recipe["arguments"] | step["arguments"]
        shown = (key for key in ("num_train_epochs", "max_steps", "learning_rate") if key in own)
        return ", ".join(["train", *(f"`{key}` {own[key]}" for key in shown)])

    sets = {
        own["digest"]: [
            in_fold(name, job) if name == "gold" else _escape(name),
            _size(own),
            _maker(name, own),
        ]
        for job in jobs
        for name, own in job["data"].items()
    }
    yield _table(
        ["Data", "Size", "Labels", "Digest"], ([*row, f"`{key}`"] for key, row in sets.items())
    )
    rows = (
        [
            in_fold(job["name"], job),
            _escape("; ".join(job["starts"])),
            work(steps[job["name"]]),
            _escape(
                ", ".join(f"{name} × {own.get('passes', 1):g}" for name, own in job["data"].items())
            ),
        ]
        for job in jobs
    )
    yield _table(["Step", "Goes on from", "Work", "Data in an epoch"], rows)


def _size(data: dict[str, Any]) -> str:
    return f"{data['articles']:,} texts" + (f", {data['spans']:,} spans" if "spans" in data else "")


def _maker(name: str, data: dict[str, Any]) -> str:
    if models := data.get("labelled_by"):
        return f"Model-labelled, by {_escape(' and '.join(models))}"
    return "By people" if name == "gold" else "Not stated" if "spans" in data else "None"


def _credits(training: dict[str, Any]) -> list[str]:
    """What the model learnt from, itself or through its teacher or the model that it began as."""
    own = [_PTC_CREDIT] if training.get("ptc") else []
    return own + [_escape(credit) for credit in training.get("credits", ())]


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def _percent(fraction: float) -> str:
    return f"{100 * fraction:.1f}"


def _escape(text: str) -> str:
    """A label or name as plain text in Markdown."""
    return re.sub(r"([\\`*\[\]<>|&#~$])", r"\\\1", " ".join(text.split()))
