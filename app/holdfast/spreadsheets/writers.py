"""Writes tables as CSV or Excel, so that people's text is never run as a formula."""

import codecs
import csv
import io
import pickle
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from datetime import date, datetime, time
from decimal import Decimal
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, Any, Literal, NamedTuple, TypeVar

from holdfast.domain.base_types import clean_text
from holdfast.domain.errors import Refused
from holdfast.domain.job_progress import JobCancelled, report_progress
from holdfast.files.atomic import UNFINISHED
from holdfast.i18n import N_, _

Cell = str | int | Decimal | date | time | None
_Row = TypeVar("_Row")

_READ = N_("Rows read: {count:,}")
_WRITTEN = N_("Rows written: {count:,}")
_FORMULA = re.compile(r"\s*[=+\-@]")
_NUMBER = re.compile(r"[-+][\d .]+")
_EXCEL_ROWS = 1_048_576
_EXCEL_CELL = 32_767
_EXCEL_TITLE = 31
_ROWS_AT_A_TIME = 500
_ROWS_MEASURED = 1000
_WIDEST_COLUMN = 50
_TIMES: dict[type, str] = {date: "yyyy-mm-dd", datetime: "yyyy-mm-dd hh:mm", time: "hh:mm"}
_DECIMAL = re.compile(r"-?(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)")


