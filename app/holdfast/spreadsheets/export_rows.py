"""The office's records as rows. Office-only notes are in none of them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from holdfast.checklists.model import Checklist
from holdfast.checklists.rules import score_of
from holdfast.domain.content import Content
from holdfast.domain.records import Inspection, Site
from holdfast.spreadsheets.matching import survivor
from holdfast.spreadsheets.past import RESULT, SCORE
from holdfast.spreadsheets.violations import BETWEEN_VIOLATIONS, description
from holdfast.spreadsheets.writers import Cell, Sheet


@dataclass(frozen=True)
class Names:
    """What the ids of people, teams and checklists stand for, and what the office is called."""

    people: Mapping[str, str] = field(default_factory=dict)
    teams: Mapping[str, str] = field(default_factory=dict)
    checklists: Mapping[str, Checklist] = field(default_factory=dict)
    office: str = ""
    website: str = ""
    email: str = ""


class Entry(NamedTuple):
    inspection: Inspection
    content: Content
    site: Site
    #: None until something has been written.
    day: date | None


class Register:
    def __init__(self, sites: Iterable[Site], inspections: Iterable[Inspection]) -> None:
        self._by_id = {site.id: site for site in sites}
        self.entries = [self._entry(inspection) for inspection in inspections]
        self.sites = [site for site in self._by_id.values() if self._kept(site) is site]

    def _entry(self, inspection: Inspection) -> Entry:
        content, revisions = inspection.content, inspection.revisions
        moment = content.time_in or (revisions[0].captured_at if revisions else None)
        site = self._by_id.get(inspection.site)
        if site is None:
            site = Site(id=inspection.site, team=inspection.team, name=inspection.site)
            self._by_id[site.id] = site
        return Entry(inspection, content, self._kept(site), moment.date() if moment else None)

    def _kept(self, site: Site) -> Site:
        return survivor(site, self._by_id)


_VISIT = ("Inspection ID", "Reference", "Name", "Address", "Inspection date")


def _visit(entry: Entry) -> list[Cell]:
    site = entry.site
    return [entry.inspection.id, site.reference, site.name, site.address, entry.day]


def score(entry: Entry, names: Names) -> Cell:
    if entry.inspection.imported:
        return entry.content.answers.get(SCORE, "")
    return score_of(names.checklists[entry.inspection.checklist], entry.content)


def inspections_sheet(register: Register, names: Names, *, packed: bool) -> Sheet:
    """``packed`` puts each inspection's findings in one cell, for a file with no other sheet."""
    header = [
        *_VISIT, "Purpose", "Verdict", "Reason not inspected", "Notes", "Phase", "Inspector",
        "Team", "Checklist", "Due", "Follow-up", "Finding count", "Open findings", "Score",
        "Published result", "Imported",
    ]  # fmt: skip

    def rows() -> Iterator[list[Cell]]:
        for entry in register.entries:
            inspection, content = entry.inspection, entry.content
            published = content.answers if inspection.imported else {}
            row = [
                *_visit(entry),
                inspection.purpose,
                content.verdict,
                content.reason,
                content.notes,
                inspection.phase,
                names.people.get(inspection.assignee or "", ""),
                names.teams.get(inspection.team, ""),
                names.checklists[inspection.checklist].title,
                inspection.due,
                content.follow_up,
                len(content.findings),
                sum(finding.is_open for finding in content.findings),
                score(entry, names),
                published.get(RESULT, ""),
                _yes_no(inspection.imported),
            ]
            yield [*row, _packed(content)] if packed else row

    return Sheet("Inspections", [*header, "Findings"] if packed else header, rows())


def _packed(content: Content) -> str:
    return BETWEEN_VIOLATIONS.join(
        f"{each.citation}. {description(each)}" if each.citation else description(each)
        for each in content.findings
    )


def findings_sheet(register: Register) -> Sheet:
    header = [
        *_VISIT,
        "Citation",
        "Finding",
        "Finding notes",
        "Severity",
        "Correct by",
        "Corrected",
    ]
    rows = (
        [
            *_visit(entry),
            *(each.citation, each.title, each.text, each.severity, each.correct_by),
            _yes_no(not each.is_open),
        ]
        for entry in register.entries
        for each in entry.content.findings
    )
    return Sheet("Findings", header, rows)


def answers_sheet(register: Register) -> Sheet:
    rows = (
        [entry.inspection.id, question, answer]
        for entry in register.entries
        if not entry.inspection.imported
        for question, answer in entry.content.answers.items()
    )
    return Sheet("Answers", ["Inspection ID", "Question", "Answer"], rows)


def sites_sheet(register: Register, names: Names) -> Sheet:
    further = sorted({title for site in register.sites for title in site.extra})
    header = [
        "Reference", "Name", "Address", "Kind", "Risk", "Latitude", "Longitude", "Contact", "Team",
        "Retired", *further,
    ]  # fmt: skip
    rows = (
        [
            *(site.reference, site.name, site.address, site.kind, site.risk),
            *(site.latitude, site.longitude, site.contact, names.teams.get(site.team, "")),
            "yes" if site.retired else "",
            *(site.extra.get(title, "") for title in further),
        ]
        for site in register.sites
    )
    return Sheet("Sites", header, rows)


def _yes_no(value: bool) -> str:
    return "yes" if value else "no"
