"""Checking a workbook, and listing the office's checklists."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from holdfast.cli.output import CommandResult, facts, paragraphs, table
from holdfast.i18n import _


def check(
    file: Annotated[Path, Argument(metavar="FILE", help=_("An XLSForm or a plain spreadsheet."))],
) -> CommandResult:
    from holdfast.checklists.compiler import compile_checklist

    compiled = compile_checklist(file)
    checklist = compiled.checklist
    document = {
        "id": checklist.form_id,
        "version": checklist.version,
        "title": checklist.title,
        "questions": checklist.question_count,
        "languages": checklist.languages,
        "warnings": compiled.warnings,
    }
    about = facts(
        (_("Title"), checklist.title),
        (_("Form id"), checklist.form_id),
        (_("Version"), checklist.version),
        (_("Questions"), checklist.question_count),
        (_("Languages"), ", ".join(checklist.languages)),
        (_("Warnings"), "\n".join(compiled.warnings)),
    )
    return CommandResult(document, paragraphs(about, _("It can be published.")))


def list_checklists(
    every: Annotated[bool, Option("--all", help=_("Older and retired versions too."))] = False,
) -> CommandResult:
    from holdfast.cli.unlocking import unlocked
    from holdfast.services.directory import read_directory

    with unlocked() as laptop:
        directory = read_directory(laptop)
    found = list(directory.checklists.values()) if every else directory.current_checklists()
    public = directory.settings.public.checklists
    return CommandResult(
        [
            {"id": c.form_id, "version": c.version, "title": c.title, "retired": c.retired}
            | {"public": c.form_id in public}
            for c in found
        ],
        table(
            (_("Form id"), _("Version"), _("Title"), _("Results"), ""),
            [
                (
                    *(c.form_id, c.version, c.title),
                    _("Public") if c.form_id in public else _("Private"),
                    _("Retired") if c.retired else "",
                )
                for c in found
            ],
            _("No checklists yet. Sync, or publish one."),
        ),
    )
