"""Saving a file, and reading its articles."""

from pathlib import Path

from propaganda_detection.processing.formats.tables.columns import Columns
from propaganda_detection.processing.formats.tables.stream import ArticleStream


def articles(*names, encoding="utf-8", **columns):
    return list(ArticleStream(names, Columns(**columns), encoding=encoding))


def read(*names, **options):
    return [(a.id, a.error or a.text) for a in articles(*names, **options)]


def saved(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name
