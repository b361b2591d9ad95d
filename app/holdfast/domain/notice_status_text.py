"""How a notice reads, in words that keep accepted, delivered and settled apart."""

from collections.abc import Callable, Mapping
from datetime import date
from enum import StrEnum
from typing import Final

from holdfast.domain.notices import (
    Mandate,
    Notice,
    NoticeBudget,
    NoticeChannel,
    NoticeDocumentKind,
    NoticeEventKind,
    NoticeHistoryRecord,
    NoticeSettings,
    NoticeState,
    number_of,
)
from holdfast.i18n import N_, _, number

CHANNEL_NAMES: Final = {
    NoticeChannel.EMAIL: N_("E-mail"),
    NoticeChannel.PRINT: N_("Print and post"),
    NoticeChannel.GATEWAY: N_("Fax or letter service"),
}
DOCUMENT_NAMES: Final = {
    NoticeDocumentKind.NOTICE: N_("Notice"),
    NoticeDocumentKind.COPY: N_("Copy of the report"),
}

#: Why a notice ended, failed or is in doubt.
CAUSES: Final[Mapping[str, str]] = {
    "amended": N_("The inspection was amended. Prepare a new notice once it is approved again."),
    "nothing-to-correct": N_("The inspection has nothing left to correct."),
    "findings-changed": N_("A finding was closed or reopened since. Prepare a new notice."),
    "case-moved-on": N_("Its step was struck out, changed or settled, or the case was closed."),
    "site-changed": N_("The site's name or address changed. Prepare a new notice."),
    "quote-lapsed": N_("Its quote lapsed. Prepare a new notice."),
    "terms-changed": N_("The office's sender or price changed. Prepare a new notice."),
    "replaced": N_("Another notice was prepared in its place."),
    "approval-void": N_("Whoever approved it no longer has that authority. Prepare a new notice."),
    "no-channel": N_("The server is not set up for this channel. Ask IT to set it up."),
    "document-damaged": N_("The stored PDF is missing or is not the approved one. Tell IT."),
    "no-witness": N_("The server cannot write to the folder where it notes attempts. Tell IT."),
    "unreachable": N_("The provider could not be reached. Prepare it again later, or tell IT."),
    "insecure": N_("The mail server offered no connection that can be trusted. Tell IT."),
    "login-refused": N_("The provider refused the office's login. Ask IT to check it."),
    "address-refused": N_("The mail server refused the address. Check it and prepare it again."),
    "refused": N_("The provider refused it."),
    "busy": N_("The mail server could not take it."),
    "no-token": N_("The mail service's sign-in gave no usable answer."),
    "too-large": N_("It is larger than the mail server takes. Print it, or ask IT."),
    "no-answer": N_("The provider did not answer after it was handed over."),
    "interrupted": N_("The server stopped while handing it over."),
    "restored": N_("The office was restored from a backup that may be older than its sending."),
    "old-at-start": N_("The server started and found it long queued, as it would after a restore."),
}

