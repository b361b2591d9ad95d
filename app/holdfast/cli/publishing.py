"""Publishing and retiring checklists."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from holdfast.checklists.compiler import compile_checklist
from holdfast.cli.output import CommandResult, paragraphs
from holdfast.cli.unlocking import unlocked
from holdfast.i18n import _
from holdfast.services.office import publishing


def publish(
    file: Annotated[Path, Argument(metavar="FILE")],
    public: Annotated[
        bool | None,
        Option(
            "--public/--private",
            help=_("Whether its approved results are public. A new checklist is private."),
        ),
    ] = None,
) -> CommandResult:
    compiled = compile_checklist(file)
    checklist = compiled.checklist
    with unlocked() as laptop:
        published = publishing.publish_checklist(laptop, checklist, public)
    document = {
        "id": checklist.form_id,
        "version": checklist.version,
        "changed": published.changed,
        "public": published.public,
        "warnings": compiled.warnings,
    }
    return CommandResult(document, paragraphs("\n".join(compiled.warnings), published.message))


def retire(
    form_id: Annotated[str, Argument(metavar="ID")],
    version: Annotated[
        str | None,
        Option("--version", help=_("Only this version, so that the one before is used again.")),
    ] = None,
) -> CommandResult:
    """Inspections that were started with it can still be finished."""
    with unlocked() as laptop:
        retired = publishing.retire_checklist(laptop, form_id, version)
    versions = [each.version for each in retired]
    message = _("Retired {title}, version {versions}.")
    return CommandResult(
        {"id": retired[0].form_id, "versions": versions},
        message.format(title=retired[-1].title, versions=", ".join(versions)),
    )
