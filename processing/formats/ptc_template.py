"""A split of PTC whose labels are secret: its spans come as a template, with "?" for techniques."""

from pathlib import Path

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.ptc import find_ptc_root, read_articles, read_labels
from propaganda_detection.processing.spans import Document, Span


def find_template(folder: Path, split: str) -> Path | None:
    """The split's template, if `folder` is a copy of PTC that has no labels for the split."""
    root = find_ptc_root(folder, split)
    if root is None or any(root.glob(f"{split}-task*.labels")):
        return None
    return min(root.glob(f"{split}-task-*-template.out"), default=None)


def read_template(template: Path, split: str) -> list[Document]:
    """The split's articles with unlabelled spans. A span is listed once per technique it needs."""
    rows = read_labels(template, with_techniques=False)
    texts = read_articles(template.parent, split)
    if missing := rows.keys() - texts.keys():
        raise InputError(f"{template} lists article {min(missing)}, which has no text file")
    return [
        Document(id_, text, tuple(Span(span.start, span.end) for span in rows.get(id_, ())))
        for id_, text in texts.items()
    ]
