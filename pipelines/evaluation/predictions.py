"""A chain's results on labelled articles, with the members' outputs that they came from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from tqdm.auto import tqdm

from propaganda_detection.modeling.predictors.predictor import Pace
from propaganda_detection.pipelines.detection.chain import Chain, Outputs
from propaganda_detection.pipelines.detection.inputs import Input, check_input
from propaganda_detection.pipelines.detection.options import DEFAULT_BATCH_SIZE
from propaganda_detection.processing.batching import batches
from propaganda_detection.processing.decoding.decoder import Decoder
from propaganda_detection.processing.decoding.judge import Choice
from propaganda_detection.processing.decoding.levels import sentences_of
from propaganda_detection.processing.decoding.scores import WordScores
from propaganda_detection.processing.spans import Document, Span, merge_overlapping


@dataclass(frozen=True, eq=False)
class Prediction:
    """The techniques chosen for an article's gold spans, and what was found in its raw text."""

    document: Document
    given: Sequence[Choice]
    found: Sequence[Choice]
    sentences: Sequence[Span]
    sentence_chances: np.ndarray
    expected_spans: float

    @classmethod
    def of(
        cls,
        document: Document,
        decoder: Decoder,
        words: WordScores,
        given: Sequence[Choice],
        found: Sequence[Choice],
    ) -> Self:
        """Add the levels that come from the words alone."""
        sentences = sentences_of(words.encoded), decoder.sentence_chances(words)
        return cls(document, given, found, *sentences, float(decoder.start_chances(words).sum()))

    def spans(self, task: str) -> list[Span]:
        """What is submitted for the task "si", "tc" or "flc"."""
        spans = [choice.span for choice in (self.given if task == "tc" else self.found)]
        return merge_overlapping(spans) if task == "si" else spans


def run_members(chain: Chain, documents: Sequence[Document]) -> Iterator[Outputs]:
    """Each article's outputs, for its gold spans and those that the model finds."""
    for document in documents:
        check_input(document.text, f"article {document.id}", 0)
    pace = Pace(batch_size=chain.batch_size or DEFAULT_BATCH_SIZE)
    with tqdm(total=len(documents), desc="reading", unit="article") as progress:
        for batch in batches(documents):
            yield from chain.outputs([Input(item.text, item.spans) for item in batch], pace)
            progress.update(len(batch))


def predict(decoder: Decoder, document: Document, outputs: Outputs) -> Prediction:
    """What the chain returns for the article, with its spans given and without."""
    cases = (
        decoder.given_case(document.text, document.spans, outputs.spans),
        decoder.found_case(outputs.words, outputs.found, outputs.spans),
    )
    given, found = (decoder.judge.choose(case, decoder.judge.scores(case)) for case in cases)
    return Prediction.of(document, decoder, outputs.words, given, found)
