"""Score a model on labelled articles, overall and per technique, and audit it."""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

from propaganda_detection.cli.corpora import add_corpus_arguments, load_corpus, text_encoding
from propaganda_detection.cli.models import add_model_arguments, load_detector
from propaganda_detection.cli.notices import showing_notices
from propaganda_detection.cli.score_tables import overall_table, table, technique_table
from propaganda_detection.cli.terminal import one_line
from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.audited import AUDITED_ARTICLES, read_outlets
from propaganda_detection.processing.formats.ptc_template import find_template, read_template
from propaganda_detection.processing.scoring.audit_tables import rate_rows, swap_rows
from propaganda_detection.processing.scoring.sentences import reliability_rows

_TABLE_OPTIONS = ("text_column", "leaning_column", "encoding", "limit")
_TASKS = ("si", "tc", "flc")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print fractions as JSON")
    parser.add_argument(
        "--ablation", action="store_true", help="add each member's and each step's score"
    )
    parser.add_argument(
        "--against", metavar="MODEL", help="add the paired difference from this other model"
    )
    parser.add_argument(
        "--submission", type=Path, metavar="DIR", help="write si.tsv, tc.tsv and flc.tsv there"
    )
    parser.add_argument(
        "--record",
        metavar="CORPUS_NAME",
        help="store the scores, under this name, in the model's folder and its card",
    )
    add_corpus_arguments(parser, split="dev", required=False)
    group = parser.add_argument_group("audit")
    group.add_argument(
        "--audit",
        nargs="?",
        const="",
        metavar="ARTICLES",
        help="measure swapped names, false alarms on plain text and, given a table of articles, "
        "spans by the outlet's leaning",
    )
    group.add_argument("--leaning-column", default="leaning", metavar="NAME", help="(leaning)")
    group.add_argument("--text-column", metavar="NAME", help="(an obvious name)")
    group.add_argument(
        "--encoding", type=text_encoding, default="utf-8", metavar="NAME", help="(utf-8)"
    )
    group.add_argument(
        "--limit",
        type=int,
        default=AUDITED_ARTICLES,
        metavar="N",
        help=f"read the table's first N articles ({AUDITED_ARTICLES})",
    )
    add_model_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.record and not (
        arguments.model and Path(arguments.model, "config.json").is_file()
    ):
        raise InputError("--record changes a model's files, so --model must name its folder")
    if not arguments.data and (
        arguments.audit is None or arguments.ablation or arguments.submission or arguments.against
    ):
        raise InputError("scoring needs labelled articles, --data PATH; only --audit works without")
    if arguments.data and (template := find_template(arguments.data, arguments.split)):
        return _submit_only(arguments, template)
    corpus = load_corpus(arguments) if arguments.data else None
    options = {key: getattr(arguments, key) for key in _TABLE_OPTIONS}
    with showing_notices():
        outlets = read_outlets(arguments.audit, **options) if arguments.audit else {}

    from propaganda_detection.pipelines.evaluation.audit import audit_model
    from propaganda_detection.pipelines.evaluation.evaluation import evaluate_documents, record
    from propaganda_detection.pipelines.evaluation.scores import SCORES_VERSION

    results: dict[str, Any] = {"format_version": SCORES_VERSION}
    with showing_notices():
        detect = load_detector(arguments)
        if corpus:
            other = arguments.against and load_detector(
                arguments, model=arguments.against, revision=None
            )
            results = evaluate_documents(
                detect,
                corpus.documents,
                corpus=arguments.record or corpus.format,
                ablation=arguments.ablation,
                submission=arguments.submission,
                against=other,
            )
        if arguments.audit is not None:
            results["audit"] = audit_model(detect, corpus.documents if corpus else (), outlets)
    tables = [*(_score_tables(results) if corpus else ()), *_audit_tables(results.get("audit"))]
    print(json.dumps(results, indent=2) if arguments.json else "\n\n".join(tables))
    if arguments.record:
        record(results, Path(arguments.model))
    return 0


def _submit_only(arguments: argparse.Namespace, template: Path) -> int:
    problem = f"this copy of PTC has no labels for its {arguments.split} articles"
    others = arguments.ablation, arguments.record, arguments.json, arguments.against
    if not arguments.submission or any(others) or arguments.audit is not None:
        raise InputError(f"{problem}, so nothing can be scored; only --submission DIR works")
    documents = read_template(template, arguments.split)

    from propaganda_detection.pipelines.evaluation.evaluation import submit

    with showing_notices():
        submit(load_detector(arguments), documents, arguments.submission)
    print(one_line(f"Wrote {arguments.submission}, without scores: {problem}"), file=sys.stderr)
    return 0


def _score_tables(results: dict[str, Any]) -> list[str]:
    parts = [
        overall_table({task: results[task] for task in _TASKS}),
        technique_table(results["techniques"]),
        table([["On raw text", ""], *reliability_rows(results)]),
        f"Back end: {results['backend']}",
    ]
    if against := results.get("against"):
        header = [f"Against {one_line(against['model'])}", "Its F1", "Difference", "95% interval"]
        parts.append(table([header, *(_against_row(task, against[task]) for task in _TASKS)]))
    for task, steps in results.get("ablation", {}).items():
        header = [task.upper(), "F1", "95% interval", "Change", "95% interval"]
        parts.append(table([header, *map(_ablation_row, steps)]))
    return parts


def _audit_tables(audit: dict[str, Any] | None) -> list[str]:
    if not audit:
        return []
    swaps = "Swapped names were not measured: give --data PATH or --audit ARTICLES."
    if "swaps" in audit:
        swaps = f"With names swapped in {audit['swaps']['articles']:,} article(s):\n"
        swaps += table(swap_rows(audit["swaps"]))
    leanings = (
        "Rates by leaning describe these articles, and are no verdict on fairness."
        if "leanings" in audit
        else "Leanings were not measured: give --audit ARTICLES, a table with a `leaning` column."
    )
    return [swaps, table(rate_rows(audit)), leanings]


def _ablation_row(step: dict[str, Any]) -> list[str]:
    low, high = step["interval"]
    row = [step["step"], f"{100 * step['f1']:.1f}", f"{100 * low:.1f} to {100 * high:.1f}"]
    if "change" not in step:
        return [*row, "", ""]
    return [*row, *_change_cells(step["change"], *step["change_interval"])]


def _against_row(task: str, own: dict[str, Any]) -> list[str]:
    change = _change_cells(own["difference"], *own["interval"])
    return [task.upper(), f"{100 * own['f1']:.1f}", *change]


def _change_cells(change: float, low: float, high: float) -> list[str]:
    return [f"{100 * change:+.1f}", f"{100 * low:+.1f} to {100 * high:+.1f}"]
