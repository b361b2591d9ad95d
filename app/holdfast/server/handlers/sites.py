"""Decides operations about sites, and imports of their history."""

from typing import Final

from holdfast.domain.records import Inspection, InspectionPhase, InspectionStep
from holdfast.domain.sites import Site, SiteDetails
from holdfast.i18n import _
from holdfast.protocol import operations as payloads
from holdfast.server.batch.denial import OperationDenied, invalid, known, require_authority
from holdfast.server.batch.state import RESTORED, BatchState, origin_of
from holdfast.server.operations.parsing import ParsedOperation

_HISTORY_FORM: Final = "general"


def require_site_as_seen(act: ParsedOperation, site: Site) -> None:
    seen = act.operation.site_revision
    # Someone acting at once may leave it out; queued work must say what its author saw.
    if seen is None and act.operation.reason is payloads.SendReason.INTERACTIVE:
        return
    if seen != site.revision:
        raise OperationDenied("site-changed")


def add_site(ledger: BatchState, act: ParsedOperation, new: payloads.NewSite) -> None:
    _require_teams(ledger, act, {new.team})
    origin = (
        RESTORED
        if new.restores
        else origin_of(act.operation.taken_from or ledger.sender, new.to_json())
    )
    if existing := ledger.sites.get(act.site):
        if RESTORED in (origin, ledger.site_origins.get(act.site)):
            require_authority(act.kind, ledger.me, existing.team)
        elif ledger.site_origins.get(act.site) != origin:
            raise invalid("site", _("Another site already has this id."))
        return
    _require_name(new.facts)
    if twin := ledger.find_duplicate(new.team, new.facts):
        raise OperationDenied("duplicate-site", about=twin.id)
    ledger.site_origins[act.site] = origin
    ledger.put_site(Site(id=act.site, team=new.team, **vars(new.facts)))


def update_site(ledger: BatchState, act: ParsedOperation, change: payloads.SiteChange) -> None:
    site = known(ledger.sites, act.site)
    _require_teams(ledger, act, {site.team, change.team})
    if site.merged_into:
        raise OperationDenied("site-gone", about=site.merged_into)
    require_site_as_seen(act, site)
    _require_name(change.facts)
    changed = site.replace(team=change.team, retired=change.retired, **vars(change.facts))
    if changed != site:
        ledger.put_site(changed)
        ledger.move_inspections([(site, changed)])


def merge_sites(ledger: BatchState, act: ParsedOperation, merge: payloads.SiteMerge) -> None:
    dropped, kept = known(ledger.sites, act.site), known(ledger.sites, merge.into)
    _require_teams(ledger, act, {dropped.team, kept.team})
    if dropped.merged_into == kept.id:
        return
    if dropped.merged_into or kept.retired:
        raise OperationDenied("site-gone")
    if dropped.id == kept.id:
        raise invalid("into", _("Choose two different sites."))
    ledger.put_site(dropped.replace(retired=True, merged_into=kept.id))
    ledger.move_inspections([(dropped, kept)])


def import_sites(
    ledger: BatchState, act: ParsedOperation, imported: payloads.SiteImportPayload
) -> None:
    teams = {each.team for each in imported.sites}
    teams.update(ledger.sites[each.id].team for each in imported.sites if each.id in ledger.sites)
    _require_teams(ledger, act, teams)
    for number, each in enumerate(imported.sites):
        _require_name(each.facts, f"sites.{number}.facts.name")
    # The first of a site's states, should one import name it twice.
    originals: dict[str, Site] = {}
    for each in imported.sites:
        before = ledger.sites.get(each.id)
        if before is None:
            ledger.put_site(Site(id=each.id, team=each.team, **vars(each.facts)))
        elif (site := before.replace(team=each.team, **vars(each.facts))) != before:
            ledger.put_site(site)
            originals.setdefault(site.id, before)
    ledger.move_inspections((each, ledger.sites[each.id]) for each in originals.values())


def import_history(
    ledger: BatchState, act: ParsedOperation, history: payloads.HistoryImportPayload
) -> None:
    sites = {each.site: _surviving(ledger, each.site) for each in history.inspections}
    _require_teams(ledger, act, {site.team for site in sites.values()})
    general = [each for each in ledger.versions.values() if each.form_id == _HISTORY_FORM]
    checklist = min(general, key=lambda version: version.sequence).id
    for past in history.inspections:
        if past.id in ledger.inspections:
            continue
        step = InspectionStep(
            id=past.id,
            kind=act.kind,
            author=ledger.sender,
            phase=InspectionPhase.CLOSED,
            captured_at=past.content.time_in or act.operation.captured_at or ledger.now,
            received_at=ledger.now,
            fingerprint=act.fingerprint,
            position=ledger.position + 1,
            content=past.content,
        )
        ledger.put_inspection(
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
    ledger: BatchState, act: ParsedOperation, mark: payloads.HistoryMarkPayload
) -> None:
    inspections = [known(ledger.inspections, each) for each in mark.inspections]
    _require_teams(ledger, act, {each.team for each in inspections})
    if not all(each.imported for each in inspections):
        message = _("Only an imported inspection has a mark of its own. Mark its checklist.")
        raise invalid("inspections", message)
    for each in inspections:
        if each.public != mark.public:
            ledger.put_inspection(each.replace(public=mark.public))


def _surviving(ledger: BatchState, site_id: str) -> Site:
    site = known(ledger.sites, site_id)
    while site.merged_into:
        site = ledger.sites[site.merged_into]
    return site


def _require_teams(ledger: BatchState, act: ParsedOperation, teams: set[str]) -> None:
    for team in sorted(teams):
        known(ledger.teams, team)
    for team in teams:
        require_authority(act.kind, ledger.me, team)
    if not teams:
        require_authority(act.kind, ledger.me)


def _require_name(facts: SiteDetails, field: str = "facts.name") -> None:
    if not facts.name.strip():
        raise invalid(field, _("Give the site a name."))
