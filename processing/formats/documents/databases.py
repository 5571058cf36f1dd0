"""Exports of news databases, which hold many articles in one document."""

import re

from propaganda_detection.processing.errors import InputError

# The line that starts or ends each article.
_DIVIDERS = [
    re.compile(rf"^[^\S\n]*+(?:{line})[^\S\n]*+$", re.MULTILINE)
    for line in (
        r"(?:FOCUS - )?\d+ of \d+ DOCUMENTS?",  # LexisNexis
        r"End of Document",  # Nexis Uni
        r"Document [A-Za-z0-9]{1,10}\d{8}[a-z0-9]{9}",  # Factiva
        r"Document \d+ of \d+",  # ProQuest
    )
]


def refuse_database_export(text: str, articles: int = 0) -> None:
    """Raise if the dividers in a text, or the count that its markup gave, show several articles."""
    if (count := max(articles, *(len(divider.findall(text)) for divider in _DIVIDERS))) > 1:
        raise InputError(
            f"this is a database export of several articles ({count:,}), which would be analysed "
            "as one; export a file for each, or a table with a row for each"
        )
