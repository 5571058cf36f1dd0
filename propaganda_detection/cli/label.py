"""Have a language model label articles, after it has studied your annotations."""

import argparse
import hashlib
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from tqdm import tqdm

from propaganda_detection.cli import terminal
from propaganda_detection.cli.corpora import add_reading_arguments, load_corpus
from propaganda_detection.cli.detect import add_input_arguments
from propaganda_detection.cli.notices import showing_notices
from propaganda_detection.cli.score_tables import overall_table
from propaganda_detection.pipelines.labelling import exchange
from propaganda_detection.pipelines.labelling.endpoint import KEY_VARIABLE, Endpoint
from propaganda_detection.pipelines.labelling.output import result_of, write_labels
from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.documents.extract import Extract
from propaganda_detection.processing.formats.tables.articles import Article
from propaganda_detection.processing.formats.tables.columns import Columns
from propaganda_detection.processing.formats.tables.stream import ArticleStream
from propaganda_detection.processing.labelling.answers import Answers
from propaganda_detection.processing.labelling.examples import Study, set_aside
from propaganda_detection.processing.results import Result
from propaganda_detection.processing.scoring.measures import score
from propaganda_detection.processing.spans import LIKELY, Document

_STATUS_BAD_ROWS = 3
_LISTED_BAD_ROWS = 5
_FEWEST_SPANS_TO_JUDGE = 100


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser, also="an http(s) link, ")
    parser.add_argument(
        "--check",
        type=_count,
        metavar="N",
        help="in place of INPUT, label N annotated articles that are kept out of the examples, "
        "and print the scores",
    )
    group = parser.add_argument_group("examples")
    group.add_argument(
        "--examples",
        dest="data",
        type=Path,
        metavar="DATA",
        help="annotations in any form that `train` reads (the definitions of PTC's techniques)",
    )
    add_reading_arguments(group, split="train")
    group.add_argument(
        "--example-articles", type=_count, default=60, metavar="N", help="to show whole (60)"
    )
    group = parser.add_argument_group("the language model")
    group.add_argument("--llm", metavar="NAME", help="its name, for the server and the output")
    route = group.add_mutually_exclusive_group()
    route.add_argument(
        "--endpoint",
        metavar="URL",
        help=f"an OpenAI-compatible server to send the texts to; any key is in {KEY_VARIABLE}",
    )
    route.add_argument("--requests", type=Path, metavar="DIR", help="write the requests, and stop")
    group.add_argument(
        "--answers",
        type=Path,
        metavar="DIR",
        help="the replies so far, as .txt files (with --endpoint, OUTPUT.answers)",
    )
    group.add_argument(
        "--request-words", type=_count, default=5000, metavar="N", help="in a request (5000)"
    )
    group.add_argument("--parallel", type=_count, default=4, metavar="N", help="requests (4)")
    group = parser.add_argument_group("output")
    group.add_argument("--output", type=Path, metavar="FILE", help="a .jsonl file (the terminal)")
    group.add_argument("--overwrite", action="store_true", help="replace that file")
    group.add_argument(
        "--no-text", action="store_true", help="write ids, digests and offsets alone, for sharing"
    )


def run(arguments: argparse.Namespace) -> int:
    _check_options(arguments)
    examples, checked = _annotated(arguments)
    study = Study.of(examples, arguments.example_articles)
    with ExitStack() as stack:
        stack.enter_context(showing_notices(results=True))
        articles = [Article(own.id, own.text) for own in checked] or _inputs(arguments)
        folder = arguments.answers
        if arguments.endpoint:
            folder = _reply_folder(arguments, study, stack)
        if arguments.endpoint or arguments.requests:
            _ask(arguments, study, articles, folder)
        if arguments.requests:
            return 0
        answers = exchange.read_answers(folder, study)
        account = _Account()
        results = account.results(articles, answers, arguments.llm)
        if arguments.output:
            labels, with_text = list(study.techniques.values()), not arguments.no_text
            write_labels(arguments.output, results, arguments.llm, labels, with_text=with_text)
        else:
            for result in results:
                if not (checked or result.error):
                    _print(result)
    account.say()
    if checked:
        _print_scores(checked, answers)
    return _STATUS_BAD_ROWS if account.errors else 0


class _Account:
    """What became of the articles, and of the answers' lines."""

    def __init__(self) -> None:
        self.errors: list[str] = []
        self._articles = self._spans = 0
        self._dropped: Counter[str] = Counter()

    def results(
        self, articles: Iterable[Article], answers: Answers, llm: str | None
    ) -> Iterator[Result]:
        for article in articles:
            verdict = exchange.verdict_on(article.text, answers)
            result = result_of(article, verdict, llm)
            self._articles += not result.error
            self._spans += len(result.spans)
            self._dropped += verdict.dropped
            self.errors += [result.error] if result.error else []
            yield result

    def say(self) -> None:
        _say(f"Articles labelled: {self._articles:,}, with {self._spans:,} model-labelled spans")
        for cause, count in self._dropped.most_common():
            _say(f"  line dropped, {cause}: {count:,}")
        if self.errors:
            _say(f"Bad rows: {len(self.errors):,}. Asking again sends only what lacks an answer.")
        for error in self.errors[:_LISTED_BAD_ROWS]:
            _say(f"  {error}")


