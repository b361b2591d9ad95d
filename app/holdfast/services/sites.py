"""Finding sites, reading their history, and adding one."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Final

from holdfast.domain.base_types import clean_text, normalized
from holdfast.domain.errors import Refused, ValidationProblem
from holdfast.domain.operations import OperationKind
from holdfast.domain.outbox import LIVE, OutboxEntry
from holdfast.domain.records import Inspection
from holdfast.domain.site_licences import USUAL_STATUSES
from holdfast.domain.sites import Site, SiteDetails, searchable_text
from holdfast.i18n import _
from holdfast.protocol.operations import AddSitePayload
from holdfast.protocol.refusals import refusal
from holdfast.services.enqueue import NewOperation, enqueue, require_allowed
from holdfast.services.laptop import Laptop
from holdfast.sync.operation_chain import read_operation
from holdfast.sync.unsent_site_corrections import as_corrected
from holdfast.vault.vault import UnitOfWork

#: The fields whose values many sites share. They are suggested, and can be set for many at once.
SHARED_FIELDS: Final = ("district", "risk", "kind", "licence_status")


@dataclass(frozen=True)
class SiteHistory:
    site: Site
    #: The latest first.
    inspections: tuple[Inspection, ...]
    pulled_at: datetime | None
    #: ``cache-stale`` when the laptop's copy is too old to be shown.
    withheld: str | None = None


def search_sites(
    laptop: Laptop,
    text: str,
    limit: int | None,
    offset: int = 0,
    district: str | None = None,
    risk: str | None = None,
) -> list[Site]:
    """The sites that match, with those added here and not yet delivered first."""
    with laptop.read() as work:
        new = [site for site in search_added_here(work, text) if is_among(site, district, risk)]
        first = new[offset:][:limit]
        rest, skip = None if limit is None else limit - len(first), max(0, offset - len(new))
        found = work.sites.search(text, rest, skip, district=district, risk=risk)
        return first + as_corrected(work, found)


def is_among(site: Site, district: str | None, risk: str | None) -> bool:
    asked = ((district, site.district), (risk, site.risk))
    return all(wanted is None or normalized(wanted) == normalized(held) for wanted, held in asked)


def values_in_use(laptop: Laptop) -> dict[str, list[str]]:
    """The districts and the risk categories."""
    with laptop.read() as work:
        districts, risks = work.sites.categories("district"), work.sites.categories("risk")
    return {"district": _in_order(districts), "risk": _in_order(risks)}


def suggested_values(laptop: Laptop) -> dict[str, list[str]]:
    """For each of ``SHARED_FIELDS``. It reads every site, which in a city takes a second."""
    with laptop.read() as work:
        found = map(_in_order, work.sites.values_of(SHARED_FIELDS))
    values = dict(zip(SHARED_FIELDS, found, strict=True))
    values["licence_status"] += map(_, USUAL_STATUSES)
    return values


def _in_order(values: Iterable[str]) -> list[str]:
    """With Ward 2 before Ward 10."""

    def place(text: str) -> str:
        return re.sub(r"\d+", lambda digits: digits[0].zfill(12), normalized(text))

    return sorted(values, key=place)


def search_added_here(work: UnitOfWork, text: str) -> list[Site]:
    words = normalized(text).split()
    return [
        site
        for site, _entry in _added_here(work)
        if all(word in normalized(searchable_text(site)) for word in words)
    ]


def find_site(work: UnitOfWork, id_or_reference: str) -> Site:
    """With the person's own corrections that are on their way."""
    if site := work.sites.get(id_or_reference):
        return as_corrected(work, [site])[0]
    wanted = normalized(id_or_reference)
    found = as_corrected(work, work.sites.by_reference(wanted)) if wanted else []
    found += [
        s for s, _e in _added_here(work) if wanted and wanted in (s.id, normalized(s.reference))
    ]
    if len(found) > 1:
        message = _("Several sites have the reference {reference}. Give an id instead: {sites}.")
        listed = "; ".join(f"{site.id} ({site.name}, {site.address})" for site in found[:8])
        raise Refused("which-site", message.format(reference=id_or_reference, sites=listed))
    if not found:
        message = _(
            "This laptop has no site with the id or reference {site}. Search, or sync first."
        )
        raise Refused("not-found", message.format(site=id_or_reference))
    return found[0]


def find_site_in_use(work: UnitOfWork, id_or_reference: str) -> Site:
    site = find_site(work, id_or_reference)
    if site.retired or site.merged_into:
        raise refusal("site-gone")
    return site


def undelivered_addition(work: UnitOfWork, site_id: str) -> tuple[str, ...]:
    """The operation that work on this site must wait for, if any."""
    return tuple(e.id for site, e in _added_here(work) if site.id == site_id and e.state in LIVE)


