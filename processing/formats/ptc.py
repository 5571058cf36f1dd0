"""The Propaganda Techniques Corpus: its two folder layouts and its tab-separated label files."""

import csv
import hashlib
import io
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.spans import Document, Span

# The shared task's release, then the archive on Zenodo.
_LABEL_FILES = ("{split}-task-flc-tc.labels", "{split}-task2-TC.labels")
_TRAINING_IDS_DIGEST = "94929f724d7b5882"


def is_training_split(documents: Iterable[Document]) -> bool:
    """Whether these are PTC's own 371 training articles, and not others in its layout."""
    ids = " ".join(sorted(document.id for document in documents))
    return hashlib.sha256(ids.encode(errors="replace")).hexdigest().startswith(_TRAINING_IDS_DIGEST)


def find_ptc_root(folder: Path, split: str) -> Path | None:
    """The folder that holds the split's articles, if `folder` is a copy of PTC."""
    roots = (folder, folder / "datasets")
    return next((root for root in roots if (root / f"{split}-articles").is_dir()), None)


def read_ptc(folder: Path, split: str) -> list[Document]:
    """All articles of a split, in order of file name, with or without spans."""
    root = find_ptc_root(folder, split)
    if root is None:
        raise InputError(f"{folder} has no {split}-articles folder")
    candidates = [root / name.format(split=split) for name in _LABEL_FILES]
    label_file = next((path for path in candidates if path.is_file()), None)
    if label_file is None:
        names = " or ".join(path.name for path in candidates)
        raise InputError(f"{root} has no labels for its {split} articles: expected {names}")
    labels = read_labels(label_file, with_techniques=True)
    documents = []
    for article, text in read_articles(root, split).items():
        spans = sorted(set(labels.pop(article, ())), key=lambda s: (s.start, s.end, s.label))
        if any(span.end > len(text) for span in spans):
            raise InputError(f"{label_file} has a span past the end of article{article}.txt")
        documents.append(Document(article, text, tuple(spans)))
    if labels:
        raise InputError(f"{label_file} labels article {min(labels)}, which has no text file")
    _check_line_ends(documents, label_file)
    return documents


def read_articles(root: Path, split: str) -> dict[str, str]:
    """Texts by article id. Offsets count every code point, so line ends and U+FEFF stay."""
    files = sorted((root / f"{split}-articles").glob("article*.txt"))
    return {path.stem.removeprefix("article"): _decode(path) for path in files}


def read_labels(path: Path, *, with_techniques: bool) -> dict[str, list[Span]]:
    """Spans by article id, from rows of `id [technique] start end`."""
    labels: dict[str, list[Span]] = defaultdict(list)
    for number, cells in _rows(path):
        if len(cells) not in ((4,) if with_techniques else (3, 4)):
            expected = "id, technique, start, end" if with_techniques else "id, start, end"
            raise InputError(f"{path}, line {number}: expected {expected}, separated by tabs")
        if not cells[0] or (with_techniques and not cells[1]):
            empty = "technique" if cells[0] else "article's id"
            raise InputError(f"{path}, line {number}: the {empty} is missing")
        start, end = cells[-2:]
        if not (start.isdecimal() and end.isdecimal() and int(start) < int(end)):
            raise InputError(f"{path}, line {number}: {start!r} to {end!r} is not a span")
        labels[cells[0]].append(Span(int(start), int(end), cells[1] if with_techniques else None))
    return dict(labels)


def write_labels(path: Path, labels: Mapping[str, Iterable[Span]]) -> None:
    """Write a submission file. Spans without a technique give the three columns of SI."""
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        for article, spans in labels.items():
            for span in spans:
                technique = [span.label] if span.label else []
                writer.writerow([article, *technique, span.start, span.end])


def _rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    """The cells of each row that has any. Spreadsheets quote a technique that has a comma."""
    # Files that were joined end to end have a BOM at each seam.
    content = _decode(path).replace("\ufeff", "")
    reader = csv.reader(io.StringIO(content, newline=""), delimiter="\t")
    number = 1
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}, line {number}: not a row of labels ({error})") from None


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


def _decode(path: Path) -> str:
    try:
        return path.read_bytes().decode("utf-8")
    except UnicodeDecodeError as error:
        raise InputError(
            f"{path} is not UTF-8 text (byte {error.start}); save it as UTF-8"
        ) from None