class ExportSheet(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Iterable[Sequence[Cell]]


class SpreadsheetCoverLine(NamedTuple):
    """A line of a sheet that is meant to be read, and not filtered."""

    style: Literal["title", "text", "headings", "cells"]
    cells: Sequence[Cell]


def as_number(text: str) -> Cell:
    """The number that the text is. A whole number of more digits than Excel keeps stays text."""
    if _DECIMAL.fullmatch(text) and abs(number := Decimal(text)) < 10**15:
        return number
    return text


def csv_bytes(sheet: ExportSheet) -> bytes:
    write_csv(data := io.BytesIO(), sheet)
    return data.getvalue()


def write_csv(file: IO[bytes], sheet: ExportSheet) -> None:
    writer = csv.writer(codecs.getwriter("utf-8")(file))
    writer.writerow(map(_guarded, sheet.header))
    writer.writerows(map(_guarded, row) for row in _counted(sheet.rows, _WRITTEN))


def _counted(rows: Iterable[_Row], words: str) -> Iterator[_Row]:
    for done, row in enumerate(rows):
        if done % 500 == 499:
            report_progress(0, 0, _(words).format(count=done + 1))
        yield row


def _guarded(cell: Cell) -> str:
    text = (
        "" if cell is None else clean_text(f"{cell:f}" if isinstance(cell, Decimal) else str(cell))
    )
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


class _WorkbookBuffer(io.BytesIO):
    """Reports as the library packs a workbook into it, so that Cancel can end that too."""

    _stopped = False

    def write(self, data: Any, /) -> int:
        # Once is enough: the library writes some more as it tidies up.
        if not self._stopped:
            try:
                report_progress(0, 0, _("Packing the workbook…"))
            except JobCancelled:
                self._stopped = True
                raise
        return super().write(data)

    def close(self) -> None:
        """It stays open for an archive that was cut short, which ends itself when collected."""


def xlsx_bytes(
    sheets: Iterable[ExportSheet],
    cover: tuple[str, Iterable[SpreadsheetCoverLine]] | None = None,
    scratch: Path | None = None,
) -> bytes:
    """``cover`` is the name and lines of a first sheet.

    With ``scratch``, rows wait in that folder and not in memory. They are not encrypted there, so
    give the folder that the workbook itself is going to.
    """
    import xlsxwriter

    data = _WorkbookBuffer()
    with ExitStack() as stack:
        options: dict[str, object] = {"in_memory": True}
        if scratch:
            folder = stack.enter_context(TemporaryDirectory(UNFINISHED, dir=scratch))
            options = {"constant_memory": True, "tmpdir": folder}
        book = xlsxwriter.Workbook(data, options)
        stack.callback(_close, book)
        # Excel keeps this name for itself.
        titles = {"history"}
        if cover:
            _write_cover(book, _own_title(cover[0], titles), cover[1])
        for sheet in sheets:
            with TemporaryFile(dir=folder) if scratch else io.BytesIO() as waiting:
                _write_sheet(book, _own_title(sheet.title, titles), *_read_ahead(sheet, waiting))
    return data.getvalue()


def _close(book: Any) -> None:
    from xlsxwriter.exceptions import FileCreateError

    try:
        book.close()
    except FileCreateError as wrapped:
        raise wrapped.args[0] from None
    finally:
        # The library leaves an empty sheet's scratch file open, which Windows then cannot delete.
        for page in book.worksheets():
            if page.row_data_fh:
                page.row_data_fh.close()


def _read_ahead(
    sheet: ExportSheet, waiting: IO[bytes]
) -> tuple[list[str], Iterator[list[tuple[int, Cell]]]]:
    """Every heading that the sheet will need, and its rows, which wait in the file meanwhile.

    A streamed workbook's first row cannot be added to, and any later row may add a column.
    """
    header, lots, count = list(sheet.header), 0, 0
    rows = (list(_fitted(row, header)) for row in _counted(sheet.rows, _READ))
    while lot := list(islice(rows, _ROWS_AT_A_TIME)):
        lots, count = lots + 1, count + len(lot)
        if count >= _EXCEL_ROWS:
            message = _("An Excel sheet holds {limit:,} rows. Export to CSV instead.")
            raise Refused("too-large", message.format(limit=_EXCEL_ROWS))
        pickle.dump(lot, waiting)
    waiting.seek(0)
    return header, chain.from_iterable(pickle.load(waiting) for _lot in range(lots))


def _write_sheet(
    book: Any, title: str, header: list[str], rows: Iterator[list[tuple[int, Cell]]]
) -> None:
    page, bold = book.add_worksheet(title), book.add_format({"bold": True, "bottom": 1})
    formats = {kind: book.add_format({"num_format": form}) for kind, form in _TIMES.items()}
    first, number = list(islice(rows, _ROWS_MEASURED)), 0
    # Beside each heading is its filter's button.
    widths = [len(heading) + 2 for heading in header]
    for place, cell in chain.from_iterable(first):
        widths[place] = max(widths[place], len(_TIMES.get(type(cell)) or str(cell)))
    for place, heading in enumerate(header):
        page.set_column(place, place, min(widths[place] + 2, _WIDEST_COLUMN))
        page.write_string(0, place, clean_text(heading), bold)
    for number, row in enumerate(_counted(chain(first, rows), _WRITTEN), 1):
        for place, cell in row:
            if isinstance(cell, str) and cell.startswith("<r>") and cell.endswith("</r>"):
                # The library would take this for its own markup.
                page.write_rich_string(number, place, cell[0], cell[1], cell[2:])
            elif isinstance(cell, str) or (isinstance(cell, date) and cell.year < 1900):
                page.write_string(number, place, str(cell))
            elif form := formats.get(type(cell)):
                page.write_datetime(number, place, cell, form)
            else:
                page.write(number, place, cell)
    page.autofilter(0, 0, number, len(header) - 1)
    page.freeze_panes(1, 0)


def _write_cover(book: Any, title: str, lines: Iterable[SpreadsheetCoverLine]) -> None:
    looks: dict[str, dict[str, object]] = {
        "title": {"bold": True, "font_size": 14},
        "text": {"text_wrap": True, "valign": "top"},
        "headings": {"bold": True, "bottom": 1, "text_wrap": True},
        "cells": {"text_wrap": True, "valign": "top"},
    }
    left = {style: book.add_format(look) for style, look in looks.items()}
    right = {style: book.add_format(look | {"align": "right"}) for style, look in looks.items()}
    page = book.add_worksheet(title)
    page.set_column(0, 0, 48)
    page.set_column(1, 5, 18)
    page.fit_to_pages(1, 0)
    for number, (style, cells) in enumerate(lines):
        if style == "text":
            page.merge_range(number, 0, number, 5, "", left[style])
            # Excel does not fit a row to merged cells.
            page.set_row(number, 15 * (len(str(cells[0])) // 130 + 1))
        for place, cell in enumerate(cells):
            look = (right if place else left)[style]
            if isinstance(cell, str):
                page.write_string(number, place, clean_text(cell), look)
            else:
                page.write(number, place, cell, look)


def _own_title(wanted: str, taken: set[str]) -> str:
    """A sheet's name that Excel allows and that is not among ``taken``, to which it is added."""
    allowed = re.sub(r"[^\w .-]", "_", wanted)
    title, number = allowed[:_EXCEL_TITLE], 1
    while title.lower() in taken:
        number += 1
        title = f"{allowed[: _EXCEL_TITLE - 6]} ({number})"
    taken.add(title.lower())
    return title


def _fitted(row: Sequence[Cell], header: list[str]) -> Iterator[tuple[int, Cell]]:
    """The cells and their columns. Text too long for Excel goes on in columns added at the end."""
    for place, cell in enumerate(row):
        if not isinstance(cell, str):
            if cell is not None:
                yield place, cell
            continue
        text = clean_text(cell)
        if 0 < len(text) <= _EXCEL_CELL // 2:
            yield place, text
            continue
        # Excel counts UTF-16 units, and an emoji is two.
        size = _EXCEL_CELL if text.isascii() else _EXCEL_CELL // 2
        for part, start in enumerate(range(0, len(text), size), 1):
            heading = f"{header[place]} ({part})"
            if part > 1 and heading not in header:
                header.append(heading)
            yield header.index(heading) if part > 1 else place, text[start : start + size]
