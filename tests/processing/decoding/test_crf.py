"""The numpy CRF against `torchcrf`, which trains it."""

from itertools import pairwise

import numpy as np
import pytest
import torch
from torchcrf import CRF

from propaganda_detection.processing.decoding.crf import Crf

EDGES = np.array([0, 1, 8, 10, 40])


@pytest.fixture(params=range(3))
def pair(request):
    torch.manual_seed(request.param)
    reference = CRF(3).double()
    parts = reference.start_transitions, reference.transitions, reference.end_transitions
    crf = Crf(*(torch.nn.init.normal_(part).detach().numpy() for part in parts))
    return crf, reference, 3 * torch.randn(EDGES[-1], 3, dtype=torch.float64)


def test_each_window_gets_its_own_best_path(pair):
    crf, reference, emissions = pair
    paths = [reference.decode(emissions[low:high, None])[0] for low, high in pairwise(EDGES)]
    assert crf.best_tags(emissions.numpy(), EDGES).tolist() == np.concatenate(paths).tolist()


def test_marginals_are_the_gradient_of_the_normaliser(pair):
    crf, reference, emissions = pair
    tags = torch.zeros(len(emissions), 1, dtype=torch.long)
    emissions.requires_grad_()
    windows = (slice(*window) for window in pairwise(EDGES))
    sum(reference(emissions[window, None], tags[window]) for window in windows).backward()
    expected = np.eye(3)[0] - emissions.grad.numpy()
    assert crf.marginals(emissions.detach().numpy(), EDGES) == pytest.approx(expected)


def test_a_text_without_words_has_no_tags(pair):
    nothing = np.empty((0, 3)), np.array([0])
    assert pair[0].best_tags(*nothing).shape == (0,)
    assert pair[0].marginals(*nothing).shape == (0, 3)
