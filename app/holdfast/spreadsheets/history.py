"""Reads past inspections and violations in the shapes that cities publish."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from holdfast.domain import limits
from holdfast.domain.content import Verdict
from holdfast.domain.errors import Refused
from holdfast.domain.records import ROUTINE
from holdfast.i18n import _
from holdfast.spreadsheets.cells import decimal, identifier, is_blank
from holdfast.spreadsheets.columns import (
    SITE_COLUMNS,
    VISIT_FIELDS,
    ColumnMapping,
    MappedColumns,
    check_mapping,
    column_list,
    find_columns,
    heading_test,
)
from holdfast.spreadsheets.dates import read_dates
from holdfast.spreadsheets.past_inspections import PastInspection
from holdfast.spreadsheets.result_words import ResultWord, ResultWordMapper, is_legend
from holdfast.spreadsheets.site_rows import (
    NAME_CHARACTERS,
    ImportedSite,
    SiteCollector,
    SiteReader,
    row_list,
)
from holdfast.spreadsheets.table import Progress, TextTable, read_tables, reporting
from holdfast.spreadsheets.violations import ViolationReader, as_findings
from holdfast.spreadsheets.visits import (
    ImportedVisit,
    VisitCollector,
    VisitIndex,
    VisitRow,
    with_keys,
)
from holdfast.spreadsheets.vocabulary import purpose_of

__all__ = ["FIELDS", "FileRowCounts", "HistoryImport", "PastInspection", "read_history"]

FIELDS = (*SITE_COLUMNS, *VISIT_FIELDS)
_LIVES_COLUMNS = {
    "inspections": {"business_id", "date", "score", "result", "description", "type"},
    "violations": {"business_id", "date", "code", "description", "critical"},
}


class SkippedRow(NamedTuple):
    file: str
    row: int
    reason: str


@dataclass
class FileRowCounts:
    """What became of one table's rows: imported, folded and skipped add up to ``rows``."""

    file: str
    #: "sites", "inspections", "violations", "legend" or "other".
    holds: str
    rows: int
    columns: dict[str, str]
    available_columns: tuple[str, ...]
    #: Rows that repeat another and add nothing.
    folded: int = 0
    skipped: list[SkippedRow] = field(default_factory=list)

    @property
    def imported(self) -> int:
        return self.rows - self.folded - len(self.skipped)

    def skip(self, row: int, reason: str) -> None:
        self.skipped.append(SkippedRow(self.file, row, reason))


@dataclass(frozen=True)
class HistoryImport:
    sites: list[ImportedSite]
    #: Oldest first.
    inspections: list[PastInspection]
    results: list[ResultWord]
    files: list[FileRowCounts]
    warnings: list[str]
    #: Every inspection and violation came from a LIVES feed, which is published as it is.
    is_lives: bool = False

    @property
    def rows(self) -> int:
        return sum(each.rows for each in self.files)

    @property
    def imported(self) -> int:
        return sum(each.imported for each in self.files)

    @property
    def folded(self) -> int:
        return sum(each.folded for each in self.files)

    @property
    def skipped(self) -> list[SkippedRow]:
        return [row for each in self.files for row in sorted(each.skipped)]

    @property
    def findings(self) -> int:
        return sum(len(each.findings) for each in self.inspections)


def read_history(
    paths: Iterable[Path | str],
    mapping: ColumnMapping | None = None,
    results: Mapping[str, Verdict | str | None] | None = None,
    date_order: str | None = None,
    progress: Progress | None = None,
) -> HistoryImport:
    """``results`` gives the verdict for a result word, in place of the proposed one."""
    mapping = mapping or {}
    tables = [table for path in paths for table in read_tables(path, heading_test(mapping))]
    check_mapping(mapping, FIELDS, tables)
    _name_apart(tables)
    verdicts = ResultWordMapper(results or {}, filter(is_legend, tables))
    sources = [_Source(find_columns(table, mapping)) for table in tables]
    if not any(source.dates_visits for source in sources):
        message = _(
            "No table has both a date of inspection and a site's reference, name or address. Say "
            "which is which, as in --map date=COLUMN --map name=COLUMN. The columns are: {columns}."
        )
        raise Refused("columns", message.format(columns=column_list(tables)))

    folder, done, total = SiteCollector(), 0, sum(len(table.rows) for table in tables)
    for source in sources:
        source.read(folder, date_order, progress and _offset(progress, done, total))
        done += len(source.columns.table.rows)
    sites = folder.sites()
    visits = _gather(sources, folder)
    inspections = [_past(key, visit, verdicts) for key, visit in with_keys(visits)]
    accounts = [source.account for source in sources]
    warnings = [*_missing_files(sources), *verdicts.warnings(), *folder.warnings]
    is_lives = all(map(_is_lives, accounts))
    return HistoryImport(sites, inspections, verdicts.found(), accounts, warnings, is_lives)


def _is_lives(account: FileRowCounts) -> bool:
    columns = {each.strip().casefold() for each in account.available_columns}
    if account.holds not in _LIVES_COLUMNS:
        return True
    return {"business_id", "date"} <= columns <= _LIVES_COLUMNS[account.holds]


def _missing_files(sources: list["_Source"]) -> Iterator[str]:
    if any(source.columns.has_any("name", "address") for source in sources):
        return
    yield _(
        "These files give sites only by reference. One that the office lacks is named by its "
        "reference until you import the list of businesses."
    )
    if all(source.account.holds != "inspections" for source in sources):
        yield _("These files list only violations. Add the file of inspections if there is one.")


