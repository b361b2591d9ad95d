"""The part of the office that one batch touches, in memory. Rules read and change only this."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Final, NamedTuple

from holdfast.checklists.model import Checklist
from holdfast.domain.device_policy import DevicePolicy
from holdfast.domain.errors import Refused
from holdfast.domain.records import Evidence, Inspection, OfficeSettings, Person, Team
from holdfast.domain.sites import Site, SiteDetails
from holdfast.domain.visits import identity_differs, with_former_site
from holdfast.server.notices.batch_state import NoticeBatchState
from holdfast.server.storage.history import DecisionRow
from holdfast.server.storage.tables import match_key


class ChecklistVersionRow(NamedTuple):
    """A published checklist, less its definition."""

    id: str
    form_id: str
    version: str
    title: str
    sequence: int
    retired: bool = False


class FileReference(NamedTuple):
    sha256: str
    inspection: str
    evidence: str


def reference_key(facts: SiteDetails) -> str | None:
    return match_key(facts.reference) if facts.reference.strip() else None


def place_key(facts: SiteDetails) -> str:
    return match_key(facts.name, facts.address)


#: The origin of a site or inspection that was made again after a restore, by whoever needed it.
RESTORED: Final = "restored"


def origin_of(*facts: str) -> str:
    return hashlib.blake2b("\x00".join(facts).encode(), digest_size=16).hexdigest()


@dataclass
class BatchState:
    #: The person whose batch this is, and the device that sent it.
    sender: str
    device: str
    now: datetime
    #: The last position taken in the office's history.
    position: int
    #: The sender is a program's token, standing in as a person with no role.
    from_program: bool = False

    book: NoticeBatchState = field(default_factory=NoticeBatchState)
    decisions: dict[str, DecisionRow] = field(default_factory=dict)
    teams: dict[str, Team] = field(default_factory=dict)
    people: dict[str, Person] = field(default_factory=dict)
    sites: dict[str, Site] = field(default_factory=dict)
    inspections: dict[str, Inspection] = field(default_factory=dict)
    versions: dict[str, ChecklistVersionRow] = field(default_factory=dict)
    checklists: dict[str, Checklist] = field(default_factory=dict)
    site_origins: dict[str, str] = field(default_factory=dict)
    inspection_origins: dict[str, str] = field(default_factory=dict)
    #: By step id: the device that made and sent a revision, and so has its content.
    step_devices: dict[str, str] = field(default_factory=dict)
    #: Loaded only for a batch that may change them.
    stored_settings: OfficeSettings = field(default_factory=OfficeSettings)
    #: The files named by this batch that the sender may use as a logo.
    usable_logos: set[str] = field(default_factory=set)
    #: The definitions that the sender uploaded in order to publish them, or why one is unreadable.
    offered: dict[str, tuple[str, Checklist] | Refused] = field(default_factory=dict)

    # What there is to write. The dictionaries of None are ordered sets.
    new_decisions: list[DecisionRow] = field(default_factory=list)
    changed_teams: dict[str, None] = field(default_factory=dict)
    changed_people: dict[str, None] = field(default_factory=dict)
    changed_sites: dict[str, None] = field(default_factory=dict)
    changed_inspections: dict[str, None] = field(default_factory=dict)
    changed_versions: dict[str, None] = field(default_factory=dict)
    new_definitions: dict[str, str] = field(default_factory=dict)
    departures: dict[tuple[str, str, str], None] = field(default_factory=dict)
    mentions: dict[FileReference, None] = field(default_factory=dict)
    withdrawn: list[tuple[str, Evidence]] = field(default_factory=list)
    signed_out: set[str] = field(default_factory=set)
    settings: OfficeSettings | None = None
    device_policy: DevicePolicy | None = None

    _sites_by_key: dict[str | None, list[str]] | None = None

    @property
    def me(self) -> Person:
        return self.people[self.sender]

    def take_position(self) -> int:
        self.position += 1
        return self.position

    def put_decision(self, decided: DecisionRow) -> None:
        self.decisions[decided.id] = decided
        self.new_decisions.append(decided)

    def put_team(self, team: Team) -> None:
        self.teams[team.id] = team
        self.changed_teams[team.id] = None

    def put_person(self, person: Person) -> None:
        self.people[person.id] = person
        self.changed_people[person.id] = None

    def put_version(self, version: ChecklistVersionRow) -> None:
        self.versions[version.id] = version
        self.changed_versions[version.id] = None

    def publish(self, definition: str, checklist: Checklist) -> None:
        key = hashlib.sha256(definition.encode()).hexdigest()
        sequence = len(self.versions) + 1
        self.put_version(
            ChecklistVersionRow(
                key, checklist.form_id, checklist.version, checklist.title, sequence
            )
        )
        self.checklists[key] = checklist
        self.new_definitions[key] = definition

    def put_site(self, site: Site) -> None:
        before = self.sites.get(site.id)
        if before and before.team != site.team:
            self.departures[before.team, "site", site.id] = None
        self.sites[site.id] = site
        self.changed_sites[site.id] = None
        if self._sites_by_key is not None:
            _index(self._sites_by_key, site)

    def put_inspection(self, inspection: Inspection) -> None:
        before = self.inspections.get(inspection.id)
        if before and before.team != inspection.team:
            self.departures[before.team, "inspection", inspection.id] = None
        self.inspections[inspection.id] = inspection
        self.changed_inspections[inspection.id] = None

    def move_inspections(self, changes: Iterable[tuple[Site, Site]]) -> None:
        """For each site as it was and as it is now: its inspections follow, meaning the same."""
        by_site = {before.id: (before, after) for before, after in changes}
        for inspection in list(self.inspections.values()) if by_site else ():
            if inspection.site in by_site:
                before, after = by_site[inspection.site]
                moved = inspection.replace(site=after.id, team=after.team)
                if identity_differs(before, after):
                    moved = with_former_site(moved, before)
                if moved != inspection:
                    self.put_inspection(moved)

    def find_duplicate(self, team: str, facts: SiteDetails) -> Site | None:
        """A live site of the team with this reference, or this name and address."""
        if self._sites_by_key is None:
            self._sites_by_key = defaultdict(list)
            for site in self.sites.values():
                _index(self._sites_by_key, site)
        for key_of in (reference_key, place_key):
            key = key_of(facts)
            for site_id in self._sites_by_key[key] if key else ():
                site = self.sites[site_id]
                if site.team == team and not site.retired and key_of(site) == key:
                    return site
        return None


def _index(sites_by_key: dict[str | None, list[str]], site: Site) -> None:
    sites_by_key[reference_key(site)].append(site.id)
    sites_by_key[place_key(site)].append(site.id)
