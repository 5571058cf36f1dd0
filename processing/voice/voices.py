"""The voice and the speaker of any part of a text."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import TypedDict

import numpy as np

from propaganda_detection.processing.results import VOICES, Voice
from propaganda_detection.processing.spans import Span
from propaganda_detection.processing.text.quotation import Quotations
from propaganda_detection.processing.text.segmentation import split_sentences
from propaganda_detection.processing.voice.blocks import blocks_in
from propaganda_detection.processing.voice.speech import speech_in
from propaganda_detection.processing.voice.tokens import sentences_of

OWN, QUOTED, REPORTED = range(len(VOICES))
# Where each turn of a transcript starts, and who has it.
Turns = Sequence[tuple[int, str | None]]


class Attribution(TypedDict):
    """The part of a `Passage` that says whose words it is."""

    quoted: bool
    voice: Voice
    speaker: str | None


class Voices:
    """`voices` and `speakers` have a number for each character: its place in `VOICES` and `names`.

    `sentences` saves splitting the text again. `turns` overrule the speakers that the text names.
    """

    def __init__(
        self, text: str, sentences: Sequence[Span] | None = None, turns: Turns = ()
    ) -> None:
        if sentences is None:
            sentences = [Span(own.starts[0], own.ends[-1]) for own in split_sentences(text)]
        self._quotations = quotations = Quotations(text)
        self._openings = [quotation.start for quotation in quotations.spans]
        self.voices = np.full(len(text), OWN, np.uint8)
        self.speakers = np.zeros(len(text), np.int32)
        numbers: dict[str | None, int] = {None: 0}
        tokenised = list(sentences_of(text, sentences, quotations.spans))
        for start, end, speaker in speech_in(tokenised):
            self.voices[start:end] = REPORTED
            self.speakers[start:end] = numbers.setdefault(speaker, len(numbers))
        for start, end, speaker in blocks_in(text):
            self.voices[start:end] = REPORTED
            if speaker:
                self.speakers[start:end] = numbers.setdefault(speaker, len(numbers))
        for quotation in quotations.spans:
            self.voices[quotation.start : quotation.end] = QUOTED
        ends = [start for start, _ in turns[1:]] + [len(text)]
        for (start, speaker), end in zip(turns, ends, strict=False):
            if speaker:
                self.speakers[start:end] = numbers.setdefault(speaker, len(numbers))
        self._in_turns = any(speaker for _, speaker in turns)
        self.names = list(numbers)

    def of(self, start: int, end: int) -> Attribution:
        """Whose words `text[start:end]` mostly are."""
        voice, speaker = self.numbers_of(start, end)
        return {"quoted": voice == QUOTED, "voice": VOICES[voice], "speaker": self.names[speaker]}

    def numbers_of(self, start: int, end: int) -> tuple[int, int]:
        """The same, as places in `VOICES` and `names`."""
        voices, speakers = self.voices[start:end], self.speakers[start:end]
        is_borrowed = voices != OWN
        if self._quotations.holds(start, end):
            voice = QUOTED
        elif 2 * is_borrowed.sum() > end - start or self._frames_quotation(start, end):
            voice = REPORTED
        else:
            voice = OWN
        if not self._in_turns:
            speakers = speakers[is_borrowed & (voice != OWN)]
        numbers, counts = np.unique(speakers, return_counts=True)
        return voice, int(numbers[counts.argmax()]) if len(numbers) else 0

    def _frames_quotation(self, start: int, end: int) -> bool:
        """As in `threatened him with “fire and fury”`, where the flag is for the quoted third."""
        has_opening = bisect_left(self._openings, start) < bisect_left(self._openings, end)
        return has_opening and 3 * (self.voices[start:end] == QUOTED).sum() >= end - start
