"""Who can be given work at some sites, so that nobody is offered whom the office would refuse."""

from collections.abc import Collection
from dataclasses import dataclass

from holdfast.domain.base_types import normalized
from holdfast.domain.operations import OperationKind, authority_lacking
from holdfast.domain.records import Person
from holdfast.services.laptop import Laptop
from holdfast.services.sites import find_site
from holdfast.vault.vault import UnitOfWork


@dataclass(frozen=True)
class EligibleAssignees:
    #: Those who inspect in every one of the teams, by name.
    people: list[Person]
    #: The names of the sites' teams.
    teams: list[str]
    #: Each inspection's own inspector could be given its re-inspection.
    same_inspector: bool = False


def for_sites(laptop: Laptop, site_ids: Collection[str]) -> EligibleAssignees:
    """With no site, everyone who inspects in any of the person's teams."""
    with laptop.read() as work:
        known = work.sites.by_ids(site_ids)
        teams = {(known.get(key) or find_site(work, key)).team for key in site_ids}
        return _among(work, teams)


def for_inspections(laptop: Laptop, inspection_ids: Collection[str]) -> EligibleAssignees:
    with laptop.read() as work:
        records, people = work.inspections.by_ids(inspection_ids).values(), work.directory.people()
        inspectors = [(people.get(each.assignee or ""), each.team) for each in records]
        same = all(person and _inspects(person, team) for person, team in inspectors)
        return _among(work, {each.team for each in records}, same_inspector=same)


def _among(work: UnitOfWork, teams: set[str], *, same_inspector: bool = False) -> EligibleAssignees:
    own = work.facts.account().me.teams
    able = (
        person
        for person in work.directory.people().values()
        if any(_inspects(person, team) for team in own) and teams <= set(person.teams)
    )
    names = sorted(team.name for team in work.directory.teams().values() if team.id in teams)
    return EligibleAssignees(
        sorted(able, key=lambda each: normalized(each.name)), names, same_inspector
    )


def _inspects(person: Person, team: str) -> bool:
    return not authority_lacking(OperationKind.SUBMIT, person, team, assignee=person.id)
