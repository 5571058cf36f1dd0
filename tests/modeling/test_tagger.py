from itertools import pairwise, product

import pytest
import torch

from propaganda_detection import RobertaCrfForTokenClassification

TOKENS = 7


@pytest.fixture
def tagger(tiny_encoder):
    torch.manual_seed(1)
    model = RobertaCrfForTokenClassification.from_pretrained(tiny_encoder)
    with torch.no_grad():
        for parameter in (*model.crf.parameters(), model.classifier.weight):
            parameter.normal_()
    return model


def path_scores(crf, emissions):
    """Every tag sequence's score, by the definition of a linear-chain CRF."""
    return {
        path: crf.start_transitions[path[0]]
        + sum(emissions[step, tag] for step, tag in enumerate(path))
        + sum(crf.transitions[pair] for pair in pairwise(path))
        + crf.end_transitions[path[-1]]
        for path in product(range(3), repeat=len(emissions))
    }


def batch_with_holes():
    words = torch.tensor([[0, 1, 0, 0, 1, 1, 0], [0, 0, 1, 0, 0, 0, 0], [0, 1, 1, 0, 1, 1, 0]])
    labels = torch.randint(3, words.shape).masked_fill(words == 0, -100)
    return torch.randint(5, 200, words.shape), words.bool(), labels


@torch.no_grad()
def test_the_loss_is_the_brute_force_likelihood_of_first_subwords(tagger):
    ids, words, labels = batch_with_holes()
    output = tagger(ids, first_subword_mask=words, labels=labels)
    losses = []
    for logits, mask, tags in zip(output.logits, words, labels, strict=True):
        scores = path_scores(tagger.crf, logits[mask])
        everything = torch.stack(list(scores.values())).logsumexp(0)
        losses.append(everything - scores[tuple(tags[mask].tolist())])
    torch.testing.assert_close(output.loss, torch.stack(losses).mean())


@torch.no_grad()
def test_probabilities_as_labels_are_scored_against_the_brute_force_marginals(tagger):
    ids, words, _ = batch_with_holes()
    labels = torch.rand(*words.shape, 3).softmax(dim=-1).masked_fill(~words[..., None], -100)
    output, expected = tagger(ids, labels=labels), 0.0
    for logits, mask, targets in zip(output.logits, words, labels, strict=True):
        scores = path_scores(tagger.crf, logits[mask])
        paths, chances = torch.tensor(list(scores)), torch.stack(list(scores.values())).softmax(0)
        marginals = (chances[:, None, None] * torch.eye(3)[paths]).sum(dim=0)
        expected -= (targets[mask] * marginals.log()).sum() / len(ids)
    torch.testing.assert_close(output.loss, expected)


@pytest.mark.parametrize("bias", [0.0, -2.0])
@torch.no_grad()
def test_decoding_finds_the_brute_force_best_path(tagger, bias):
    logits, words = torch.randn(20, TOKENS, 3), torch.rand(20, TOKENS) < 0.5
    words[:, 2] = True
    for path, row, mask in zip(
        tagger.decode(logits, words, outside_bias=bias), logits, words, strict=True
    ):
        scores = path_scores(tagger.crf, row[mask] + torch.tensor([bias, 0, 0]))
        assert tuple(path) == max(scores, key=scores.get)


def test_a_sequence_without_words_has_no_tags_and_no_loss(tagger):
    ids, words = torch.randint(5, 200, (1, TOKENS)), torch.zeros(1, TOKENS, dtype=torch.bool)
    output = tagger(ids, first_subword_mask=words, labels=torch.full((1, TOKENS), -100))
    assert output.loss == 0
    assert tagger.decode(output.logits, words) == [[]]


def test_the_loss_reaches_the_crf_and_the_encoder(tagger):
    ids, words, labels = batch_with_holes()
    tagger(ids, first_subword_mask=words, labels=labels).loss.backward()
    assert all(parameter.grad is not None for parameter in tagger.parameters())
    assert tagger.crf.transitions.grad.abs().sum() > 0
    assert tagger.roberta.embeddings.word_embeddings.weight.grad.abs().sum() > 0


def test_a_new_crf_is_initialised_and_stays_in_full_precision(tiny_encoder):
    model = RobertaCrfForTokenClassification.from_pretrained(tiny_encoder, dtype=torch.bfloat16)
    assert model.classifier.weight.dtype == torch.bfloat16
    assert model.crf.transitions.dtype == torch.float32
    assert model.crf.transitions.tolist() == [[0, 0, -6], [0, 0, 0], [0, 0, 0]]
