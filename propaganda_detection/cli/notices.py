"""What the library says while it works, as plain lines on standard error."""

import logging
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout

from propaganda_detection.cli.terminal import one_line


@contextmanager
def showing_notices(*, results: bool = False) -> Iterator[None]:
    """Show the package's log and warnings. Unless it is `results`, what is printed joins them."""
    log, handler = logging.getLogger("propaganda_detection"), logging.StreamHandler(sys.stderr)
    level = log.level
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        with redirect_stdout(sys.stdout if results else sys.stderr), warnings.catch_warnings():
            warnings.showwarning = _show_warning
            yield
    finally:
        log.removeHandler(handler)
        log.setLevel(level)


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    print(f"propaganda: warning: {one_line(str(message))}", file=sys.stderr)
