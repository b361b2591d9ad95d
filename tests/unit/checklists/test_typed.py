import pytest

from holdfast.checklists.input_parsing import read_date, read_number, read_time
from holdfast.domain.errors import Refused


@pytest.mark.parametrize(
    ("text", "english", "german"),
    [
        ("1,5", "1.5", "1.5"),
        ("1.5", "1.5", "1.5"),
        ("1,500", "ambiguous", "1.5"),
        ("1.500", "1.5", "ambiguous"),
        ("0,500", "0.5", "0.5"),
        ("1,500.25", "1500.25", "1500.25"),
        ("1.500,25", "1500.25", "1500.25"),
        ("1\u202f500", "1500", "1500"),
        ("12,34,567", "1234567", "1234567"),
        ("−٣٫٥", "-3.5", "-3.5"),
        ("100", "100", "100"),
        ("1,5,0", "invalid", "invalid"),
        ("1 5", "invalid", "invalid"),
        ("1.5.2026", "invalid", "invalid"),
        ("nan", "invalid", "invalid"),
        (".", "invalid", "invalid"),
    ],
)
def test_a_number_is_stored_as_meant_or_asked_about(text, english, german):
    def outcome(mark):
        try:
            return read_number(text, mark)
        except Refused as error:
            return error.code

    assert (outcome("."), outcome(",")) == (english, german)


@pytest.mark.parametrize(("text", "readings"), [("1,500", "1500 or 1.5"), ("1,125", "or 1.1250")])
def test_an_unclear_number_is_offered_both_ways(text, readings):
    with pytest.raises(Refused, match=readings):
        read_number(text)


def test_a_whole_number_may_have_its_thousands_marked():
    assert read_number("1,500", ".", whole=True) == "1500"
    with pytest.raises(Refused, match="could mean"):
        read_number("1.000", ".", whole=True)


def test_a_date_is_never_guessed():
    assert read_date("31.03.2026") == read_date("3/31/2026") == "2026-03-31"
    assert read_date("01/02/2026", day_first=True) == "2026-02-01"
    with pytest.raises(Refused, match="2026-01-02 or 2026-02-01"):
        read_date("01/02/2026")
    with pytest.raises(Refused, match="not a date"):
        read_date("2026-02-30")


def test_a_time_is_read_from_either_clock():
    assert [read_time(each) for each in ("2:30", "12 am", "2.30 PM")] == ["02:30", "00:00", "14:30"]
    with pytest.raises(Refused, match="not a time"):
        read_time("24:00")
