"""Writes the kinds of workbook that XlsxWriter does not, from `{title: {(row, column): text}}`."""

import io
import struct
import zipfile
from xml.sax.saxutils import escape, quoteattr

import xlwt


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def xls(sheets):
    book = xlwt.Workbook()
    for title, cells in sheets.items():
        sheet = book.add_sheet(title)
        for (row, column), text in cells.items():
            sheet.write(min(row, 65_535), min(column, 255), text[:32_767])
    book.save(file := io.BytesIO())
    return file.getvalue()


def ods_members(sheets):
    body = ""
    for title, cells in sheets.items():
        body += f"<table:table table:name={quoteattr(title)}>"
        for rows, row in _after_gaps(row for row, _ in cells):
            if rows:
                body += f'<table:table-row table:number-rows-repeated="{rows}">'
                body += "<table:table-cell/></table:table-row>"
            body += "<table:table-row>"
            for columns, column in _after_gaps(column for at, column in cells if at == row):
                if columns:
                    body += f'<table:table-cell table:number-columns-repeated="{columns}"/>'
                body += '<table:table-cell office:value-type="string">'
                body += f"<text:p>{escape(cells[row, column])}</text:p></table:table-cell>"
            body += "</table:table-row>"
        body += "</table:table>"
    return {
        "mimetype": b"application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": b"<manifest:manifest/>",
        "content.xml": f"<office:spreadsheet>{body}</office:spreadsheet>".encode(),
    }


def _after_gaps(places):
    places = sorted(set(places))
    return [(at - before - 1, at) for before, at in zip([-1, *places], places, strict=False)]


def xlsb_members(sheets):
    """The records are numbered and laid out as in Microsoft's [MS-XLSB]."""
    members, listed, links = {"[Content_Types].xml": b"<Types/>"}, b"", ""
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    for number, (title, cells) in enumerate(sheets.items(), 1):
        part = f"worksheets/sheet{number}.bin"
        links += f'<Relationship Id="rId{number}" Type="{kind}/worksheet" Target="{part}"/>'
        listed += _record(156, struct.pack("<II", 0, number), _wide(f"rId{number}"), _wide(title))
        rows = b"".join(
            _record(0, struct.pack("<I21x", row))
            + _record(6, struct.pack("<II", column, 0), _wide(text))
            for (row, column), text in sorted(cells.items())
        )
        members[f"xl/{part}"] = b"".join(
            (_record(129), _record(148, bytes(16)), _record(145), rows, _record(146), _record(130))
        )
    book = f'<Relationship Id="rId1" Type="{kind}/officeDocument" Target="xl/workbook.bin"/>'
    return members | {
        "_rels/.rels": f"<Relationships>{book}</Relationships>".encode(),
        "xl/_rels/workbook.bin.rels": f"<Relationships>{links}</Relationships>".encode(),
        "xl/workbook.bin": _record(131) + _record(143) + listed + _record(144) + _record(132),
    }


def _record(kind, *fields):
    data = b"".join(fields)
    return _seven_bits_a_byte(kind) + _seven_bits_a_byte(len(data)) + data


def _seven_bits_a_byte(number):
    if number < 128:
        return bytes([number])
    return bytes([number & 127 | 128]) + _seven_bits_a_byte(number >> 7)


def _wide(text):
    data = text.encode("utf-16-le")
    return struct.pack("<I", len(data) // 2) + data


WRITERS = {
    "xls": xls,
    "xlsb": lambda sheets: zipped(xlsb_members(sheets)),
    "ods": lambda sheets: zipped(ods_members(sheets)),
}
