import io
import zipfile

import pytest
import xlsxwriter
import xlwt

from holdfast.files import workbook_reader
from holdfast.files.number_formats import FormattedNumber, format_number
from holdfast.files.workbook_reader import DamagedWorkbook, sheets_in

#: Each is also what SheetJS's formatter gives.
SHOWN = [
    (4.1, "0.00", "4.10"),
    (0.25, "0%", "25%"),
    (417, "000000", "000417"),
    (21341234, "00000\\-0000", "02134-1234"),
    (6175550100, "[<=9999999]###\\-####;\\(###\\)\\ ###\\-####", "(617) 555-0100"),
    (5550100, "[<=9999999]###\\-####;\\(###\\)\\ ###\\-####", "555-0100"),
    (2.675, "0.00", "2.68"),
    (-1234.5, "#,##0.00;[Red](#,##0.00)", "(1,234.50)"),
    (-87.6, "0.000", "-87.600"),
    (1500, '"$"#,##0', "$1,500"),
    (1500000, '0.0,," m"', "1.5 m"),
    (7, '"§ "General', "§ 7"),
    (0.5, "#.0#", ".5"),
    (0, '0;-0;"none"', "none"),
]
ROWS = [["Title", "", ""], ["critical", "a", "4.10"], ["critical", "b", "02134"], ["", "", ""]]


@pytest.mark.parametrize(("value", "code", "shown"), SHOWN)
def test_a_number_is_written_as_its_format_says(value, code, shown):
    assert format_number(value, code) == shown


def test_as_data_a_number_never_loses_digits_to_its_format():
    cases = {(41.88123, "41.88"): "41.88123", (0.125, "13%"): "12.5%", (0, "-"): "0"}
    assert {case: str(FormattedNumber(*case)) for case in cases} == cases


def xlsx():
    with xlsxwriter.Workbook(data := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.merge_range("A1:C1", "Title")
        sheet.merge_range("A2:A4", "critical")
        sheet.write_column("B2", ["a", "b", "", "c"])
        sheet.write("C2", 4.1, book.add_format({"num_format": 2}))
        sheet.write("C3", 2134, book.add_format({"num_format": "00000"}))
        sheet.set_row(4, options={"hidden": True})
    return data.getvalue()


def xls():
    book = xlwt.Workbook()
    sheet = book.add_sheet("a")
    sheet.write_merge(0, 0, 0, 2, "Title")
    sheet.write_merge(1, 3, 0, 0, "critical")
    for row, text in ((1, "a"), (2, "b"), (4, "c")):
        sheet.write(row, 1, text)
    sheet.write(1, 2, 4.1, xlwt.easyxf(num_format_str="0.00"))
    sheet.write(2, 2, 2134, xlwt.easyxf(num_format_str="00000"))
    sheet.row(4).hidden = True
    book.save(data := io.BytesIO())
    return data.getvalue()


def ods():
    def cell(text, more='office:value-type="string"'):
        return f"<table:table-cell {more}><text:p>{text}</text:p></table:table-cell>"

    number, covered = 'office:value-type="float" office:value=', "<table:covered-table-cell/>"
    rows = [
        cell("Title"),
        cell("critical", 'office:value-type="string" table:number-rows-spanned="3"')
        + cell("a")
        + cell("4.10", number + '"4.1"'),
        covered + cell("b") + cell("02134", number + '"2134"'),
        covered,
        "<table:table-cell/>" + cell("c"),
    ]
    shown = ["visible"] * 4 + ["collapse"]
    body = "".join(
        f'<table:table-row table:visibility="{visibility}">{row}</table:table-row>'
        for row, visibility in zip(rows, shown, strict=True)
    )
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", f'<a><table:table table:name="a">{body}</table:table></a>')
    return data.getvalue()


@pytest.mark.parametrize("write", [xlsx, xls, ods])
def test_merged_cells_and_numbers_are_read_as_shown(write, monkeypatch):
    # The same reading, without a process of its own.
    monkeypatch.setattr(workbook_reader, "_read_apart", workbook_reader._read)
    ((_title, rows, _is_alone),) = sheets_in("a", write(), "#")
    assert [isinstance(row, workbook_reader.HiddenRow) for row in rows] == [False] * 4 + [True]
    assert [[str(cell) for cell in row] for row in rows] == [*ROWS, ["", "c", ""]]


def test_merges_that_overlap_without_end_are_damage():
    merges = b'<mergeCell ref="A1:XFD1048576"/>' * 100
    source = zipfile.ZipFile(io.BytesIO(xlsx()))
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name in source.namelist():
            archive.writestr(
                name, source.read(name).replace(b"</mergeCells>", merges + b"</mergeCells>")
            )
    with pytest.raises(DamagedWorkbook):
        list(sheets_in("a", data.getvalue()))
