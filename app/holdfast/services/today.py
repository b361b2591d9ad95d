"""A person's day: what they are to inspect, and whether the laptop holds what that needs."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime
from itertools import islice

from holdfast.domain.errors import Refused
from holdfast.domain.operations import OperationKind, authority_lacking
from holdfast.domain.outbox_views import OutboxView
from holdfast.domain.records import COMPLAINT, Inspection, InspectionPhase
from holdfast.domain.route_order import route_metres
from holdfast.domain.sites import Site
from holdfast.domain.visit_scope import follow_up_purpose
from holdfast.domain.zone_conversion import in_time_zone
from holdfast.i18n import _, ngettext
from holdfast.protocol.operations import OpenInspectionPayload
from holdfast.reports.wording import distance, joined
from holdfast.services.complaints.reading import complaints_behind
from holdfast.services.delivery.outbox import views_in
from holdfast.services.directory import directory_of
from holdfast.services.inspecting import last_visit
from holdfast.services.inspecting.stop_sequence import current_order, keep_own_order
from holdfast.services.inspection_state import opening_of, replaced_inspections, standing_of
from holdfast.services.laptop import Laptop, SignedInAccount
from holdfast.services.sites import is_stale
from holdfast.services.unsent import UnsentItem, unsent_work
from holdfast.sync.operation_chain import payload_of
from holdfast.sync.unsent_site_corrections import as_corrected
from holdfast.vault.vault import UnitOfWork

#: Only this many of the latest unsent submissions are read for their follow-up dates.
_LATEST_UNSENT = 200
#: Of a backlog, only this many of the most pressing sites are put on the day's route.
_MOST_STOPS = 25


@dataclass(frozen=True)
class TodayTask:
    inspection: str
    title: str
    address: str
    purpose: str = ""
    due: date | None = None
    started: bool = False
    #: Who sent it back, and why.
    returned: tuple[str, str] | None = None
    #: ``inspection`` is the earlier visit, whose re-inspection is due and does not exist yet.
    follow_up: bool = False
    instructions: str = ""
    #: Of the complaint that it was assigned for.
    allegation: str = ""
    site: Site | None = None
    #: The number of its stop, if it is one of the day's visits.
    stop: int | None = None


@dataclass(frozen=True)
class TodayData:
    date: date
    #: Returned work first, then the day's visits in their order, then the soonest due.
    tasks: tuple[TodayTask, ...]
    pulled_at: datetime | None
    stale: bool
    #: How many of the tasks lack their site or checklist on this laptop.
    incomplete: int
    #: The office is new, and this person can give it its sites.
    needs_sites: bool
    #: The sites of the day's visits, in order.
    stops: tuple[Site, ...]
    #: The person chose that order.
    own_order: bool

    def route_words(self) -> str:
        """Such as "6 stops · 4.2 km in straight lines · 1 has no position"."""
        if not self.stops:
            return ""
        points = [site.point for site in self.stops]
        metres, unplaced = route_metres(points), points.count(None)
        length = _("{distance} in straight lines").format(distance=distance(metres))
        lacking = ngettext("{n} has no position", "{n} have no position", unplaced)
        return joined(
            ngettext("{n} stop", "{n} stops", len(points)).format(n=len(points)),
            length if metres else "",
            _("in your own order") if self.own_order else "",
            lacking.format(n=unplaced) if unplaced else "",
        )


@dataclass(frozen=True)
class PendingWorkCounts:
    account: SignedInAccount
    #: Tasks that are returned, overdue or due today.
    due: int
    views: dict[OutboxView, int]


def read_day(laptop: Laptop) -> TodayData:
    with laptop.read() as work:
        today = in_time_zone(laptop.true_time(work)).date()
        tasks, incomplete = _tasks(work, unsent_work(work), today)
        pulled_at = work.facts.sync_state().pulled_at
        may_import = not authority_lacking(OperationKind.IMPORT_SITES, work.facts.account().me)
        needs_sites = bool(pulled_at and may_import and not tasks and not work.sites.has_any())
        stale = is_stale(laptop, work)
    visits = _visits_of_the_day(tasks, today)
    sites = dict(islice({site.id: site for site in visits.values()}.items(), _MOST_STOPS))
    order = current_order(laptop, list(sites.values()), today)
    stops = tuple(sites[key] for key in order.stops if key in sites)
    numbers = {site.id: number for number, site in enumerate(stops, start=1)}
    for place, site in visits.items():
        tasks[place] = replace(tasks[place], stop=numbers.get(site.id))
    tasks.sort(key=lambda task: (not task.returned, not task.stop, task.stop or 0))
    own = order.by_hand and len(stops) > 1
    return TodayData(today, tuple(tasks), pulled_at, stale, incomplete, needs_sites, stops, own)


def _visits_of_the_day(tasks: list[TodayTask], today: date) -> dict[int, Site]:
    """By their places: those that are due or started and, if none is due, those with no date.

    Returned work is put right at a desk, so it is no visit.
    """
    visits = {place: task for place, task in enumerate(tasks) if not task.returned}
    any_due = any(task.due and task.due <= today for task in visits.values())
    return {
        place: task.site
        for place, task in visits.items()
        if task.site and (task.started or (task.due <= today if task.due else not any_due))
    }


def move_stop(laptop: Laptop, site_id: str, places: int | None) -> None:
    """Make it that many places later, or with None the first."""
    day = read_day(laptop)
    keys, stops = [site.id for site in day.stops], list(day.stops)
    if site_id in keys:
        now = keys.index(site_id)
        stops.insert(0 if places is None else max(0, now + places), stops.pop(now))
    if tuple(stops) != day.stops:
        keep_own_order(laptop, stops, day.date)


def summary(laptop: Laptop) -> PendingWorkCounts:
    with laptop.read() as work:
        today = in_time_zone(laptop.true_time(work)).date()
        unsent = unsent_work(work)
        tasks, _incomplete = _tasks(work, unsent, today)
        due = sum(bool(task.returned or (task.due and task.due <= today)) for task in tasks)
        return PendingWorkCounts(work.facts.account(), due, views_in(work, unsent))


def is_being_written(laptop: Laptop, inspection_id: str) -> bool:
    """Opening it should lead to its form, and not to its record."""
    with laptop.read() as work:
        standing = standing_of(work, inspection_id)
        mine = standing.basis.assignee == work.facts.account().me.id
        return bool(standing.draft) or (mine and standing.basis.phase is InspectionPhase.OPEN)


def site_of(laptop: Laptop, inspection_id: str) -> str:
    with laptop.read() as work:
        return standing_of(work, inspection_id).basis.site


def _tasks(
    work: UnitOfWork, unsent: dict[str, UnsentItem], today: date
) -> tuple[list[TodayTask], int]:
    directory = directory_of(work)
    handed_in = {item for item, each in unsent.items() if any(e.is_submission for e in each.live)}
    live = (entry for each in unsent.values() for entry in each.live)
    handed_in |= replaced_inspections(work, live) - work.drafts.headings().keys()
    records = work.inspections.assigned_to(directory.me.id, but=handed_in)
    cached = work.sites.by_ids(record.site for record in records)
    sites = {site.id: site for site in as_corrected(work, cached.values())}
    drafts = {item: each.draft for item, each in unsent.items() if each.draft}
    tasks, incomplete = [], 0
    for record in records:
        site, checklist = sites.get(record.site), directory.checklists.get(record.checklist)
        if site is None or checklist is None:
            incomplete += 1
            continue
        if record.is_unstarted:
            checklist = directory.current_version(checklist.id) or checklist
        head = record.head
        returned = (directory.name_of(head.author), head.reason)
        tasks.append(
            TodayTask(
                record.id,
                f"{site.name} – {checklist.title}",
                site.address,
                record.purpose,
                record.due,
                started=drafts.pop(record.id, None) is not None and _is_begun(work, record.id),
                instructions=record.instructions,
                allegation=_allegation(work, record),
                returned=returned if head.kind == OperationKind.RETURN else None,
                site=site,
            )
        )
    for item in (each for each in drafts if each not in handed_in):
        standing = standing_of(work, item)
        basis, opening = standing.basis, opening_of(work, standing)
        tasks.append(
            TodayTask(
                item,
                basis.title,
                basis.site_address,
                basis.purpose,
                basis.due,
                _is_begun(work, item),
                instructions=opening.instructions if opening else "",
                site=last_visit.site_of(work, standing),
            )
        )
    tasks += _follow_ups(work, unsent, directory.me.id, today)
    tasks.sort(key=lambda task: (not task.returned, task.due or date.max, not task.started))
    return tasks, incomplete


def _allegation(work: UnitOfWork, record: Inspection) -> str:
    if record.purpose != COMPLAINT:
        return ""
    return next((c.text for c in complaints_behind(work, record.id, record.site, COMPLAINT)), "")


def _is_begun(work: UnitOfWork, inspection_id: str) -> bool:
    """False for the draft of a later attempt or re-inspection that is only planned."""
    standing = standing_of(work, inspection_id)
    opening = opening_of(work, standing)
    return bool(standing.content.time_in) or not (opening and opening.follows)


def _follow_ups(
    work: UnitOfWork, unsent: dict[str, UnsentItem], me: str, today: date
) -> list[TodayTask]:
    """Follow-up dates that the person set and that have come, with no re-inspection begun."""
    live = sorted((e for each in unsent.values() for e in each.live), key=lambda e: e.seq)
    submissions = {e.item: e.seq for e in live if e.is_submission}
    latest = {seq: item for item, seq in list(submissions.items())[-_LATEST_UNSENT:]}
    due = {
        i: day for i, day in work.follow_ups.delivered(me, today).items() if i not in submissions
    }
    due |= {latest[seq]: day for seq, day in work.follow_ups.queued(latest, today).items()}
    if not due:
        return []
    openings = (payload_of(work, each) for each in live if each.kind is OperationKind.OPEN)
    begun = {each.follows for each in openings if isinstance(each, OpenInspectionPayload)}
    tasks = []
    for item in (each for each in due if each not in begun):
        # Part-way through a pull, an inspection can be here before its site.
        with suppress(Refused):
            standing = standing_of(work, item)
            basis, retired = standing.basis, standing.site and standing.site.retired
            if basis.phase is not InspectionPhase.OPEN and not retired:
                title, address = basis.title, basis.site_address
                purpose = follow_up_purpose(basis.purpose, basis.content)
                tasks.append(
                    TodayTask(
                        item,
                        title,
                        address,
                        purpose,
                        due[item],
                        follow_up=True,
                        site=last_visit.site_of(work, standing),
                    )
                )
    return tasks
