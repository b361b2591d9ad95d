"""Writes tables as CSV or Excel, so that people's text is never run as a formula."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from typing import NamedTuple

from holdfast.domain.errors import Refused
from holdfast.domain.values import clean_text
from holdfast.i18n import _

Cell = str | int | date | None

_FORMULA = re.compile(r"\s*[=+\-@]")
_NUMBER = re.compile(r"[-+][\d .]+")
_EXCEL_ROWS = 1_048_576
_EXCEL_CELL = 32_767


class ExportSheet(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Iterable[Sequence[Cell]]


def csv_bytes(sheet: ExportSheet) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_guarded, sheet.header))
    writer.writerows(map(_guarded, row) for row in sheet.rows)
    return text.getvalue().encode()


def _guarded(cell: Cell) -> str:
    text = "" if cell is None else clean_text(str(cell))
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def xlsx_bytes(sheets: Iterable[ExportSheet]) -> bytes:
    import xlsxwriter

    data = io.BytesIO()
    # In memory, or the library would put the content in temporary files.
    with xlsxwriter.Workbook(
        data, {"in_memory": True, "default_date_format": "yyyy-mm-dd"}
    ) as book:
        bold = book.add_format({"bold": True, "bottom": 1})
        for sheet in sheets:
            page, header, number = book.add_worksheet(sheet.title), list(sheet.header), 0
            for number, row in enumerate(sheet.rows, 1):
                if number >= _EXCEL_ROWS:
                    message = _("An Excel sheet holds {limit:,} rows. Export to CSV instead.")
                    raise Refused("too-large", message.format(limit=_EXCEL_ROWS))
                for place, cell in _fitted(row, header):
                    if isinstance(cell, str):
                        page.write_string(number, place, cell)
                    else:
                        page.write(number, place, cell)
            for place, heading in enumerate(header):
                page.write_string(0, place, clean_text(heading), bold)
            page.autofilter(0, 0, number, len(header) - 1)
            page.freeze_panes(1, 0)
            page.autofit(360)
    return data.getvalue()


def _fitted(row: Sequence[Cell], header: list[str]) -> Iterator[tuple[int, Cell]]:
    """The cells and their columns. Text too long for Excel goes on in columns added at the end."""
    for place, cell in enumerate(row):
        if not isinstance(cell, str):
            yield place, cell
            continue
        text = clean_text(cell)
        # Excel counts UTF-16 units, and an emoji is two.
        size = _EXCEL_CELL if text.isascii() else _EXCEL_CELL // 2
        for part, start in enumerate(range(0, len(text), size), 1):
            heading = f"{header[place]} ({part})"
            if part > 1 and heading not in header:
                header.append(heading)
            yield header.index(heading) if part > 1 else place, text[start : start + size]
