import io

import openpyxl
import pytest

from holdfast.spreadsheets.writers import ExportSheet, xlsx_bytes


@pytest.mark.parametrize("streamed", [True, False])
def test_a_column_that_only_a_late_row_needs_has_its_heading(tmp_path, streamed):
    long = "a" * 32_767 + "the rest"
    rows = iter([*([n, "short"] for n in range(1200)), [1200, long]])
    sheets = [ExportSheet("Rows", ["Number", "Notes"], rows), ExportSheet("Empty", ["Name"], [])]

    data = xlsx_bytes(sheets, scratch=tmp_path if streamed else None)

    book = openpyxl.load_workbook(io.BytesIO(data))
    header, *read = book["Rows"].values
    assert header == ("Number", "Notes", "Notes (2)")
    assert [row[0] for row in read] == list(range(1201))
    assert read[-1][1:] == ("a" * 32_767, "the rest")
    assert list(book["Empty"].values) == [("Name",)]
    assert not list(tmp_path.iterdir())
