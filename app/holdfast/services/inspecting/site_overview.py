"""What an inspector wants to know of a site before going in."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime

from holdfast.domain.base_types import normalized
from holdfast.domain.content import VERDICT_NAMES, Finding, Severity, Verdict
from holdfast.domain.enforcement_settings import SiteFlagRule
from holdfast.domain.finding_closures import FindingClosure
from holdfast.domain.finding_history import FindingHistory, FindingWithFollowUp
from holdfast.domain.operations import RULES
from holdfast.domain.records import PURPOSE_NAMES, Inspection, InspectionPhase
from holdfast.domain.site_corrections import may_correct
from holdfast.domain.site_flags import gravity, rule_keys, visit_began
from holdfast.domain.site_licences import licence_warning
from holdfast.domain.sites import Site
from holdfast.domain.visit_attribution import (
    inspection_number,
    site_as_seen,
    visitor_of,
)
from holdfast.i18n import _, ngettext
from holdfast.services.directory import (
    ChecklistSummary,
    OfficeDirectory,
    directory_of,
)
from holdfast.services.inspecting.visit_summary import finding_history
from holdfast.services.laptop import Laptop
from holdfast.services.sites import find_site, is_stale
from holdfast.vault.cases import FlagGroundsRow

_SUBMISSIONS = [kind for kind, rule in RULES.items() if rule.held_if_refused]


@dataclass(frozen=True)
class SiteVisit:
    inspection: str
    number: str
    #: What the site was called at the time, if that is not its name today.
    former_name: str
    #: Empty for an inspection that was imported from a register.
    checklist: str
    inspector: str
    purpose: str
    phase: InspectionPhase
    when: datetime | None
    due: date | None
    verdict: Verdict | None
    #: Those that it was the first to record, and those carried over from an earlier visit.
    findings: int
    carried: int
    mine: bool
    began: datetime
    #: A signed version of it waits to be settled.
    in_conflict: bool


@dataclass(frozen=True)
class OpenFinding:
    inspection: str
    state: FindingWithFollowUp
    former_name: str
    #: At how many visits the same thing was found anew.
    times: int


@dataclass(frozen=True)
class SiteOverview:
    site: Site
    licence_warning: str
    team: str
    #: The open ones, then those that say how things stand. For the rest, see ``read_visits``.
    visits: tuple[SiteVisit, ...]
    open_findings: tuple[OpenFinding, ...]
    pulled_at: datetime | None
    #: The laptop's copy is too old for its history to be shown.
    withheld: bool
    #: The office gives inspections only to inspectors and supervisors.
    may_read: bool
    #: Empty unless this person may start an inspection here.
    checklists: tuple[ChecklistSummary, ...]
    #: The form of the person's own assignment here, or else of the last visit.
    usual_form: str | None
    purposes: tuple[str, ...]
    #: This person's corrections to it need no supervisor.
    may_correct: bool
    #: A visit that this person signed here is still in the outbox.
    has_unsent_visit: bool
    directory: OfficeDirectory


@dataclass(frozen=True)
class SiteLastResult:
    """How the last visit that took place ended, if there was one, and what is still open."""

    verdict: Verdict | None
    visited: date | None
    open_findings: tuple[Finding, ...]

    def verdict_words(self, write: Callable[[date], str]) -> str:
        if self.verdict is None:
            return _("No earlier result")
        day = write(self.visited) if self.visited else ""
        result = ", ".join(filter(None, (_(VERDICT_NAMES[self.verdict]), day)))
        return _("Last: {result}").format(result=result)

    def findings_words(self) -> str:
        count = len(self.open_findings)
        return ngettext("{n} open finding", "{n} open findings", count).format(n=count)


def read_last_results(laptop: Laptop, sites: Sequence[Site]) -> dict[str, SiteLastResult]:
    """By site. Empty while the laptop's copy is too old for its history to be shown."""
    results = {}
    with laptop.read() as work:
        if is_stale(laptop, work):
            return {}
        current, directory = work.inspections.current_at(s.id for s in sites), directory_of(work)
        history = finding_history(laptop, work, current)
    for site in sites:
        records = [each for each in current if each.site == site.id]
        last = next((each.content for each in _made(records) if each.content.verdict), None)
        results[site.id] = SiteLastResult(
            last.verdict if last else None,
            last.time_in.date() if last and last.time_in else None,
            tuple(each.state.finding for each in _open_findings(records, site, history, directory)),
        )
    return results


def read_site(laptop: Laptop, site_id: str) -> Site:
    with laptop.read() as work:
        return find_site(work, site_id)


