"""Tokens for other programs."""

from datetime import UTC, datetime
from typing import Annotated

from typer import Argument, Option

from holdfast.cli.arguments import Name, Until
from holdfast.cli.output import CommandResult, paragraphs, table
from holdfast.cli.unlocking import unlocked
from holdfast.i18n import _
from holdfast.protocol.admin_api import TokenScope
from holdfast.services.directory import read_directory
from holdfast.services.office import api_tokens


def list_tokens() -> CommandResult:
    with unlocked() as laptop:
        tokens, directory = api_tokens.list_tokens(laptop), read_directory(laptop)
    today = datetime.now(UTC).date()
    rows = (
        (
            *(each.name, api_tokens.standing_of(each, today), ", ".join(each.scopes)),
            *(", ".join(directory.team_names(each.teams)), each.until, each.last_used),
        )
        for each in tokens
    )
    headings = (_("Program"), _("State"), _("Scopes"), _("Teams"), _("Last day"), _("Last used"))
    return CommandResult(
        [{**dict(each), "teams": directory.team_names(each.teams)} for each in tokens],
        table(headings, rows, _("No tokens yet. Make one with “holdfast tokens add”.")),
    )


def add_token(
    name: Annotated[str, Argument(metavar="NAME", help=_("The program that will use it."))],
    scopes: Annotated[
        list[TokenScope] | None, Option("--scope", help=_("May repeat. Without it, public."))
    ] = None,
    teams: Annotated[
        list[str] | None,
        Option("--team", metavar="TEAM", help=_("May repeat. Without it, all that you may give.")),
    ] = None,
    until: Until = None,
) -> CommandResult:
    """It lasts a year unless you give --until."""
    with unlocked() as laptop:
        issued = api_tokens.make_token(
            laptop, name, scopes or [TokenScope.PUBLIC], teams or None, until
        )
    advice = _("Keep it secret. It is not shown again. Its last day is {day}.")
    text = paragraphs(issued.secret, advice.format(day=issued.token.until))
    return CommandResult({**dict(issued.token), "token": issued.secret}, text)


def revoke_token(name: Name) -> CommandResult:
    with unlocked() as laptop:
        token = api_tokens.revoke_token(laptop, name)
    return CommandResult(
        {"id": token.id}, _("Revoked the token of {name}.").format(name=token.name)
    )