def _offset(progress: Progress, before: int, total: int) -> Progress:
    return lambda done, of_table: progress(before + done, total)


def _name_apart(tables: list[TextTable]) -> None:
    seen: Counter[str] = Counter()
    for table in tables:
        seen[table.name] += 1
        if seen[table.name] > 1:
            table.name = f"{table.name} ({seen[table.name]})"


def _holds(columns: MappedColumns) -> str:
    names_site = columns.has_any("reference", "name", "address")
    dated = "date" in columns and names_site
    if is_legend(columns.table):
        return "legend"
    if columns.has_any("violation", "citation") and (dated or "inspection" in columns):
        describes_visit = dated and columns.has_any("result", "score", "purpose")
        return "inspections" if describes_visit else "violations"
    if dated:
        return "inspections"
    return "sites" if columns.has_any("name", "address") else "other"


class _Source:
    """One table, and what its rows say."""

    def __init__(self, columns: MappedColumns) -> None:
        table, holds = columns.table, _holds(columns)
        self.columns = columns
        self.rows: list[VisitRow] = []
        self.names_site = columns.has_any("reference", "name", "address")
        self.dates_visits = "date" in columns and self.names_site
        used = {} if holds in ("legend", "other") else columns.named(FIELDS)
        self.account = FileRowCounts(table.name, holds, table.row_count, used, table.columns)
        for skipped in table.skipped:
            self.account.skip(*skipped)

    def read(
        self, folder: SiteCollector, date_order: str | None, progress: Progress | None
    ) -> None:
        rows = reporting(self.columns.table.rows, progress)
        if self.account.holds in ("legend", "other"):
            for row in rows:
                if self.account.holds == "other":
                    self.account.skip(row.number, _("Its table holds no sites or inspections."))
            return
        columns, account, file = self.columns, self.account, self.account.file
        sites, violations = SiteReader(columns), ViolationReader(columns)
        date_of = columns.reader("date")
        written = ((row.number, date_of(row.cells)) for row in columns.table.rows)
        dates = read_dates(written, date_order, file)
        readers = [columns.reader(f) for f in ("inspection", "purpose", "result", "score", "notes")]
        seen = set()
        for row in rows:
            moment, who, place = dates[date_of(row.cells)], None, ("", "")
            if self.names_site:
                said = sites.read(row)
                if isinstance(said, str):
                    account.skip(row.number, said)
                    continue
                who, place = folder.add(file, row.number, said, moment), said.place
            if account.holds == "sites":
                account.folded += who in seen
                seen.add(who)
            elif self.dates_visits and moment is None:
                account.skip(row.number, _no_date(date_of(row.cells)))
            else:
                number, kind, result, score, notes = (read(row.cells) for read in readers)
                score = "" if is_blank(score) else (decimal(score) or score).removesuffix(".0")
                particulars = (identifier(number), moment, kind, result, score, notes)
                found = violations.read(row.cells)
                self.rows.append(VisitRow(file, row, who, place, *particulars, found))
        if self.names_site:
            folder.note(columns, sites)


def _no_date(text: str) -> str:
    if not text:
        return _("It has no date.")
    return _("“{text}” is not a date of inspection.").format(text=text[:40])


def _gather(sources: list[_Source], folder: SiteCollector) -> list[ImportedVisit]:
    leading = [source for source in sources if source.account.holds == "inspections"]
    following = [source for source in sources if source.account.holds == "violations"]
    if not leading:
        leading = [source for source in following if source.dates_visits]
        following = [source for source in following if not source.dates_visits]
    visits = VisitCollector()
    for source in leading:
        lists_violations = bool(following) or source.columns.has_any("violation", "citation")
        for row in source.rows:
            assert row.who and row.moment
            visit, is_new = visits.open(row, folder.keys[row.who], row.moment)
            visit.lists_violations |= lists_violations
            source.account.folded += not (visits.fill(visit, row) or is_new)
    ordered = visits.in_order()
    index = VisitIndex(ordered)
    for source in following:
        doubtful = []
        for row in source.rows:
            found = index.find(row, folder.keys[row.who] if row.who else None)
            if not found:
                source.account.skip(row.row.number, _("It matches no inspection in these files."))
                continue
            source.account.folded += not visits.fill(found[0], row)
            if len(found) > 1:
                doubtful.append(row.row.number)
        if doubtful:
            message = _(
                "{file}, {rows}: several inspections fit. The violations go with the first."
            )
            folder.warnings.append(
                message.format(file=source.account.file, rows=row_list(doubtful))
            )
    return ordered


def _past(key: str, visit: ImportedVisit, verdicts: ResultWordMapper) -> PastInspection:
    result, verdict = verdicts.judge(visit)
    notes = "\n\n".join(visit.notes)
    if len(notes) > limits.TEXT_CHARACTERS:
        message = _("The notes of an inspection on {date} pass the limit of {limit:,} characters.")
        details = {"date": visit.moment.date(), "limit": limits.TEXT_CHARACTERS}
        raise Refused("too-large", message.format(**details))
    return PastInspection(
        key=key,
        site=visit.site,
        moment=visit.moment,
        purpose=purpose_of(visit.type) or visit.type[:NAME_CHARACTERS] or ROUTINE,
        verdict=verdict,
        result=result,
        score=visit.score,
        type=visit.type,
        number=visit.number,
        notes=notes,
        findings=as_findings(key, visit.violations),
        place=visit.place,
    )
