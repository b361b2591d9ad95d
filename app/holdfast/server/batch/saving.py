"""Writes what a batch changed, one statement a table. Each record takes its own feed position."""

from collections.abc import Callable, Mapping
from typing import Any, Final

from sqlalchemy import Connection, delete, update

from holdfast.domain import record_types
from holdfast.domain.notices import UNSENT, Notice, NoticeEventKind
from holdfast.domain.records import Inspection
from holdfast.domain.sites import Site
from holdfast.server.access.authentication import revoke_tokens
from holdfast.server.batch.record_sets import place_key, reference_key
from holdfast.server.batch.state import BatchState
from holdfast.server.records.file_access import available_files
from holdfast.server.storage import tables
from holdfast.server.storage.database import write_rows
from holdfast.server.storage.history import store_mark
from holdfast.server.storage.inspection_json import write_inspection


def save(connection: Connection, batch: BatchState) -> str:
    """Returns the new mark."""
    write_rows(connection, tables.decisions, batch.new_decisions)
    _save_checklists(connection, batch)
    _save_settings(connection, batch)
    for record_type in record_types.RECORD_TYPES:
        _save_records(connection, batch, record_type)
        _remove_records(connection, batch, record_type)
    batch.imports.save(connection)
    _save_files(connection, batch)
    _save_mailing(connection, batch)
    if batch.signed_out:
        revoke_tokens(connection, *batch.signed_out)
    return store_mark(connection, batch.position)


def _save_records(
    connection: Connection, batch: BatchState, record_type: record_types.RecordType[Any]
) -> None:
    records, table = batch.of(record_type), tables.metadata.tables[record_type.name]
    names, derive = table.c.keys(), _DERIVED_COLUMNS.get(record_type)
    rows, departures = [], []
    for key, before in records.changed.items():
        record = records[key]
        position = batch.take_position()
        row = derive(batch, record) if derive else {}
        row["record"] = text = row.get("record") or record.to_json()
        row["size"], row["position"] = len(text.encode()), position
        row["origin"] = records.origins.get(key, "")
        rows.append(tuple([row[name] if name in row else getattr(record, name) for name in names]))
        if before and record_type.by_team and before.team != record.team:
            departures.append((before.team, record_type.singular, key, batch.take_position()))
    write_rows(connection, table, rows, "replace")
    write_rows(connection, tables.departures, departures, "replace")


def _remove_records(
    connection: Connection, batch: BatchState, record_type: record_types.RecordType[Any]
) -> None:
    """To laptops and programs, a removed record has left its team."""
    if not (removed := batch.of(record_type).removed):
        return
    table, kind = tables.metadata.tables[record_type.name], record_type.singular
    connection.execute(delete(table).where(table.c.id.in_(list(removed))))
    kept, departures = [], []
    for key, record in removed.items():
        position = batch.take_position()
        kept.append((key, kind, getattr(record, "site", key), position, record.to_json()))
        departures.append((record.team, kind, key, position))
    write_rows(connection, tables.removed_records, kept, "replace")
    write_rows(connection, tables.departures, departures, "replace")


def _site_columns(_batch: BatchState, site: Site) -> dict[str, Any]:
    if site.retired:
        return {"reference_key": None, "place_key": None}
    return {"reference_key": reference_key(site), "place_key": place_key(site)}


def _inspection_columns(batch: BatchState, inspection: Inspection) -> dict[str, Any]:
    record, spans = write_inspection(inspection, batch.step_devices, batch.sought, batch.position)
    return {"record": record, "spans": spans}


def _notice_columns(_batch: BatchState, notice: Notice) -> dict[str, Any]:
    began = notice.last(NoticeEventKind.SUBMITTING) or notice.last(NoticeEventKind.QUEUED)
    lapses = int(notice.preparation.quote.expires_at.timestamp())
    return {
        "inspection": notice.preparation.inspection,
        "state": notice.state.value,
        "waiting": notice.awaits_its_report,
        "since": int((notice.next_try or (began or notice.timeline[0]).at).timestamp()),
        "lapses": lapses if notice.state in UNSENT else None,
    }


#: Any other column is filled from the record's attribute of the same name.
_DERIVED_COLUMNS: Final[
    Mapping[record_types.RecordType[Any], Callable[[BatchState, Any], dict[str, Any]]]
] = {
    record_types.PEOPLE: lambda _batch, person: {"name_key": tables.match_key(person.name)},
    record_types.SITES: _site_columns,
    record_types.INSPECTIONS: _inspection_columns,
    record_types.NOTICES: _notice_columns,
}


def _save_checklists(connection: Connection, batch: BatchState) -> None:
    workbooks = [(key, each.name, each.sha256) for key, each in batch.new_workbooks.items()]
    write_rows(connection, tables.workbooks, workbooks)
    for key in batch.changed_versions:
        version = batch.versions[key]
        if definition := batch.new_definitions.get(key):
            row = (*version, batch.take_position(), len(definition.encode()), definition)
            write_rows(connection, tables.checklists, [row])
        else:
            change = update(tables.checklists).filter_by(id=key)
            connection.execute(
                change.values(retired=version.retired, position=batch.take_position())
            )


def _save_settings(connection: Connection, batch: BatchState) -> None:
    if batch.device_policy is not None:
        policy = batch.device_policy.to_json()
        connection.execute(update(tables.office).values(device_policy=policy))
    if batch.settings is not None:
        connection.execute(
            update(tables.office).values(
                settings=batch.settings.to_json(),
                logo=batch.settings.logo,
                settings_position=batch.take_position(),
            )
        )


def _save_mailing(connection: Connection, batch: BatchState) -> None:
    mailing = batch.mailing
    mandates = [(key, mailing.mandates[key].to_json()) for key in mailing.changed_mandates]
    write_rows(connection, tables.mandates, mandates, "replace")
    approvals = [(each.id, each.notice, each.to_json()) for each in mailing.new_approvals]
    write_rows(connection, tables.approvals, approvals)
    if mailing.terms_changed:
        connection.execute(update(tables.office).values(notice_terms=mailing.terms.to_json()))


def _save_files(connection: Connection, batch: BatchState) -> None:
    if batch.mentions:
        backed = available_files(connection, batch.me, {each.sha256 for each in batch.mentions})
        # A photo that was handed over arrives twice, perhaps after it was withdrawn.
        gone = {
            (inspection, each.id)
            for inspection in {mention.inspection for mention in batch.mentions}
            for each in batch.inspections[inspection].evidence
            if each.withdrawn
        }
        rows = [
            (sha256, visit, batch.sender, evidence, sha256 in backed, (visit, evidence) in gone)
            for sha256, visit, evidence in batch.mentions
        ]
        write_rows(connection, tables.mentions, rows, "keep")
    kept = [(inspection, each.id, each.to_json()) for inspection, each in batch.withdrawn]
    write_rows(connection, tables.withdrawn_evidence, kept)
    for inspection, evidence in batch.withdrawn:
        if evidence.photo:
            mention = update(tables.mentions).filter_by(
                sha256=evidence.photo.sha256, inspection=inspection, evidence=evidence.id
            )
            connection.execute(mention.values(withdrawn=True))
