"""Phrases that a comparison's notes, tables and figures share."""

VOICE_NAMES = {"own": "Own voice", "quoted": "Quoted", "reported": "Reported"}


def counted(count: int, noun: str) -> str:
    """Such as "1 group" or "1,200 groups"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def articles(count: int, kind: str = "") -> str:
    """Such as "1 article" or "1,200 reviewed articles"."""
    return counted(count, f"{kind} article".lstrip())
