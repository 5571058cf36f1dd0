import pytest

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.rates.comparing import compare_rates
from propaganda_detection.processing.rates.tally import Design
from tests.processing.rates.corpora import tally_of


def compared(dates, period="day", **design):
    tally = tally_of([100] * len(dates), 1, Design(period=period, **design), date=dates)
    return compare_rates(tally)


def periods(*arguments, **design):
    return [row.period for row in compared(*arguments, **design).select(over_time=True)]


@pytest.mark.parametrize(
    "written",
    [
        *("2024-03-25", " 2024-3-25 ", "2024/03/25", "2024.03.25", "20240325", 20240325),
        *(
            "2024-03-25T23:30:00-08:00",
            "2024-03-25 00:10:00Z",
            "20240325T120000Z",
            "20240325120000",
        ),
        *("25/03/2024", "3/25/24", "25.3.2024", "25. 3. 2024", "03-25-2024 9:05 PM", "25-Mar-24"),
        *("March 25, 2024", "25th of March 2024", "Mar. 25, 2024 at 5:03 p.m. ET", "25 MAR 2024"),
        *(
            "Mon, 25 Mar 2024 23:00:00 GMT",
            "Published: Monday, March 25th, 2024",
            "10:30 25/03/2024",
        ),
        *("25/03/2024 - 10:30", "2024-03-25 10.30.15", "25\xa0March\xa02024", "2024年3月25日"),
        *("25/3 2024", "25 03 2024", "٢٥/٠٣/٢٠٢٤"),
        *("10.30 25 March 2024", "Mon 25 Mar 2024 10.30 GMT", "March 25, 2024 | 10:30am"),
        *("2024032512", "202403251230", "10.11.12 25/03/2024", "25 March 2024, 5 pm", "25.03.24"),
        *("Mon Mar 25 10:30:00 +0000 2024", "25 Mar 2024 23:00:00 -0800", "25 March 2024 10h30"),
        *("25/Mar/2024:10:30:00 +0000", "25.03.2024 10.30", "2024 March 25", "03/25/24 20:15"),
        *(45376, "45376.75", 1711368000, 1711368000000, 1711368000.5),
    ],
)
def test_dates_are_read_as_people_write_them(written):
    assert periods([written]) == ["2024-03-25"]


@pytest.mark.parametrize("written", ["05 03 2024", "5/3 2024", "5,3,24", "5/3/2024-10:00"])
def test_no_separator_settles_the_order_of_day_and_month(written):
    with pytest.raises(InputError, match="ambiguous"):
        periods([written])
    assert periods([written], date_order="day-first") == ["2024-03-05"]


@pytest.mark.parametrize(
    ("period", "names"),
    [
        ("week", ["2024-W01", "2025-W01"]),
        ("month", ["2024-01", "2024-12", "2025-01"]),
        ("quarter", ["2024-Q1", "2024-Q4", "2025-Q1"]),
        ("year", ["2024", "2025"]),
    ],
)
def test_periods_are_in_order_and_a_week_may_span_the_new_year(period, names):
    assert periods(["2025-01-05", "2024-12-30", "2024-01-07"], period) == names


def test_one_plain_date_settles_the_order_of_the_others():
    assert periods(["03/04/2024", "25/04/2024"]) == ["2024-04-03", "2024-04-25"]
    assert periods(["03/04/2024", "04/25/2024"]) == ["2024-03-04", "2024-04-25"]


def test_an_ambiguous_order_must_be_given_where_it_matters():
    dates = ["05/05/2024", "03/04/2024", "2024-04-25"]
    with pytest.raises(InputError, match=r"'03/04/2024', are ambiguous.*--date-order"):
        periods(dates, "month")
    assert periods(dates, "month", date_order="day-first") == ["2024-04", "2024-05"]
    assert periods(dates, "month", date_order="month-first") == ["2024-03", "2024-04", "2024-05"]
    assert periods(dates, "year") == ["2024"]
    with pytest.raises(InputError, match="'25/04/2024' in column 'date' cannot be month-first"):
        periods([*dates, "25/04/2024"], date_order="month-first")


@pytest.mark.parametrize("order", [None, "day-first"])
def test_dates_in_both_orders_are_refused(order):
    with pytest.raises(InputError, match=r"month first in '04/25/2024'"):
        periods(["25/04/2024", "04/25/2024", "03/04/2024"], date_order=order)


@pytest.mark.parametrize(
    "written",
    [
        "",
        None,
        "n/a",
        "March 2024",
        "2024",
        "25 March",
        "Monday",
        "31/02/2024",
        "0001-01-01",
        "7",
        "25-26 March 2024",
        "March 25 to 26, 2024",
        "25-26/03/2024",
        "25 March 2024 (3 min read)",
        "Q1 2024",
    ],
)
def test_a_date_that_names_no_day_is_never_guessed(written):
    comparison = compared([written, "2024-03-25"])
    assert [(row.period, row.articles) for row in comparison.select(over_time=True)] == [
        ("2024-03-25", 1)
    ]
    assert comparison.total().articles == 2
    assert "leave out 1 article whose date is blank or names no day" in comparison.notes[1]


def test_a_partial_date_serves_a_period_that_it_names():
    assert periods(["March 2024", "2024-03", "03/2024", 202403], "month") == ["2024-03"]
    assert compared(["March 2024", "2024-03", "03/2024", 202403], "month").notes[1:] == []
    assert compared(["25-26 March 2024", "2024-03-01"], "month").notes[1:] == []
    assert compared(["Q1 2023", "2023-Q1", "March 2024"], "quarter").notes[1:] == []
    assert periods([2023, 2024.0], "year") == ["2023", "2024"]
    with pytest.raises(InputError, match="no value in column 'date' names a month, such as '2023'"):
        periods([2023], "month")
