"""Reads what decides the state of findings: re-inspections, and the checklists that name rows."""

from collections.abc import Collection, Iterable

from sqlalchemy import Connection, select

from holdfast.checklists.finding_locations import located
from holdfast.checklists.loading import load_checklist
from holdfast.checklists.model import Checklist
from holdfast.domain.finding_history import FindingHistory
from holdfast.domain.records import Inspection
from holdfast.server.office import Office
from holdfast.server.storage import tables
from holdfast.server.storage.database import records_among, rows_among


def chained_ids(connection: Connection, inspections: Iterable[Inspection]) -> set[str]:
    """The ids of every re-inspection at these inspections' sites, and of what each follows up."""
    sites = {each.site for each in inspections if _may_share_findings(each)}
    columns = tables.inspections.c
    # Quotation marks in people's text are escaped, so this reads hardly any other record.
    query = select(columns.record).where(columns.record.contains('"follows":"'))
    rows = rows_among(connection, query, columns.site, sites)
    later = (Inspection.model_validate_json(record) for (record,) in rows)
    return {key for each in later if each.follows for key in (each.id, each.follows)}


def _may_share_findings(inspection: Inspection) -> bool:
    contents = (step.content for step in inspection.steps)
    return bool(inspection.follows) or any(each and each.findings for each in contents)


def read_history(
    connection: Connection, office: Office, inspections: Collection[Inspection]
) -> FindingHistory:
    others = chained_ids(connection, inspections) - {each.id for each in inspections}
    chained = records_among(connection, Inspection, tables.inspections.c.id, others)
    records = [*inspections, *chained]
    checklists = parsed_checklists(connection, office, {each.checklist for each in records})
    return FindingHistory(records, lambda key, content: located(checklists[key], content))


def parsed_checklists(
    connection: Connection, office: Office, keys: Collection[str]
) -> dict[str, Checklist]:
    table = tables.checklists.c
    unparsed = {key for key in keys if key not in office.parsed_checklists}
    query = select(table.id, table.definition)
    for key, definition in rows_among(connection, query, table.id, unparsed):
        office.parsed_checklists[key] = load_checklist(definition)
    return {key: office.parsed_checklists[key] for key in keys}
