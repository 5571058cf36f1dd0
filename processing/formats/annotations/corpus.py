"""Labelled articles, with an account of what reading them changed."""

from collections import defaultdict
from dataclasses import dataclass, field

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.annotations.annotators import Agreement
from propaganda_detection.processing.spans import Document, labels_of

FORMATS = (
    "ptc",
    "label-studio",
    "doccano",
    "doccano-graphemes",
    "brat",
    "prodigy",
    "semeval2021",
    "review",
    "jsonl",
    "dataset",
)


@dataclass(frozen=True, slots=True)
class Problem:
    """Something dropped, repaired or doubtful. `where` is a file and row."""

    kind: str
    where: str
    detail: str = ""

    def __str__(self) -> str:
        return f"{self.where}: {self.kind}" + (f" ({self.detail})" if self.detail else "")


@dataclass(frozen=True, slots=True, repr=False)
class Corpus:
    """Articles with unique ids and valid spans.

    `agreement` is None unless annotators share articles. `unreviewed` has the ids of the articles
    whose spans may be a model's, or that nobody was asked to read whole.
    """

    documents: list[Document]
    format: str
    problems: list[Problem] = field(default_factory=list)
    agreement: Agreement | None = None
    unreviewed: frozenset[str] = frozenset()

    def by_people(self) -> list[Document]:
        """The articles that may serve as a standard: none that a model labelled."""
        if documents := [document for document in self.documents if not document.labelled_by]:
            return documents
        raise InputError("these articles are all model-labelled; give some that people labelled")

    def summary(self) -> str:
        """The size and agreement, then each kind of problem with its count and first examples."""
        lines = [f"Read {self._size()}"]
        if self.agreement:
            lines.append(f"  {self.agreement}")
        for kind, problems in self._by_kind().items():
            lines.append(f"  {kind}: {len(problems):,}")
            lines += [f"    {_example(problem)}" for problem in problems[:2]]
        return "\n".join(lines)

    def causes(self) -> list[str]:
        """Each kind of problem as a sentence, with its count and first example."""
        return [
            f"{kind[0].upper()}{kind[1:]}: {len(problems):,} ({_example(problems[0])})."
            for kind, problems in self._by_kind().items()
        ]

    def __repr__(self) -> str:
        return f"<Corpus of {self._size()}>"

    def _by_kind(self) -> dict[str, list[Problem]]:
        by_kind = defaultdict(list)
        for problem in self.problems:
            by_kind[problem.kind].append(problem)
        return by_kind

    def _size(self) -> str:
        counts = {
            "article": len(self.documents),
            "span": sum(len(document.spans) for document in self.documents),
            "label": len(labels_of(self.documents)),
        }
        sizes = (f"{count:,} {noun}{'' if count == 1 else 's'}" for noun, count in counts.items())
        return f"{', '.join(sizes)} ({self.format})"


def _example(problem: Problem) -> str:
    return problem.where + (problem.detail and f": {problem.detail}")
