"""An audit's results as rows of text, for the terminal and the model card."""

from collections.abc import Mapping
from typing import Any

_GROUPS = {"all": "All", "beside_a_name": "In a sentence with a swapped name"}


def swap_rows(swaps: Mapping[str, Any]) -> list[list[str]]:
    """A header, then the share of spans that survive the swaps."""
    rows = [["Spans", "Number", "Survive, %", "With any technique, %"]]
    for group, title in _GROUPS.items():
        counts, total = swaps[group], swaps[group]["spans"]
        kept = (counts["same_technique"], counts["any_technique"])
        rows.append(
            [title, f"{total:,}", *(f"{100 * n / total:.1f}" if total else "-" for n in kept)]
        )
    return rows


def rate_rows(audit: Mapping[str, Any]) -> list[list[str]]:
    """A header, then spans per 1,000 words for each leaning and for plain text."""
    groups = {f"Leaning: {name}": rate for name, rate in audit.get("leanings", {}).items()}
    groups["Plain expository text"] = audit["plain_text"]
    return [
        ["Text", "Articles", "Words", "Spans", "Per 1,000 words"],
        *(
            [
                title,
                *(f"{rate[key]:,}" for key in ("articles", "words", "spans")),
                f"{rate['per_1000_words']:.1f}",
            ]
            for title, rate in groups.items()
        ),
    ]
