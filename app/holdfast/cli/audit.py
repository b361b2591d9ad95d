"""Reading the audit trail."""

from itertools import islice
from pathlib import Path
from typing import Annotated

from typer import Option

from holdfast.cli.arguments import Since, Until
from holdfast.cli.output import CommandResult, ProgressPrinter, table
from holdfast.cli.unlocking import unlocked
from holdfast.i18n import _
from holdfast.services.directory import find_person, read_directory
from holdfast.services.office import audit, site_admin


def audit_trail(
    person: Annotated[str | None, Option(metavar="NAME", help=_("Only what they did."))] = None,
    site: Annotated[str | None, Option("--site", help=_("A site and its inspections."))] = None,
    inspection: Annotated[str | None, Option(metavar="ID")] = None,
    since: Since = None,
    until: Until = None,
    limit: Annotated[int | None, Option(min=0, max=10**9, metavar="N")] = None,
    csv: Annotated[Path | None, Option(metavar="FILE", help=_("Write it to a file."))] = None,
) -> CommandResult:
    with unlocked() as laptop:
        wanted = audit.filter_by_days(
            find_person(read_directory(laptop), person).id if person else None,
            inspection or (site_admin.find_managed_site(laptop, site).id if site else None),
            since,
            until,
        )
        deeds = list(islice(audit.read_trail(laptop, wanted, ProgressPrinter()), limit))
        if csv:
            audit.save_trail(laptop, csv, deeds)
    document = [{**dict(deed.line), "who": deed.who or None, "what": deed.what} for deed in deeds]
    if csv:
        return CommandResult(document, _("Wrote {file}.").format(file=csv))
    rows = (
        (d.line.received_at, d.line.captured_at, d.who, d.what, d.line.subject_name, d.refusal)
        for d in deeds
    )
    headings = (_("Arrived"), _("Captured"), _("Who"), _("What"), _("About"), _("Refusal"))
    return CommandResult(document, table(headings, rows, _("Nothing in the audit trail fits.")))
