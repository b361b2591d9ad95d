"""Scheduling the public export, and seeing how it stands."""

from typing import Annotated

from typer import Option

from holdfast.cli.output import CommandResult, facts, paragraphs
from holdfast.cli.unlocking import unlocked
from holdfast.domain.public_export_schedule import (
    ExportFormat,
    ExportInterval,
    PublicExportSchedule,
)
from holdfast.i18n import _
from holdfast.services.hosting import office_address_for_others
from holdfast.services.office import public_export_schedule


def schedule(
    every: Annotated[
        ExportInterval | None,
        Option(
            "--run", case_sensitive=False, help=_("Anyone who reaches the server can fetch it.")
        ),
    ] = None,
    formats: Annotated[
        list[ExportFormat] | None, Option("--format", case_sensitive=False, help=_("May repeat."))
    ] = None,
    website: Annotated[
        str | None, Option(metavar="URL", help=_("The office's, for a LIVES feed."))
    ] = None,
    email: Annotated[str | None, Option(metavar="ADDRESS", help=_("Likewise."))] = None,
) -> CommandResult:
    """With no option it shows the last run. What is not given stays as it is."""
    given = {"every": every, "formats": formats or None, "website": website, "email": email}
    with unlocked() as laptop:
        status = public_export_schedule.read_status(laptop)
        if changes := {name: value for name, value in given.items() if value is not None}:
            new = PublicExportSchedule.from_input(**dict(status.schedule) | changes)
            public_export_schedule.set_schedule(laptop, new)
            status = public_export_schedule.read_status(laptop)
        addresses = public_export_schedule.addresses_of(office_address_for_others(laptop), status)
    places = [(_("Address"), each) for each in addresses]
    places += [(_("Folder"), status.folder)] if status.folder and addresses else []
    words = (
        public_export_schedule.status_words(status),
        public_export_schedule.failure_words(status),
    )
    document = status.model_dump(mode="json") | {"addresses": addresses}
    return CommandResult(document, paragraphs(*words, facts(*places) if places else ""))
