"""The change feed, and the list of sites. Pages are joined from stored JSON."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import compress
from typing import Any, Final

from sqlalchemy import ColumnElement, Connection, Select, Table, bindparam, exists, literal, select

from holdfast.domain import limits
from holdfast.domain.record_types import RECORD_TYPES, RecordType
from holdfast.domain.records import Person, Role
from holdfast.protocol.messages import PublishedChecklist, position_of
from holdfast.protocol.refusals import refusal
from holdfast.server.access.authentication import ApiCaller, current_person
from holdfast.server.office import Office
from holdfast.server.records.file_access import awaited_files
from holdfast.server.storage import tables
from holdfast.server.storage.history import latest_mark
from holdfast.server.storage.inspection_json import without_own_content

PAGE_RECORDS: Final = 5_000
#: A laptop reads a page whole, and these take some 30 KB each while it does.
PAGE_INSPECTIONS: Final = 250
PAGE_BYTES: Final = 4 * limits.MB
#: Well under the number of columns that either database allows in a row.
_SOURCES_AT_ONCE: Final = 100
_CHANGED_SETTINGS: Final = select(tables.office.c.settings).where(
    tables.office.c.settings_position.between(bindparam("first"), bindparam("last"))
)


@dataclass(frozen=True)
class _Source:
    """Rows that one index gives in feed order."""

    table: Table
    team: str | None = None

    @property
    def by_team(self) -> bool:
        return self.team is not None

    def span(self, after: int, until: int) -> dict[str, object]:
        """The parameters of ``_in_span``."""
        return {"team": self.team, "after": after, "until": until}


def _in_span(table: Table, by_team: bool) -> list[ColumnElement[bool]]:
    span = [table.c.position > bindparam("after"), table.c.position <= bindparam("until")]
    return [table.c.team == bindparam("team"), *span] if by_team else span


# Building a query costs more than running it, and each page runs a dozen.
@cache
def _sizes_query(table: Table, by_team: bool) -> Select[Any, Any]:
    query = select(table.c.position, table.c.get("size", literal(100)))
    query = query.where(*_in_span(table, by_team)).order_by(table.c.position)
    return query.limit(bindparam("most"))


@cache
def _rows_query(table: Table, by_team: bool, columns: tuple[str, ...]) -> Select[Any]:
    query = select(*(table.c[name] for name in columns))
    return query.where(*_in_span(table, by_team)).order_by(table.c.position)


@lru_cache(maxsize=1024)
def _any_rows_query(sources: tuple[_Source, ...]) -> Select[*tuple[Any, ...]]:
    """One row, which says of each source whether it has anything in the span."""
    tests = []
    for source in sources:
        team = [source.table.c.team == source.team] if source.by_team else []
        tests.append(exists().where(*team, *_in_span(source.table, by_team=False)))
    return select(*tests)


def read_changes(office: Office, caller: ApiCaller, after: int, limit: int, *, full: bool) -> str:
    """A ``ChangeFeedPage`` document, from one snapshot."""
    with office.database.reading() as connection:
        me = current_person(connection, caller)
        mark = latest_mark(connection)
        cursor = latest = position_of(mark)
        parts = {}
        if after < latest:
            cursor, filled = _end_of_page(connection, _sources(me), after, latest, limit)
            page = _Page(connection, filled, after, cursor)
            parts = page.parts(me, None if full else caller.device)
        if cursor == latest:
            parts["awaited_files"] = json.dumps(awaited_files(connection, me))
    heading = {"mark": f'"{mark}"', "cursor": str(cursor), "more": json.dumps(cursor < latest)}
    members = heading | {"me": me.to_json()} | parts
    return "{" + ",".join(f'"{k}":{text}' for k, text in members.items() if text != "[]") + "}"


def changed_records(
    connection: Connection,
    record_type: RecordType[Any],
    teams: tuple[str, ...],
    after: int,
    until: int,
    limit: int,
) -> tuple[list[str], list[str], int]:
    """One page of these teams' records, the ids that left them, and where it ends."""
    table = _table_of(record_type)
    sources = [_Source(each, team) for each in (table, tables.departures) for team in teams]
    end, filled = _end_of_page(connection, sources, after, until, min(limit, PAGE_RECORDS))
    page = _Page(connection, filled, after, end)
    removed = list(dict.fromkeys(page.removed(record_type, teams)))
    return [row[0] for row in page.rows(table, "record")], removed, end


def _table_of(record_type: RecordType[Any]) -> Table:
    return tables.metadata.tables[record_type.name]


def _sources(me: Person) -> list[_Source]:
    sources = [_Source(tables.checklists), *(_Source(tables.departures, t) for t in me.teams)]
    for each in RECORD_TYPES:
        if each.is_read_by(me):
            teams = me.teams if each.by_team else [None]
            sources += (_Source(_table_of(each), team) for team in teams)
    return sources


