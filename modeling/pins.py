"""The fields of a member's config that tie its adapters to one state of an encoder."""

from collections.abc import Mapping
from typing import Any, NamedTuple


class Pin(NamedTuple):
    """A member that is stored whole has `Pin()`."""

    base_encoder: str | None = None
    base_encoder_revision: str | None = None
    base_encoder_digest: str | None = None
    base_tokenizer_digest: str | None = None

    @staticmethod
    def of(config: Mapping[str, Any]) -> "Pin":
        """A member's pin. Early adapters name only the weights, which identify a known encoder."""
        own = Pin(*map(config.get, Pin._fields))
        known = _KNOWN.get(own.base_encoder)
        if known and own == known._replace(base_encoder_revision=None, base_tokenizer_digest=None):
            return known
        return own


_KNOWN = {
    pin.base_encoder: pin
    for pin in (
        Pin(
            "distilbert/distilroberta-base",
            "fb53ab8802853c8e4fbdbcd0529f21fc6f459b2b",
            "bb35d06f7e4f6c37",
            "87ac001ba3950ac0",
        ),
        Pin(
            "FacebookAI/roberta-base",
            "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
            "283c99b4c3a4baa1",
            "87ac001ba3950ac0",
        ),
        Pin(
            "FacebookAI/roberta-large",
            "722cf37b1afa9454edce342e7895e588b6ff1d59",
            "627065a4abafc4ad",
            "87ac001ba3950ac0",
        ),
        Pin(
            "FacebookAI/xlm-roberta-base",
            "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089",
            "b8a6f361bc83e221",
            "ae185cfc049390ba",
        ),
    )
}


def known_commit(encoder: str) -> str | None:
    """The commit at which the bundled models and their recipes use this encoder, if they do."""
    return _KNOWN.get(encoder, Pin()).base_encoder_revision