_FACTS: Final[Mapping[NoticeEventKind, str]] = {
    NoticeEventKind.PREPARED: N_("Prepared by {who}."),
    NoticeEventKind.APPROVED: N_("Approved by {who}."),
    NoticeEventKind.QUEUED: N_("Queued for sending by {who}."),
    NoticeEventKind.SUBMITTING: N_("The server began to hand it over."),
    NoticeEventKind.DEFERRED: N_("Nothing left. It will be tried again."),
    NoticeEventKind.FAILED: N_("Not sent."),
    NoticeEventKind.UNKNOWN: N_("It may have been sent, and will not be sent again by itself."),
    NoticeEventKind.CANCELLED: N_("Cancelled by {who}. Nothing was sent."),
    NoticeEventKind.ENDED: N_("Ended before it was sent."),
    NoticeEventKind.RESTORED: N_(
        "The office was restored from a backup. Check that this was not sent since."
    ),
    NoticeEventKind.FOUND_SENT: N_("{who} learned that it was sent."),
    NoticeEventKind.FOUND_UNSENT: N_("{who} learned that it was not sent."),
    NoticeEventKind.DELIVERED: N_("Delivered, says the provider."),
    NoticeEventKind.BOUNCED: N_("It bounced: the recipient did not get it."),
    NoticeEventKind.COMPLAINED: N_("The recipient complained to the provider about it."),
    NoticeEventKind.PRINTED: N_("Printed by {who}."),
    NoticeEventKind.POSTED: N_("Handed to the post by {who}. That is not proof of delivery."),
    NoticeEventKind.DEALT_WITH: N_("Dealt with by {who}."),
    NoticeEventKind.SETTLED: N_("Cost settled: {spent} spent, {released} released."),
}
_ACCEPTED: Final = {
    NoticeChannel.EMAIL: N_("Accepted by the mail server. That is not proof of delivery."),
    NoticeChannel.PRINT: N_("Placed in the office's print queue."),
    NoticeChannel.GATEWAY: N_("Accepted by the provider. That is not proof of delivery."),
}
_HINDRANCES: Final = {
    "mandate-revoked": N_("Revoked"),
    "mandate-expired": N_("Ended"),
    "mandate-used-up": N_("Used up"),
}


class NoticeDisplayStatus(StrEnum):
    """The one thing to say of a notice in a list. Those that need a person come first."""

    UNKNOWN = N_("Outcome unknown")
    TO_APPROVE = N_("To approve")
    TO_SEND = N_("Approved, to send")
    TO_PRINT = N_("To print")
    TO_POST = N_("Printed, to post")
    FAILED = N_("Not sent")
    BOUNCED = N_("Bounced")
    ENDED = N_("Ended unsent")
    QUEUED = N_("Queued")
    SUBMITTING = N_("Being sent")
    ACCEPTED = N_("Accepted for delivery")
    POSTED = N_("Handed to the post")
    DELIVERED = N_("Delivered")
    CANCELLED = N_("Cancelled")
    REPLACED = N_("Replaced")
    DEALT_WITH = N_("Undelivered, dealt with")


#: The stages at which nothing happens until a person acts.
NEEDING_A_PERSON: Final = (
    *(NoticeDisplayStatus.UNKNOWN, NoticeDisplayStatus.TO_APPROVE, NoticeDisplayStatus.TO_SEND),
    *(NoticeDisplayStatus.TO_PRINT, NoticeDisplayStatus.TO_POST),
    *(NoticeDisplayStatus.FAILED, NoticeDisplayStatus.BOUNCED, NoticeDisplayStatus.ENDED),
)


def stage_of(notice: Notice) -> NoticeDisplayStatus:
    if notice.state is NoticeState.PREPARED:
        return (
            NoticeDisplayStatus.TO_SEND
            if notice.last(NoticeEventKind.APPROVED)
            else NoticeDisplayStatus.TO_APPROVE
        )
    if notice.went_nowhere and any(each.cause == "replaced" for each in notice.timeline):
        return NoticeDisplayStatus.REPLACED
    if notice.went_nowhere and notice.last(NoticeEventKind.DEALT_WITH):
        return NoticeDisplayStatus.DEALT_WITH
    if notice.awaits_printing:
        return (
            NoticeDisplayStatus.TO_POST
            if notice.last(NoticeEventKind.PRINTED)
            else NoticeDisplayStatus.TO_PRINT
        )
    later = (NoticeEventKind.BOUNCED, NoticeEventKind.DELIVERED, NoticeEventKind.POSTED)
    return NoticeDisplayStatus[
        next((fact.name for fact in later if notice.last(fact)), notice.state.name)
    ]


def money(amount: int, currency: str) -> str:
    return f"{number(amount / 100, 2)} {currency}"


def cost_of(notice: Notice) -> str:
    quote = notice.preparation.quote
    if not quote.amount:
        return _("None")
    if notice.reserved:
        words, amount = _("{amount} reserved"), notice.reserved
    elif notice.last(NoticeEventKind.SETTLED):
        words, amount = _("{amount} spent"), notice.spent
    elif notice.released:
        words, amount = _("{amount} released"), notice.released
    else:
        words, amount = _("{amount} quoted"), quote.amount
    return words.format(amount=money(amount, quote.currency))


