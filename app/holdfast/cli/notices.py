"""Notices, and the office's wording, budget and mandates for them."""

from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, date, datetime
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from holdfast.cli.arguments import day
from holdfast.cli.output import CommandResult, facts, paragraphs, table
from holdfast.cli.unlocking import unlocked
from holdfast.domain import notice_status_text
from holdfast.domain.base_types import clean_text
from holdfast.domain.errors import Refused, WrongUsage
from holdfast.domain.notice_status_text import NoticeDisplayStatus, money, stage_of
from holdfast.domain.notices import Notice, NoticeChannel, NoticeEventKind
from holdfast.i18n import _
from holdfast.protocol.notices import NoticeConfigReply
from holdfast.protocol.refusals import refusal
from holdfast.services import syncing
from holdfast.services.directory import OfficeDirectory, read_directory
from holdfast.services.laptop import Laptop
from holdfast.services.supervising import notice_settings, notices

NoticeId = Annotated[str, Argument(metavar="ID", help=_("Its id, or the number printed on it."))]
ChannelOption = Annotated[NoticeChannel, Option("--channel", case_sensitive=False)]
Fingerprint = Annotated[
    str | None, Option(metavar="HASH", help=_("Refuse unless the notice has this fingerprint."))
]
Amount = Annotated[str | None, Option(metavar="AMOUNT", help=_("Such as 250 or 0.85."))]
Wording = Annotated[str | None, Option(metavar="TEXT", help=_("Empty for Holdfast's own."))]
Recipient = Annotated[
    str, Option(metavar="ADDRESS", help=_("For print, its mailing address unless given."))
]
GatewayOptions = Annotated[
    list[str] | None, Option(metavar="NAME=VALUE", help=_("For the gateway. May repeat."))
]
Replaces = Annotated[
    str | None, Option(metavar="ID", help=_("A notice that is unsent or did not arrive."))
]


class NoticeOutcomeChoice(StrEnum):
    PRINTED = NoticeEventKind.PRINTED.value
    POSTED = NoticeEventKind.POSTED.value
    FOUND_SENT = NoticeEventKind.FOUND_SENT.value
    FOUND_UNSENT = NoticeEventKind.FOUND_UNSENT.value
    DEALT_WITH = NoticeEventKind.DEALT_WITH.value


def named_options(given: list[str] | None) -> dict[str, str]:
    if not all("=" in each for each in given or ()):
        raise WrongUsage(_("Write --option NAME=VALUE, as in --option service=fax."))
    return dict(each.split("=", 1) for each in given or ())


def prepare(
    inspection: Annotated[str, Argument(metavar="INSPECTION", help=_("An approved one."))],
    channel: ChannelOption,
    to: Recipient = "",
    option: GatewayOptions = None,
    replaces: Replaces = None,
) -> CommandResult:
    options = named_options(option)
    with unlocked() as laptop:
        old = notices.find(laptop, replaces).id if replaces else None
        made = notices.prepare(laptop, inspection, channel, to, options, replaces=old)
        return _shown(laptop, made)


def approve(notice: NoticeId, fingerprint: Fingerprint = None) -> CommandResult:
    """Read it first, with “notices show ID --pdf FILE”. Approving does not send it."""
    return _decided(notice, notices.approve, fingerprint)


def send(notice: NoticeId, fingerprint: Fingerprint = None) -> CommandResult:
    return _decided(notice, notices.send, fingerprint)


def cancel(notice: NoticeId) -> CommandResult:
    return _decided(notice, notices.cancel)


def record(
    notice: NoticeId,
    fact: Annotated[NoticeOutcomeChoice, Argument(case_sensitive=False)],
    note: Annotated[
        str, Option(metavar="TEXT", help=_("How you learned it; needed for an unknown outcome."))
    ] = "",
) -> CommandResult:
    return _decided(
        notice, lambda laptop, seen: notices.record(laptop, seen, NoticeEventKind(fact), note)
    )


def show(
    notice: NoticeId,
    pdf: Annotated[
        Path | None, Option(metavar="FILE", help=_("Write the very PDF that is sent."))
    ] = None,
) -> CommandResult:
    """While it is on its way, the office is asked for news if it can be reached."""
    with unlocked() as laptop:
        found = notices.find(laptop, notice)
        if notices.is_under_way(found):
            with suppress(Refused):
                syncing.refresh(laptop)
                found = notices.find(laptop, found.id)
        if pdf:
            notices.save_document(laptop, found, pdf)
        return _shown(laptop, found)


def list_notices(
    site: Annotated[str | None, Option(metavar="SITE", help=_("Its id or its reference."))] = None,
    waiting: Annotated[bool, Option("--waiting", help=_("Only those that need a person."))] = False,
) -> CommandResult:
    stages = notice_status_text.NEEDING_A_PERSON if waiting else tuple(NoticeDisplayStatus)
    with unlocked() as laptop:
        directory = read_directory(laptop)
        if site:
            at_site = notices.at_site(laptop, site)
            found = [each for each in at_site if stage_of(each) in stages]
        else:
            found = notices.at_stages(laptop, stages)
    rows = (
        (n.id, _(stage_of(n)), n.site_name, n.preparation.to, notice_status_text.cost_of(n))
        for n in found
    )
    headings = (_("Id"), _("Stage"), _("Site"), _("To"), _("Cost"))
    text = table(headings, rows, _("There are no such notices on this laptop."))
    return CommandResult([_document(each, directory) for each in found], text)


