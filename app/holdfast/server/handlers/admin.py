"""Decides operations about teams, people, checklists and the office's settings."""

from collections.abc import Iterable

from holdfast.domain.errors import Refused
from holdfast.domain.records import Person, Role, Team
from holdfast.domain.values import normalized
from holdfast.i18n import _
from holdfast.protocol import operations as payloads
from holdfast.server.batch.denial import invalid, known, missing
from holdfast.server.batch.state import BatchState


def save_team(ledger: BatchState, named: payloads.TeamPayload) -> None:
    team = Team(id=named.id, name=named.name.strip())
    _require_own_name(team, ledger.teams.values(), _("Another team already has this name."))
    if ledger.teams.get(team.id) != team:
        ledger.put_team(team)


def add_person(ledger: BatchState, new: payloads.NewPerson) -> None:
    person = Person(
        id=new.id,
        name=new.name.strip(),
        roles=tuple(dict.fromkeys(new.roles)),
        teams=_known_teams(ledger, new.teams),
    )
    if existing := ledger.people.get(person.id):
        if existing != person.replace(authority=existing.authority):
            raise invalid("id", _("Another person already has this id."))
        return
    _require_own_name(person, ledger.people.values(), _("Someone already has this name."))
    ledger.put_person(person)


def change_person(ledger: BatchState, change: payloads.PersonChange) -> None:
    person = known(ledger.people, change.id)
    changed = person.replace(
        roles=person.roles if change.roles is None else tuple(dict.fromkeys(change.roles)),
        teams=person.teams if change.teams is None else _known_teams(ledger, change.teams),
        disabled=person.disabled if change.disabled is None else change.disabled,
        authority=person.authority + 1,
    )
    everyone = {**ledger.people, changed.id: changed}.values()
    if not any(Role.ADMIN in each.roles and not each.disabled for each in everyone):
        message = _("This is the office's last administrator. Make someone else one first.")
        raise invalid("disabled" if changed.disabled else "roles", message)
    ledger.put_person(changed)
    if change.sign_out or changed.disabled:
        ledger.signed_out.add(changed.id)


def publish_checklist(ledger: BatchState, key: str) -> None:
    if published := ledger.versions.get(key):
        if published.retired:
            ledger.put_version(published._replace(retired=False))
        return
    offered = known(ledger.offered, key)
    if isinstance(offered, Refused):
        raise invalid("checklist", offered.message)
    definition, checklist = offered
    for each in ledger.versions.values():
        if (each.form_id, each.version) == (checklist.form_id, checklist.version):
            message = _("This version is already published with other content. Give it a new one.")
            raise invalid("version", message)
    ledger.publish(definition, checklist)


def retire_checklist(ledger: BatchState, key: str) -> None:
    version = known(ledger.versions, key)
    if not version.retired:
        ledger.put_version(version._replace(retired=True))


def configure(ledger: BatchState, configuration: payloads.SettingsPayload) -> None:
    logo = configuration.settings.logo
    if logo and logo not in ledger.usable_logos:
        raise missing(logo)
    before = ledger.settings or ledger.stored_settings
    ledger.settings = configuration.settings.replace(public=before.public)


def mark_public(ledger: BatchState, change: payloads.PublicChange) -> None:
    if change.checklists.keys() - {each.form_id for each in ledger.versions.values()}:
        raise invalid("checklists", _("The office has no such checklist."))
    if change.finding_text and not ledger.me.reads_inspections:
        message = _("Only an admin who may read inspections can make findings' text public.")
        raise invalid("finding_text", message)
    settings = ledger.settings or ledger.stored_settings
    before = settings.public
    marks = dict.fromkeys(before.checklists, True) | change.checklists
    after = before.replace(
        checklists=tuple(sorted(form_id for form_id, public in marks.items() if public)),
        finding_text=before.finding_text if change.finding_text is None else change.finding_text,
    )
    if after != before:
        ledger.settings = settings.replace(public=after)


def _known_teams(ledger: BatchState, teams: Iterable[str]) -> tuple[str, ...]:
    return tuple(known(ledger.teams, team).id for team in dict.fromkeys(teams))


def _require_own_name(record: Team | Person, others: Iterable[Team | Person], taken: str) -> None:
    name = normalized(record.name)
    if not name:
        raise invalid("name", _("Give a name."))
    if any(other.id != record.id and normalized(other.name) == name for other in others):
        raise invalid("name", taken)
