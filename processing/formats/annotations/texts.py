"""The texts of a label file that holds only their ids and digests, such as others' articles."""

import os
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from propaganda_detection.processing.formats.tables.articles import Article
from propaganda_detection.processing.formats.tables.columns import Columns
from propaganda_detection.processing.formats.tables.stream import ArticleStream


class Texts:
    """Anything that `detect` reads. It is read only if a row lacks its text."""

    def __init__(self, sources: Sequence[str | os.PathLike[str]]) -> None:
        self._sources = [sources] if isinstance(sources, str | os.PathLike) else sources

    def of(self, id: Any, digest: Any) -> str | None:
        """By digest if the row has one, since offsets fit no other version of the text."""
        return self._by_digest.get(str(digest)) if digest else self._by_id.get(str(id))

    @cached_property
    def _articles(self) -> list[Article]:
        streams = (ArticleStream([os.fspath(source)], Columns()) for source in self._sources)
        return [article for stream in streams for article in stream if not article.error]

    @cached_property
    def _by_digest(self) -> dict[str, str]:
        return {own.digest: own.text for article in self._articles for own in article.versions()}

    @cached_property
    def _by_id(self) -> dict[str, str | None]:
        """An id that two texts share stands for neither."""
        texts: dict[str, str | None] = {}
        for article in self._articles:
            if texts.setdefault(article.id, article.text) != article.text:
                texts[article.id] = None
        return texts
