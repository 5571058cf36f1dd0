"""Reviewed articles: what they are a sample of, and whether it is a random one."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from propaganda_detection.pipelines.comparison.matching import Matcher
from propaganda_detection.pipelines.comparison.source import Analysed
from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.annotations import Corpus, read_corpus
from propaganda_detection.processing.formats.annotations.checking import UNLABELLED
from propaganda_detection.processing.formats.annotations.review_file import is_review, read_review
from propaganda_detection.processing.formats.tables.articles import as_text
from propaganda_detection.processing.rates.counts import Counts, labelled_counts
from propaganda_detection.processing.rates.statistics.randomness import selection_score
from propaganda_detection.processing.rates.tally import Tally, numbered
from propaganda_detection.processing.rates.wording import articles
from propaganda_detection.processing.spans import Document, plain_label

# In standard deviations. A random sample passes the first 99 times in 100 on each of two measures.
_DOUBTFUL, _NOT_RANDOM = 2.6, 3.3
_DRAW_ONE = "draw a random sample with `propaganda review --sample N`"


class Reviewed:
    """Sees each article that is tallied, in order, and then gives its counts.

    A review file records how it was drawn. Any other is taken to be drawn at random within
    the values of `sampled_by`, and is tested against the model's rates.
    """

    def __init__(
        self, path: Path, sampled_by: Sequence[str], *, format: str | None, text_key: str | None
    ) -> None:
        self.path, self.columns = path, tuple(sampled_by)
        self.notes: list[str] = []
        self.documents: list[Document] = []
        self._is_review = path.is_file() and is_review(path)
        self._drawn_from: list[tuple[tuple[str, ...], int]] = []  # A stratum and its size, each.
        if self._is_review:
            self._read_review()
        else:
            self._read_annotations(read_corpus(path, format=format, text_key=text_key))

        self.strata: list[tuple[str, ...]] = []
        self._matcher = Matcher(self.documents, [stratum for stratum, _ in self._drawn_from])

    def see(self, row: Analysed) -> None:
        """Take note of the next article."""
        stratum = tuple(as_text(row.columns[name]).strip() for name in self.columns)
        self._matcher.see(row, len(self.strata), stratum)
        self.strata.append(stratum)

    def counts(self, tally: Tally) -> dict[int, Counts]:
        """The reviewer's counts by place, unless the sample is plainly not a random one."""
        found = self._matches()
        if not self._is_review:
            within = f" within each {' and '.join(self.columns)}" if self.columns else ""
            self.notes.append(f"{self.path.name} is taken to be drawn at random{within}.")
            self._check_flags(tally, found)
        elif not self._drawn_from and len(found) < len(tally):
            raise InputError(
                f"the articles of {self.path} were not drawn at random, so they say nothing of "
                f"the run's other {len(tally) - len(found):,}; {_DRAW_ONE}"
            )
        elif self._drawn_from and not self._is_of_this_run(found):
            self._check_flags(tally, found)
        return {place: self._counts(number, tally) for place, number in found.items()}

    def _read_review(self) -> None:
        review = read_review(self.path)
        usable = finished = review.finished()
        if review.sample:
            self.columns, usable = review.sample.group_by, []
            for stratum in review.sample.strata:
                part = review.random_part(stratum)
                usable += part
                self._drawn_from += [(stratum.values, stratum.population)] * len(part)
        if not finished:
            raise InputError(f"no article of {self.path} is marked as done")
        if len(usable) < len(finished):
            self.notes.append(
                f"Left out as not random: {articles(len(finished) - len(usable), 'finished')} "
                "outside the draw or after a skipped one. Finish the sample in its order."
            )
            if not usable:
                raise InputError(f"{self.path} cannot be used yet. {self.notes[-1]}")
        self.documents = [article.document() for article in usable]

    def _read_annotations(self, corpus: Corpus) -> None:
        self.documents = corpus.documents
        is_doccano = corpus.format.startswith("doccano")
        dropped = [problem for problem in corpus.problems if problem.kind == UNLABELLED]
        # These tools save a clean article as they do an unread one, and a confirmed suggestion
        # as they do an unchecked one. Leaving either out would bias the sample.
        if dropped and (is_doccano or corpus.format == "brat"):
            raise InputError(
                f"{self.path} has {articles(len(dropped))} that may be clean or unread, such as "
                f"{dropped[0].where} ({dropped[0].detail}); mark the clean and remove the unread"
            )
        unreviewed = len(corpus.unreviewed)
        if unreviewed and (not is_doccano or unreviewed == len(corpus.documents)):
            raise InputError(
                f"{self.path} has {articles(unreviewed)} that nobody has fully reviewed, such as "
                f"{min(corpus.unreviewed)!r}: the spans are a model's, or only they were judged"
            )
        problems = Counter(problem.kind for problem in corpus.problems)
        self.notes += [f"In {self.path.name}, {kind}: {n:,}." for kind, n in problems.items()]
        if corpus.agreement:
            self.notes.append(
                "Several annotators' spans are united, which counts more than one reader would."
            )

    def _matches(self) -> dict[int, int]:
        """For places in the tally, their documents."""
        # The review page draws and shows a repeated row once, and alters no text.
        found = self._matcher.matches(with_copies=self._is_review)
        # What a tool alters depends on the text, so the articles that are left are not random.
        if not self._is_review and (altered := self._matcher.altered(found)):
            remedy = "run `propaganda detect` on the texts as they were reviewed"
            if self._matcher.lacks_texts:
                remedy = "if the tool changed only white space, give the run's input as --input"
            raise InputError(
                f"{self.path} has {articles(len(altered))} whose text is not in the run, such as "
                f"{self.documents[min(altered)].id!r}, and leaving any out could bias the "
                f"sample; {remedy}"
            )
        if not found:
            raise InputError(f"no article of {self.path} has the text of one in the run")
        taken = set(found.values())
        if missing := [d.id for n, d in enumerate(self.documents) if n not in taken]:
            self.notes.append(
                f"Left out as not in the run: {articles(len(missing), 'reviewed')}, "
                f"such as {missing[0]!r}."
            )
        return found

    def _is_of_this_run(self, found: dict[int, int]) -> bool:
        """Whether the draw was from just these articles. It must not be from a part of them."""
        sizes = Counter(self.strata)
        drawn: dict[tuple[str, ...], dict[tuple[str, ...], int]] = defaultdict(dict)
        for place, number in found.items():
            drawn[self.strata[place]].update([self._drawn_from[number]])
        populations = {stratum: sum(parts.values()) for stratum, parts in drawn.items()}
        for stratum, population in populations.items():
            if population < sizes[stratum]:
                of = f" of {' / '.join(stratum)!r}" if stratum else ""
                raise InputError(
                    f"{self.path} was drawn from {articles(population)}{of}, but the run has "
                    f"{sizes[stratum]:,}; {_DRAW_ONE} from the run's whole input"
                )
        return all(population == sizes[stratum] for stratum, population in populations.items())

    def _check_flags(self, tally: Tally, found: dict[int, int]) -> None:
        chosen, strata = np.isin(range(len(tally)), list(found)), numbered(self.strata)[1]
        spans = tally.counts(None).sum(axis=1)
        scores = [selection_score(flags, strata, chosen) for flags in (spans, spans / tally.words)]
        score = max(scores, key=abs)
        finding = f"the model flags {'more' if score > 0 else 'less'} in them than in the others"
        if abs(score) > _NOT_RANDOM:
            raise InputError(
                f"the articles of {self.path} are not a random sample: {finding}, far beyond "
                f"chance. If they were drawn within a column's values, name it with --sampled-by; "
                f"else {_DRAW_ONE}"
            )
        if abs(score) > _DOUBTFUL:
            self.notes.append(
                f"The reviewed articles may not be random: {finding}. If they were picked for "
                "their flags, these rates are wrong."
            )

    def _counts(self, number: int, tally: Tally) -> Counts:
        document = self.documents[number]
        spellings = {plain_label(technique): technique for technique in tally.techniques}
        spans = [
            replace(span, label=span.label and spellings.get(plain_label(span.label), span.label))
            for span in document.spans
        ]
        counts = labelled_counts(document.text, spans)
        if not tally.own_includes_reported:
            return counts
        return {name: (own + told, quoted, 0.0) for name, (own, quoted, told) in counts.items()}
