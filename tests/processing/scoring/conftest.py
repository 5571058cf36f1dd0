import random

import pytest

from propaganda_detection.processing.spans import Span


@pytest.fixture(scope="session")
def corpora():
    """Small corpora of (gold, predicted), dense enough that spans touch, nest and repeat."""
    draw = random.Random(0)

    def spans():
        bounds = (sorted(draw.sample(range(9), 2)) for _ in range(draw.randrange(6)))
        return [Span(start, end, draw.choice("AB")) for start, end in bounds]

    return [[(spans(), spans()) for _ in range(draw.randrange(4))] for _ in range(150)]
