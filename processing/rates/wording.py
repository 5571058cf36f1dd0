"""Phrases that a comparison's notes share."""


def articles(count: int, kind: str = "") -> str:
    """Such as "1 article" or "1,200 reviewed articles"."""
    return " ".join(filter(None, (f"{count:,}", kind, "article" if count == 1 else "articles")))
