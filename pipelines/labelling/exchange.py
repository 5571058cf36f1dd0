"""The requests that articles still need, and the folders that hold requests and replies."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.files import replacing
from propaganda_detection.processing.formats.labelled_text import read_text
from propaganda_detection.processing.labelling.answers import Answers, Verdict
from propaganda_detection.processing.labelling.examples import Study
from propaganda_detection.processing.labelling.passages import Passage, passages_of

_STUDY_FILE = "system.txt"
_REQUEST_FILES = "request-*.txt"
_BYTES_PER_TOKEN = 4


def requests_for(texts: Iterable[str], answers: Answers, words: int) -> Iterator[str]:
    """Messages of about that many words, with each passage that has no usable answer, once."""
    batch: list[Passage] = []
    asked: set[str] = set()
    size = 0
    for passage in (passage for text in texts for passage in passages_of(text)):
        if passage.id in asked or not answers.about(passage).fault:
            continue
        if batch and size + passage.words > words:
            yield _message(batch)
            batch, size = [], 0
        asked.add(passage.id)
        batch.append(passage)
        size += passage.words
    if batch:
        yield _message(batch)


def verdict_on(text: str, answers: Answers) -> Verdict:
    """A long article is labelled only if all of its passages are."""
    parts = list(map(answers.about, passages_of(text)))
    fault = next((part.fault for part in parts if part.fault), None)
    spans = () if fault else tuple(span for part in parts for span in part.spans)
    return Verdict(spans, fault, sum((part.dropped for part in parts), Counter()))


def estimated_tokens(message: str) -> int:
    return len(message.encode()) // _BYTES_PER_TOKEN


def write_requests(folder: Path, study: Study, requests: Iterable[str]) -> None:
    """The study once, and a file for each request."""
    folder.mkdir(parents=True, exist_ok=True)
    if any(folder.iterdir()):
        raise InputError(f"{folder} is not empty; give --requests a new folder")
    (folder / _STUDY_FILE).write_text(study.message, encoding="utf-8")
    for number, request in enumerate(requests, start=1):
        (folder / _REQUEST_FILES.replace("*", f"{number:05}")).write_text(request, encoding="utf-8")


def read_answers(folder: Path | None, study: Study) -> Answers:
    """Every reply in a folder. Their names matter only in the folder of the requests."""
    answers = Answers(study.techniques)
    has_requests = folder and (folder / _STUDY_FILE).exists()
    for file in sorted(folder.glob("*.txt")) if folder else ():
        if file.name != _STUDY_FILE and not (has_requests and file.match(_REQUEST_FILES)):
            answers.add(read_text(file))
    return answers


def keep_reply(folder: Path, reply: str) -> None:
    data = reply.encode(errors="replace")
    with replacing(folder / f"answer-{hashlib.sha256(data).hexdigest()[:16]}.txt") as scratch:
        scratch.write_bytes(data)


def _message(passages: Sequence[Passage]) -> str:
    return "\n\n".join(f"TEXT {passage.id}\n{passage.lines}" for passage in passages) + "\n"