def particulars(notice: Notice) -> list[tuple[str, str]]:
    """All that an approval covers besides the PDF."""
    prepared = notice.preparation
    by_email = prepared.channel is NoticeChannel.EMAIL
    lines = (
        (_("To"), prepared.to),
        (_("Channel"), _(CHANNEL_NAMES[prepared.channel])),
        (_("Cost"), cost_of(notice)),
        (
            _("Number"),
            number_of(notice.id) if prepared.document is NoticeDocumentKind.NOTICE else "",
        ),
        (_("From"), prepared.sender),
        (_("Subject"), prepared.subject if by_email else ""),
        (_("Message"), prepared.message),
        (_("Options"), "\n".join(f"{name}: {value}" for name, value in prepared.options.items())),
    )
    return [each for each in lines if each[1]]


def warning(notice: Notice) -> str:
    """What whoever approves or sends it must know first."""
    if notice.state is not NoticeState.PREPARED:
        return ""
    if notice.last(NoticeEventKind.RESTORED):
        return _(_FACTS[NoticeEventKind.RESTORED])
    if notice.preparation.repeats:
        return _("The same has already gone to this recipient, or may have. This sends it again.")
    return ""


def budget_lines(budget: NoticeBudget, currency: str) -> list[tuple[str, str]]:
    amounts = (
        (_("Budget"), budget.limit),
        (_("Reserved"), budget.reserved),
        (_("Spent"), budget.spent),
        (_("Released"), budget.released),
        (_("Left"), budget.left),
    )
    return [(label, money(amount, currency)) for label, amount in amounts]


def holder_of(mandate: Mandate, name_of: Callable[[str], str]) -> str:
    return name_of(mandate.bounds.holder) if mandate.bounds.holder else _("Copies of reports")


def use_of(mandate: Mandate, currency: str) -> str:
    bounds, some = mandate.bounds, _("{used} of {most}")
    count = some.format(used=number(mandate.used_count), most=number(bounds.count))
    cost = some.format(used=number(mandate.used_cost / 100, 2), most=money(bounds.cost, currency))
    return f"{count}; {cost}" if bounds.cost else count


def standing_of(mandate: Mandate, today: date) -> str:
    hindrance = mandate.hindrance(today)
    return _(_HINDRANCES[hindrance]) if hindrance else _("Active")


def describe_event(
    notice: Notice, happening: NoticeHistoryRecord, name_of: Callable[[str], str]
) -> str:
    """One line of the timeline."""
    if happening.fact is NoticeEventKind.ACCEPTED:
        words = _(_ACCEPTED[notice.preparation.channel])
    elif happening.mandate:
        words = _("Approved by {who}, under a standing approval.")
    else:
        words = _(_FACTS[happening.fact])
    currency = notice.preparation.quote.currency
    line = words.format(
        who=name_of(happening.by) if happening.by else _("a program"),
        spent=money(notice.spent, currency),
        released=money(notice.released, currency),
    )
    cause = _(CAUSES[happening.cause]) if happening.cause in CAUSES else ""
    detail = f"“{happening.detail}”" if happening.detail else ""
    return " ".join(filter(None, (line, cause, detail)))


def worded(terms: NoticeSettings, *, with_findings: bool = True) -> NoticeSettings:
    """With Holdfast's own wording wherever the office has given none."""
    opening = _(
        "We inspected {site} on {date} and found what is listed below. "
        "Correct each item by the date shown beside it."
    )
    closing = _(
        "We may inspect again without warning to confirm the corrections. "
        "If you disagree with a finding, or need more time, contact {office} before that date."
    )
    if not with_findings:
        opening = _("We inspected {site} on {date}. Correct what the notes below describe.")
        closing = _("We may inspect again without warning. If you disagree, contact {office}.")
    return terms.replace(
        title=terms.title.strip() or _("Notice of violation"),
        opening=terms.opening.strip() or opening,
        closing=terms.closing.strip() or closing,
    )
