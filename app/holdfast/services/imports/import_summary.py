"""What an import did, or would do, in one shape for the window and the command line."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Final, NamedTuple

from holdfast.domain.errors import Refused
from holdfast.i18n import N_, _, number
from holdfast.spreadsheets.columns import heading_test
from holdfast.spreadsheets.mapping import ImportMapping
from holdfast.spreadsheets.questions import ColumnAccount
from holdfast.spreadsheets.result_words import ResultWord
from holdfast.spreadsheets.table import SkippedTableRow, read_tables

SAMPLE_ROWS: Final = 50

_COUNT_NAMES: Final = {
    "rows": N_("Rows read"),
    "sites": N_("Sites"),
    "people": N_("People"),
    "inspections": N_("Inspections"),
    "findings": N_("Findings"),
    "created": N_("New"),
    "updated": N_("Changed"),
    "unchanged": N_("Already there"),
    "sites_created": N_("New sites"),
    "folded": N_("Rows folded"),
}


class SkippedRowSummary(NamedTuple):
    file: str
    row: int
    reason: str

    def described(self, *, with_file: bool) -> str:
        line = _("Row {row} is skipped. {reason}").format(row=self.row, reason=self.reason)
        return f"{self.file}: {line}" if with_file else line


@dataclass(frozen=True)
class TableSummary:
    file: str
    rows: int
    #: The column, or columns joined by "+", that each field was read from.
    columns: dict[str, str]
    available_columns: tuple[str, ...]


@dataclass(frozen=True)
class ImportSummary:
    counts: dict[str, int]
    tables: list[TableSummary]
    skipped: list[SkippedRowSummary]
    warnings: list[str]
    new_teams: list[str]
    #: Headings, then the first few records as they were understood.
    sample: list[tuple[str, ...]]
    results: list[ResultWord] = field(default_factory=list)
    #: What became of every column.
    accounts: list[ColumnAccount] = field(default_factory=list)
    #: Of past inspections: whether the new ones are marked public.
    public: bool | None = None
    #: By name, for people whom the file gave none. Kept nowhere else.
    passwords: dict[str, str] = field(default_factory=dict, repr=False)

    @property
    def columns(self) -> dict[str, str]:
        found: dict[str, str] = {}
        for table in self.tables:
            found |= {name: column for name, column in table.columns.items() if name not in found}
        return found

    def figures(self) -> list[tuple[str, str]]:
        counts = self.counts
        shown = {key for key, count in counts.items() if count or key in ("rows", "created")}
        return [
            *((_(name), number(counts[key])) for key, name in _COUNT_NAMES.items() if key in shown),
            (_("Rows skipped"), number(len(self.skipped))),
            *([(_("New teams"), ", ".join(self.new_teams))] if self.new_teams else []),
        ]


def skipped_in(file: str, rows: Iterable[SkippedTableRow]) -> list[SkippedRowSummary]:
    return [SkippedRowSummary(file, *row) for row in sorted(rows)]


def columns_in(paths: Iterable[Path]) -> list[str]:
    """To choose among when an import was refused. Unreadable files have none."""
    try:
        tables = [
            table for path in paths for table in read_tables(path, heading_test(ImportMapping()))
        ]
    except Refused:
        return []
    return [name for table in tables for name in table.columns]