def is_stale(laptop: Laptop, work: UnitOfWork) -> bool:
    pulled_at = work.facts.sync_state().pulled_at
    bound = timedelta(days=work.facts.account().office.freshness_days)
    return pulled_at is None or laptop.clock.now() - pulled_at > bound


def site_history(laptop: Laptop, site_id: str) -> SiteHistory:
    with laptop.read() as work:
        site, pulled_at = find_site(work, site_id), work.facts.sync_state().pulled_at
        if is_stale(laptop, work):
            return SiteHistory(site, (), pulled_at, withheld="cache-stale")
        return SiteHistory(site, tuple(work.inspections.of_site(site.id)), pulled_at)


def add_site(laptop: Laptop, facts: SiteDetails, team: str | None = None) -> str:
    """Queue a new site, with no link. The office has the last word on duplicates."""
    require_name_and_address(facts)
    _require_mailbox(facts.email)
    facts = with_checked_position(facts)
    with laptop.write() as work:
        me = work.facts.account().me
        require_allowed(OperationKind.ADD_SITE, me)
        team = team or next((each for each in work.directory.teams() if each in me.teams), None)
        if team is None or team not in me.teams:
            raise refusal("not-in-team")
        require_no_duplicate(work, facts, team)
        site_id = laptop.clock.new_id()
        title = _("New site: {name}").format(name=facts.name)
        payload = AddSitePayload(team=team, facts=facts)
        act = NewOperation(
            OperationKind.ADD_SITE, payload, None, site_id, None, title, facts.address
        )
        enqueue(laptop, work, act)
    return site_id


def require_name_and_address(
    facts: SiteDetails, among: Collection[str] = ("name", "address")
) -> None:
    for field, message in (
        ("name", _("Give the site a name.")),
        ("address", _("Give its address.")),
    ):
        if field in among and not getattr(facts, field).strip():
            raise Refused.invalid([ValidationProblem(field, message)])


def require_no_duplicate(work: UnitOfWork, facts: SiteDetails, team: str, but: str = "") -> None:
    if (twin := find_duplicate(work, facts, team)) and twin.id != but:
        message = _("Your team already has this site: {name}, {address}. Use that one.")
        raise Refused("duplicate-site", message.format(name=twin.name, address=twin.address))


def edits_to(seen: Site, typed: Mapping[str, str]) -> dict[str, str]:
    """Those of the typed fields that differ from what the site has."""
    cleaned = {name: clean_text(text).strip() for name, text in typed.items()}
    return {name: text for name, text in cleaned.items() if text != getattr(seen, name).strip()}


def edited(site: Site, edits: Mapping[str, str]) -> SiteDetails:
    _require_mailbox(edits.get("email", ""))
    changed = SiteDetails.from_input(**dict(site.facts().replace(**edits)))
    return with_checked_position(changed) if edits.keys() & {"latitude", "longitude"} else changed


def _require_mailbox(email: str) -> None:
    if email and not SiteDetails.from_input(name="", email=email).mailbox:
        message = _("Give an e-mail address, such as name@example.org, or none.")
        raise Refused.invalid([ValidationProblem("email", message)])


def with_checked_position(facts: SiteDetails) -> SiteDetails:
    """The same, with any position in plain degrees. One that is no place on Earth is refused."""
    if not (facts.latitude or facts.longitude):
        return facts
    from holdfast.spreadsheets.cell_parsing import position

    if place := position(facts.latitude, facts.longitude):
        return facts.replace(latitude=place[0], longitude=place[1])
    message = _("Give both latitude and longitude in degrees, as in 41.88 and -87.63, or neither.")
    raise Refused.invalid([ValidationProblem("latitude", message)])


def find_duplicate(work: UnitOfWork, facts: SiteDetails, team: str) -> Site | None:
    """A site of the team, delivered or not, with this reference or this name and address."""
    reference = normalized(facts.reference)
    place = normalized(facts.name), normalized(facts.address)
    candidates = work.sites.named(facts.name) + [site for site, _entry in _added_here(work)]
    for site in candidates + (work.sites.by_reference(reference) if reference else []):
        same_place = (normalized(site.name), normalized(site.address)) == place
        if site.team == team and (
            same_place or (reference and normalized(site.reference) == reference)
        ):
            return site
    return None


def _added_here(work: UnitOfWork) -> list[tuple[Site, OutboxEntry]]:
    added = []
    for entry in work.outbox.new_sites(work.facts.sync_state().cursor):
        operation, payload = read_operation(work.outbox.body(entry))
        if isinstance(payload, AddSitePayload) and entry.site and not work.sites.get(entry.site):
            own = not (payload.restores or operation.taken_from)
            site = Site(id=entry.site, team=payload.team, **dict(payload.facts))
            added.append((site.replace(added_by=operation.author if own else None), entry))
    corrected = {site.id: site for site in as_corrected(work, (site for site, _entry in added))}
    return [(corrected[site.id], entry) for site, entry in added]
