"""Decides operations about sites, and imports of their history."""

from collections.abc import Iterable
from functools import partial
from typing import Any, Final

from sqlalchemy import Connection

from holdfast.domain.operations import OperationKind
from holdfast.domain.record_types import INSPECTIONS, SITES
from holdfast.domain.records import Inspection, InspectionPhase, InspectionStep
from holdfast.domain.sites import Site, SiteDetails
from holdfast.domain.visits import identity_differs, with_former_site
from holdfast.i18n import _
from holdfast.protocol import operations as payloads
from holdfast.server.batch.denial import OperationDenied, invalid, known, require_authority
from holdfast.server.batch.dependencies import require_parents
from holdfast.server.batch.handler import Handler
from holdfast.server.batch.loading import Needs, load_records
from holdfast.server.batch.operation import ParsedOperation
from holdfast.server.batch.record_sets import place_key, reference_key
from holdfast.server.batch.state import RESTORED, BatchState, origin_of
from holdfast.server.office import Office

_HISTORY_FORM: Final = "general"


def require_site_as_seen(act: ParsedOperation, site: Site) -> None:
    seen = act.operation.site_revision
    # Someone acting at once may leave it out; queued work must say what its author saw.
    if seen is None and act.operation.reason is payloads.SendReason.INTERACTIVE:
        return
    if seen != site.revision:
        raise OperationDenied("site-changed")


def add_site(batch: BatchState, act: ParsedOperation, new: payloads.NewSite) -> None:
    _require_teams(batch, act, {new.team})
    origin = (
        RESTORED
        if new.restores
        else origin_of(act.operation.taken_from or batch.sender, new.to_json())
    )
    if existing := batch.sites.get(act.site):
        if RESTORED in (origin, batch.sites.origins.get(act.site)):
            require_authority(act.kind, batch.me, existing.team)
        elif batch.sites.origins.get(act.site) != origin:
            raise invalid("site", _("Another site already has this id."))
        return
    _require_name(new.facts)
    if twin := batch.sites.find_duplicate(new.team, new.facts):
        raise OperationDenied("duplicate-site", about=twin.id)
    batch.sites.origins[act.site] = origin
    batch.sites.put(Site(id=act.site, team=new.team, **vars(new.facts)))


def update_site(batch: BatchState, act: ParsedOperation, change: payloads.SiteChange) -> None:
    site = known(batch.sites, act.site)
    _require_teams(batch, act, {site.team, change.team})
    if site.merged_into:
        raise OperationDenied("site-gone", about=site.merged_into)
    require_site_as_seen(act, site)
    _require_name(change.facts)
    changed = site.replace(team=change.team, retired=change.retired, **vars(change.facts))
    if changed != site:
        batch.sites.put(changed)
        _move_inspections(batch, [(site, changed)])


def merge_sites(batch: BatchState, act: ParsedOperation, merge: payloads.SiteMerge) -> None:
    dropped, kept = known(batch.sites, act.site), known(batch.sites, merge.into)
    _require_teams(batch, act, {dropped.team, kept.team})
    if dropped.merged_into == kept.id:
        return
    if dropped.merged_into or kept.retired:
        raise OperationDenied("site-gone")
    if dropped.id == kept.id:
        raise invalid("into", _("Choose two different sites."))
    batch.sites.put(dropped.replace(retired=True, merged_into=kept.id))
    _move_inspections(batch, [(dropped, kept)])


def import_sites(
    batch: BatchState, act: ParsedOperation, imported: payloads.SiteImportPayload
) -> None:
    teams = {each.team for each in imported.sites}
    teams.update(batch.sites[each.id].team for each in imported.sites if each.id in batch.sites)
    _require_teams(batch, act, teams)
    for number, each in enumerate(imported.sites):
        _require_name(each.facts, f"sites.{number}.facts.name")
    # The first of a site's states, should one import name it twice.
    originals: dict[str, Site] = {}
    for each in imported.sites:
        before = batch.sites.get(each.id)
        if before is None:
            batch.sites.put(Site(id=each.id, team=each.team, **vars(each.facts)))
        elif (site := before.replace(team=each.team, **vars(each.facts))) != before:
            batch.sites.put(site)
            originals.setdefault(site.id, before)
    _move_inspections(batch, [(each, batch.sites[each.id]) for each in originals.values()])


def _check_unsigned(_act: ParsedOperation, history: payloads.HistoryImportPayload) -> None:
    if any(each.content.signatures for each in history.inspections):
        raise invalid("signature", _("Imported inspections cannot carry signatures."))


