"""Finding sites, reading one's history, and adding one."""

from typing import Annotated

from typer import Argument, Option

from holdfast.cli.output import CommandResult, facts, paragraphs, table
from holdfast.cli.unlocking import unlocked
from holdfast.domain.content import VERDICT_NAMES
from holdfast.domain.findings import FindingHistory
from holdfast.domain.records import PHASE_NAMES, Site, SiteDetails
from holdfast.domain.values import clean_text
from holdfast.domain.visits import inspection_number, site_as_seen
from holdfast.i18n import _
from holdfast.services import sites
from holdfast.services.directory import find_team, read_directory


def list_sites(
    search: Annotated[
        str,
        Option(metavar="TEXT", help=_("Words of a name, address, city, postcode or reference.")),
    ] = "",
    limit: Annotated[int | None, Option(min=0, max=10**9, metavar="N")] = None,
) -> CommandResult:
    with unlocked() as laptop:
        found = sites.search_sites(laptop, search, limit)
    return CommandResult(
        [_heading(site) for site in found],
        table(
            (_("Id"), _("Reference"), _("Name"), _("Address")),
            [(site.id, site.reference, site.name, site.address) for site in found],
            _("No site matches.") if search else _("No sites yet. Sync, or import some."),
        ),
    )


def show(
    site: Annotated[str, Argument(metavar="SITE", help=_("Id or reference."))],
) -> CommandResult:
    with unlocked() as laptop:
        history, directory = sites.site_history(laptop, site), read_directory(laptop)
    place, visits = history.site, history.inspections
    team = directory.teams[place.team].name if place.team in directory.teams else None
    document = {name: value or None for name, value in place} | {
        "team": team,
        "retired": place.retired,
        "extra": place.extra,
        "withheld": history.withheld,
        "inspections": [
            {
                "id": v.id,
                "number": inspection_number(v.id),
                "site_name": site_as_seen(v.content, v, place).name,
                "phase": v.phase,
                "verdict": v.content.verdict,
                "at": v.head.captured_at,
            }
            for v in visits
        ],
    }
    about = facts(
        (_("Name"), place.name),
        (_("Address"), place.address),
        (_("Reference"), place.reference),
        (_("Type"), place.kind),
        (_("Risk"), place.risk),
        (_("Contact"), place.contact),
        (_("Team"), team),
        (_("Retired"), _("Yes") if place.retired else ""),
        (_("Merged into"), place.merged_into),
        *place.extra.items(),
        (_("Id"), place.id),
    )
    findings = FindingHistory(visits)
    rows = [
        (
            visit.id,
            inspection_number(visit.id),
            site_as_seen(visit.content, visit, place).name,
            visit.content.time_in or visit.head.captured_at,
            _(PHASE_NAMES[visit.phase]),
            _(VERDICT_NAMES[visit.content.verdict]) if visit.content.verdict else "",
            sum(not each.is_copy for each in findings.states(visit.id)),
        )
        for visit in visits
    ]
    stale = _("This laptop's copy is too old to show the site's history. Sync first.")
    listed = table(
        (
            _("Inspection"),
            _("Number"),
            _("Inspected as"),
            _("When"),
            _("Phase"),
            _("Verdict"),
            _("Findings"),
        ),
        rows,
        stale if history.withheld else _("No inspections yet."),
    )
    return CommandResult(document, paragraphs(about, listed))


def add(
    name: Annotated[str, Option(help=_("What people call it."))],
    address: Annotated[str, Option(help=_("Where it is."))],
    reference: Annotated[str, Option(help=_("Such as a licence number."))] = "",
    kind: Annotated[str, Option("--type", help=_("Such as Restaurant."))] = "",
    risk: Annotated[str, Option(help=_("Its risk category."))] = "",
    contact: Annotated[str, Option(help=_("Whom to write to."))] = "",
    team: Annotated[str | None, Option(help=_("One of your teams, if not the first."))] = None,
) -> CommandResult:
    given = {"name": name, "address": address, "reference": reference}
    given |= {"kind": kind, "risk": risk, "contact": contact}
    new = SiteDetails.from_input(
        **{field: clean_text(text).strip() for field, text in given.items()}
    )
    with unlocked() as laptop:
        team_id = find_team(read_directory(laptop), team).id if team else None
        site_id = sites.add_site(laptop, new, team_id)
    text = _("Added {name} as {id}. It leaves with the next sync.")
    return CommandResult({"id": site_id}, text.format(name=new.name, id=site_id))


def _heading(site: Site) -> dict[str, object]:
    return {
        "id": site.id,
        "reference": site.reference or None,
        "name": site.name,
        "address": site.address or None,
    }
