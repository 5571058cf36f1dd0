"""Progress, warnings and bad rows, on standard error."""

import shutil
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta
from time import monotonic

from propaganda_detection.cli.terminal import one_line
from propaganda_detection.pipelines.corpus.results import Provenance, Tally
from propaganda_detection.processing.results import Result

_LOG_SECONDS = 30
_LISTED_BAD_ROWS = 10
_LISTED_FOREIGN = 5


class Progress:
    """One line that a terminal redraws, and that a log gets twice a minute."""

    def __init__(self, *, list_every_bad_row: bool = False, note_markup: bool = False) -> None:
        self.done: Tally | None = None
        self._list_every_bad_row, self._note_markup = list_every_bad_row, note_markup
        self._bad_rows = self._foreign = self._words_at_start = self._drawn = 0
        self._started = self._next_log = 0.0

    def computing(self, provenance: Provenance) -> None:
        """Name the model and its back end."""
        self.say(f"running on {provenance.backend}, with the model {provenance.model_name}")

    def saved(self, done: Tally, total: Tally) -> None:
        """Show how far the run is. The rate leaves out what an earlier attempt did."""
        now = monotonic()
        line = f"{done.articles:,} of {total.articles:,} articles"
        if self.done is None:
            self._started, self._words_at_start = now, done.words
            if done.articles:
                self.say(f"resuming after {line}")
        elif words := done.words - self._words_at_start:
            rate = words / max(now - self._started, 1e-6)
            left = timedelta(seconds=round(max(total.words - done.words, 0) / rate))
            line += f" ({done.words / max(total.words, 1):.0%}), {rate:,.0f} words/s, {left} left"
            if not sys.stderr.isatty() and now >= self._next_log:
                self.say(line)
                self._next_log = now + _LOG_SECONDS
        self.done = replace(done)
        if sys.stderr.isatty():
            self._draw(line[: shutil.get_terminal_size().columns - 1])

    def analysed(self, result: Result) -> None:
        """Name the first articles that the model cannot read, and the first that had markup."""
        if self._note_markup and result.article.cell and result.article.text:
            self._note_markup = False
            self.say(
                f"warning: article {result.article.id!r} is the first with HTML tags or entities; "
                "offsets index its text without them, which --keep text stores"
            )
        self._foreign += result.not_english
        if result.not_english and self._foreign <= _LISTED_FOREIGN:
            self.say(
                f"warning: article {result.article.id!r} is not English, and this model reads "
                "only English; try --model multilingual"
            )

    def bad_row(self, error: str) -> None:
        """Name a bad row, unless many have been named and the output has the rest."""
        self._bad_rows += 1
        if self._list_every_bad_row or self._bad_rows <= _LISTED_BAD_ROWS:
            self.say(f"bad row: {error}")

    def say(self, message: str) -> None:
        """Print one plain line."""
        self._draw("")
        print(f"propaganda: {one_line(message)}", file=sys.stderr)

    @contextmanager
    def showing_warnings(self) -> Iterator[None]:
        """Show each distinct warning once, without Python's file name and source line."""
        seen: set[str] = set()

        def show(message: Warning | str, *_: object, **__: object) -> None:
            if str(message) not in seen:
                seen.add(str(message))
                self.say(f"warning: {message}")

        with warnings.catch_warnings():
            warnings.showwarning = show
            try:
                yield
            finally:
                self._draw("")
                if self._foreign > _LISTED_FOREIGN:
                    self.say(
                        f"warning: {self._foreign:,} articles in all are not English; "
                        "JSON Lines and Parquet mark each with not_english"
                    )

    def _draw(self, line: str) -> None:
        if line or self._drawn:
            print(f"\r{' ' * self._drawn}\r{line}", end="", file=sys.stderr, flush=True)
            self._drawn = len(line)
