"""Turns sites, their inspections and complaints into the rows of one period."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta, tzinfo
from itertools import zip_longest
from typing import NamedTuple

from holdfast.domain.base_types import normalized
from holdfast.domain.complaints import Complaint
from holdfast.domain.content import Finding, VisitInspector
from holdfast.domain.figures.periods import ReportingPeriod
from holdfast.domain.figures.rows import (
    CountedComplaint,
    CountedFinding,
    CountedSite,
    CountedVisit,
    FigureRows,
    RoutineDeadline,
)
from holdfast.domain.finding_history import FindingHistory, FindingWithFollowUp
from holdfast.domain.records import ROUTINE, Inspection, InspectionPhase
from holdfast.domain.site_flags import QUESTION_MARK, rule_keys, violations_in, visit_began
from holdfast.domain.sites import Site
from holdfast.domain.visit_attribution import named_site, visitor_of
from holdfast.domain.wrong_clock import visit_day
from holdfast.domain.zone_conversion import in_time_zone

_UNSIGNED = (InspectionPhase.OPEN, InspectionPhase.CANCELLED)


class _VisitWithFindings(NamedTuple):
    row: CountedVisit
    violations: list[FindingWithFollowUp]


@dataclass
class FigureRowCollector:
    """Fills ``rows`` from each site with its inspections, and from each complaint."""

    #: It must not run past today: a visit that is not yet due is neither on time nor late.
    period: ReportingPeriod
    zone: tzinfo | None
    #: Days between routine visits, by folded risk.
    intervals: Mapping[str, int]
    #: Each checklist version's form id.
    forms: Mapping[str, str]
    #: A rule's latest wording, by each earlier one in lower case.
    latest_wordings: Mapping[str, str]
    name_of: Callable[[str], str]
    rows: FigureRows = field(default_factory=FigureRows)
    _risks: dict[str, str] = field(default_factory=dict)
    #: One object for all of a person's visits, which in a city saves 10 MB.
    _inspectors: dict[VisitInspector, VisitInspector] = field(default_factory=dict)
    _wordings: dict[str, str] = field(default_factory=dict)
    _rule_sets: dict[tuple[str, ...], frozenset[str]] = field(default_factory=dict)

    def add_site(self, site: Site, inspections: Sequence[Inspection]) -> None:
        """``inspections`` must hold whole chains, and the routine visits before the period."""
        place, history = self._counted(site), FindingHistory(inspections)
        signed = sorted((e for e in inspections if e.phase not in _UNSIGNED), key=visit_began)
        visits = [self._visit(place, each, history) for each in signed]
        visits.sort(key=lambda each: each.row.day)
        days = {each.row.id: each.row.day for each in visits}
        routine = [each for each in visits if each.row.is_routine_inspection]
        for visit in (each for each in visits if each.row.day in self.period):
            self.rows.visits.append(visit.row)
            self.rows.findings += self._findings(visit, _previous(visit.row, routine), days)

        made = list({each.row.day: each.row for each in routine}.values())
        interval = self.intervals.get(normalized(site.risk))
        owed = [
            *(self._by_interval(place, made, interval) if interval else ()),
            *_by_assignment(place, inspections, days, made, first_only=bool(interval)),
        ]
        # Nothing records when a site was retired, so it is owed nothing after its last visit.
        self.rows.deadlines += (
            each for each in owed if each.due in self.period and (each.made or not site.retired)
        )
        if interval and not site.retired:
            last = max((each.day for each in made if each.day <= self.period.until), default=None)
            if last is None:
                self.rows.never_visited += 1
            elif (self.period.until - last).days > interval:
                self.rows.overdue_at_end += 1

    def add_complaint(self, complaint: Complaint, site: Site | None) -> None:
        received, ended = in_time_zone(complaint.received_at, self.zone).date(), complaint.ended_at
        if received in self.period:
            row = CountedComplaint(
                complaint.id,
                self._counted(site) if site else None,
                complaint.priority,
                received,
                complaint.due,
                max(received, in_time_zone(ended, self.zone).date()) if ended else None,
                complaint.outcome,
            )
            self.rows.complaints.append(row)

    def _counted(self, site: Site) -> CountedSite:
        risk = self._risks.setdefault(normalized(site.risk), site.risk.strip())
        return CountedSite(site.id, site.name, site.reference, risk, site.district)

    def _visit(
        self, site: CountedSite, record: Inspection, history: FindingHistory
    ) -> _VisitWithFindings:
        content, violations = record.content, violations_in(history.states(record.id))
        seen = named_site(content, record)
        visitor = visitor_of(content, record, record.assignee, self.name_of)
        row = CountedVisit(
            record.id,
            site._replace(name=seen.name) if seen else site,
            visit_day(content.time_in or record.steps[0].captured_at, self.zone),
            record.purpose,
            content.verdict,
            self.forms.get(record.checklist, record.checklist),
            visitor and self._inspectors.setdefault(visitor, visitor),
            record.imported,
            record.phase is InspectionPhase.SUBMITTED,
            len(violations),
        )
        return _VisitWithFindings(row, violations)

    def _findings(
        self, visit: _VisitWithFindings, before: _VisitWithFindings | None, days: Mapping[str, date]
    ) -> Iterator[CountedFinding]:
        row, broken = visit.row, frozenset[str]()
        if before:
            broken = broken.union(*(self._rules(e.finding, before.row) for e in before.violations))
        for state in visit.violations:
            finding, correction = state.finding, state.correction
            corrected = None
            if correction:
                day = None if correction.by_proof else days.get(correction.inspection)
                corrected = max(row.day, day or correction.day)
            elif state.is_corrected:
                corrected = row.day
            written = (finding.headline or finding.text)[:200]
            wording = self.latest_wordings.get(written.casefold(), written)
            yield CountedFinding(
                row,
                self._wordings.setdefault(wording.casefold(), wording),
                finding.severity,
                self._rules(finding, row),
                state.is_corrected and not correction,
                corrected,
                before.row.day if before else None,
                broken,
            )

    def _rules(self, finding: Finding, visit: CountedVisit) -> frozenset[str]:
        """A question is one rule only within its form. A city's findings share a few hundred."""
        key = (visit.form, finding.question, finding.citation, finding.headline or finding.text)
        if key not in self._rule_sets:
            self._rule_sets[key] = frozenset(
                visit.form + each if each.startswith(QUESTION_MARK) else each
                for each in rule_keys(finding)
            )
        return self._rule_sets[key]

    def _by_interval(
        self, site: CountedSite, made: Sequence[CountedVisit], interval: int
    ) -> Iterator[RoutineDeadline]:
        """A missed visit falls due again, or a neglected site would drop out of later periods."""
        for last, following in zip_longest(made, made[1:]):
            passed = (self.period.until - last.day).days
            day, inspection = (following.day, following.id) if following else (None, None)
            for days in range(interval, passed + 1, interval):
                due = last.day + timedelta(days=days)
                if days > interval and day and day <= due:
                    break
                yield RoutineDeadline(site, due, last.day, interval, day, inspection)


def _previous(
    visit: CountedVisit, routine: Sequence[_VisitWithFindings]
) -> _VisitWithFindings | None:
    """The routine visit before a routine visit, with the same checklist or imported."""
    if not visit.is_routine_inspection:
        return None
    earlier = (each for each in reversed(routine) if each.row.day < visit.day)
    return next(
        (e for e in earlier if e.row.form == visit.form or e.row.imported or visit.imported), None
    )


def _by_assignment(
    site: CountedSite,
    inspections: Sequence[Inspection],
    days: Mapping[str, date],
    made: Sequence[CountedVisit],
    *,
    first_only: bool,
) -> Iterator[RoutineDeadline]:
    """Where no interval gives a deadline, the due date of a routine assignment does."""
    for each in inspections:
        counts = each.purpose == ROUTINE and each.phase is not InspectionPhase.CANCELLED
        if not (counts and each.due) or each.follows:
            continue
        # After a locked door, the visit is made at the next attempt that gets in.
        tried = days.get(each.id)
        visit = next((later for later in made if tried and later.day >= tried), None)
        day = visit.day if visit else None
        if not (first_only and made and made[0].day < (day or each.due)):
            yield RoutineDeadline(site, each.due, None, None, day, visit.id if visit else each.id)
