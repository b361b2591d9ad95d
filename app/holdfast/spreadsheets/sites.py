"""Reads a list of sites, or finds the sites in a list of inspections."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from holdfast.domain.errors import Refused
from holdfast.i18n import _
from holdfast.spreadsheets.columns import (
    SITE_COLUMNS,
    ColumnMapping,
    check_mapping,
    column_list,
    find_columns,
    heading_test,
)
from holdfast.spreadsheets.dates import read_dates
from holdfast.spreadsheets.site_matching import SiteImportPlan, SiteMatch, match_sites
from holdfast.spreadsheets.site_rows import ImportedSite, SiteCollector, SiteReader
from holdfast.spreadsheets.table import Progress, SkippedTableRow, read_tables, reporting

__all__ = ["ImportedSite", "SiteImport", "SiteImportPlan", "SiteMatch", "match_sites", "read_sites"]


@dataclass(frozen=True)
class SiteImport:
    """Every data row is a site's first, folded or skipped."""

    rows: int
    sites: list[ImportedSite]
    folded: int
    skipped: list[SkippedTableRow]
    warnings: list[str]
    columns: dict[str, str]
    available_columns: tuple[str, ...]


def read_sites(
    path: Path | str,
    mapping: ColumnMapping | None = None,
    progress: Progress | None = None,
    date_order: str | None = None,
) -> SiteImport:
    mapping = mapping or {}
    tables = read_tables(path, heading_test(mapping))
    check_mapping(mapping, SITE_COLUMNS, tables)
    columns = max(
        (find_columns(table, mapping) for table in tables),
        key=lambda c: (
            len(c.named(mapping)),
            c.has_any("name", "address"),
            len(c.named(SITE_COLUMNS)),
        ),
    )
    table = columns.table
    if not columns.has_any("name", "address"):
        message = _(
            "No column of {file} looks like a site's name or address. Say which is which, as in "
            "--map name=COLUMN --map address=COLUMN. The columns are: {columns}."
        )
        raise Refused("columns", message.format(file=table.name, columns=column_list(tables)))

    date_of = columns.reader("date")
    dates: dict[str, datetime | None] = {}
    # Dates only say which row has a site's latest name, so ambiguous ones are done without.
    with suppress(Refused):
        dates = read_dates(((r.number, date_of(r.cells)) for r in table.rows), date_order, "")

    folder, reader, skipped = SiteCollector(), SiteReader(columns), list(table.skipped)
    for row in reporting(table.rows, progress):
        said = reader.read(row)
        if isinstance(said, str):
            skipped.append(SkippedTableRow(row.number, said))
        elif not any(said.place):
            skipped.append(SkippedTableRow(row.number, _("It has no name or address.")))
        else:
            folder.add(table.name, row.number, said, dates.get(date_of(row.cells)))
    if len(tables) > 1:
        message = _("The file holds several tables. Only {table} was read.")
        folder.warnings.append(message.format(table=table.name))
    folder.note(columns, reader)
    sites = folder.sites()
    return SiteImport(
        rows=table.row_count,
        sites=sites,
        folded=table.row_count - len(skipped) - len(sites),
        skipped=sorted(skipped),
        warnings=folder.warnings,
        columns=columns.named(SITE_COLUMNS),
        available_columns=table.columns,
    )
