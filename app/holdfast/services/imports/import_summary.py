"""What an import did, or would do, in one shape for the window and the command line."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from itertools import groupby
from pathlib import Path
from typing import Final, NamedTuple

from holdfast.domain.errors import Refused
from holdfast.i18n import N_, _, number
from holdfast.spreadsheets.import_options import ImportMapping
from holdfast.spreadsheets.import_questions import ColumnUsage, shortened
from holdfast.spreadsheets.mapped_columns import heading_test
from holdfast.spreadsheets.purpose_words import PurposeWord
from holdfast.spreadsheets.result_words import ResultWordMapping
from holdfast.spreadsheets.table_reader import SkippedTableRow, read_tables

SAMPLE_ROWS: Final = 50

_COUNT_NAMES: Final = {
    "rows": N_("Rows read"),
    "sites": N_("Sites"),
    "people": N_("People"),
    "inspections": N_("Inspections"),
    "findings": N_("Findings"),
    "created": N_("New"),
    "updated": N_("Changed"),
    "removed": N_("Removed"),
    "kept": N_("Not changed"),
    "unchanged": N_("Already there"),
    "sites_created": N_("New sites"),
    "retired": N_("Sites retired"),
    "folded": N_("Rows combined"),
}


class SkippedRowSummary(NamedTuple):
    file: str
    row: int
    reason: str

    def described(self, *, with_file: bool) -> str:
        line = _("Row {row} is skipped. {reason}").format(row=self.row, reason=self.reason)
        return f"{self.file}: {line}" if with_file else line


class ImportedChange(NamedTuple):
    """How an import changes a site or inspection that the office has."""

    id: str
    site: str
    #: Of an inspection, as the office has it.
    day: date | None
    change: str
    #: Why it is not made, if it is not.
    reason: str = ""


class ClosedSite(NamedTuple):
    """A site that was last recorded as out of business."""

    id: str
    name: str
    address: str
    day: date | None


@dataclass(frozen=True)
class ImportTableSummary:
    file: str
    rows: int
    #: The column, or columns joined by "+", that each field was read from.
    columns: dict[str, str]
    available_columns: tuple[str, ...]


@dataclass(frozen=True)
class ImportSummary:
    counts: dict[str, int]
    tables: list[ImportTableSummary]
    skipped: list[SkippedRowSummary]
    warnings: list[str]
    new_teams: list[str]
    #: Headings, then the first few records as they were understood.
    sample: list[tuple[str, ...]]
    results: list[ResultWordMapping] = field(default_factory=list)
    purposes: list[PurposeWord] = field(default_factory=list)
    #: What became of every column.
    accounts: list[ColumnUsage] = field(default_factory=list)
    #: Of past inspections: whether the new ones are marked public.
    public: bool | None = None
    #: By name, for people whom the file gave none. Kept nowhere else.
    passwords: dict[str, str] = field(default_factory=dict, repr=False)
    changes: list[ImportedChange] = field(default_factory=list)
    #: Changes that are not made, because someone has built on the record.
    kept: list[ImportedChange] = field(default_factory=list)
    closed: list[ClosedSite] = field(default_factory=list)
    #: The id by which it is undone. Empty if it changed no site or inspection.
    run: str = ""

    @property
    def changes_something(self) -> bool:
        keys = ("created", "updated", "removed", "sites_created", "retired")
        return any(map(self.counts.get, keys))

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


def changes_in_words(compared: Iterable[tuple[str, str, str]]) -> list[str]:
    """For each label with an old and a new value that differ: "Risk: Low → High"."""
    return [
        f"{label}: {shortened(old) or _('none')} → {shortened(new) or _('none')}"
        for label, old, new in compared
        if old != new
    ]


def fields_in(accounts: Iterable[ColumnUsage]) -> dict[str, str]:
    """The columns of each field, in the first table that has it, as a mapping names them."""
    found: dict[str, str] = {}
    used = (each for each in accounts if each.field)
    for _file, together in groupby(used, lambda each: each.file):
        table = list(together)
        for name in {each.field for each in table} - found.keys():
            found[name] = "+".join(each.column for each in table if each.field == name)
    return found


def skipped_in(file: str, rows: Iterable[SkippedTableRow]) -> list[SkippedRowSummary]:
    return [SkippedRowSummary(file, *row) for row in sorted(rows)]


def columns_in(paths: Iterable[Path], mapping: ImportMapping) -> list[str]:
    """To choose among when an import was refused. Unreadable files have none."""
    try:
        tables = [table for path in paths for table in read_tables(path, heading_test(mapping))]
    except Refused:
        return []
    return [name for table in tables for name in table.columns]
