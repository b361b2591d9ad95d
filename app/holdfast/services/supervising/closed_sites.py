"""Sites that an inspector found out of business, for a supervisor to retire."""

from dataclasses import dataclass
from datetime import datetime

from holdfast.domain.content import NoEntryReason
from holdfast.domain.sites import Site
from holdfast.services.laptop import Laptop


@dataclass(frozen=True)
class SiteRetirementRequest:
    site: Site
    inspection: str
    inspector: str
    found_at: datetime | None


def read_retirement_requests(laptop: Laptop) -> list[SiteRetirementRequest]:
    """One for each site. It stands until the site is retired or inspected, or the visit closed."""
    with laptop.read() as work:
        teams, missed = work.facts.account().me.teams, work.inspections.last_not_inspected()
        visits = [each for each in missed if each.content.no_entry is NoEntryReason.OUT_OF_BUSINESS]
        sites = work.sites.by_ids(each.site for each in visits)
    requests = {}
    for visit in visits:
        site, content = sites.get(visit.site), visit.content
        if site and site.team in teams and not site.retired:
            name = content.inspector.name if content.inspector else ""
            requests[site.id] = SiteRetirementRequest(site, visit.id, name, content.time_in)
    return list(requests.values())
