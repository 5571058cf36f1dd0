"""A detector that needs no model. As a script, this is the `propaganda` command with it."""

import os
import re
import signal
import sys
from types import SimpleNamespace

TECHNIQUES = {"liar": "Name_Calling,Labeling", "evil": "Loaded_Language", "really": "Doubt"}
SCORES = {"liar": 0.9, "evil": 0.6, "really": 0.3}
EVALUATION = {"corpus": "made-up articles"}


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
        }
        for match in re.finditer("|".join(TECHNIQUES), text)
    ]


class FakeDetector:
    """Marks three words. `before(text)` lets a test make something happen in mid-run."""

    def __init__(self, digest="base", before=lambda text: None):
        self.fingerprint, self.before, self.read = digest, before, []
        self.backend = "torch-float32"
        config = SimpleNamespace(labels=sorted(TECHNIQUES.values()), evaluation=EVALUATION)
        self.model = SimpleNamespace(config=config)

    def __call__(self, texts, *, threshold=None, techniques=None):
        from propaganda_detection.processing.errors import InputError

        if unknown := set(techniques or ()) - set(TECHNIQUES.values()):
            raise InputError(f"unknown technique {min(unknown)!r}")
        if not isinstance(texts, str):
            return [self(text, threshold=threshold, techniques=techniques) for text in texts]
        self.before(texts)
        self.read.append(texts)
        return [
            span
            for span in spans_of(texts)
            if span["score"] >= (threshold or 0)
            and (techniques is None or span["entity_group"] in techniques)
        ]


def _signal_at_text(text):
    if text == os.environ.get("FAKE_SIGNAL_AT"):
        signal.raise_signal(signal.Signals[os.environ["FAKE_SIGNAL"]])


if __name__ == "__main__":
    sys.argv[0] = "propaganda"  # Under this name, the package does not import transformers.
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
    from propaganda_detection.cli import detect, main

    detector = FakeDetector(before=_signal_at_text)
    detector.read = SimpleNamespace(append=lambda text: None)  # The benchmark measures memory.
    detect.load_detector = lambda arguments: detector
    sys.exit(main.main())