def _check_options(arguments: argparse.Namespace) -> None:
    output, answers = arguments.output, arguments.answers
    if bool(arguments.inputs) == bool(arguments.check):
        raise InputError("name either the articles to label or --check N (see --help)")
    if arguments.check and not arguments.data:
        raise InputError("--check needs --examples, the annotations to check against")
    if not (arguments.endpoint or arguments.requests or answers):
        raise InputError("name a way to the language model: --endpoint, --requests or --answers")
    if answers and not arguments.endpoint and not answers.is_dir():
        raise InputError(f"{answers} is not a folder of answers")
    if arguments.requests:
        return
    if not arguments.llm and (output or arguments.endpoint):
        raise InputError("name the language model with --llm")
    if output and output.suffix.lower() != ".jsonl":
        raise InputError("--output takes a .jsonl file; `detect --spans` makes others from it")
    if output and not output.parent.is_dir():
        raise InputError(f"the folder {output.parent} does not exist")
    if output and output.exists():
        sources = map(Path, [*arguments.inputs, *filter(None, [arguments.data])])
        if any(source.exists() and source.samefile(output) for source in sources):
            raise InputError(f"{output} is also an input; choose another name for the output")
        if not arguments.overwrite:
            raise InputError(f"{output} exists; add --overwrite to replace it")


def _annotated(arguments: argparse.Namespace) -> tuple[list[Document], list[Document]]:
    """The examples, and the articles to check on."""
    if not arguments.data:
        return [], []
    documents = load_corpus(arguments).by_people()
    return set_aside(documents, arguments.check) if arguments.check else (documents, [])


def _inputs(arguments: argparse.Namespace) -> ArticleStream:
    def fetch(link: str, encoding: str) -> Extract:
        from propaganda_detection.processing.formats.documents.links import fetch_document

        return fetch_document(link, encoding)

    columns = Columns(arguments.text_column, arguments.id_column)
    return ArticleStream(arguments.inputs, columns, encoding=arguments.encoding, fetch=fetch)


def _reply_folder(arguments: argparse.Namespace, study: Study, stack: ExitStack) -> Path:
    """Another model, or other examples, never pass off earlier replies as their own."""
    parent = arguments.answers or (arguments.output and Path(f"{arguments.output}.answers"))
    parent = parent or Path(stack.enter_context(TemporaryDirectory()))
    set_up = hashlib.sha256(ascii((arguments.llm, study.message)).encode()).hexdigest()[:12]
    parent.mkdir(0o700, exist_ok=True)
    (parent / set_up).mkdir(exist_ok=True)
    return Path(parent / set_up)


def _ask(
    arguments: argparse.Namespace, study: Study, articles: Iterable[Article], folder: Path | None
) -> None:
    answers = exchange.read_answers(folder, study)

    def requests() -> Iterator[str]:
        texts = (article.text for article in articles)
        return exchange.requests_for(texts, answers, arguments.request_words)

    sizes = list(map(exchange.estimated_tokens, requests()))
    shared = exchange.estimated_tokens(study.message)
    _say(
        f"Requests: {len(sizes):,}, of about {sum(sizes) + len(sizes) * shared:,} tokens in all. "
        f"Each begins with the same {shared:,}, which a server can cache."
    )
    if arguments.requests:
        exchange.write_requests(arguments.requests, study, requests())
    elif sizes and folder:
        endpoint = Endpoint(arguments.endpoint, arguments.llm, study.message)
        _say(f"Sending them to {endpoint.host}")
        with tqdm(requests(), total=len(sizes), unit="request", disable=None) as progress:
            keep = partial(exchange.keep_reply, folder)
            endpoint.ask_all(iter(progress), keep, arguments.parallel)


def _print(result: Result) -> None:
    spans = [span for span in result.spans if span["score"] >= LIKELY]
    view = terminal.highlight(result.article.text, spans, colour=terminal.wants_colour())
    print(f"==> {terminal.one_line(result.article.id)} <==\n{view}\n", flush=True)


def _print_scores(checked: Sequence[Document], answers: Answers) -> None:
    """An article without an answer counts as one in which nothing was found."""
    found = (exchange.verdict_on(own.text, answers).spans for own in checked)
    pairs = [
        (own.spans, [span for span in spans if span.chance >= LIKELY])
        for own, spans in zip(checked, found, strict=True)
    ]
    print(f"On {len(checked):,} annotated articles, at a chance of {LIKELY} or more:")
    print(overall_table({task: score(task, pairs) for task in ("si", "flc")}))
    if (count := sum(len(own.spans) for own in checked)) < _FEWEST_SPANS_TO_JUDGE:
        _say(
            f"propaganda: warning: these scores rest on too few annotated spans ({count}) "
            f"to judge by; check articles with {_FEWEST_SPANS_TO_JUDGE} or more"
        )


def _say(message: str) -> None:
    print(terminal.printable(message), file=sys.stderr)


def _count(value: str) -> int:
    if not (value.isascii() and value.isdigit() and int(value)):
        raise argparse.ArgumentTypeError(f"{value!r} is not a whole number above 0")
    return int(value)
