import json
from datetime import datetime

import pytest
import xlsxwriter

from holdfast.domain import limits
from holdfast.domain.errors import Refused
from holdfast.spreadsheets.column_names import is_familiar
from holdfast.spreadsheets.dates import read_dates
from holdfast.spreadsheets.table_reader import read_tables

HEADER = ("Reference", "Name", "Address")
ROWS = [("007", "Café Ñandú", "1 Mill Lane"), ("12", "Müller’s", "2 Quay Street")]


def read(path):
    (table,) = read_tables(path, is_familiar)
    return table


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("separator", ",;\t|")
def test_title_and_blank_rows_keep_true_row_numbers(saved, separator, encoding):
    lines = [["Sites, as of May"], [], HEADER, ROWS[0], ["", "", ""], ROWS[1]]
    table = read(saved("\r\n".join(map(separator.join, lines)), encoding=encoding))
    assert table.columns == HEADER
    assert table.rows == [(4, ROWS[0]), (6, ROWS[1])]


@pytest.mark.parametrize("name", ["É", "مطعم", "北京烤鸭", "🍕", "Ζέφυρος", "Łódź", "½ × ²"])
def test_utf8_is_never_taken_for_a_code_page(saved, name):
    assert read(saved(f"Name,Address\n{name},1 Rd")).rows[0].cells[0] == name


def test_a_workbook_gives_whole_numbers_dates_and_true_row_numbers(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx", {"default_date_format": "dd/mm/yy"}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(1, 0, ["Register"])
        sheet.write_row(3, 0, ["Reference", "Postcode", "Date"])
        sheet.write_row(4, 0, [75052913300019, "01234", datetime(2024, 3, 4)])
    assert read(tmp_path / "a.xlsx").rows == [(5, ("75052913300019", "01234", "2024-03-04"))]


def test_json_is_flattened_and_its_missing_fields_are_blank(saved):
    items = [{"name": "A", "at": {"lat": 1.5}}, 5, {"name": "B\x00", "id": 7.0}]
    table = read(saved(json.dumps({"meta": {}, "rows": items}), "a.json"))
    assert table.columns == ("name", "at.lat", "id")
    assert table.rows == [(1, ("A", "1.5", "")), (3, ("B", "", "7"))]
    assert [each.row for each in table.skipped] == [2]


def test_rows_that_are_not_data_are_reported(saved):
    table = read(saved("Name,Address\nA,1 Rd\nName,Address\nB, Ltd,2 Rd\n---,---\nTotal,2"))
    assert [row.number for row in table.rows] == [2]
    assert [each.row for each in table.skipped] == [3, 4, 5, 6]


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (None, "cannot be opened"),
        (b"", "no table"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"\xd0\xcf\x11\xe0 cut short", "damaged"),
        (b'[{"name": "A"}, {"na', "JSON"),
        (b'Name,Address\nA,1 Rd\n"B,2 Rd\nC,3 Rd\n', "Row 3"),
    ],
)
def test_an_unreadable_file_is_refused_with_its_cause(tmp_path, data, words):
    if data is not None:
        (tmp_path / "a.csv").write_bytes(data)
    with pytest.raises(Refused, match=f"a.csv cannot be read.*{words}"):
        read(tmp_path / "a.csv")


def test_too_many_rows_are_refused_naming_the_limit(saved, monkeypatch):
    monkeypatch.setattr(limits, "IMPORT_ROWS", 3)
    assert len(read(saved("Name\nA\nB\nC")).rows) == 3
    with pytest.raises(Refused, match="limit of 3 rows"):
        read(saved("Name\nA\nB\nC\nD"))


@pytest.mark.parametrize(
    "text",
    [
        "2024-03-25", "20240325", "2024/3/25", "25/03/2024", "3/25/24", "25.03.2024", "45376",
        "25-Mar-24", "March 25, 2024", "mardi 25 mars 2024", "25 de marzo de 2024",
        "2024-03-25T00:00:00.000", "03/25/2024 12:00:00 AM", "2024-03-25 23:30:00-05",
        "1711368000000", "2024年3月25日",
    ],
)  # fmt: skip
def test_spellings_of_one_date(text):
    assert str(read_dates([(2, text)], None, "a.csv")[text].date()) == "2024-03-25"


def test_day_and_month_are_never_guessed():
    unclear, proof = (2, "03/04/2024"), (3, "25/04/2024")
    with pytest.raises(Refused, match=r"(?s)“03/04/2024” in row 2.*--date-order"):
        read_dates([unclear], None, "a.csv")
    with pytest.raises(Refused, match="ambiguous"):
        read_dates([unclear, proof, (4, "04/26/2024")], None, "a.csv")
    with pytest.raises(Refused, match="row 3 is not mdy"):
        read_dates([unclear, proof], "mdy", "a.csv")
    assert read_dates([unclear], "mdy", "a.csv")["03/04/2024"].month == 3
    assert read_dates([unclear, proof], None, "a.csv")["03/04/2024"].month == 4
