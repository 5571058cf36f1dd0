"""`compare`: from a finished run to rates that can be published."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from propaganda_detection.pipelines.comparison.findings import Findings
from propaganda_detection.pipelines.comparison.reviewed import Reviewed
from propaganda_detection.pipelines.comparison.source import Inputs, Source
from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.rates.comparing import compare_rates
from propaganda_detection.processing.rates.tally import Design, Tally
from propaganda_detection.processing.rates.wording import articles

_Path = str | os.PathLike[str]


def compare(
    results: _Path,
    *,
    group_by: str | Sequence[str] = (),
    period: str | None = None,
    date_column: str = "date",
    date_order: str | None = None,
    reference: str | Sequence[str] | None = None,
    adjust_for: str | Sequence[str] = (),
    reviewed: _Path | None = None,
    sampled_by: str | Sequence[str] | None = None,
    format: str | None = None,
    text_key: str | None = None,
    input: _Path | Sequence[_Path] = (),
    text_column: str | None = None,
    id_column: str | None = None,
    encoding: str = "utf-8",
) -> Findings:
    """Spans per 1,000 words in `results`, the JSON Lines or Parquet output of `propaganda detect`.

    The arguments are the options of `propaganda compare`. Without `reviewed`, a random sample of
    fully reviewed articles, the rates are the model's own.
    """
    if not isinstance(results, str | os.PathLike):
        raise InputError(f"compare takes the path of a run's output, not {type(results).__name__}")
    if sampled_by is not None and reviewed is None:
        raise InputError("--sampled-by says how a sample was drawn, so it needs --reviewed")
    design = Design(_several(group_by), period, date_column, date_order, _several(adjust_for))
    review = None
    if reviewed is not None:
        strata = design.group_by if sampled_by is None else _several(sampled_by)
        review = Reviewed(Path(reviewed), strata, format=format, text_key=text_key)
    columns = list(dict.fromkeys(design.columns + (review.columns if review else ())))
    inputs = Inputs(_several(input), text_column, id_column, encoding)
    source = Source(Path(results), columns, inputs)

    tally = Tally(design)
    notes = _read(source, tally, review)
    if not len(tally):
        raise InputError(f"{results} has no article with any words to compare")
    provenance = source.provenance
    evaluation = provenance.evaluation if provenance else None
    if not evaluation:
        lack = "The model has no evaluation" if provenance else "The run's .run.json is missing"
        notes.append(f"{lack}, so techniques that the model can hardly find are not marked.")
    sample = review.sample(tally) if review else None
    comparison = compare_rates(tally, evaluation=evaluation, reference=reference, sample=sample)
    comparison.notes.extend((review.notes if review else []) + notes)
    return Findings(**vars(comparison), model=provenance.model_name if provenance else None)


def _read(source: Source, tally: Tally, review: Reviewed | None) -> list[str]:
    """Tally the run, and say what of it is left out or counted twice."""
    left_out: Counter[str] = Counter()
    texts, foreign = set(), 0
    for row in source:
        if not row.rates or not row.rates["words"]:
            left_out["with no words" if row.rates else "that could not be analysed"] += 1
            continue
        tally.add(row.rates, row.columns)
        texts.add(hash(row.digest))
        foreign += row.not_english
        if review:
            review.see(row)
    notes = [f"Left out: {articles(count)} {cause}." for cause, count in left_out.items()]
    if foreign:
        notes.append(
            f"The rates count {articles(foreign)} not in English, which the model cannot read. To "
            "leave them out, give the other articles as --input."
        )
    if repeats := len(tally) - len(texts):
        notes.append(
            f"The text of an earlier article recurs in {articles(repeats)}. Each counts, so "
            "copies make the intervals too narrow."
        )
    return notes


def _several(values: _Path | Sequence[_Path] | None) -> tuple[str, ...]:
    if isinstance(values, str | os.PathLike):
        return (os.fspath(values),)
    return tuple(os.fspath(value) for value in values or ())
