"""Dates as people write them, and the periods that they fall in."""

import re
from collections.abc import Iterable
from datetime import date, datetime, timedelta
from typing import NamedTuple

from propaganda_detection.processing.errors import InputError

PERIODS = ("day", "week", "month", "year")
DATE_ORDERS = ("day-first", "month-first")

_LONGEST_DATE = 80
_YEARS = range(1600, 2200)  # Outside it lie typing errors and placeholders such as 0001-01-01.
_BYLINE = re.compile(r"^(first |last )?(published|updated|posted)( on| at)?:?", re.IGNORECASE)
_YEAR_FIRST = re.compile(r"(\d{4}) ?[./年-] ?(\d\d?) ?[./月-] ?(\d\d?)(?!\d)")
_YEAR_LAST = re.compile(
    r"(?<![\d:./-])(\d\d?)([^\w:]{1,3})(\d\d?)(?:[^\w:]{1,3}(\d{4})(?!\d)|\2(\d\d)(?![\d:/-]))"
)
_NUMBER = re.compile(r"(\d+)(\.\d+)?")


class Candidates(NamedTuple):
    """A date's period under each of `DATE_ORDERS`, or None where that order makes no date."""

    day_first: str | None
    month_first: str | None


def candidate_periods(written: str, period: str) -> Candidates:
    """The periods that a date may fall in. "March 2024" has a month, but no week."""
    if len(written) > _LONGEST_DATE:
        return Candidates(None, None)
    if match := _YEAR_FIRST.match(written):
        written = "{}-{:0>2}-{:0>2}".format(*match.groups())
    elif (match := _YEAR_LAST.search(written)) and not re.search(
        r"\d{4}", written[: match.start()]
    ):
        first, second, year = int(match[1]), int(match[3]), int(match[4] or match[5])
        in_full = year if match[4] else datetime.strptime(f"{year:02}", "%y").year
        return Candidates(
            _period_of(f"{in_full}-{second:0>2}-{first:0>2}", period, is_iso=True),
            _period_of(f"{in_full}-{first:0>2}-{second:0>2}", period, is_iso=True),
        )
    found = _period_of(written, period)
    return Candidates(found, found)


def order_of(dates: Iterable[tuple[str, Candidates]], column: str, given: str | None) -> str:
    """The order of day and month that a column's dates show, as 25/03/2024 does."""
    examples: dict[str, str] = {}
    for written, (day_first, month_first) in dates:
        if day_first != month_first:
            kind = "either" if day_first and month_first else DATE_ORDERS[day_first is None]
            examples.setdefault(kind, written)
    shown = [order for order in DATE_ORDERS if order in examples]
    if len(shown) == 2:
        raise InputError(
            f"column {column!r} has the day first in {examples['day-first']!r} and the month first "
            f"in {examples['month-first']!r}; write its dates in one way, such as 2024-03-25"
        )
    if given and shown not in ([], [given]):
        raise InputError(f"{examples[shown[0]]!r} in column {column!r} cannot be {given}")
    if not shown and not given and examples:
        raise InputError(
            f"the dates in column {column!r}, such as {examples['either']!r}, are ambiguous: the "
            "day or the month may be first; give --date-order day-first or month-first"
        )
    return shown[0] if shown else given or DATE_ORDERS[0]


def first_day(period_name: str) -> date:
    """The day on which "2024", "2024-03", "2024-W09" or "2024-03-05" begins."""
    return date.fromisoformat(period_name if "W" in period_name else f"{period_name}-01-01"[:10])


def name_of(day: date, period: str) -> str:
    """The name of the day's period. Names sort by time, and weeks are ISO 8601's."""
    if period == "week":
        return "{}-W{:02}".format(*day.isocalendar())
    return day.isoformat()[: {"day": 10, "month": 7, "year": 4}[period]]


def _period_of(written: str, period: str, *, is_iso: bool = False) -> str | None:
    try:
        days = [date.fromisoformat(written)] if is_iso else _days_meant(written)
    except (ValueError, OverflowError):
        return None
    names = {name_of(day, period) for day in days}
    return names.pop() if len(names) == 1 and days[0].year in _YEARS else None


def _days_meant(written: str) -> list[date]:
    """The day as written, in its own time zone, or two days far apart if a part is missing."""
    if match := _NUMBER.fullmatch(written):
        written = match[1]
        if len(written) == 5:  # A spreadsheet's serial number.
            return [date(1899, 12, 30) + timedelta(days=int(written))]
        if len(written) in (9, 10, 13):  # Unix time, in seconds or milliseconds.
            return [date(1970, 1, 1) + timedelta(seconds=int(written[:10]))]
        if len(written) == 6:  # Else 202403 would be 2003-20-24, and 201103 would be 2003-11-20.
            written = f"{written[:4]}-{written[4:]}"
    try:
        return [datetime.fromisoformat(written).date()]
    except ValueError:
        from dateutil.parser import parse

        return [
            parse(_BYLINE.sub("", written), default=missing, ignoretz=True).date()
            for missing in (datetime(2000, 1, 1), datetime(2004, 12, 28))
        ]
