"""Dates as people write them, and the periods that they fall in."""

import re
from collections.abc import Iterable
from datetime import date, datetime, timedelta
from typing import NamedTuple

from propaganda_detection.processing.errors import InputError

PERIODS = ("day", "week", "month", "quarter", "year")
DATE_ORDERS = ("day-first", "month-first")

_DAYS_IN, _MONTHS_IN = {"day": 1, "week": 7}, {"month": 1, "quarter": 3, "year": 12}
_LONGEST_DATE = 80
_YEARS = range(1600, 2200)  # Outside it lie typing errors and placeholders such as 0001-01-01.
_BYLINE = re.compile(r"^(first |last )?(published|updated|posted)( on| at)?:?", re.IGNORECASE)
_YEAR_FIRST = re.compile(r"(\d{4}) ?[./年-] ?(\d\d?) ?[./月-] ?(\d\d?)(?!\d)")
_YEAR_LAST = re.compile(
    r"(?<![\d:./-])(\d\d?)([^\w:]{1,3})(\d\d?)(?:[^\w:]{1,3}(\d{4})(?!\d)|\2(\d\d)(?![\d:/-]))"
)
_NUMBER = re.compile(r"(\d+)(\.\d+)?")
_DATE_AND_HOUR = re.compile(r"(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d[0-2]\d")
_QUARTER = re.compile(r"(\d{4})[ -]?Q([1-4])|Q([1-4])[ /-]?(\d{4})", re.IGNORECASE)
_TIME = re.compile(
    r"(?:\bat |(?<=\d)T|(?<=\d{4}):|(?<![\d.]))"
    r"(?:\d\d?(?:[:.h]\d\d){1,2}(?:\.\d+)?(?: ?[ap]\.?m\b\.?)?|\d\d? ?[ap]\.?m\b\.?)(?![\d/])"
    r"(?: ?(?:Z|GMT|UTC)\b)?(?: ?[+-](?:[01]\d:?[034][05]|\d\d?$))?",
    re.IGNORECASE,
)
_NO_TIME = " 00:00 "  # dateutil takes the name of a zone only after a time.
_MONTH = re.compile(r"(?<![a-z])(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)", re.IGNORECASE)
_DAYS = re.compile(r"(?<![\d:])(\d\d?)(?:st|nd|rd|th)? ?(?:[-–—/&]|to|and) ?(\d\d?)(?!\d)")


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
    elif match := _day_month_year(written):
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


def first_day(name: str) -> date:
    """The day on which "2024", "2024-Q1", "2024-03", "2024-W09" or "2024-03-05" begins."""
    if "Q" in name:
        return date(int(name[:4]), 3 * int(name[-1]) - 2, 1)
    return date.fromisoformat(name if "W" in name else f"{name}-01-01"[:10])


def name_of(day: date, period: str) -> str:
    """The name of the day's period. Names sort by time, and weeks are ISO 8601's."""
    if period == "week":
        return "{}-W{:02}".format(*day.isocalendar())
    if period == "quarter":
        return f"{day.year}-Q{(day.month + 2) // 3}"
    return day.isoformat()[: {"day": 10, "month": 7, "year": 4}[period]]


def period_number(name: str, period: str) -> int:
    """Counts periods, so that the next one's number is one more."""
    day = first_day(name)
    if period in _DAYS_IN:
        return (day.toordinal() - 1) // _DAYS_IN[period]
    return (12 * day.year + day.month - 1) // _MONTHS_IN[period]


def period_name(number: int, period: str) -> str:
    """The name of the period with this number."""
    if period in _DAYS_IN:
        return name_of(date.fromordinal(number * _DAYS_IN[period] + 1), period)
    year, month = divmod(number * _MONTHS_IN[period], 12)
    return name_of(date(year, month + 1, 1), period)


def given_day(day: str | date) -> date:
    """The day that an option names, in any way that leaves no doubt."""
    found = set(candidate_periods(str(day), "day")) - {None}
    if len(found) != 1:
        raise InputError(f"{day!r} does not name one day; write it as 2024-03-25")
    return date.fromisoformat(str(found.pop()))


def _day_month_year(written: str) -> re.Match[str] | None:
    """Three numbers with the year last, unless they are a time or days beside a month's name."""
    for match in _YEAR_LAST.finditer(written):
        rest = f"{written[: match.start()]} {written[match.end() :]}"
        has_year = re.search(r"(?<![+\d-])(?:19|20)\d\d", rest)
        if not (has_year or _MONTH.search(rest)):
            return match
    return None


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
        if _DATE_AND_HOUR.fullmatch(written):  # As Unix time, it would lie in the 2030s.
            written = written[:8]
        if len(written) in (9, 10, 13):  # Unix time, in seconds or milliseconds.
            return [date(1970, 1, 1) + timedelta(seconds=int(written[:10]))]
        if len(written) == 6:  # Else 202403 would be 2003-20-24, and 201103 would be 2003-11-20.
            written = f"{written[:4]}-{written[4:]}"
        if len(written) in (12, 14):
            written = written[:8]
    if match := _QUARTER.fullmatch(written):
        start = first_day(f"{match[1] or match[4]}-Q{match[2] or match[3]}")
        return [start, start + timedelta(days=89)]
    try:
        return [datetime.fromisoformat(written).date()]
    except ValueError:
        return _days_in_words(_TIME.sub(_NO_TIME, _BYLINE.sub("", written)).replace("|", " "))


def _days_in_words(written: str) -> list[date]:
    """dateutil takes any spare number for the year, so it is given no more than a date has."""
    from dateutil.parser import parse

    ends = [written]
    if _MONTH.search(written) and (days := _DAYS.search(written)):
        ends = [written[: days.start()] + day + written[days.end() :] for day in days.groups()]
    if len(re.findall(r"\d+", ends[0].replace(_NO_TIME, " "))) > 2:
        raise ValueError(written)
    return [
        parse(end, default=missing, ignoretz=True).date()
        for end in ends
        for missing in (datetime(2000, 1, 1), datetime(2004, 12, 28))
    ]
