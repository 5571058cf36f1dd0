"""Score a label file against a gold one, as the task's official scorers do."""

import argparse
import json
import sys
from collections import Counter
from pathlib import Path

from propaganda_detection.cli.notices import showing_notices
from propaganda_detection.cli.score_tables import overall_table, technique_table
from propaganda_detection.cli.terminal import one_line
from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.annotations.scored import read_likely_spans
from propaganda_detection.processing.formats.ptc import read_labels
from propaganda_detection.processing.formats.tables.files import suffix_of
from propaganda_detection.processing.scoring.measures import COUNTERS, score, score_by_technique
from propaganda_detection.processing.spans import Span, plain_label


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--task",
        required=True,
        choices=list(COUNTERS),
        help="si: spans alone; tc: the techniques of given spans; flc: both",
    )
    parser.add_argument("--json", action="store_true", help="print fractions as JSON")
    parser.add_argument(
        "gold",
        type=Path,
        metavar="GOLD",
        help="rows of id [technique] start end, or a .jsonl label file",
    )
    parser.add_argument("predicted", type=Path, metavar="PREDICTED", help="rows of the same kind")


def run(arguments: argparse.Namespace) -> int:
    task = arguments.task
    gold = _read(arguments.gold, task)
    predicted = _read(arguments.predicted, task)
    if not gold:
        raise InputError(f"{arguments.gold} has no spans to score against")
    if predicted and not gold.keys() & predicted.keys():
        _warn(f"the files share no article id; compare {min(gold)} with {min(predicted)}")
    _check_techniques(gold, predicted)
    if task == "tc":
        _check_same_spans(gold, predicted)
    articles = [(gold.get(id_, []), predicted.get(id_, [])) for id_ in gold | predicted]
    scores = score(task, articles)
    techniques = {} if task == "si" else score_by_technique(task, articles)
    if arguments.json:
        print(json.dumps({**scores, "techniques": techniques} if techniques else scores, indent=2))
    else:
        print(overall_table({task: scores}))
        if techniques:
            print(f"\n{technique_table({task: techniques})}")
    return 0


def _read(path: Path, task: str) -> dict[str, list[Span]]:
    if suffix_of(path) == ".jsonl":
        with showing_notices():
            return read_likely_spans(path)
    return read_labels(path, with_techniques=task != "si")


def _warn(doubt: str) -> None:
    print(f"propaganda: warning: {one_line(doubt)}", file=sys.stderr)


def _check_techniques(gold: dict[str, list[Span]], predicted: dict[str, list[Span]]) -> None:
    """A small gold file may lack a technique, but one in another spelling is a mistake."""
    known, given = (
        {span.label for spans in side.values() for span in spans if span.label}
        for side in (gold, predicted)
    )
    spellings = {plain_label(label): label for label in sorted(known)}
    unknown = sorted(given - known)
    for label in unknown:
        if respelt := spellings.get(plain_label(label)):
            raise InputError(
                f"the gold file lacks the technique {label!r}, but has {respelt!r}; "
                "spell it alike in both files"
            )
    if unknown:
        _warn(f"the gold file lacks {', '.join(map(repr, unknown))}; those spans count as wrong")


def _check_same_spans(gold: dict[str, list[Span]], predicted: dict[str, list[Span]]) -> None:
    expected, given = (
        Counter((id_, span.start, span.end) for id_, spans in side.items() for span in spans)
        for side in (gold, predicted)
    )
    if differences := (expected - given) + (given - expected):
        id_, start, end = key = min(differences)
        raise InputError(
            f"TC needs the same spans in both files, but {start}-{end} of article {id_} has "
            f"{expected[key]} gold and {given[key]} predicted rows; use --task flc for found spans"
        )