def _end_of_page(
    connection: Connection, sources: list[_Source], after: int, until: int, limit: int
) -> tuple[int, list[_Source]]:
    """The page's last position, and the sources with anything on it. Reads sizes, not records."""
    entries: list[tuple[int, int, bool]] = []
    filled = []
    for source in _with_rows(connection, sources, after, until):
        is_inspection = source.table is tables.inspections
        most = min(limit, PAGE_INSPECTIONS if is_inspection else PAGE_RECORDS)
        query, span = _sizes_query(source.table, source.by_team), source.span(after, until)
        rows = list(connection.execute(query, span | {"most": most + 1}).all())
        if len(rows) > most:
            until = rows.pop()[0] - 1
        if rows:
            filled.append(source)
            entries += [(position, size, is_inspection) for position, size in rows]
    inspections = weight = 0
    for count, (position, size, is_inspection) in enumerate(sorted(entries)):
        inspections += is_inspection
        weight += size
        if count and (count >= limit or inspections > PAGE_INSPECTIONS or weight > PAGE_BYTES):
            return min(until, position - 1), filled
    return until, filled


def _with_rows(
    connection: Connection, sources: list[_Source], after: int, until: int
) -> Iterator[_Source]:
    for start in range(0, len(sources), _SOURCES_AT_ONCE):
        some = tuple(sources[start : start + _SOURCES_AT_ONCE])
        found = connection.execute(_any_rows_query(some), {"after": after, "until": until})
        yield from compress(some, found.one())


@dataclass(frozen=True)
class _Page:
    connection: Connection
    sources: list[_Source]
    after: int
    until: int

    def parts(self, me: Person, device: str | None) -> dict[str, str]:
        """The page's members as JSON. What ``device`` sent itself is left out."""
        columns = ("id", "form_id", "version", "title", "definition", "retired", "sequence")
        checklists = (
            PublishedChecklist(**dict(zip(columns, row, strict=True)), order=row.sequence).to_json()
            for row in self.rows(tables.checklists, *columns)
        )
        parts, removed = {"checklists": _array(checklists)}, []
        own_steps: list[str] = []
        for each in RECORD_TYPES:
            parts[each.name] = _array(self._records(each, me, device, own_steps))
            if each.by_team:
                removed += self.removed(each, each.teams_read_by(me))
        parts["own_steps"] = json.dumps(own_steps)
        parts["removed"] = json.dumps(list(dict.fromkeys(removed)))
        span = {"first": self.after + 1, "last": self.until}
        if settings := self.connection.scalar(_CHANGED_SETTINGS, span):
            parts["settings"] = settings
        return parts

    def _records(
        self, record_type: RecordType[Any], me: Person, device: str | None, own_steps: list[str]
    ) -> list[str]:
        table = _table_of(record_type)
        if device is not None and "spans" in table.c:
            records = []
            for record, spans in self.rows(table, "record", "spans"):
                cut, left_out = without_own_content(record, spans, me.id, device, self.after)
                records.append(cut)
                own_steps += left_out
        else:
            records = [row[0] for row in self.rows(table, "record")]
        if redact := record_type.redact:
            parsed = map(record_type.model.model_validate_json, records)
            return [redact(each, me).to_json() for each in parsed]
        return records

    def removed(self, record_type: RecordType[Any], teams: tuple[str, ...]) -> list[str]:
        """What left one of these teams and is not now in any of them."""
        table, gone = _table_of(record_type), tables.departures.c
        removed: list[str] = []
        for source in self.sources:
            if source.table is tables.departures and source.team in teams:
                elsewhere = table.c.id.is_(None) | table.c.team.not_in(teams)
                query = select(gone.id).outerjoin(table, table.c.id == gone.id)
                query = query.where(gone.kind == record_type.singular, elsewhere)
                query = query.where(*_in_span(source.table, source.by_team))
                removed += self.connection.scalars(query, source.span(self.after, self.until))
        return removed

    def rows(self, table: Table, *columns: str) -> list[Any]:
        rows: list[Any] = []
        for source in self.sources:
            if source.table is table:
                query = _rows_query(table, source.by_team, columns)
                rows += self.connection.execute(query, source.span(self.after, self.until)).all()
        return rows


def read_sites(office: Office, caller: ApiCaller, after: str, limit: int, team: str | None) -> str:
    """A ``SiteListResponse`` document, in order of id."""
    sites = tables.sites.c
    with office.database.reading() as connection:
        me = current_person(connection, caller)
        if team is not None and team not in me.teams and Role.ADMIN not in me.roles:
            raise refusal("not-in-team")
        query = select(sites.id, sites.size).where(sites.id > after)
        # The concatenation keeps the planner on the ids' index, so no page sorts a whole team.
        if team is not None:
            query = query.where(sites.team.concat("") == team)
        elif Role.ADMIN not in me.roles:
            query = query.where(sites.team.concat("").in_(me.teams))
        rows = connection.execute(query.order_by(sites.id).limit(limit + 1)).all()
        count = weight = 0
        while count < min(limit, len(rows)) and weight < PAGE_BYTES:
            weight += rows[count].size
            count += 1
        page = query.with_only_columns(sites.record).order_by(sites.id).limit(count)
        records = _array(connection.scalars(page))
    following = rows[count - 1].id if count < len(rows) else None
    return f'{{"sites":{records},"next":{json.dumps(following)}}}'


def _array(records: Iterable[str]) -> str:
    return f"[{','.join(records)}]"
