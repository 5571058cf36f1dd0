"""A dropped file, with what its reader would have said in a terminal."""

import threading
import warnings
from typing import Any

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.tables.articles import Article
from propaganda_detection.processing.formats.tables.uploads import read_upload

# Python has one handler of warnings for all threads.
_READING = threading.Lock()


def read_with_warnings(data: bytes, name: str) -> tuple[Article, list[str]]:
    """Raises for a file without words."""
    reader, said = threading.current_thread(), []
    with _READING, warnings.catch_warnings(action="always", category=UserWarning):
        show = warnings.showwarning

        def note(message: Warning | str, category: type[Warning], *place: Any) -> None:
            if threading.current_thread() is reader and issubclass(category, UserWarning):
                said.append(str(message))
            else:
                show(message, category, *place)

        warnings.showwarning = note  # type: ignore[assignment]
        article = read_upload(data, name)
    if not article.text.strip():
        raise InputError(article.error or f"{name} has no text")
    return article, list(dict.fromkeys(said))
