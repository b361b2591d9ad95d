"""The sites that a plan can be made of: those that are due, by risk, district and date."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache
from typing import Final

from holdfast.domain.base_types import normalized
from holdfast.domain.planning.planner import PlanProgress, no_progress, risk_ranks
from holdfast.domain.planning.proposal import VisitToPlan
from holdfast.domain.sites import point_at
from holdfast.i18n import _
from holdfast.maps.clustering import PinIndex
from holdfast.maps.pins import MapPin, MapPinStatus, pin_at
from holdfast.services.laptop import Laptop
from holdfast.services.sites import values_in_use
from holdfast.services.supervising.queues import desk_directory, routine_intervals
from holdfast.vault.desk_queues import DueSite
from holdfast.vault.vault import UnitOfWork

_READ_AT_A_TIME: Final = 5000


@dataclass(frozen=True)
class DueSiteFilter:
    """Whatever is empty lets everything through."""

    due_by: date
    risks: Collection[str] = ()
    districts: Collection[str] = ()
    team: str = ""
    search: str = ""


@dataclass(frozen=True)
class DueSiteListing:
    #: The longest overdue first, then those never visited.
    sites: list[VisitToPlan]
    #: Those of all that are due, whichever of them the filter names. The highest risk is first.
    risks: list[str]
    districts: list[str]


@dataclass(frozen=True)
class DueSiteTotals:
    due: int
    late: int
    never_visited: int
    #: To filter by: those that sites have. The highest risk is first.
    risks: list[str]
    districts: list[str]


def page_of_due_sites(
    laptop: Laptop, wanted: DueSiteFilter, offset: int, limit: int | None
) -> list[VisitToPlan]:
    """Part of ``read_due_sites``, without reading the rest. It takes one district at most."""
    with laptop.read() as work, work.interruptible():
        intervals, chosen, teams, district = _narrowed(work, wanted)
        due = work.queues.coming_due(
            chosen, teams, wanted.search, wanted.due_by, offset, limit, district
        )
        return list(_to_plan(work, due, intervals))


def count_due_sites(laptop: Laptop, wanted: DueSiteFilter, today: date) -> DueSiteTotals:
    """Of all that ``page_of_due_sites`` gives."""
    with laptop.read() as work, work.interruptible():
        intervals, chosen, teams, district = _narrowed(work, wanted)
        visited, late, never = work.queues.count_coming_due(
            chosen, teams, wanted.search, wanted.due_by, district, today
        )
    in_use = values_in_use(laptop)
    spelled = {normalized(risk): risk for risk in in_use["risk"]}
    risks = [spelled[risk] for risk in risk_ranks(intervals) if risk in spelled]
    return DueSiteTotals(visited + never, late, never, risks, in_use["district"])


def _narrowed(
    work: UnitOfWork, wanted: DueSiteFilter
) -> tuple[dict[str, int], dict[str, int], list[str], str]:
    """All the intervals, and then those, the teams and the district that are wanted."""
    directory = desk_directory(work)
    intervals, risks = routine_intervals(directory), set(map(normalized, wanted.risks))
    chosen = {risk: days for risk, days in intervals.items() if not risks or risk in risks}
    teams = [team for team in directory.me.teams if wanted.team in ("", team)]
    (district,) = map(normalized, wanted.districts or [""])
    return intervals, chosen, teams, district


def read_due_sites(
    laptop: Laptop, wanted: DueSiteFilter, progress: PlanProgress = no_progress
) -> DueSiteListing:
    found: list[VisitToPlan] = []
    with laptop.read() as work:
        directory = desk_directory(work)
        intervals = routine_intervals(directory)
        teams = [team for team in directory.me.teams if wanted.team in ("", team)]
        progress(0, 0, _("Finding the sites that are due…"))
        due = work.queues.coming_due(intervals, teams, wanted.search, wanted.due_by, 0, None)
        for start in range(0, len(due), _READ_AT_A_TIME):
            progress(start, len(due), _("Finding the sites that are due…"))
            found += _to_plan(work, due[start : start + _READ_AT_A_TIME], intervals)
    fold = cache(normalized)
    risks, districts = set(map(fold, wanted.risks)), set(map(fold, wanted.districts))
    matching = (each for each in found if not risks or fold(each.risk) in risks)
    names = {fold(each.district): each.district for each in found if each.district}
    return DueSiteListing(
        [each for each in matching if not districts or fold(each.district) in districts],
        [risk for _rank, risk in sorted({each.rank: each.risk for each in found}.items())],
        # So that district 2 comes before district 10.
        sorted(names.values(), key=lambda name: name.zfill(9) if name.isdecimal() else fold(name)),
    )


def _to_plan(
    work: UnitOfWork, due: Sequence[DueSite], intervals: Mapping[str, int]
) -> Iterator[VisitToPlan]:
    sites = {s.site: s for s in sites_to_plan(work, (each.site for each in due), intervals)}
    for site, last_visit, day in due:
        if last_visit and day:
            days = date.fromisoformat(day), date.fromisoformat(last_visit)
            yield sites[site]._replace(due=days[0], last_visit=days[1])
        else:
            yield sites[site]


def sites_to_plan(
    work: UnitOfWork, ids: Iterable[str], intervals: Mapping[str, int]
) -> Iterator[VisitToPlan]:
    ranks, fold = risk_ranks(intervals), cache(normalized)
    for site, team, name, address, risk, district, north, east in work.planning.site_facts(ids):
        rank, point = ranks.get(fold(risk), len(ranks)), point_at(north, east)
        yield VisitToPlan(site, site, team, name, address, risk, district, point, rank)


def pin_of(visit: VisitToPlan, state: MapPinStatus, number: int | None = None) -> MapPin | None:
    point = visit.point
    return pin_at(visit.key, *point, visit.name, visit.address, state, number) if point else None


def due_site_pins(sites: Iterable[VisitToPlan], today: date) -> PinIndex:
    late, plain = MapPinStatus.OVERDUE, MapPinStatus.PLAIN
    pins = (pin_of(each, late if each.due and each.due < today else plain) for each in sites)
    return PinIndex([pin for pin in pins if pin])
