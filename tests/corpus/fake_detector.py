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
            "quoted": _is_quoted(text, match.start()),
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
            | {"quoted": _is_quoted(text, match.start() + 1)}
        )
    return sentences


def rates_of(text):
    words, spans = len(text.split()), spans_of(text)

    def rate(technique=None, quoted=None):
        chosen = [s for s in spans if technique in (None, s["entity_group"])]
        found = sum(s["score"] for s in chosen if quoted in (None, s["quoted"]))
        return 1000 * found / max(words, 1)

    labels = sorted(TECHNIQUES.values())
    return {
        "words": words,
        "rate": rate(),
        "own_rate": rate(quoted=False),
        "quoted_rate": rate(quoted=True),
        "techniques": {label: rate(label) for label in labels},
        "own_techniques": {label: rate(label, False) for label in labels},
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
        return [reading.spans for reading in self.read(texts, **options)]

    def read(self, texts, *, threshold=None, techniques=None, quoted=None, language=None):
        from propaganda_detection.processing.errors import InputError

        if unknown := set(techniques or ()) - set(TECHNIQUES.values()):
            raise InputError(f"unknown technique {min(unknown)!r}")
        self.language = language
        return [self._read(text, threshold or 0, techniques, quoted) for text in texts]

    def _read(self, text, threshold, techniques, quoted):
        self.before(text)
        self.texts.append(text)
        spans = [
            span
            for span in spans_of(text)
            if span["score"] >= threshold
            and (techniques is None or span["entity_group"] in techniques)
            and quoted in (None, span["quoted"])
        ]
        foreign = self.english_only and bool(re.search("[а-я]", text))
        return SimpleNamespace(
            spans=spans, sentences=sentences_of(text), article=rates_of(text), foreign=foreign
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
