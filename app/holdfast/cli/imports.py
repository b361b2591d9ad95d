"""Importing sites, past inspections and people."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Final

from typer import Argument, Option

from holdfast.cli.arguments import File
from holdfast.cli.dispatch import WrongUsage
from holdfast.cli.output import CommandResult, ProgressPrinter, facts, paragraphs, table
from holdfast.cli.unlocking import unlocked
from holdfast.i18n import _
from holdfast.services.imports.history_import import import_history
from holdfast.services.imports.import_summary import ImportSummary
from holdfast.services.imports.people_import import import_people
from holdfast.services.imports.site_import import import_sites

_LINES_SHOWN: Final = 20


class DateOrder(StrEnum):
    DMY = "dmy"
    MDY = "mdy"


Mapped = Annotated[
    list[str] | None,
    Option(
        "--map",
        metavar="FIELD=COLUMN",
        help=_("May repeat. Join columns with +, or give none to leave the field out."),
    ),
]
Order = Annotated[
    DateOrder | None,
    Option("--date-order", case_sensitive=False, help=_("Whether day or month comes first.")),
]
Team = Annotated[
    str, Option("--team", metavar="TEAM", help=_("For new sites that the file gives no team."))
]
DryRun = Annotated[bool, Option("--dry-run", help=_("Show what would change; change nothing."))]


def sites(
    file: File,
    mapped: Mapped = None,
    date_order: Order = None,
    team: Team = "",
    dry_run: DryRun = False,
) -> CommandResult:
    mapping = _mapping(mapped)
    with unlocked() as laptop:
        done = import_sites(
            laptop,
            file,
            mapping,
            date_order=date_order,
            team=team,
            dry_run=dry_run,
            report=ProgressPrinter(),
        )
    return _result(done, dry_run)


def history(
    files: Annotated[list[Path], Argument(metavar="FILE...")],
    mapped: Mapped = None,
    results: Annotated[
        list[str] | None,
        Option(
            "--result",
            metavar="WORD=VERDICT",
            help=_("May repeat. The verdict for one of the file's result words, or none."),
        ),
    ] = None,
    date_order: Order = None,
    team: Team = "",
    public: Annotated[
        bool | None,
        Option(
            "--public/--private",
            help=_("Whether these results are public. Without it, only a LIVES feed's are."),
        ),
    ] = None,
    dry_run: DryRun = False,
) -> CommandResult:
    mapping, verdicts = _mapping(mapped), {}
    for given in results or ():
        word, equals, verdict = given.rpartition("=")
        if not (word and equals):
            raise WrongUsage(_("Write --result WORD=VERDICT, as in --result Fail=violation."))
        verdicts[word.strip()] = None if verdict.strip().lower() in ("", "none") else verdict
    with unlocked() as laptop:
        done = import_history(
            laptop,
            files,
            mapping,
            verdicts,
            public=public,
            date_order=date_order,
            team=team,
            dry_run=dry_run,
            report=ProgressPrinter(),
        )
    return _result(done, dry_run)


def people(
    file: File,
    mapped: Mapped = None,
    _date_order: Annotated[DateOrder | None, Option("--date-order", hidden=True)] = None,
    dry_run: DryRun = False,
) -> CommandResult:
    """Someone whom the file gives no password gets one that is printed this once."""
    mapping = _mapping(mapped)
    with unlocked() as laptop:
        done = import_people(laptop, file, mapping, dry_run=dry_run, report=ProgressPrinter())
    return _result(done, dry_run)


def _mapping(given: Iterable[str] | None) -> dict[str, list[str]]:
    mapping: dict[str, list[str]] = {}
    for each in given or ():
        field, equals, column = each.partition("=")
        if not equals:
            raise WrongUsage(_("Write --map FIELD=COLUMN, as in --map name=Business."))
        mapping.setdefault(field.strip().lower(), []).extend([column] if column else [])
    return mapping


def _result(done: ImportSummary, dry_run: bool) -> CommandResult:
    several = len(done.tables) > 1
    document = {
        **done.counts,
        "skipped": [row._asdict() for row in done.skipped],
        "columns": done.columns,
        "files": [vars(each) for each in done.tables],
        "results": [word._asdict() for word in done.results],
        "new_teams": done.new_teams,
        "passwords": done.passwords,
        "warnings": done.warnings,
        "dry_run": dry_run,
        **({} if done.public is None else {"public": done.public}),
    }
    marks = {
        True: _("The new inspections are public."),
        False: _("The new inspections are private."),
    }
    columns = (
        paragraphs(each.file if several else "", table((_("Field"), _("Column")), pairs))
        for each in done.tables
        if (pairs := each.columns.items())
    )
    words = ((word, verdict or _("none"), f"{count:,}") for word, verdict, count in done.results)
    text = paragraphs(
        *columns,
        table((_("Result"), _("Verdict"), _("Inspections")), words),
        _some([row.described(with_file=several) for row in done.skipped]),
        _some(done.warnings),
        table((_("Name"), _("First password")), done.passwords.items()),
        facts(*done.figures()),
        marks[done.public] if done.public is not None and done.counts["created"] else "",
        _("This was a dry run. Nothing was changed.") if dry_run else "",
    )
    return CommandResult(document, text)


def _some(lines: Sequence[str]) -> str:
    more = _("…and {count:,} more. --json lists them all.").format(count=len(lines) - _LINES_SHOWN)
    return "\n".join([*lines[:_LINES_SHOWN], *[more][: len(lines) > _LINES_SHOWN]])
