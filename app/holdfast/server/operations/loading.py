"""Fills a ledger with everything that a batch could need, in a few queries."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, Final

from sqlalchemy import ColumnElement, Connection, select

from holdfast.checklists.model import Checklist, load_checklist
from holdfast.domain.errors import Refused
from holdfast.domain.operations import OperationKind
from holdfast.domain.records import Inspection, Person, Role, Team
from holdfast.domain.sites import Site
from holdfast.domain.visits import identity_differs
from holdfast.protocol import operations as payloads
from holdfast.server.batch.state import BatchState, ChecklistVersionRow, place_key, reference_key
from holdfast.server.notices.batch import load_notices, undecided_acts
from holdfast.server.office import Office
from holdfast.server.operations.parsing import BatchItem, ParsedOperation
from holdfast.server.records.file_access import available_files
from holdfast.server.records.follow_ups import chained_ids, parsed_checklists
from holdfast.server.storage import tables
from holdfast.server.storage.database import rows_among
from holdfast.server.storage.history import find_decisions, read_settings
from holdfast.server.storage.inspection_json import step_devices_in

#: These read, or change, what became of the findings along a chain of re-inspections.
_ABOUT_CHAINS: Final = frozenset(
    {OperationKind.APPROVE, OperationKind.CANCEL, OperationKind.CLOSE, OperationKind.PREPARE_NOTICE}
)
_ABOUT_PEOPLE: Final = frozenset({OperationKind.ADD_PERSON, OperationKind.CHANGE_PERSON})


@dataclass
class _Needs:
    decisions: set[str] = field(default_factory=set)
    people: set[str] = field(default_factory=set)
    everyone: bool = False
    inspections: set[str] = field(default_factory=set)
    chained: set[str] = field(default_factory=set)
    #: A notice names the rows that findings are in, which takes their checklists.
    lists_findings: bool = False
    sites: set[str] = field(default_factory=set)
    reference_keys: set[str] = field(default_factory=set)
    place_keys: set[str] = field(default_factory=set)
    #: A site with what it is to become, or with None if it is to be merged away.
    site_changes: list[tuple[str, payloads.SitePayload | None]] = field(default_factory=list)
    #: The inspections whose answers will be checked, and the checklists of new ones.
    revised: set[str] = field(default_factory=set)
    checklists: set[str] = field(default_factory=set)
    logos: set[str] = field(default_factory=set)
    settings: bool = False

    def add(self, act: ParsedOperation) -> None:
        self.decisions.update(act.operation.depends)
        if act.operation.base:
            self.decisions.add(act.operation.base)
        if act.inspection:
            self.inspections.add(act.inspection)
        if act.site:
            self.sites.add(act.site)
        if act.content is not None:
            self.revised.add(act.inspection)
        if type(act.payload) is not payloads.RevisionPayload:
            self._add_payload(act)

    def _add_payload(self, act: ParsedOperation) -> None:
        self.settings |= act.kind in (OperationKind.CONFIGURE, OperationKind.MARK_PUBLIC)
        self.everyone |= act.kind in _ABOUT_PEOPLE or act.kind is OperationKind.APPROVE
        if act.kind in _ABOUT_CHAINS:
            self.chained.add(act.inspection)
        self.lists_findings |= act.kind is OperationKind.PREPARE_NOTICE
        match act.payload:
            case payloads.OpenPayload() as opening:
                self.checklists.add(opening.checklist)
                self.inspections.update(filter(None, (opening.follows, opening.instead_of)))
                if isinstance(opening, payloads.AssignPayload):
                    self.people.add(opening.assignee)
            case payloads.ReassignPayload(assignee=assignee):
                self.people.add(assignee)
            case payloads.SettlementPayload(conflict=conflict):
                self.decisions.add(conflict)
            case payloads.SiteChange() as change:
                self.site_changes.append((act.site, change))
            case payloads.NewSite(facts=facts):
                self.place_keys.add(place_key(facts))
                if key := reference_key(facts):
                    self.reference_keys.add(key)
            case payloads.SiteMerge(into=into):
                self.sites.add(into)
                self.site_changes.append((act.site, None))
            case payloads.SiteImportPayload(sites=sites):
                self.sites.update(each.id for each in sites)
                self.site_changes += [(each.id, each) for each in sites]
            case payloads.HistoryImportPayload(inspections=inspections):
                self.inspections.update(each.id for each in inspections)
                self.sites.update(each.site for each in inspections)
            case payloads.HistoryMarkPayload(inspections=ids):
                self.inspections.update(ids)
            case payloads.SettingsPayload(settings=settings) if settings.logo:
                self.logos.add(settings.logo)


def load(
    connection: Connection, office: Office, ledger: BatchState, arrivals: Sequence[BatchItem]
) -> None:
    ids = {arrival.id for arrival in arrivals}
    ledger.decisions.update(find_decisions(connection, ids))
    needs = _Needs(people={ledger.sender})
    for arrival in arrivals:
        if arrival.id in ledger.decisions:
            continue
        if arrival.act:
            needs.add(arrival.act)
        elif named := arrival.operation or arrival.cancellation:
            needs.decisions.update(filter(None, [named.base]))
    _load_lineage(connection, ledger, needs.decisions, ids)
    _load_people(connection, ledger, needs)
    if about_notices := undecided_acts(ledger, arrivals):
        needs.chained |= (subjects := load_notices(connection, office, ledger, about_notices))
        needs.inspections |= subjects
    _load_records(connection, ledger, needs)
    _load_checklists(connection, office, ledger, needs)
    if needs.settings:
        ledger.stored_settings = read_settings(connection)
    if needs.logos and Role.ADMIN in ledger.me.roles:
        ledger.usable_logos = available_files(connection, ledger.me, needs.logos)


def _load_lineage(
    connection: Connection, ledger: BatchState, wanted: set[str], sought: set[str]
) -> None:
    """These decisions, and behind each that made no step, its base."""
    seen: set[str] = set()
    while wanted := wanted - seen:
        ledger.decisions.update(find_decisions(connection, wanted - sought))
        seen |= wanted
        found = [ledger.decisions[each] for each in wanted if each in ledger.decisions]
        wanted = {each.base for each in found if each.base and not each.made_step}


def _load_people(connection: Connection, ledger: BatchState, needs: _Needs) -> None:
    query = select(tables.people.c.id, tables.people.c.record)
    if not needs.everyone:
        query = query.where(tables.people.c.id.in_(needs.people))
    for key, record in connection.execute(query):
        ledger.people[key] = Person.model_validate_json(record)
    for key, record in connection.execute(select(tables.teams.c.id, tables.teams.c.record)):
        ledger.teams[key] = Team.model_validate_json(record)


def _load_records(connection: Connection, ledger: BatchState, needs: _Needs) -> None:
    inspections, sites = tables.inspections.c, tables.sites.c
    _load_inspections(connection, ledger, inspections.id, needs.inspections)
    chained = (each for each in ledger.inspections.values() if each.id in needs.chained)
    others = chained_ids(connection, chained) - ledger.inspections.keys()
    _load_inspections(connection, ledger, inspections.id, others)
    needs.sites.update(each.site for each in ledger.inspections.values())
    _load_sites(connection, ledger, sites.id, needs.sites)
    _load_sites(connection, ledger, sites.reference_key, needs.reference_keys)
    _load_sites(connection, ledger, sites.place_key, needs.place_keys)
    while kept := {
        each.merged_into
        for each in ledger.sites.values()
        if each.merged_into and each.merged_into not in needs.sites
    }:
        needs.sites |= kept
        _load_sites(connection, ledger, sites.id, kept)
    changing = {
        site
        for site, change in needs.site_changes
        if site in ledger.sites and _reaches_inspections(ledger.sites[site], change)
    }
    _load_inspections(connection, ledger, inspections.site, changing)


def _reaches_inspections(site: Site, change: payloads.SitePayload | None) -> bool:
    return change is None or change.team != site.team or identity_differs(site, change.facts)


def _load_inspections(
    connection: Connection, ledger: BatchState, column: ColumnElement[Any], values: Collection[str]
) -> None:
    table = tables.inspections.c
    query = select(table.id, table.origin, table.spans, table.record)
    for key, origin, spans, record in rows_among(connection, query, column, values):
        ledger.inspections[key] = Inspection.model_validate_json(record)
        ledger.inspection_origins[key] = origin
        ledger.step_devices.update(step_devices_in(spans))


def _load_sites(
    connection: Connection, ledger: BatchState, column: ColumnElement[Any], values: Collection[str]
) -> None:
    table = tables.sites.c
    query = select(table.id, table.origin, table.record)
    for key, origin, record in rows_among(connection, query, column, values):
        ledger.sites[key] = Site.model_validate_json(record)
        ledger.site_origins[key] = origin


def _load_checklists(
    connection: Connection, office: Office, ledger: BatchState, needs: _Needs
) -> None:
    table = tables.checklists.c
    for row in connection.execute(select(*(table[name] for name in ChecklistVersionRow._fields))):
        ledger.versions[row.id] = ChecklistVersionRow(*row)
    revised = (ledger.inspections.get(each) for each in needs.revised)
    keys = (needs.checklists & ledger.versions.keys()) | {
        each.checklist for each in revised if each
    }
    if needs.lists_findings:
        keys |= {each.checklist for each in ledger.inspections.values()}
    ledger.checklists.update(parsed_checklists(connection, office, keys))


def read_offered(
    office: Office, sender: Person, acts: Sequence[ParsedOperation]
) -> dict[str, tuple[str, Checklist] | Refused]:
    """The definitions that these would publish. Read with no transaction open."""
    keys = {
        act.payload.checklist
        for act in acts
        if act.kind is OperationKind.PUBLISH_CHECKLIST
        and isinstance(act.payload, payloads.ChecklistVersionPayload)
    }
    if not keys or Role.ADMIN not in sender.roles:
        return {}
    with office.database.reading() as connection:
        uploaded = available_files(connection, sender, keys)
    offered: dict[str, tuple[str, Checklist] | Refused] = {}
    for key in uploaded:
        if office.files.size(key) is None:
            continue
        data = office.files.read(key)
        try:
            checklist = load_checklist(data)
        except Refused as refused:
            offered[key] = refused
        else:
            offered[key] = data.decode(), checklist
    return offered
