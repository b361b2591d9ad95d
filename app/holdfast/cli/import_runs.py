"""Listing imports, and undoing one."""

from typing import Annotated

from typer import Argument, Option

from holdfast.cli.output import CommandResult, ProgressPrinter, table
from holdfast.cli.unlocking import unlocked
from holdfast.i18n import _
from holdfast.services.directory import read_directory
from holdfast.services.imports import undoing


def list_imports() -> CommandResult:
    with unlocked() as laptop:
        runs = undoing.list_runs(laptop)
        names = {each.id: each.name for each in read_directory(laptop).people.values()}
    headings = (_("Id"), _("File"), _("When"), _("By"), _("Sites"), _("Inspections"))
    rows = [
        (r.id, undoing.source_of(r), r.at, names.get(r.by, ""), r.sites, r.inspections)
        for r in runs
    ]
    return CommandResult(runs, table(headings, rows, _("There is no import to undo.")))


def undo(
    name: Annotated[
        str, Argument(metavar="IMPORT", help=_("Its id, or a file's name for its latest import."))
    ],
    dry_run: Annotated[
        bool, Option("--dry-run", help=_("Say whether it can be undone; change nothing."))
    ] = False,
) -> CommandResult:
    """Removes what it added and puts back what it changed, unless someone has built on that."""
    with unlocked() as laptop:
        run = undoing.find_run(laptop, name)
        undoing.undo_import(laptop, run, dry_run=dry_run, report=ProgressPrinter())
    said = _("Import {id} ({file}) can be undone.") if dry_run else _("Undid import {id} ({file}).")
    counts = _("Sites: {sites:,}. Inspections: {inspections:,}.")
    text = f"{said} {counts}".format(file=undoing.source_of(run), **dict(run))
    return CommandResult({**run.model_dump(mode="json"), "dry_run": dry_run}, text)
