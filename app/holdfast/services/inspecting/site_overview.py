"""What an inspector wants to know of a site before going in."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, datetime

from holdfast.domain.content import Finding, Verdict
from holdfast.domain.records import PURPOSE_NAMES, Inspection, Phase, Site
from holdfast.domain.values import folded
from holdfast.services.directory import ChecklistHeading, Directory, read_directory
from holdfast.services.laptop import Laptop
from holdfast.services.sites import find_site, site_history


@dataclass(frozen=True)
class Visit:
    inspection: str
    #: Empty for an inspection that was imported from a register.
    checklist: str
    inspector: str
    purpose: str
    phase: Phase
    when: datetime | None
    due: date | None
    verdict: Verdict | None
    findings: int
    mine: bool


@dataclass(frozen=True)
class OpenFinding:
    inspection: str
    finding: Finding
    #: At how many visits the same thing was found.
    times: int


@dataclass(frozen=True)
class Overview:
    site: Site
    team: str
    #: Open inspections first, then the latest.
    visits: tuple[Visit, ...]
    open_findings: tuple[OpenFinding, ...]
    pulled_at: datetime | None
    #: The laptop's copy is too old for its history to be shown.
    withheld: bool
    #: The office gives inspections only to inspectors and supervisors.
    may_read: bool
    #: Empty unless this person may start an inspection here.
    checklists: tuple[ChecklistHeading, ...]
    #: The form of the person's own assignment here, or else of the last visit.
    usual_form: str | None
    purposes: tuple[str, ...]


def read_site(laptop: Laptop, site_id: str) -> Site:
    with laptop.read() as work:
        return find_site(work, site_id)


def read_overview(laptop: Laptop, site_id: str) -> Overview:
    history, directory = site_history(laptop, site_id), read_directory(laptop)
    site, me = history.site, directory.me
    records = sorted(history.inspections, key=lambda record: record.phase is not Phase.OPEN)
    may_start = me.reads_inspections and not (site.retired or site.merged_into)
    likely = (
        r for r in records if not r.imported and (r.phase is not Phase.OPEN or r.assignee == me.id)
    )
    forms = (directory.checklists.get(record.checklist) for record in likely)
    team = directory.teams.get(site.team)
    return Overview(
        site,
        team.name if team else "",
        tuple(_visit(record, directory) for record in records),
        _open_findings(records, directory),
        history.pulled_at,
        bool(history.withheld),
        directory.me.reads_inspections,
        tuple(directory.current_checklists()) if may_start else (),
        next((form.form_id for form in forms if form), None),
        (*PURPOSE_NAMES, *directory.settings.purposes),
    )


def _visit(record: Inspection, directory: Directory) -> Visit:
    checklist, content = directory.checklists.get(record.checklist), record.content
    return Visit(
        record.id,
        checklist.title if checklist and not record.imported else "",
        directory.name_of(record.assignee) if record.assignee else "",
        record.purpose,
        record.phase,
        content.time_in,
        record.due,
        content.verdict,
        len(content.findings),
        record.assignee == directory.me.id,
    )


def _open_findings(records: list[Inspection], directory: Directory) -> tuple[OpenFinding, ...]:
    """What the latest visit with each checklist left open. A later visit answers an earlier."""
    visits = [
        record
        for record in records
        if record.phase not in (Phase.OPEN, Phase.CANCELLED)
        and record.content.verdict is not Verdict.NOT_INSPECTED
    ]
    times = Counter(
        subject
        for visit in visits
        for subject in {_subject(each) for each in visit.content.findings if not each.corrected}
    )
    latest: dict[str, Inspection] = {}
    for visit in visits:
        form = directory.checklists.get(visit.checklist)
        # A register names no checklist, so any later visit answers one of its inspections.
        if not (visit.imported and latest):
            latest.setdefault(form.form_id if form and not visit.imported else "", visit)
    return tuple(
        OpenFinding(visit.id, finding, times[_subject(finding)])
        for visit in latest.values()
        for finding in visit.content.findings
        if finding.is_open
    )


def _subject(finding: Finding) -> str:
    return folded(finding.title or finding.citation or finding.text)
