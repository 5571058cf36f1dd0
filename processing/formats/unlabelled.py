"""Articles without labels, for a teacher to label."""

import reprlib
from collections.abc import Iterable
from importlib import resources
from pathlib import Path

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.tables.columns import Columns
from propaganda_detection.processing.formats.tables.stream import ArticleStream
from propaganda_detection.processing.text.limits import MAX_CHARACTERS


def written_examples() -> list[str]:
    """The project's model-written texts, on which a model rehearses what it knows."""
    file = resources.files("propaganda_detection") / "rehearsal.txt"
    return file.read_text(encoding="utf-8").splitlines()


def read_unlabelled(source: str | Path | Iterable[str]) -> list[str]:
    """The distinct texts of a file, a folder or an iterable. A bad row is an error."""
    if isinstance(source, str | Path):
        articles = list(ArticleStream([str(source)], Columns()))
        if errors := [article.error for article in articles if article.error]:
            raise InputError(f"{len(errors)} unlabelled article(s) cannot be read: {errors[0]}")
        source = [article.text for article in articles]
    texts: dict[str, None] = {}
    for number, text in enumerate(source):
        if not isinstance(text, str) or len(text) > MAX_CHARACTERS:
            raise InputError(
                f"unlabelled article {number} must be a string of at most {MAX_CHARACTERS:,} "
                f"characters, not {reprlib.repr(text)}"
            )
        if text.strip():
            texts[text] = None
    if not texts:
        raise InputError("the unlabelled articles hold no text")
    return list(texts)
