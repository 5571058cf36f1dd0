"""What members share that learn which techniques cover a word, if that word is propaganda."""

from torch import Tensor, nn

RARE = -3.0  # Log odds of about one technique in twenty, which is where such a head starts.


def word_technique_loss(logits: Tensor, labels: Tensor, chances: Tensor) -> Tensor:
    """A sum over [batch, tokens, techniques]. A word counts by its chance of being propaganda."""
    errors = nn.functional.binary_cross_entropy_with_logits(logits, labels, reduction="none")
    return (chances * errors.sum(dim=-1)).sum()
