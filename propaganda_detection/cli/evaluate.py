"""Score a model on labelled articles, overall and per technique."""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

from propaganda_detection.cli.corpora import add_corpus_arguments, load_corpus
from propaganda_detection.cli.models import add_model_arguments, load_detector
from propaganda_detection.cli.notices import showing_notices
from propaganda_detection.cli.score_tables import overall_table, table, technique_table
from propaganda_detection.cli.terminal import one_line
from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.ptc_template import find_template, read_template


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print fractions as JSON")
    parser.add_argument(
        "--ablation", action="store_true", help="add each member's and each step's score"
    )
    parser.add_argument(
        "--submission", type=Path, metavar="DIR", help="write si.tsv, tc.tsv and flc.tsv there"
    )
    parser.add_argument(
        "--record",
        metavar="CORPUS_NAME",
        help="store the scores, under this name, in the model's folder and its card",
    )
    add_corpus_arguments(parser, split="dev")
    add_model_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.record and not (
        arguments.model and Path(arguments.model, "config.json").is_file()
    ):
        raise InputError("--record changes a model's files, so --model must name its folder")
    if template := find_template(arguments.data, arguments.split):
        return _submit_only(arguments, template)
    corpus = load_corpus(arguments)

    from propaganda_detection.pipelines.evaluation.evaluation import evaluate_documents, record

    with showing_notices():
        results = evaluate_documents(
            load_detector(arguments),
            corpus.documents,
            corpus=arguments.record or corpus.format,
            ablation=arguments.ablation,
            submission=arguments.submission,
        )
    print(json.dumps(results, indent=2) if arguments.json else _tables(results))
    if arguments.record:
        record(results, Path(arguments.model))
    return 0


def _submit_only(arguments: argparse.Namespace, template: Path) -> int:
    problem = f"this copy of PTC has no labels for its {arguments.split} articles"
    if not arguments.submission or arguments.ablation or arguments.record or arguments.json:
        raise InputError(f"{problem}, so nothing can be scored; only --submission DIR works")
    documents = read_template(template, arguments.split)

    from propaganda_detection.pipelines.evaluation.evaluation import submit

    with showing_notices():
        submit(load_detector(arguments), documents, arguments.submission)
    print(one_line(f"Wrote {arguments.submission}, without scores: {problem}"), file=sys.stderr)
    return 0


def _tables(results: dict[str, Any]) -> str:
    parts = [
        overall_table({task: results[task] for task in ("si", "tc", "flc")}),
        technique_table(results["techniques"]),
        f"Expected calibration error on raw text: {results['calibration_error']:.3f}",
        f"Back end: {results['backend']}",
    ]
    for task, steps in results.get("ablation", {}).items():
        header = [task.upper(), "F1", "95% interval", "Change", "95% interval"]
        parts.append(table([header, *map(_ablation_row, steps)]))
    return "\n\n".join(parts)


def _ablation_row(step: dict[str, Any]) -> list[str]:
    low, high = step["interval"]
    row = [step["step"], f"{100 * step['f1']:.1f}", f"{100 * low:.1f} to {100 * high:.1f}"]
    if "change" not in step:
        return [*row, "", ""]
    low, high = step["change_interval"]
    return [*row, f"{100 * step['change']:+.1f}", f"{100 * low:+.1f} to {100 * high:+.1f}"]
