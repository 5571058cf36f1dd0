"""Techniques whose rates say more about the model than about the articles."""

from collections.abc import Mapping
from typing import Any

LEAST_F1 = 0.1
WEAK_MARK = "†"
WEAK_NOTE = (
    f"{WEAK_MARK} The model can hardly find this technique (F1 under {LEAST_F1:.0%} in its own "
    "evaluation), so its own rate for it says little."
)


def weak_techniques(evaluation: Mapping[str, Any] | None) -> frozenset[str]:
    """Those that the model's evaluation tested, and in which it nearly always failed."""
    scores = (evaluation or {}).get("techniques", {}).get("flc", {})
    return frozenset(
        technique
        for technique, score in scores.items()
        if score.get("support") and score["f1"] < LEAST_F1
    )
