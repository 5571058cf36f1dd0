"""The article in a saved web page."""

from propaganda_detection.processing.errors import InputError

MAX_PAGE_BYTES = 20_000_000


def extract_article(data: bytes) -> str:
    """The headline and the body, a paragraph to a line, without menus, scripts or comments."""
    if len(data) > MAX_PAGE_BYTES:
        raise InputError(
            f"the web page has {len(data):,} bytes, over the limit of {MAX_PAGE_BYTES:,}; "
            'save it as "HTML only", or as text'
        )
    try:
        import trafilatura
    except ImportError as error:
        raise InputError(
            "reading a web page needs the html extra; "
            'in the project\'s folder, run: pip install ".[html]"'
        ) from error
    text = trafilatura.extract(data, include_comments=False)
    if not text:
        raise InputError("no article found in the web page; copy its text into a .txt file")
    return text
