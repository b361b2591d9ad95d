"""Gathers the rows that speak of one past inspection."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from holdfast.domain.records import ROUTINE
from holdfast.spreadsheets.cells import stable_key
from holdfast.spreadsheets.site_rows import SiteIdentity
from holdfast.spreadsheets.table import TableRow
from holdfast.spreadsheets.violations import Violation
from holdfast.spreadsheets.vocabulary import purpose_of


class VisitRow(NamedTuple):
    file: str
    row: TableRow
    #: None in a table of violations that names only their inspections.
    who: SiteIdentity | None
    #: The site's name and address as this row gives them.
    place: tuple[str, str]
    number: str
    moment: datetime | None
    type: str
    result: str
    score: str
    notes: str
    violations: list[Violation]


@dataclass(slots=True)
class ImportedVisit:
    site: str
    moment: datetime
    number: str
    place: tuple[str, str]
    type: str = ""
    result: str = ""
    score: str = ""
    #: Whether its table would have listed violations, had there been any.
    lists_violations: bool = False
    notes: dict[str, None] = field(default_factory=dict)
    violations: list[Violation] = field(default_factory=list)
    #: The file that its violations came from: a second file adds none.
    source: str = ""

    def sort_key(self) -> tuple[object, ...]:
        unusual = purpose_of(self.type) != ROUTINE
        return self.moment.replace(tzinfo=None), self.site, unusual, *self._particulars()

    def _particulars(self) -> tuple[str, ...]:
        return self.number, self.type, self.result, self.score


class VisitCollector:
    def __init__(self) -> None:
        self._visits: dict[tuple[object, ...], ImportedVisit] = {}
        self._rows_seen: set[tuple[str, ...]] = set()

    def open(self, row: VisitRow, site: str, moment: datetime) -> tuple[ImportedVisit, bool]:
        """The inspection that a row describes, and whether this is its first row."""
        mark: tuple[object, ...] = (site, row.number, moment.date())
        if not row.number:
            words = row.type.casefold(), row.result.casefold()
            mark = (site, moment.replace(tzinfo=None), *words, row.score)
        is_new = mark not in self._visits
        if is_new:
            self._visits[mark] = ImportedVisit(site, moment, row.number, row.place)
        visit = self._visits[mark]
        visit.type = visit.type or row.type
        visit.result = visit.result or row.result
        visit.score = visit.score or row.score
        return visit, is_new

    def fill(self, visit: ImportedVisit, row: VisitRow) -> bool:
        """Add a row's notes and violations, and say whether anything in it was new."""
        if row.row.cells in self._rows_seen:
            return False
        self._rows_seen.add(row.row.cells)
        added = bool(row.notes) and row.notes not in visit.notes
        if added:
            visit.notes[row.notes] = None
        if row.violations and visit.source in ("", row.file):
            visit.source, added = row.file, True
            visit.violations += row.violations
        return added

    def in_order(self) -> list[ImportedVisit]:
        return sorted(self._visits.values(), key=ImportedVisit.sort_key)


class VisitIndex:
    """Finds the inspection that a row in a separate table of violations belongs to."""

    def __init__(self, visits: Iterable[ImportedVisit]) -> None:
        self._index: dict[tuple[object, ...], list[ImportedVisit]] = defaultdict(list)
        for visit in visits:
            self._index[visit.site, visit.moment.date()].append(visit)
            if visit.number:
                self._index[visit.number,].append(visit)

    def find(self, row: VisitRow, site: str | None) -> list[ImportedVisit]:
        if numbered := self._index.get((row.number,)):
            return [visit for visit in numbered if site in (None, visit.site)]
        found = self._index.get((site, row.moment and row.moment.date()), [])
        found = [visit for visit in found if not (row.number and visit.number)]
        return [visit for visit in found if visit.moment == row.moment] or found


def with_keys(visits: Iterable[ImportedVisit]) -> Iterator[tuple[str, ImportedVisit]]:
    """A key rests on as little as it can, so that a later, corrected export gives the same one."""
    used = set()
    alike: Counter[tuple[str, ...]] = Counter()
    for visit in visits:
        moment = visit.moment.replace(tzinfo=None).isoformat(timespec="minutes")
        key = stable_key("inspection", visit.number or moment)
        if (visit.site, key) in used:
            alike[visit.site, key, moment] += 1
            key = stable_key(key, moment, str(alike[visit.site, key, moment]))
        used.add((visit.site, key))
        yield key, visit
