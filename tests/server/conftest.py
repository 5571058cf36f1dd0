import threading
import time

import httpx2
import pytest

from propaganda_detection.processing.errors import InputError
from propaganda_detection.server.app import create_app
from tests.report.chromium import browser, page  # noqa: F401
from tests.report.fakes import FakeDetector
from tests.server.serving import serving

PATIENCE_SECONDS = 60


class GatedDetector(FakeDetector):
    """Records its batches, works only while `gate` is set, and fails on two texts."""

    def __init__(self):
        super().__init__()
        self.batches, self.gate = [], threading.Event()
        self.gate.set()

    def __call__(self, inputs):
        self.batches.append(inputs)
        self.gate.wait(PATIENCE_SECONDS)
        if "crash" in inputs:
            raise RuntimeError("a private detail")
        if "unreadable" in inputs:
            raise InputError("input 0 is unreadable")
        return super().__call__(inputs)


@pytest.fixture
def detector():
    return GatedDetector()


@pytest.fixture
def url(detector):
    """The address of a real server on the loopback interface."""
    with serving(create_app(detector)) as address:
        yield address
        detector.gate.set()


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
