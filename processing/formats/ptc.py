"""The Propaganda Techniques Corpus: its two folder layouts and its tab-separated label files."""

import csv
import hashlib
import io
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.labelled_text import read_text
from propaganda_detection.processing.spans import Document, Span

# The shared task's release, then the archive on Zenodo.
_LABEL_FILES = ("{split}-task-flc-tc.labels", "{split}-task2-TC.labels")
_TRAINING_IDS_DIGEST = "94929f724d7b5882"
_MOST_LINES_IN_A_ROW = 10
_OFFSET = re.compile(r"\d{1,18}")

# Told of each thing that is left out: the kind of fault, its place and the detail.
Report = Callable[[str, str, str], None]


class _Row(NamedTuple):
    where: str
    article: str
    span: Span | None
    fault: str = ""


def _refuse(kind: str, where: str, detail: str) -> None:
    raise InputError(f"{where}: {detail}")


def is_training_split(documents: Iterable[Document]) -> bool:
    """Whether these are PTC's own 371 training articles, and not others in its layout."""
    ids = " ".join(sorted(document.id for document in documents))
    return hashlib.sha256(ids.encode(errors="replace")).hexdigest().startswith(_TRAINING_IDS_DIGEST)


def find_ptc_root(folder: Path, split: str) -> Path | None:
    """The folder that holds the split's articles, if `folder` is a copy of PTC."""
    roots = (folder, folder / "datasets")
    return next((root for root in roots if (root / f"{split}-articles").is_dir()), None)


def read_ptc(folder: Path, split: str, report: Report = _refuse) -> list[Document]:
    """A split's articles in order of file name. Without `report`, a bad row is an error."""
    root = find_ptc_root(folder, split)
    if root is None:
        raise InputError(f"{folder} has no {split}-articles folder")
    candidates = [root / name.format(split=split) for name in _LABEL_FILES]
    label_file = next((path for path in candidates if path.is_file()), None)
    if label_file is None:
        names = " or ".join(path.name for path in candidates)
        raise InputError(f"{root} has no labels for its {split} articles: expected {names}")
    rows: dict[str, list[_Row]] = defaultdict(list)
    for row in _rows(label_file, with_techniques=True):
        article = row.article.removeprefix("article").removesuffix(".txt")  # Or its file's name.
        rows[article].append(row._replace(article=article))
    documents = []
    for article, text in read_articles(root, split, report).items():
        its_rows = rows.pop(article, [])
        spans = _spans_within(text, its_rows, report)
        if spans or not its_rows:
            documents.append(Document(article, text, spans))
        else:
            # Kept without its spans, the article would be taught as free of propaganda.
            report("article dropped, none of its spans is usable", its_rows[0].where, article)
    for article, its_rows in rows.items():
        for row in its_rows:
            fault = row.fault or f"it labels article {article}, which has no text file to read"
            report("row dropped, it cannot be used", row.where, fault)
    _check_line_ends(documents, label_file)
    return documents


def _spans_within(text: str, rows: Iterable[_Row], report: Report) -> tuple[Span, ...]:
    spans = set()
    for row in rows:
        if row.span and row.span.end <= len(text):
            spans.add(row.span)
        else:
            fault = row.fault or f"the span goes past the end of article{row.article}.txt"
            report("row dropped, it cannot be used", row.where, fault)
    return tuple(sorted(spans, key=lambda span: (span.start, span.end, span.label)))


def read_articles(root: Path, split: str, report: Report = _refuse) -> dict[str, str]:
    """Texts by article id. Offsets count every code point, so line ends and U+FEFF stay."""
    texts = {}
    for path in sorted((root / f"{split}-articles").glob("article*.txt")):
        try:
            texts[path.stem.removeprefix("article")] = read_text(path, is_article=True)
        except InputError as error:
            report("article dropped, it cannot be read", path.name, str(error))
    return texts


def read_labels(path: Path, *, with_techniques: bool) -> dict[str, list[Span]]:
    """Spans by article id, from rows of `id [technique] start end`. A bad row is an error."""
    labels: dict[str, list[Span]] = defaultdict(list)
    for row in _rows(path, with_techniques=with_techniques):
        if row.span is None:
            raise InputError(f"{row.where}: {row.fault}")
        labels[row.article].append(row.span)
    return dict(labels)


def write_labels(path: Path, labels: Mapping[str, Iterable[Span]]) -> None:
    """Write a submission file. Spans without a technique give the three columns of SI."""
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        for article, spans in labels.items():
            for span in spans:
                technique = [span.label] if span.label else []
                writer.writerow([article, *technique, span.start, span.end])


def _rows(path: Path, *, with_techniques: bool) -> Iterator[_Row]:
    """Each row that has any cell. Spreadsheets quote a technique that has a comma."""
    # Files that were joined end to end have a BOM at each seam.
    lines = io.StringIO(read_text(path).replace("\ufeff", ""), newline="").readlines()
    done = 0
    while done < len(lines):
        where = f"{path}, line {done + 1}"
        reader = csv.reader(lines[done : done + _MOST_LINES_IN_A_ROW], delimiter="\t")
        try:
            cells = [cell.strip() for cell in next(reader)]
        except csv.Error as error:
            row = _Row(
                where, lines[done].partition("\t")[0], None, f"not a row of labels ({error})"
            )
        else:
            while cells and not cells[-1]:
                cells.pop()
            if not cells:
                done += reader.line_num
                continue
            row = _row_of(where, cells, with_techniques)
        # A stray quotation mark must not take the next rows with it.
        done += reader.line_num if row.span else 1
        yield row


def _row_of(where: str, cells: Sequence[str], with_techniques: bool) -> _Row:
    if len(cells) not in ((4,) if with_techniques else (3, 4)):
        expected = "id, technique, start, end" if with_techniques else "id, start, end"
        article = re.split(r"[\s,;]", cells[0], maxsplit=1)[0]
        return _Row(where, article, None, f"expected {expected}, separated by tabs")
    article, technique, start, end = cells[0], cells[1], cells[-2], cells[-1]
    if not article or (with_techniques and not technique):
        empty = "technique" if article else "article's id"
        return _Row(where, article, None, f"the {empty} is missing")
    if not (_OFFSET.fullmatch(start) and _OFFSET.fullmatch(end) and int(start) < int(end)):
        return _Row(where, article, None, f"{start[:20]!r} to {end[:20]!r} is not a span")
    return _Row(where, article, Span(int(start), int(end), technique if with_techniques else None))


def _check_line_ends(documents: Sequence[Document], label_file: Path) -> None:
    """Refuse articles that got CRLF after they were labelled, which shifts every span."""
    as_saved = with_lf = 0
    for document in documents:
        if "\r\n" in document.text:
            as_saved += _words_cut(document.text, document.spans)
            with_lf += _words_cut(document.text.replace("\r\n", "\n"), document.spans)
    if as_saved > 2 * with_lf + 1:
        raise InputError(
            f"the articles' lines end in CRLF, but the offsets in {label_file} fit LF; "
            "unpack the corpus again, or turn off git's core.autocrlf"
        )


def _words_cut(text: str, spans: Iterable[Span]) -> int:
    around = (text[at - 1 : at + 1] for span in spans for at in (span.start, span.end) if at)
    return sum(len(pair) == 2 and pair.isalnum() for pair in around)