def read_overview(laptop: Laptop, site_id: str) -> SiteOverview:
    with laptop.read() as work:
        site, directory = find_site(work, site_id), directory_of(work)
        withheld, pulled_at = is_stale(laptop, work), work.facts.sync_state().pulled_at
        found = (*work.inspections.latest_at(site.id, 0), *work.inspections.current_at([site.id]))
        records = [] if withheld else list({each.id: each for each in found}.values())
        findings = finding_history(laptop, work, records)
        any_repeat = SiteFlagRule(times=2, severity=max(Severity, key=gravity), failures=0)
        repeats = work.flags.grounds(any_repeat, datetime(1000, 1, 1, tzinfo=UTC), site.id)
        has_unsent_visit = work.outbox.has_live(_SUBMISSIONS, site.id)
    me = directory.me
    may_start = me.reads_inspections and not (site.retired or site.merged_into)
    likely = (
        r
        for r in records
        if not r.imported and (r.phase is not InspectionPhase.OPEN or r.assignee == me.id)
    )
    forms = (directory.checklists.get(record.checklist) for record in likely)
    team = directory.teams.get(site.team)
    return SiteOverview(
        site,
        licence_warning(site, laptop.clock.now().date()),
        team.name if team else "",
        tuple(_visit(record, site, findings, directory) for record in records),
        _open_findings(records, site, findings, directory, repeats),
        pulled_at,
        withheld,
        directory.me.reads_inspections,
        tuple(directory.current_checklists()) if may_start else (),
        next((form.form_id for form in forms if form), None),
        (*PURPOSE_NAMES, *directory.settings.purposes),
        may_correct(me, site),
        has_unsent_visit,
        directory,
    )


def read_visits(laptop: Laptop, overview: SiteOverview, most: int) -> list[SiteVisit]:
    """The site's open visits, then so many of the others, the latest first."""
    with laptop.read() as work:
        records = work.inspections.latest_at(overview.site.id, most)
        history = finding_history(laptop, work, work.inspections.chains(e.id for e in records))
    return [_visit(each, overview.site, history, overview.directory) for each in records]


def read_closures(laptop: Laptop, site_id: str) -> list[tuple[str, FindingClosure]]:
    """Each with its inspection's id."""
    with laptop.read() as work:
        records = work.inspections.with_closures(site_id)
    return [(record.id, each) for record in records for each in record.closures]


def _visit(
    record: Inspection, site: Site, history: FindingHistory, directory: OfficeDirectory
) -> SiteVisit:
    checklist, content = directory.checklists.get(record.checklist), record.content
    visitor = visitor_of(content, record, record.assignee, directory.name_of)
    inspector = visitor.name if visitor else ""
    if record.phase is InspectionPhase.OPEN and record.assignee:
        inspector = directory.name_of(record.assignee)
    standing = [each for each in history.states(record.id) if not each.is_withdrawn]
    carried = sum(each.is_copy for each in standing)
    return SiteVisit(
        record.id,
        inspection_number(record.id),
        _former_name(record, site),
        checklist.title if checklist and not record.imported else "",
        inspector,
        record.purpose,
        record.phase,
        content.time_in,
        record.due,
        content.verdict,
        len(standing) - carried,
        carried,
        record.assignee == directory.me.id,
        visit_began(record),
        bool(record.open_conflicts),
    )


def _former_name(record: Inspection, site: Site) -> str:
    name = site_as_seen(record.content, record, site).name
    return "" if normalized(name) == normalized(site.name) else name


def _made(records: list[Inspection]) -> list[Inspection]:
    """The visits that took place."""
    return [
        record
        for record in records
        if record.phase not in (InspectionPhase.OPEN, InspectionPhase.CANCELLED)
        and record.content.verdict is not Verdict.NOT_INSPECTED
    ]


def _open_findings(
    records: list[Inspection],
    site: Site,
    history: FindingHistory,
    directory: OfficeDirectory,
    repeats: Sequence[FlagGroundsRow] = (),
) -> tuple[OpenFinding, ...]:
    """Each open violation once, as it was last written.

    They are those of the inspections that are not closed, and of the latest visit with each
    checklist: a later visit answers a closed one.
    """
    visits = _made(records)
    states = {visit.id: history.states(visit.id) for visit in visits}
    latest: dict[str, Inspection] = {}
    for visit in visits:
        form = directory.checklists.get(visit.checklist)
        # A register names no checklist, so any later visit answers one of its inspections.
        if not (visit.imported and latest):
            latest.setdefault(form.form_id if form and not visit.imported else "", visit)
    current = (
        *latest.values(),
        *(each for each in visits if each.phase is not InspectionPhase.CLOSED),
    )
    wanted = {each.violation for visit in current for each in states[visit.id]}
    found: dict[tuple[str, str], OpenFinding] = {}
    for visit in visits:
        for each in states[visit.id]:
            if each.is_open and each.violation in wanted and each.violation not in found:
                name, count = _former_name(visit, site), _times_found(each, repeats)
                found[each.violation] = OpenFinding(visit.id, each, name, count)
    return tuple(found.values())


def _times_found(state: FindingWithFollowUp, repeats: Sequence[FlagGroundsRow]) -> int:
    """Counted as a flag counts it."""
    keys, first = rule_keys(state.finding), state.violation[0]
    return max((len(r.visits) for r in repeats if r.rule in keys and first in r.visits), default=1)