def import_history(
    batch: BatchState, act: ParsedOperation, history: payloads.HistoryImportPayload
) -> None:
    sites = {each.site: _surviving(batch, each.site) for each in history.inspections}
    _require_teams(batch, act, {site.team for site in sites.values()})
    general = [each for each in batch.versions.values() if each.form_id == _HISTORY_FORM]
    checklist = min(general, key=lambda version: version.sequence).id
    for past in history.inspections:
        if past.id in batch.inspections:
            continue
        step = InspectionStep(
            id=past.id,
            kind=act.kind,
            author=batch.sender,
            phase=InspectionPhase.CLOSED,
            captured_at=past.content.time_in or act.operation.captured_at or batch.now,
            received_at=batch.now,
            fingerprint=act.fingerprint,
            position=batch.position + 1,
            content=past.content,
        )
        batch.inspections.put(
            Inspection(
                id=past.id,
                site=sites[past.site].id,
                team=sites[past.site].team,
                checklist=checklist,
                steps=(step,),
                purpose=past.purpose,
                imported=True,
                source=history.source,
                public=history.public,
            )
        )


def mark_history(
    batch: BatchState, act: ParsedOperation, mark: payloads.HistoryMarkPayload
) -> None:
    inspections = [known(batch.inspections, each) for each in mark.inspections]
    _require_teams(batch, act, {each.team for each in inspections})
    if not all(each.imported for each in inspections):
        message = _("Only an imported inspection has a mark of its own. Mark its checklist.")
        raise invalid("inspections", message)
    for each in inspections:
        if each.public != mark.public:
            batch.inspections.put(each.replace(public=mark.public))


def _surviving(batch: BatchState, site_id: str) -> Site:
    site = known(batch.sites, site_id)
    while site.merged_into:
        site = batch.sites[site.merged_into]
    return site


def _require_teams(batch: BatchState, act: ParsedOperation, teams: set[str]) -> None:
    for team in sorted(teams):
        known(batch.teams, team)
    for team in teams:
        require_authority(act.kind, batch.me, team)
    if not teams:
        require_authority(act.kind, batch.me)


def _require_name(facts: SiteDetails, field: str = "facts.name") -> None:
    if not facts.name.strip():
        raise invalid(field, _("Give the site a name."))


def _move_inspections(batch: BatchState, changes: Iterable[tuple[Site, Site]]) -> None:
    """For each site as it was and as it is now: its inspections follow, meaning the same."""
    by_site = {before.id: (before, after) for before, after in changes}
    for inspection in [each for each in batch.inspections.values() if each.site in by_site]:
        before, after = by_site[inspection.site]
        moved = inspection.replace(site=after.id, team=after.team)
        if identity_differs(before, after):
            moved = with_former_site(moved, before)
        if moved != inspection:
            batch.inspections.put(moved)


def _load_moving_inspections(
    connection: Connection, _office: Office, batch: BatchState, changes: list[tuple[str, Any]]
) -> None:
    """Each change is a site with what it is to become, or with None if it is merged away."""
    moving = (
        key
        for key, change in changes
        if (site := batch.sites.get(key))
        and (change is None or change.team != site.team or identity_differs(site, change.facts))
    )
    load_records(connection, batch, INSPECTIONS, moving, by="site")


def _possible_duplicates(needs: Needs, _act: ParsedOperation, new: payloads.NewSite) -> None:
    needs.add(SITES, place_key(new.facts), by="place_key")
    needs.add(SITES, reference_key(new.facts), by="reference_key")


def _its_inspections(needs: Needs, act: ParsedOperation, change: payloads.SiteChange) -> None:
    needs.then(_load_moving_inspections, (act.site, change))


def _both_sites(needs: Needs, act: ParsedOperation, merge: payloads.SiteMerge) -> None:
    needs.add(SITES, merge.into)
    needs.then(_load_moving_inspections, (act.site, None))


def _imported_sites(needs: Needs, _act: ParsedOperation, new: payloads.SiteImportPayload) -> None:
    needs.add(SITES, *(each.id for each in new.sites))
    needs.then(_load_moving_inspections, *((each.id, each) for each in new.sites))


def _past_visits(needs: Needs, _act: ParsedOperation, new: payloads.HistoryImportPayload) -> None:
    needs.add(INSPECTIONS, *(each.id for each in new.inspections))
    needs.add(SITES, *(each.site for each in new.inspections))


_in_team = partial(Handler, guard=require_parents)

HANDLERS: Final = {
    OperationKind.ADD_SITE: _in_team(add_site, _possible_duplicates),
    OperationKind.UPDATE_SITE: _in_team(update_site, _its_inspections),
    OperationKind.MERGE_SITES: _in_team(merge_sites, _both_sites),
    OperationKind.IMPORT_SITES: _in_team(import_sites, _imported_sites),
    OperationKind.IMPORT_HISTORY: _in_team(import_history, _past_visits, check=_check_unsigned),
    OperationKind.MARK_HISTORY: _in_team(
        mark_history, lambda needs, _act, mark: needs.add(INSPECTIONS, *mark.inspections)
    ),
}
