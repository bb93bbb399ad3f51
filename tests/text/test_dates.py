"""The grammar of dates. What it does not understand in full must stay words."""

from datetime import date, timedelta

import pytest
from babel.dates import format_date, format_skeleton
from hypothesis import given
from hypothesis import strategies as st

from tests.text.test_request import day, read

OPEN, SHUT = "1800-01-01", "2200-01-01"


def edges(text):
    return [day(edge) or "1970-01-01" for span in read(text).spans for edge in span]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("May and June 2019", "2019-05-01 2019-07-01"),
        ("in May or July 2019", "2019-05-01 2019-06-01 2019-07-01 2019-08-01"),
        ("5, 6 and 9 May 2019", "2019-05-05 2019-05-07 2019-05-09 2019-05-10"),
        ("November to February 2019", "2018-11-01 2019-03-01"),
        ("summer 2018 and 2019", "2018-06-01 2018-09-01 2019-06-01 2019-09-01"),
        ("2015, 2016 and 2019", "2015-01-01 2017-01-01 2019-01-01 2020-01-01"),
        ("2015-17", "2015-01-01 2018-01-01"),
        *((f"winter 2018{end}", "2018-12-01 2019-03-01") for end in ("-2019", "/19", " to 2019")),
        ("this winter", "2023-12-01 2024-03-01"),
        ("Christmas Eve 2019", "2019-12-24 2019-12-25"),
        ("the day before yesterday", "2024-03-11 2024-03-12"),
        ("last month", "2024-02-01 2024-03-01"),
        ("in the last month", "2024-02-13 2024-03-14"),
        ("over the last year", "2023-03-13 2024-03-14"),
        ("last year in May", "2023-05-01 2023-06-01"),
        *((text, f"{OPEN} 2010-01-01") for text in ("prior to 2010", "2009 or earlier")),
        *((text, f"2010-01-01 {SHUT}") for text in ("from 2010 onwards", "not before 2010")),
        ("no later than May 2016", f"{OPEN} 2016-06-01"),
        *((f"{no} 2016", f"{OPEN} 2016-01-01 2017-01-01 {SHUT}") for no in ("not in", "except")),
        ("after 2015 and before 2018", "2016-01-01 2018-01-01"),
        ("before 2010 or after 2015", f"{OPEN} 2010-01-01 2016-01-01 {SHUT}"),
        ("since 2015 but not in 2016", f"2015-01-01 2016-01-01 2017-01-01 {SHUT}"),
    ],
)
def test_lists_ranges_and_exceptions(text, expected):
    assert edges(text) == edges(f"horses {text}") == expected.split()
    assert (read(f"horses {text}").words, read(f"horses {text}").without) == ("horses", ())


@pytest.mark.parametrize(
    "text",
    [
        *("the last week of May 2019", "the first week in May 2019", "the end of 2019", "Q3 2019"),
        *("two days before 5 May 2019", "the summer before 2019", "the weekend before Christmas"),
        *("1 year, 2 months ago", "more than a year ago", "2 or 3 days ago", "a year ago today"),
        *("twenty two days ago", "2 wk before today", "next May", "May next year", "by 2010"),
        *("31 February 2019", "February 30, 2019", "5 May 19", "22-Sep-23", "fifth of May 2019"),
        *("summer 2018-2019", "December and January 2020", "around 2010", "2015+", "pre-2010"),
        *("the last year of school", "antes de 2010", "vor 2010", "depuis 2015", "до 2010"),
        *("seit dem 5. Mai 2019", "von Mai 2019 bis Juli 2019", "du 5 au 7 mai 2019"),
        *("jusqu'en mai 2019", "antes de mayo de 2019", "nicht im Mai 2019", "31 février 2019"),
        *("2019年5月以前", "2019年5月から2019年7月", "2000年的历史"),
    ],
)
def test_what_is_understood_in_part_stays_words(text):
    for typed in (text, f"horses {text}"):
        assert (read(typed).words, read(typed).pieces) == (typed, ())


@pytest.mark.parametrize("words", ["a sunny day", "route 66", "a dog rolling over", "a lamp post"])
def test_a_word_of_time_before_a_whole_date_does_not_spoil_it(words):
    text = f"{words} in May 2019"
    assert (read(text).words, edges(text)) == (words, ["2019-05-01", "2019-06-01"])


@pytest.mark.parametrize("language", ["de", "nl", "fr", "es", "pt", "it", "zh", "ja"])
def test_a_day_or_a_month_as_another_language_writes_it(language):
    for first in (date(2019, month, 1) for month in range(1, 13)):
        following = (first + timedelta(31)).replace(day=1)
        month = format_skeleton("yMMMM", first, locale=language)
        assert edges(month) == [str(first), str(following)]
        typed = f"Hunde {format_date(first, 'long', language)}"
        assert (read(typed).words, edges(typed)) == (
            "Hunde",
            [str(first), str(first + timedelta(1))],
        )


@pytest.mark.parametrize("text", ["海 im Mai 2019", "海 en mayo de 2019", "2019年5月の海"])
def test_a_foreign_date_takes_its_small_words_along(text):
    assert (read(text).words, edges(text)) == ("海", ["2019-05-01", "2019-06-01"])


@pytest.mark.parametrize("name", ["Mars", "County Mayo", "Chiang Mai", "Rio de Janeiro", "Avril"])
def test_a_name_is_no_foreign_month(name):
    text = f"{name} 2019"
    assert (read(text).words, edges(text)) == (name, ["2019-01-01", "2020-01-01"])


@pytest.mark.parametrize(
    "text", ["fotos de octubre 2008", "photos d'octobre 2008", "Bilder aus Oktober 2008"]
)
def test_photos_of_a_foreign_month_are_only_a_date(text):
    assert (read(text).words, edges(text)) == ("", ["2008-10-01", "2008-11-01"])


def test_a_date_is_named_as_it_was_read():
    assert str(read("horses not in 2016")) == "horses; not 1 Jan 2016 to 31 Dec 2016"
    assert str(read("in May or July")) == "1 May to 31 May or 1 Jul to 31 Jul, in any year"


DAYS = st.dates(date(1971, 1, 1), date(2023, 12, 31))
SPELLINGS = st.sampled_from(
    [
        *("{0.day} {0:%B %Y}", "{0:%b} {0.day}, {0:%Y}", "{0:%A}, {0:%B} {0.day} {0:%Y}"),
        *("{0:%Y-%m-%d}", "{0:%d/%m/%Y}", "{0:%d.%m.%Y}", "{0:%d-%b-%Y}", "{0:%Y %B %d}"),
    ]
)
RANGES = st.sampled_from(["{} to {}", "from {} until {}", "between {} and {}", "{} – {}"])


@given(DAYS, st.integers(1, 300), SPELLINGS, RANGES, st.data())
def test_any_range_of_days_with_what_they_share_said_once(first, days, spelling, form, data):
    last = first + timedelta(days)
    ways = [(spelling.format(first), spelling.format(last))]
    ways += [(f"{first.day} {first:%B}", f"{last.day} {last:%B %Y}")]
    ways += [(f"{first:%B} {first.day}, {first:%Y}", f"{last:%B} {last.day}")]
    if first.replace(day=1) == last.replace(day=1):
        ways += [(first.day, f"{last.day} {last:%B %Y}")]
        ways += [(f"{first:%B} {first.day}", f"{last.day}, {last:%Y}")]
    text = form.format(*data.draw(st.sampled_from(ways)))
    assert edges(f"horses {text}") == [str(first), str(last + timedelta(1))]
    assert edges(f"on {spelling.format(first)}") == [str(first), str(first + timedelta(1))]
