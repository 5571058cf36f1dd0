"""Correct a model's spans on a page, and keep the decisions as labels."""

import argparse
import sys
from pathlib import Path
from tempfile import SpooledTemporaryFile

from propaganda_detection.cli.detect import add_input_arguments, score_value
from propaganda_detection.cli.models import add_model_arguments, load_detector
from propaganda_detection.cli.notices import showing_notices
from propaganda_detection.cli.serve import require_server
from propaganda_detection.cli.terminal import one_line
from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.annotations.review_file import is_review
from propaganda_detection.processing.formats.tables.columns import Columns
from propaganda_detection.processing.formats.tables.stream import ArticleStream
from propaganda_detection.processing.results import Filters

_SHELF_BYTES_IN_MEMORY = 50_000_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    parser.add_argument(
        "--labels",
        type=Path,
        default=Path("review.jsonl"),
        metavar="FILE",
        help="keeps every decision; an existing review goes on (review.jsonl)",
    )
    parser.add_argument(
        "--spans",
        type=Path,
        metavar="EARLIER_OUTPUT",
        help="suggest the spans of a .jsonl or .parquet output, and load no model",
    )
    parser.add_argument(
        "--threshold", type=score_value, metavar="SCORE", help="suggest no span that scores less"
    )
    parser.add_argument("--language", metavar="NAME", help="of the texts, such as german or de")
    parser.add_argument(
        "--add-technique",
        action="append",
        default=[],
        type=_name,
        metavar="NAME",
        help="offer a technique of your own beside the model's; repeatable",
    )
    parser.add_argument(
        "--keep",
        action="append",
        default=[],
        metavar="COLUMN",
        help="show this column with each article; repeatable",
    )
    parser.add_argument("--port", type=int, default=8001, help="0 takes any free port (8001)")
    group = parser.add_argument_group("random sample")
    group.add_argument("--sample", type=_size, metavar="N", help="review N articles of each group")
    group.add_argument(
        "--group-by",
        action="append",
        default=[],
        metavar="COLUMN",
        help="its values are the groups; repeatable (one group)",
    )
    group.add_argument("--seed", type=int, metavar="N", help="decides the draw (0)")
    add_model_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    require_server()
    from propaganda_detection.review.app import create_app
    from propaganda_detection.review.journal import open_journal
    from propaganda_detection.review.opening import open_desk
    from propaganda_detection.review.sampling import choose_plan
    from propaganda_detection.server.listening import listen, serve_until_stopped

    # An earlier output that kept its texts is its own input.
    inputs = arguments.inputs or ([str(arguments.spans)] if arguments.spans else [])
    if not inputs:
        raise InputError("name the article, table or folder to review (see --help)")
    for path in map(Path, inputs):
        if path.is_file() and is_review(path):
            raise InputError(f"{path} is a review; name its articles, and give it as --labels")
    if arguments.spans and arguments.model:
        raise InputError("suggestions come from --spans or from --model; give one of them")
    with (
        showing_notices(),
        open_journal(arguments.labels) as journal,
        listen("127.0.0.1", arguments.port) as listener,
        SpooledTemporaryFile(_SHELF_BYTES_IN_MEMORY) as shelf,
    ):
        earlier = journal.review.sample
        plan = choose_plan(earlier, arguments.sample, arguments.group_by, arguments.seed)
        kept = dict.fromkeys([*(plan.group_by if plan else ()), *arguments.keep])
        columns = Columns(arguments.text_column, arguments.id_column, tuple(kept))
        desk = open_desk(
            journal,
            ArticleStream(inputs, columns, encoding=arguments.encoding, outputs=[arguments.labels]),
            shelf,
            plan=plan,
            spans_from=arguments.spans or (lambda: load_detector(arguments)),
            filters=Filters(threshold=arguments.threshold, language=arguments.language),
            own_labels=arguments.add_technique,
        )
        progress, name = desk.progress(), one_line(str(arguments.labels))
        sample = f" in the random sample ({one_line(str(plan))})" if plan else ""
        print(
            f"Articles done{sample}: {progress['done']:,} of {progress['total']:,}. "
            f"Decisions go to {name}.",
            file=sys.stderr,
        )
        serve_until_stopped(create_app(desk), listener)
    return 0


def _size(value: str) -> int:
    if not value.isdecimal() or int(value) < 1:
        raise argparse.ArgumentTypeError(f"{value!r} is not a whole number of 1 or more")
    return int(value)


def _name(value: str) -> str:
    if not value.strip() or not value.isprintable():
        raise argparse.ArgumentTypeError(f"{value!r} is not a technique's name")
    return value.strip()
