"""`compare`: from a finished run to rates that can be published."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

from propaganda_detection.pipelines.comparison.findings import Findings
from propaganda_detection.pipelines.comparison.reviewed import Reviewed
from propaganda_detection.pipelines.comparison.reviewers import (
    agreement_of,
    check_alike,
    joint_sample,
)
from propaganda_detection.pipelines.comparison.source import Inputs, Source
from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.rates.comparing import compare_rates
from propaganda_detection.processing.rates.dates import given_day
from propaganda_detection.processing.rates.phrases import Phrases
from propaganda_detection.processing.rates.tally import SPEAKER, Design, Tally
from propaganda_detection.processing.rates.wording import articles

_Path = str | os.PathLike[str]


def compare(
    results: _Path,
    *,
    group_by: str | Sequence[str] = (),
    min_articles: int = 1,
    period: str | None = None,
    before_after: str | date | None = None,
    techniques_over_time: bool | str | Sequence[str] = False,
    date_column: str = "date",
    date_order: str | None = None,
    reference: str | Sequence[str] | None = None,
    adjust_for: str | Sequence[str] = (),
    phrases: bool = False,
    reviewed: _Path | Sequence[_Path] | None = None,
    sampled_by: str | Sequence[str] | None = None,
    format: str | None = None,
    text_key: str | None = None,
    input: _Path | Sequence[_Path] = (),
    text_column: str | Sequence[str] | None = None,
    id_column: str | None = None,
    encoding: str = "utf-8",
) -> Findings:
    """Spans per 1,000 words in `results`, the JSON Lines or Parquet output of `propaganda detect`.

    The arguments are the options of `propaganda compare`. Without `reviewed`, a random sample of
    fully reviewed articles, the rates are the model's own.
    """
    if not isinstance(results, str | os.PathLike):
        raise InputError(f"compare takes the path of a run's output, not {type(results).__name__}")
    if sampled_by is not None and not reviewed:
        raise InputError("--sampled-by says how a sample was drawn, so it needs --reviewed")
    groups = tuple(SPEAKER if name.lower() == SPEAKER else name for name in _several(group_by))
    turn = None if before_after is None else given_day(before_after)
    adjusted = _several(adjust_for)
    design = Design(groups, period, date_column, date_order, adjusted, turn, min_articles)
    strata = design.group_by if sampled_by is None else _several(sampled_by)
    reviews = [
        Reviewed(Path(path), strata, format=format, text_key=text_key)
        for path in _several(reviewed)
    ]
    check_alike(reviews)
    columns = list(dict.fromkeys(sum((review.columns for review in reviews), design.columns)))
    inputs = Inputs(_several(input), text_column, id_column, encoding)
    source = Source(Path(results), columns, inputs)
    if not source.has_speaker_column:
        if reviews:
            raise InputError("--reviewed corrects the rates of whole articles, not of speakers")
        design = replace(design, by_speaker=True)

    tally = Tally(design)
    gathered = Phrases(tally) if phrases else None
    notes = _read(source, tally, reviews, gathered)
    _check_not_empty(tally, results)
    provenance = source.provenance
    evaluation = provenance.evaluation if provenance else None
    if not evaluation:
        lack = "The model has no evaluation" if provenance else "The run's .run.json is missing"
        notes.append(f"{lack}, so techniques that the model can hardly find are not marked.")
    if not isinstance(techniques_over_time, bool):
        techniques_over_time = _several(techniques_over_time)
    comparison = compare_rates(
        tally,
        evaluation=evaluation,
        reference=reference,
        sample=joint_sample(reviews, tally) if reviews else None,
        techniques_over_time=techniques_over_time,
    )
    agreement = agreement_of(reviews) if len(reviews) > 1 else None
    comparison.notes.extend(dict.fromkeys(note for review in reviews for note in review.notes))
    comparison.notes.extend([str(agreement)] * bool(agreement) + notes)
    return Findings(
        **vars(comparison),
        model=provenance.model_name if provenance else None,
        agreement=agreement,
        phrases=gathered.listed([row.group for row in comparison.ranked()]) if gathered else None,
    )


def _read(
    source: Source, tally: Tally, reviews: Sequence[Reviewed], phrases: Phrases | None
) -> list[str]:
    """Tally the run, and say what of it is left out or in doubt."""
    left_out: Counter[str] = Counter()
    foreign, lacks_sketches = 0, False
    for row in source:
        rates = row.result.rates
        if not rates or not rates["words"]:
            left_out["with no words" if rates else "that could not be analysed"] += 1
            continue
        if not (places := tally.add(rates, row.columns, row.sketch)):
            left_out["with no named speaker"] += 1
            continue
        foreign += row.result.not_english
        lacks_sketches |= row.text is None and rates["reported_rate"] is None
        if phrases:
            phrases.add(places, row.result.spans)
        for review in reviews:
            review.see(row)
    notes = [f"Left out: {articles(count)} {cause}." for cause, count in left_out.items()]
    if tally.design.by_speaker:
        notes.append("A speaker's rate is per 1,000 of the words that are quoted or reported.")
    if foreign:
        notes.append(
            f"The rates count {articles(foreign)} not in English, which the model cannot read. To "
            "leave them out, give the other articles as --input."
        )
    if lacks_sketches:
        notes.append(
            "Only exact copies can be found in this run, unless its texts are the --input."
        )
    return source.notes + notes


def _check_not_empty(tally: Tally, results: _Path) -> None:
    if len(tally):
        return
    if not tally.design.by_speaker:
        raise InputError(f"{results} has no article with any words to compare")
    remedy = "; an earlier release made it, so run `propaganda detect` again"
    raise InputError(f"{results} names no speaker{remedy * tally.own_includes_reported}")


def _several(values: _Path | Sequence[_Path] | None) -> tuple[str, ...]:
    if isinstance(values, str | os.PathLike):
        return (os.fspath(values),)
    return tuple(os.fspath(value) for value in values or ())
