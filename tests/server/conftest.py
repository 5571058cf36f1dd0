import threading
import time

import httpx2
import pytest

from propaganda_detection.pipelines.detection.reading import Stopped
from propaganda_detection.processing.errors import InputError
from propaganda_detection.server.app import create_app
from tests.report.chromium import browser, page  # noqa: F401
from tests.report.fakes import FakeDetector
from tests.server.serving import serving

PATIENCE_SECONDS = 60


class GatedDetector(FakeDetector):
    """Records its batches, works only while `gate` is set, and fails on two texts.

    A text that starts with "endless" takes until it is stopped, or until `finish` is set.
    """

    def __init__(self):
        self.batches, self.languages, self.stopped = [], [], []
        self.gate, self.finish = threading.Event(), threading.Event()
        self.gate.set()

    def analyse(self, articles, *, language, should_stop):
        texts = [article.text for article in articles]
        self.batches.append(texts)
        self.languages.append(language)
        self.gate.wait(PATIENCE_SECONDS)
        while any(text.startswith("endless") for text in texts) and not self.finish.wait(0.01):
            if should_stop():
                self.stopped.append(texts)
                raise Stopped
        if "crash" in texts:
            raise RuntimeError("a private detail")
        if "unreadable" in texts:
            raise InputError("input 0 is unreadable")
        return super().analyse(articles)


@pytest.fixture
def detector():
    return GatedDetector()


@pytest.fixture
def url(detector):
    """The address of a real server on the loopback interface."""
    with serving(create_app(detector)) as address:
        yield address
        detector.gate.set()
        detector.finish.set()


@pytest.fixture
def client(url):
    with httpx2.Client(base_url=url, timeout=PATIENCE_SECONDS, trust_env=False) as client:
        yield client


@pytest.fixture
def wait_until():
    def wait(condition):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            assert time.monotonic() < deadline, "the condition never came true"
            time.sleep(0.01)

    return wait
