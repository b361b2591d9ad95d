"""Making a notice ready before the lock is taken: its PDF, its recipient and its quote."""

import hashlib
from collections.abc import Sequence
from datetime import date

from sqlalchemy import Connection

from holdfast.checklists.finding_locations import located
from holdfast.domain.content import Finding
from holdfast.domain.errors import Refused, ValidationProblem
from holdfast.domain.findings import FindingHistory
from holdfast.domain.notice_text import worded
from holdfast.domain.notices import (
    NoticeChannel,
    NoticeDocument,
    PreparedNotice,
    PriceQuote,
    address_mistake,
    number_of,
    one_line,
)
from holdfast.domain.records import InspectionPhase, OfficeSettings
from holdfast.domain.sites import Site
from holdfast.domain.visits import identity_of, site_as_seen, visitor_of
from holdfast.i18n import _
from holdfast.protocol import notices as payloads
from holdfast.reports.wording import full_address
from holdfast.server.access.accounts import find_person
from holdfast.server.batch.denial import OperationDenied, invalid
from holdfast.server.batch.state import BatchState
from holdfast.server.handlers.notices import QUOTE_STANDS, require_preparable
from holdfast.server.notices import gateway, store
from holdfast.server.notices.approval import recipient
from holdfast.server.office import Office
from holdfast.server.operations.parsing import ParsedOperation
from holdfast.server.storage.history import read_settings


def read_letterhead(connection: Connection, ledger: BatchState) -> OfficeSettings:
    """Also brings the inspectors' names into the ledger."""
    authors: set[str | None] = set()
    for each in ledger.inspections.values():
        authors |= {
            each.assignee,
            *(s.author for s in each.steps),
            *(c.author for c in each.conflicts),
        }
    for author in filter(None, authors):
        if person := find_person(connection, author):
            ledger.people.setdefault(person.id, person)
    return read_settings(connection)


def draw_up(
    office: Office, snapshot: BatchState, settings: OfficeSettings, acts: Sequence[ParsedOperation]
) -> dict[str, PreparedNotice | OperationDenied]:
    """Renders and quotes, with no transaction open. The rules judge it all again under the lock."""
    drawn: dict[str, PreparedNotice | OperationDenied] = {}
    for act in acts:
        if isinstance(act.payload, payloads.NewNotice):
            try:
                drawn[act.operation.id] = _drawn_up(office, snapshot, settings, act, act.payload)
            except OperationDenied as denial:
                drawn[act.operation.id] = denial
            except Refused as refused:
                drawn[act.operation.id] = OperationDenied(
                    "no-quote", [ValidationProblem("", refused.message)]
                )
    return drawn


def _drawn_up(
    office: Office,
    snapshot: BatchState,
    settings: OfficeSettings,
    act: ParsedOperation,
    new: payloads.NewNotice,
) -> PreparedNotice:
    # The typesetter is slow to load, and most server processes never need it.
    from holdfast.reports.notice import NoticeLetter, render_notice

    inspection, site = require_preparable(snapshot, act)
    terms, sender = snapshot.book.terms, snapshot.book.senders.get(new.channel)
    if sender is None:
        raise OperationDenied("no-mail" if new.channel is NoticeChannel.EMAIL else "no-gateway")
    to = recipient(site, new.channel, new.to.strip())
    if mistake := address_mistake(new.channel, to):
        raise invalid("to", mistake)
    if new.options and new.channel is not NoticeChannel.GATEWAY:
        raise invalid("options", _("Only the fax or letter service takes options."))
    names = {person.id: person.name for person in snapshot.people.values()}
    content = inspection.content
    inspector = visitor_of(content, inspection, inspection.assignee, lambda key: names.get(key, ""))
    seen = site_as_seen(content, inspection, site)
    letter = NoticeLetter(
        office_name=office.config.name,
        letterhead=settings.letterhead,
        logo=store.read_document(office, settings.logo) if settings.logo else None,
        terms=terms,
        number=number_of(new.id),
        dated=snapshot.now.astimezone().date(),
        addressee=f"{seen.name}\n{_envelope(site, new.channel, to)}",
        inspection=inspection.id,
        site=seen,
        content=content,
        findings=_open_findings(snapshot, inspection.id),
        visited=_day_of_visit(snapshot, inspection.id),
        inspector=inspector.name if inspector else "",
    )
    pdf = render_notice(letter)
    sha256 = hashlib.sha256(pdf).hexdigest()
    if new.channel is NoticeChannel.GATEWAY:
        quote = gateway.ask_quote(office, new.id, to, sender, new.options, pdf)
        if quote.amount and quote.currency != terms.currency:
            message = _(
                "The provider quotes in {theirs}, but the budget is in {ours}. Tell an admin."
            )
            raise Refused("no-quote", message.format(theirs=quote.currency, ours=terms.currency))
    else:
        amount, lapses = terms.price(new.channel), snapshot.now + QUOTE_STANDS
        quote = PriceQuote(id="office", amount=amount, currency=terms.currency, expires_at=lapses)
    office.files.put(sha256, pdf)
    title = letter.filled(worded(terms).title)
    words = _("Attached is a notice about the inspection of {site} on {date}.\n\n{office}")
    return PreparedNotice(
        inspection=inspection.id,
        revision=inspection.revisions[-1].id,
        site_revision=site.revision,
        document=NoticeDocument.NOTICE,
        sha256=sha256,
        channel=new.channel,
        to=to,
        sender=sender,
        subject=one_line(f"{title}: {seen.name}"),
        message=letter.filled(words) if new.channel is NoticeChannel.EMAIL else "",
        options=new.options,
        quote=quote,
    )


def _envelope(site: Site, channel: NoticeChannel, to: str) -> str:
    """The address at the head of the letter. The site's own has its city on a second line."""
    address = to if channel is NoticeChannel.PRINT else full_address(identity_of(site))
    street = f"{site.address}, "
    return (
        f"{site.address}\n{address.removeprefix(street)}" if address.startswith(street) else address
    )


def _open_findings(snapshot: BatchState, inspection_id: str) -> list[Finding]:
    history = FindingHistory(
        snapshot.inspections.values(), lambda key, each: located(snapshot.checklists[key], each)
    )
    return [each.finding for each in history.states(inspection_id) if each.is_open]


def _day_of_visit(snapshot: BatchState, inspection_id: str) -> date:
    inspection = snapshot.inspections[inspection_id]
    submitted = (step for step in inspection.steps if step.phase is not InspectionPhase.OPEN)
    return (inspection.content.time_in or next(submitted).captured_at).date()
