"""Finding reviewed articles among those of a run."""

from collections import defaultdict
from collections.abc import Sequence

from propaganda_detection.pipelines.comparison.source import Analysed
from propaganda_detection.processing.formats.tables.articles import Article
from propaganda_detection.processing.spans import Document


class Matcher:
    """Goes by the text. Among reprints, the id decides, and then the stratum of the draw.

    `drawn_in` has each document's stratum, if that is known. Rows are known by their places.
    """

    def __init__(self, documents: Sequence[Document], drawn_in: Sequence[tuple[str, ...]]) -> None:
        self._count, self._drawn_in = len(documents), drawn_in
        self._by_digest: dict[str, list[int]] = defaultdict(list)
        self._by_words: dict[str, list[int]] = defaultdict(list)
        self._by_id: dict[str, list[int]] = defaultdict(list)
        for number, document in enumerate(documents):
            self._by_digest[Article(document.id, document.text).digest].append(number)
            self._by_words[_spaced(document.text)].append(number)
            self._by_id[document.id].append(number)
        self._candidates: list[tuple[int, int, int]] = []  # A rank, a place and a document.
        self._namesakes: dict[int, set[int]] = defaultdict(set)  # The places with a document's id.
        self.lacks_texts = False

    def see(self, row: Analysed, place: int, stratum: tuple[str, ...]) -> None:
        """Take note of a row of the run."""
        self.lacks_texts |= row.text is None
        same_text, same_id = self._by_digest.get(row.digest, []), self._by_id.get(row.id, [])
        for number in same_id:
            self._namesakes[number].add(place)
        for number in same_text if row.text is None else self._by_words.get(_spaced(row.text), []):
            is_elsewhere = bool(self._drawn_in) and self._drawn_in[number] != stratum
            rank = 4 * (number not in same_text) + 2 * (number not in same_id) + is_elsewhere
            self._candidates.append((rank, place, number))

    def matches(self, *, with_copies: bool) -> dict[int, int]:
        """For places, their documents. `with_copies` lets one stand for all its repeated rows."""
        found: dict[int, int] = {}
        taken = set()
        for rank, place, number in sorted(self._candidates):
            if place not in found and (number not in taken or (with_copies and rank == 0)):
                found[place] = number
                taken.add(number)
        return found

    def altered(self, found: dict[int, int]) -> set[int]:
        """The documents that were not found, and yet may be articles of the run."""
        missing, namesakes = set(range(self._count)) - set(found.values()), self._namesakes
        if self.lacks_texts:
            return missing
        # Ids that a tool gave cannot tell an altered article from one outside the run.
        agreements = [place in namesakes[n] for place, n in found.items() if n in namesakes]
        return missing & namesakes.keys() if agreements and all(agreements) else set()


def _spaced(text: str) -> str:
    """Annotation tools change line ends and trim texts."""
    return " ".join(text.split())
