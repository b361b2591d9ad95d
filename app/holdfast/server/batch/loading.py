"""Fills a batch with everything that its operations need, in a few queries."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, Final

from sqlalchemy import Connection, null

from holdfast.domain.record_types import CASES, INSPECTIONS, PEOPLE, SITES, TEAMS, RecordType
from holdfast.server.batch.incoming_operation import ParsedOperation
from holdfast.server.batch.state import BatchState, ChecklistVersionRow
from holdfast.server.office import Office
from holdfast.server.records.finding_history import chained_ids
from holdfast.server.storage import tables
from holdfast.server.storage.database import rows_among, select_once
from holdfast.server.storage.history import find_decisions
from holdfast.server.storage.inspection_json import step_devices_in

LoadStep = Callable[[Connection, Office, BatchState, list[Any]], None]
_NULL: Final = null()

#: A record brings with it the one that this field names.
_REFERS_TO: Final[Mapping[RecordType[Any], tuple[str, RecordType[Any]]]] = {
    INSPECTIONS: ("site", SITES),
    CASES: ("site", SITES),
    SITES: ("merged_into", SITES),
}


class BatchLoadPlan:
    """What a batch's operations have asked to have loaded."""

    def __init__(self) -> None:
        self.decisions: set[str] = set()
        #: The types that are wanted whole.
        self.all_of: set[RecordType[Any]] = {TEAMS}
        self._records: dict[tuple[RecordType[Any], str], set[str]] = defaultdict(set)
        self._steps: dict[LoadStep, list[Any]] = defaultdict(list)

    def add(self, record_type: RecordType[Any], *values: str | None, by: str = "id") -> None:
        self._records[record_type, by].update(filter(None, values))

    def then(self, step: LoadStep, *keys: object) -> None:
        """Once the records are loaded, call ``step`` once, with all the keys given for it."""
        self._steps[step] += keys

    def add_envelope(self, act: ParsedOperation) -> None:
        self.decisions.update(filter(None, (act.operation.base, *act.operation.depends)))
        self.add(INSPECTIONS, act.inspection)
        self.add(SITES, act.site)

    def load(self, connection: Connection, office: Office, batch: BatchState) -> None:
        _load_decisions(connection, batch, self.decisions)
        columns = (tables.checklists.c[name] for name in ChecklistVersionRow._fields)
        for row in connection.execute(select_once(*columns)):
            batch.versions[row.id] = ChecklistVersionRow(*row)
        for record_type in self.all_of:
            load_records(connection, batch, record_type, None)
        self.add(PEOPLE, batch.sender)
        for (record_type, by), values in self._records.items():
            load_records(connection, batch, record_type, values, by)
        for step, keys in self._steps.items():
            step(connection, office, batch, keys)


def load_records(
    connection: Connection,
    batch: BatchState,
    record_type: RecordType[Any],
    values: Iterable[str] | None,
    by: str = "id",
) -> None:
    """Adds to the batch the records whose column ``by`` holds one of the values; None for all."""
    records, columns = batch.of(record_type), tables.metadata.tables[record_type.name].c
    extra = (columns.get(name, _NULL) for name in ("origin", "spans"))
    query = select_once(columns.id, columns.record, *extra)
    if values is None:
        rows = connection.execute(query).all()
    else:
        wanted = {each for each in values if by != "id" or each not in records}
        rows = rows_among(connection, query, columns[by], wanted)
    loaded = []
    for key, record, origin, spans in rows:
        if key not in records:
            records[key] = record_type.model.model_validate_json(record)
            records.origins[key] = origin
            batch.step_devices.update(step_devices_in(spans))
            loaded.append(records[key])
    if loaded and record_type in _REFERS_TO:
        field, other = _REFERS_TO[record_type]
        load_records(connection, batch, other, filter(None, (getattr(r, field) for r in loaded)))


def load_chains(
    connection: Connection, _office: Office, batch: BatchState, ids: Collection[str]
) -> None:
    """Loads these inspections, and the re-inspections that decide what became of their findings."""
    load_records(connection, batch, INSPECTIONS, ids)
    found = filter(None, map(batch.inspections.get, ids))
    load_records(connection, batch, INSPECTIONS, chained_ids(connection, found))


def _load_decisions(connection: Connection, batch: BatchState, wanted: set[str]) -> None:
    """These decisions, and behind each that made no step, its base."""
    seen: set[str] = set()
    while wanted := wanted - seen:
        batch.decisions.update(find_decisions(connection, wanted - batch.sought))
        seen |= wanted
        found = [batch.decisions[each] for each in wanted if each in batch.decisions]
        wanted = {each.base for each in found if each.base and not each.made_step}
