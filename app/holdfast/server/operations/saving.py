"""Writes what a batch changed, one statement a table. Each record takes its own feed position."""

from sqlalchemy import Connection, update

from holdfast.server.access.accounts import revoke_tokens
from holdfast.server.batch.state import BatchState, place_key, reference_key
from holdfast.server.notices.batch import save_notices
from holdfast.server.records.file_access import available_files
from holdfast.server.storage import tables
from holdfast.server.storage.database import write_rows
from holdfast.server.storage.history import store_mark
from holdfast.server.storage.inspection_json import write_inspection


def save(connection: Connection, ledger: BatchState) -> str:
    """Returns the new mark."""
    write_rows(connection, tables.decisions, ledger.new_decisions)
    _save_people(connection, ledger)
    _save_checklists(connection, ledger)
    _save_settings(connection, ledger)
    _save_sites(connection, ledger)
    _save_inspections(connection, ledger)
    _save_files(connection, ledger)
    save_notices(connection, ledger)
    departures = [(*each, ledger.take_position()) for each in ledger.departures]
    write_rows(connection, tables.departures, departures, "replace")
    return store_mark(connection, ledger.position)


def _entry(ledger: BatchState, record: str) -> tuple[int, int, str]:
    return ledger.take_position(), len(record.encode()), record


def _save_people(connection: Connection, ledger: BatchState) -> None:
    teams = [(key, *_entry(ledger, ledger.teams[key].to_json())) for key in ledger.changed_teams]
    write_rows(connection, tables.teams, teams, "replace")
    people = [
        (person.id, tables.match_key(person.name), *_entry(ledger, person.to_json()))
        for person in map(ledger.people.__getitem__, ledger.changed_people)
    ]
    write_rows(connection, tables.people, people, "replace")
    if ledger.signed_out:
        revoke_tokens(connection, *ledger.signed_out)


def _save_checklists(connection: Connection, ledger: BatchState) -> None:
    for key in ledger.changed_versions:
        version = ledger.versions[key]
        if definition := ledger.new_definitions.get(key):
            write_rows(connection, tables.checklists, [(*version, *_entry(ledger, definition))])
        else:
            change = update(tables.checklists).filter_by(id=key)
            connection.execute(
                change.values(retired=version.retired, position=ledger.take_position())
            )


def _save_settings(connection: Connection, ledger: BatchState) -> None:
    if ledger.device_policy is not None:
        policy = ledger.device_policy.to_json()
        connection.execute(update(tables.office).values(device_policy=policy))
    if ledger.settings is not None:
        connection.execute(
            update(tables.office).values(
                settings=ledger.settings.to_json(),
                logo=ledger.settings.logo,
                settings_position=ledger.take_position(),
            )
        )


def _save_sites(connection: Connection, ledger: BatchState) -> None:
    rows = []
    for key in ledger.changed_sites:
        site = ledger.sites[key]
        keys = (None, None) if site.retired else (reference_key(site), place_key(site))
        origin = ledger.site_origins.get(key, "")
        rows.append((key, site.team, *keys, origin, *_entry(ledger, site.to_json())))
    write_rows(connection, tables.sites, rows, "replace")


def _save_inspections(connection: Connection, ledger: BatchState) -> None:
    rows = []
    for key in ledger.changed_inspections:
        inspection = ledger.inspections[key]
        record, spans = write_inspection(inspection, ledger.step_devices)
        position, size, _record = _entry(ledger, record)
        origin = ledger.inspection_origins.get(key, "")
        rows.append((key, inspection.team, inspection.site, origin, position, size, spans, record))
    write_rows(connection, tables.inspections, rows, "replace")


def _save_files(connection: Connection, ledger: BatchState) -> None:
    if ledger.mentions:
        backed = available_files(connection, ledger.me, {each.sha256 for each in ledger.mentions})
        # A photo that was handed over arrives twice, perhaps after it was withdrawn.
        gone = {
            (inspection, each.id)
            for inspection in {mention.inspection for mention in ledger.mentions}
            for each in ledger.inspections[inspection].evidence
            if each.withdrawn
        }
        rows = [
            (
                sha256,
                inspection,
                ledger.sender,
                evidence,
                sha256 in backed,
                (inspection, evidence) in gone,
            )
            for sha256, inspection, evidence in ledger.mentions
        ]
        write_rows(connection, tables.mentions, rows, "keep")
    kept = [(inspection, each.id, each.to_json()) for inspection, each in ledger.withdrawn]
    write_rows(connection, tables.withdrawn_evidence, kept)
    for inspection, evidence in ledger.withdrawn:
        if evidence.photo:
            mention = update(tables.mentions).filter_by(
                sha256=evidence.photo.sha256, inspection=inspection, evidence=evidence.id
            )
            connection.execute(mention.values(withdrawn=True))
