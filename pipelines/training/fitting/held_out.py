"""What fitting works on: the outputs of members for articles that they never saw."""

from dataclasses import dataclass, replace

from propaganda_detection.processing.decoding.decoder import Decoder
from propaganda_detection.processing.decoding.judge import Case, Judge
from propaganda_detection.processing.decoding.scores import SpanScores, WordScores
from propaganda_detection.processing.rules.tables import RuleTables
from propaganda_detection.processing.spans import Document


@dataclass(frozen=True, eq=False)
class Tagged:
    """One article, with the word scores of its own fold."""

    document: Document
    words: WordScores


@dataclass(frozen=True, eq=False)
class HeldOut(Tagged):
    """Also that fold's tables, and its scores for the gold spans and for those that are found."""

    tables: RuleTables
    spans: SpanScores

    def judge(self, decoder: Decoder) -> Judge:
        return replace(decoder, tables=self.tables).judge

    def given(self, decoder: Decoder) -> Case:
        return decoder.given_case(self.document.text, self.document.spans, self.spans)

    def found(self, decoder: Decoder) -> Case:
        return decoder.found_case(self.words, decoder.find(self.words), self.spans)
