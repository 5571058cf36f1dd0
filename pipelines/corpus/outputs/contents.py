"""What every writer is told."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from propaganda_detection.pipelines.corpus.results import Provenance
from propaganda_detection.pipelines.corpus.survey import Survey
from propaganda_detection.processing.results import Result

TEXT, TITLE = "text", "title"


@dataclass(frozen=True)
class Contents:
    """What a writer needs to know before the first result."""

    provenance: Provenance
    survey: Survey
    keep: Sequence[str] = ()
    level: str = "span"

    def kept(self, result: Result, taken: Collection[str]) -> dict[str, Any]:
        """The title and the kept columns. "text" is the article's, whatever its column's name."""
        article = result.article
        values = {**article.columns, TEXT: article.text}
        if values.get(TITLE) is None:
            values[TITLE] = article.title
        return {name: values.get(source) for name, source in self.kept_names(taken).items()}

    def kept_names(self, taken: Collection[str]) -> dict[str, str]:
        """Each one's name in the output, with `input_` before any that the format uses itself."""
        names: dict[str, str] = {}
        for source in dict.fromkeys([TITLE, *self.keep]):
            name = source
            while name in taken or name in names:
                name = f"input_{name}"
            names[name] = source
        return names

    def at_level(self, result: Result) -> Result:
        """The result with the sentences that pass the filters, if sentences were asked for."""
        if self.level != "sentence" or result.sentences is None:
            return replace(result, sentences=None)
        return replace(result, sentences=self.provenance.filters.keep(result.sentences))


Writer = Callable[[Iterable[Result], Path, Contents], None]
