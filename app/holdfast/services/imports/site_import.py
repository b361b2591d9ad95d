"""Importing sites: the file is checked whole, then sent in parts that a second run completes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from holdfast.domain.base_types import normalized
from holdfast.domain.errors import Refused
from holdfast.domain.job_progress import abandoned_if_cancelled
from holdfast.domain.operations import OperationKind, authority_lacking
from holdfast.domain.sites import SITE_FIELDS, Site
from holdfast.i18n import _
from holdfast.protocol import operations as payloads
from holdfast.protocol.messages import SiteListResponse
from holdfast.services.directory import OfficeDirectory, read_directory
from holdfast.services.enqueue import NewOperation
from holdfast.services.imports.closed_sites import closed_sites, retire_sites
from holdfast.services.imports.history_plan import fetch_held
from holdfast.services.imports.import_summary import (
    SAMPLE_ROWS,
    ImportedChange,
    ImportSummary,
    ImportTableSummary,
    changes_in_words,
    skipped_in,
)
from holdfast.services.imports.progress_and_batching import (
    Report,
    importing,
    in_parts,
    reading,
    send_parts,
    silent,
)
from holdfast.services.imports.undoing import finish_run, new_run, undone_if_cancelled, with_run
from holdfast.services.laptop import Laptop
from holdfast.services.online_actions import raise_first, send_acts
from holdfast.services.teams import teams_named
from holdfast.spreadsheets.import_options import ImportMapping
from holdfast.spreadsheets.sites import ImportedSite, SiteMatch, match_sites, read_sites
from holdfast.sync.rounds import Syncer


@dataclass(frozen=True)
class ResolvedSites:
    """Sites with their ids and teams, and the teams that must be made first."""

    sites: list[payloads.ImportedSitePayload]
    teams: list[NewOperation]

    @property
    def new_teams(self) -> list[str]:
        return [act.subtitle for act in self.teams]

    def send(
        self,
        laptop: Laptop,
        syncer: Syncer,
        report: Report,
        run: payloads.ImportRunRef | None = None,
        kind: OperationKind = OperationKind.IMPORT_SITES,
    ) -> None:
        raise_first(send_acts(laptop, syncer, self.teams))
        lots = (payloads.SiteImportPayload(sites=part, run=run) for part in in_parts(self.sites))
        parts = ((NewOperation(kind, lot), len(lot.sites)) for lot in lots)
        sending = _("Sending sites…")
        send_parts(laptop, syncer, parts, lambda done: report(done, len(self.sites), sending))


def import_sites(
    laptop: Laptop,
    path: Path,
    mapping: ImportMapping | None = None,
    *,
    team: str = "",
    retire: bool = False,
    dry_run: bool = False,
    report: Report = silent,
) -> ImportSummary:
    """``team`` takes the new sites for which the file names none.

    With ``retire``, those that were last recorded as out of business are retired.
    """
    read = abandoned_if_cancelled(lambda: read_sites(path, mapping, reading(report)))
    run = new_run(laptop, [path])
    with undone_if_cancelled(laptop, run), importing(laptop, OperationKind.IMPORT_SITES) as syncer:
        directory, known = read_directory(laptop), office_sites(syncer, report)
        teams = {team.id: team.name for team in directory.teams.values()}
        plan = abandoned_if_cancelled(lambda: match_sites(read, known.values(), teams))
        changed = [(match, known[match.id]) for match in plan.changed]
        placed = abandoned_if_cancelled(
            lambda: place_sites(laptop, directory, plan.new, changed, team)
        )
        ids = plan.ids | {site.key: p.id for site, p in zip(plan.new, placed.sites, strict=False)}
        held = fetch_held(syncer, (ids[site.key] for site in read.sites if site.out_of_business))
        closed = closed_sites(read.sites, ids, known, held)
        if not dry_run:
            placed.send(laptop, syncer, report, run)
            retire_sites(laptop, syncer, [site.id for site in closed if retire], run, report)
            finish_run(report)
    facts = (site.facts for site in read.sites[:SAMPLE_ROWS])
    summary = ImportSummary(
        counts={
            "rows": read.rows,
            "sites": len(read.sites),
            "created": len(plan.new),
            "updated": len(plan.changed),
            "unchanged": len(plan.unchanged),
            "retired": len(closed) if retire else 0,
            "folded": read.folded,
        },
        tables=[ImportTableSummary(path.name, read.rows, read.columns, read.available_columns)],
        skipped=skipped_in(path.name, read.skipped),
        warnings=[*read.warnings, *plan.warnings],
        new_teams=placed.new_teams,
        accounts=read.accounts,
        changes=[_change(match, site, directory) for match, site in changed],
        closed=closed,
        sample=[
            (_("Name"), _("Address"), _("Reference"), _("Kind"), _("Risk")),
            *((each.name, each.address, each.reference, each.kind, each.risk) for each in facts),
        ],
    )
    return summary if dry_run else with_run(summary, run)


def _change(match: SiteMatch, site: Site, directory: OfficeDirectory) -> ImportedChange:
    now, team = match.facts, directory.teams[site.team].name
    moved = match.site.team and normalized(match.site.team) != normalized(team)
    compared = [
        *((_(f.label), getattr(site, f.name), getattr(now, f.name)) for f in SITE_FIELDS),
        *((title, site.extra.get(title, ""), text) for title, text in now.extra.items()),
        (_("Team"), team, match.site.team if moved else team),
    ]
    return ImportedChange(site.id, site.name, None, "; ".join(changes_in_words(compared)))


def office_sites(syncer: Syncer, report: Report = silent) -> dict[str, Site]:
    """Every site that this person may manage. An admin's cache has only their own teams'."""
    session = syncer.session
    sites: dict[str, Site] = {}
    after: str | None = ""
    while after is not None:
        report(0, 0, _("Comparing with the office's sites…"))
        params = {"after": after}
        page = session.link.ask(
            SiteListResponse, "GET", "/sites", session.credentials(), params=params
        )
        sites.update((site.id, site) for site in page.sites)
        after = page.next
    return sites


def place_sites(
    laptop: Laptop,
    directory: OfficeDirectory,
    new: Sequence[ImportedSite],
    changed: Sequence[tuple[SiteMatch, Site]],
    default_team: str,
) -> ResolvedSites:
    named = [site.team or default_team for site in new] + [m.site.team for m, _site in changed]
    ids, acts = teams_named(laptop, directory, list(filter(None, dict.fromkeys(named))))
    _require_teams(directory, ids.items())
    first = _first_team(directory) if "" in named[: len(new)] else ""
    # Their facts were checked as they were read, and the office checks them again.
    sites = [
        payloads.ImportedSitePayload.model_construct(
            id=laptop.clock.new_id(),
            team=ids.get(site.team or default_team, first),
            facts=site.facts.model_dump(exclude_defaults=True),
        )
        for site in new
    ]
    sites += [
        payloads.ImportedSitePayload(
            id=site.id, team=ids.get(match.site.team), facts=site.differing(vars(match.facts))
        )
        for match, site in changed
    ]
    return ResolvedSites(sites, acts)


def _may_import_to(directory: OfficeDirectory, team: str) -> bool:
    return authority_lacking(OperationKind.IMPORT_SITES, directory.me, team) is None


def _first_team(directory: OfficeDirectory) -> str:
    for team in directory.teams:
        if _may_import_to(directory, team):
            return team
    raise Refused("not-in-team", _("You are in no team. Ask your administrator for access."))


def _require_teams(directory: OfficeDirectory, teams: Iterable[tuple[str, str]]) -> None:
    if others := [name for name, team in teams if not _may_import_to(directory, team)]:
        message = _(
            "Nothing was imported, because you are not in these teams: {teams}. "
            "Ask an administrator to import the file, or leave its team column out."
        )
        raise Refused("not-in-team", message.format(teams=", ".join(others[:20])))
