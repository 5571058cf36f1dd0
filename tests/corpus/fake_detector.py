"""A detector that needs no model. As a script, this is the `propaganda` command with it."""

import os
import re
import signal
import sys
from types import SimpleNamespace

TECHNIQUES = {"liar": "Name_Calling,Labeling", "evil": "Loaded_Language", "really": "Doubt"}
SCORES = {"liar": 0.9, "evil": 0.6, "really": 0.3}
EVALUATION = {"corpus": "made-up articles"}


def _is_quoted(text, offset):
    return len(re.findall('["“”]', text[:offset])) % 2 == 1


def _whose(text, offset):
    """Quoted between marks, and reported after "Jo says" up to a full stop."""
    is_reported = bool(re.search(r"Jo says[^.]*$", text[:offset]))
    voice = "quoted" if _is_quoted(text, offset) else "reported" if is_reported else "own"
    return {"quoted": voice == "quoted", "voice": voice, "speaker": "Jo" if is_reported else None}


def spans_of(text):
    return [
        {
            "entity_group": TECHNIQUES[match[0]],
            "score": SCORES[match[0]],
            "word": match[0],
            "start": match.start(),
            "end": match.end(),
            "rule": None,
            "occurrences": [],
            **_whose(text, match.start()),
        }
        for match in re.finditer("|".join(TECHNIQUES), text)
    ]


def sentences_of(text):
    sentences = []
    for match in re.finditer(r"[^\s.][^.\r\n]*\.?", text):
        plain = {"entity_group": "Doubt", "score": 0.1}
        best = max([plain, *spans_of(match[0])], key=lambda span: span["score"])
        sentences.append(
            {key: best[key] for key in plain}
            | {"word": match[0], "start": match.start(), "end": match.end()}
            | _whose(text, match.start() + 1)
        )
    return sentences


def rates_of(text):
    words, spans = len(text.split()), spans_of(text)

    def rate(technique=None, voice=None, among=spans, words=words):
        chosen = [s for s in among if technique in (None, s["entity_group"])]
        return 1000 * sum(s["score"] for s in chosen if voice in (None, s["voice"])) / max(words, 1)

    labels = sorted(TECHNIQUES.values())
    speech = {
        "among": [span for span in spans if span["speaker"]],
        "words": len(" ".join(re.findall(r"Jo says([^.]*)", text)).split()),
    }
    speaker = {"speaker": "Jo", "words": speech["words"], "rate": rate(**speech)}
    speaker["techniques"] = {label: rate(label, **speech) for label in labels}
    return {
        "words": words,
        "rate": rate(),
        "own_rate": rate(voice="own"),
        "quoted_rate": rate(voice="quoted"),
        "techniques": {label: rate(label) for label in labels},
        "own_techniques": {label: rate(label, "own") for label in labels},
        "reported_rate": rate(voice="reported"),
        "reported_techniques": {label: rate(label, "reported") for label in labels},
        "speakers": [speaker] if speech["words"] else [],
    }


class FakeDetector:
    """Marks three words. `before(text)` lets a test make something happen in mid-run."""

    def __init__(self, digest="base", before=lambda text: None):
        self.name = self.fingerprint = digest
        self.before, self.texts, self.language = before, [], None
        self.backend, self.quantization, self.english_only = "torch-float32", None, True
        self.labels, self.evaluation = sorted(TECHNIQUES.values()), EVALUATION

    def __call__(self, texts, **options):
        if isinstance(texts, str):
            return self([texts], **options)[0]
        return [result.spans for result in self.analyse(texts, **options)]

    def analyse(self, articles, *, should_stop=None, **options):
        from propaganda_detection.processing.errors import InputError
        from propaganda_detection.processing.results import Filters

        filters = Filters(**options)
        if unknown := set(filters.techniques or ()) - set(TECHNIQUES.values()):
            raise InputError(f"unknown technique {min(unknown)!r}")
        self.language = filters.language
        return [self._analyse(article, filters) for article in articles]

    def _analyse(self, article, filters):
        from propaganda_detection.processing.formats.tables.articles import Article
        from propaganda_detection.processing.results import Result

        article = Article("", article) if isinstance(article, str) else article
        self.before(text := article.text)
        self.texts.append(text)
        return Result(
            article,
            article.locate(filters.keep(spans_of(text))),
            rates=rates_of(text),
            sentences=article.locate(sentences_of(text)),
            not_english=self.english_only and bool(re.search("[а-я]", text)),
        )


def _signal_at_text(text):
    if text == os.environ.get("FAKE_SIGNAL_AT"):
        signal.raise_signal(signal.Signals[os.environ["FAKE_SIGNAL"]])


if __name__ == "__main__":
    sys.argv[0] = "propaganda"  # Under this name, the package does not import transformers.
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
    from propaganda_detection.cli import detect, main

    detector = FakeDetector(before=_signal_at_text)
    detector.texts = SimpleNamespace(append=lambda text: None)  # The benchmark measures memory.
    detect.load_detector = lambda arguments, quantization: detector
    sys.exit(main.main())