def settings(
    title: Wording = None,
    opening: Wording = None,
    closing: Wording = None,
    signed: Wording = None,
    paper: Literal["a4", "letter"] | None = None,
    currency: Annotated[str | None, Option(metavar="CODE", help=_("Such as USD."))] = None,
    budget: Amount = None,
    email_cost: Amount = None,
    print_cost: Amount = None,
) -> CommandResult:
    """Wording may hold {site}, {address}, {date}, {inspector} and {office}."""
    texts = {"title": title, "opening": opening, "closing": closing, "signed": signed}
    texts |= {"paper": paper, "currency": currency and currency.upper()}
    amounts = {"budget": budget, "email_cost": email_cost, "print_cost": print_cost}
    changes = {
        **{name: clean_text(text) for name, text in texts.items() if text is not None},
        **{name: notice_settings.read_amount(n) for name, n in amounts.items() if n is not None},
    }
    with unlocked() as laptop:
        if changes:
            return _office(notice_settings.change_terms(laptop, changes))
        return _office(notice_settings.read_office(laptop))


def list_mandates() -> CommandResult:
    with unlocked() as laptop:
        office, directory = notice_settings.read_office(laptop), read_directory(laptop)
    today = datetime.now(UTC).date()
    rows = (
        (
            *(each.id, notice_status_text.holder_of(each, directory.name_of), each.bounds.channel),
            *(notice_status_text.use_of(each, office.terms.currency), each.bounds.until),
            notice_status_text.standing_of(each, today),
        )
        for each in office.mandates
    )
    headings = (_("Id"), _("For"), _("Channel"), _("Used"), _("Last day"), _("Standing"))
    return CommandResult(
        office.mandates, table(headings, rows, _("There are no standing approvals."))
    )


def grant_mandate(
    count: Annotated[int, Option(min=1, max=1_000_000, metavar="N", help=_("How many at most."))],
    until: Annotated[date, Option(parser=day, metavar="DATE", help=_("Its last day."))],
    to: Annotated[str | None, Option(metavar="NAME", help=_("The inspector."))] = None,
    copies: Annotated[
        bool, Option("--copies", help=_("For every inspector's e-mailed copies of reports."))
    ] = False,
    channel: ChannelOption = NoticeChannel.EMAIL,
    cost: Annotated[str, Option(metavar="AMOUNT", help=_("What they may cost in all."))] = "0",
) -> CommandResult:
    if copies == (to is not None):
        raise WrongUsage(_("Give --to NAME or --copies."))
    most = notice_settings.read_amount(cost)
    with unlocked() as laptop:
        granted = notice_settings.grant_mandate(laptop, to, channel, count, most, until)
    return CommandResult({"id": granted}, _("Granted as {id}.").format(id=granted))


def revoke_mandate(mandate: Annotated[str, Argument(metavar="ID")]) -> CommandResult:
    """What was approved under it and has not left will not be sent."""
    with unlocked() as laptop:
        notice_settings.revoke_mandate(laptop, mandate)
    return CommandResult({"id": mandate}, _("Revoked."))


def _decided(
    notice_id: str, decide: Callable[[Laptop, Notice], Notice], fingerprint: str | None = None
) -> CommandResult:
    with unlocked() as laptop:
        seen = notices.find(laptop, notice_id)
        if fingerprint not in (None, seen.fingerprint):
            raise refusal("notice-changed")
        return _shown(laptop, decide(laptop, seen))


def _document(notice: Notice, directory: OfficeDirectory) -> dict[str, object]:
    return {
        "id": notice.id,
        "state": notice.state,
        "fingerprint": notice.fingerprint,
        "stage": stage_of(notice).name.lower().replace("_", "-"),
        "approved": bool(notice.last(NoticeEventKind.APPROVED)),
        "site": notice.site,
        **notice.preparation.model_dump(mode="json"),
        "reference": notice.reference or None,
        "cost": {"reserved": notice.reserved, "spent": notice.spent, "released": notice.released},
        "timeline": [vars(line) for line in notices.timeline(notice, directory)],
    }


def _shown(laptop: Laptop, notice: Notice) -> CommandResult:
    directory = read_directory(laptop)
    head = facts(
        (_(notice_status_text.DOCUMENT_NAMES[notice.preparation.document]), notice.id),
        (_("Stage"), _(stage_of(notice))),
        (_("Site"), notice.site_name),
        *notice_status_text.particulars(notice),
        (_("Fingerprint"), notice.fingerprint),
    )
    lines = table((), [(line.at, line.words) for line in notices.timeline(notice, directory)])
    return CommandResult(
        _document(notice, directory), paragraphs(head, notice_status_text.warning(notice), lines)
    )


def _office(office: NoticeConfigReply) -> CommandResult:
    terms, currency = notice_status_text.worded(office.terms), office.terms.currency
    wording = facts(
        (_("Title"), terms.title),
        (_("Opening"), terms.opening),
        (_("Closing"), terms.closing),
        (_("Signed"), terms.signed),
        (_("Paper"), terms.paper),
        (_("Channels"), ", ".join(office.channels)),
    )
    sums = facts(
        *notice_status_text.budget_lines(office.budget, currency),
        (_("Each e-mail"), money(terms.email_cost, currency)),
        (_("Each printed notice"), money(terms.print_cost, currency)),
    )
    budget = dict(office.budget) | {"left": office.budget.left}
    document = {"terms": office.terms, "budget": budget, "channels": office.channels}
    return CommandResult(document, paragraphs(wording, sums))
