"""Decides operations about notices, mandates and the office's terms. Pure."""

from datetime import timedelta
from typing import Final

from holdfast.domain.errors import ValidationProblem
from holdfast.domain.notice_text import CAUSES
from holdfast.domain.notices import (
    Mandate,
    Notice,
    NoticeChannel,
    NoticeDocument,
    NoticeEvent,
    NoticeEventKind,
    NoticeState,
    PreparedNotice,
    PriceQuote,
    address_mistake,
    one_line,
)
from holdfast.domain.operations import OperationKind
from holdfast.domain.records import Inspection, Role
from holdfast.domain.sites import Site
from holdfast.domain.visits import site_as_seen
from holdfast.i18n import _
from holdfast.protocol import notices as payloads
from holdfast.server.batch.denial import OperationDenied, invalid, known, missing, require_authority
from holdfast.server.batch.dependencies import applied_base, require_parents
from holdfast.server.batch.state import BatchState
from holdfast.server.notices import approval
from holdfast.server.operations.parsing import ParsedOperation

#: For the channels that the office prices itself.
QUOTE_STANDS: Final = timedelta(days=14)


def decide_notice(ledger: BatchState, act: ParsedOperation) -> None:
    require_parents(ledger, act)
    match act.payload:
        case payloads.NewNotice() as new:
            return _prepare(ledger, act, new)
        case payloads.NewReportCopy() as copy:
            return _prepare_copy(ledger, act, copy)
        case payloads.NoticeRef() as about:
            return _act_on_notice(ledger, act, about)
    require_authority(act.kind, ledger.me)
    book = ledger.book
    match act.payload:
        case payloads.NewMandate() as mandate:
            return _grant(ledger, mandate)
        case payloads.MandateRef(mandate=key):
            return book.put_mandate(known(book.mandates, key).replace(revoked=True))
        case payloads.NoticeSettingsPayload(terms=terms):
            if terms.currency != book.terms.currency and book.committed:
                raise invalid("currency", _("Money is reserved or spent in the present currency."))
            book.terms, book.terms_changed = terms, True
            return None
    raise NotImplementedError(act.kind)


def require_preparable(ledger: BatchState, act: ParsedOperation) -> tuple[Inspection, Site]:
    inspection = known(ledger.inspections, act.inspection)
    if not ledger.from_program:
        require_authority(act.kind, ledger.me, inspection.team)
    elif inspection.team not in ledger.me.teams:
        raise OperationDenied("not-in-team")
    if inspection.phase not in act.rule.phases:
        raise OperationDenied("phase-changed")
    if applied_base(ledger, inspection, act.operation.base) != inspection.head.id:
        raise OperationDenied("base-changed")
    if inspection.imported and len(inspection.steps) == 1:
        raise invalid("inspection", _("An imported inspection was never approved here."))
    if approval.has_nothing_to_correct(ledger, inspection.id):
        raise invalid("inspection", _("It has nothing left to correct, so there is no notice."))
    return inspection, ledger.sites[inspection.site]


def _prepare(ledger: BatchState, act: ParsedOperation, new: payloads.NewNotice) -> None:
    book = ledger.book
    inspection, site = require_preparable(ledger, act)
    if new.id in book.notices:
        raise invalid("id", _("Another notice already has this id."))
    prepared = book.drawn_up.get(act.operation.id, OperationDenied("base-changed"))
    if isinstance(prepared, OperationDenied):
        raise prepared
    if prepared.site_revision != site.revision:
        raise OperationDenied("site-changed")
    if new.replaces:
        old = known(book.notices, new.replaces)
        if old.preparation.inspection != inspection.id:
            raise invalid("replaces", _("That notice is about another inspection."))
        if old.allows(NoticeEventKind.ENDED):
            _require_own(ledger, old)
            book.put(
                old.after(NoticeEventKind.ENDED, ledger.now, by=ledger.sender, cause="replaced")
            )
        elif not ledger.from_program:
            book.put(
                old.after(
                    NoticeEventKind.DEALT_WITH, ledger.now, by=ledger.sender, cause="replaced"
                )
            )
    book.put(_new_notice(ledger, new.id, site, prepared))


def _new_notice(ledger: BatchState, notice_id: str, site: Site, prepared: PreparedNotice) -> Notice:
    if ledger.from_program:
        first = NoticeEvent(fact=NoticeEventKind.PREPARED, at=ledger.now, detail=ledger.me.name)
    else:
        first = NoticeEvent(fact=NoticeEventKind.PREPARED, at=ledger.now, by=ledger.sender)
    inspection = ledger.inspections[prepared.inspection]
    return Notice(
        id=notice_id,
        site=site.id,
        site_name=site_as_seen(inspection.content, inspection, site).name,
        team=site.team,
        preparation=prepared.replace(repeats=approval.already_sent(ledger, prepared)),
        timeline=(first,),
    )


def _prepare_copy(ledger: BatchState, act: ParsedOperation, copy: payloads.NewReportCopy) -> None:
    """What the office cannot send fails on its own timeline, and holds up no inspection."""
    book, inspection = ledger.book, known(ledger.inspections, act.inspection)
    require_authority(act.kind, ledger.me, inspection.team)
    if mistake := address_mistake(NoticeChannel.EMAIL, copy.to):
        raise invalid("to", mistake)
    if copy.id in book.notices:
        return
    wanted = (ledger.sender, copy.sha256)
    own = (r for r in inspection.reports if (r.taken_from or r.author, r.sha256) == wanted)
    if (report := next(own, None)) is None:
        raise missing(copy.sha256)
    site = ledger.sites[inspection.site]
    words = _("Attached is the report of the inspection of {site}, as it was signed on site.")
    prepared = PreparedNotice(
        inspection=inspection.id,
        revision=report.id,
        site_revision=site.revision,
        document=NoticeDocument.COPY,
        sha256=copy.sha256,
        channel=NoticeChannel.EMAIL,
        to=copy.to,
        sender=book.senders.get(NoticeChannel.EMAIL, ""),
        subject=one_line(_("Inspection report: {site}").format(site=site.name)),
        message=words.format(site=site.name),
        quote=PriceQuote(
            id="office",
            amount=book.terms.email_cost,
            currency=book.terms.currency,
            expires_at=ledger.now + QUOTE_STANDS,
        ),
    )
    notice = _new_notice(ledger, copy.id, site, prepared)
    if book.restoring:
        notice = notice.after(NoticeEventKind.UNKNOWN, ledger.now, cause="restored")
    elif NoticeChannel.EMAIL not in book.senders:
        notice = notice.after(NoticeEventKind.FAILED, ledger.now, cause="no-channel")
    book.put(notice)


def _act_on_notice(ledger: BatchState, act: ParsedOperation, about: payloads.NoticeRef) -> None:
    notice = known(ledger.book.notices, about.notice)
    require_authority(act.kind, ledger.me, notice.team)
    if isinstance(about, payloads.NoticeOutcome):
        changed = _with_news(ledger, notice, about)
    elif isinstance(about, payloads.NoticeVersionRef):
        _require_as_seen(ledger, notice, about.fingerprint)
        if act.kind is OperationKind.SEND_NOTICE:
            changed = _queued(ledger, notice)
        elif any(a.by == ledger.sender for a in approval.standing_approvals(ledger, notice)):
            changed = notice
        else:
            changed = approval.approve(ledger, notice, ledger.me, act.operation.id)
    else:
        _require_own(ledger, notice)
        if not notice.allows(NoticeEventKind.CANCELLED):
            raise OperationDenied("too-late-to-cancel")
        changed = notice.after(NoticeEventKind.CANCELLED, ledger.now, by=ledger.sender)
    ledger.book.put(changed)


def _require_own(ledger: BatchState, notice: Notice) -> None:
    involved = {each.by for each in notice.timeline}
    if ledger.from_program:
        # A program may take back only what no person has touched.
        if involved != {None} or notice.timeline[0].detail != ledger.me.name:
            raise OperationDenied("not-yours")
    elif Role.SUPERVISOR not in ledger.me.roles and ledger.sender not in involved:
        raise OperationDenied("not-yours")


def _require_as_seen(ledger: BatchState, notice: Notice, fingerprint: str) -> None:
    if fingerprint != notice.fingerprint:
        raise OperationDenied("notice-changed")
    if ending := notice.last(NoticeEventKind.ENDED):
        raise _ended(ending.cause)
    if notice.state is not NoticeState.PREPARED:
        raise OperationDenied("notice-moved-on")
    if cause := approval.outdated(ledger, notice):
        raise _ended(cause)
    if notice.id not in ledger.book.whole:
        raise _ended("document-damaged")


def _ended(cause: str) -> OperationDenied:
    return OperationDenied("notice-ended", [ValidationProblem("notice", _(CAUSES[cause]))])


def _queued(ledger: BatchState, notice: Notice) -> Notice:
    approvals = approval.standing_approvals(ledger, notice)
    if not approvals:
        raise OperationDenied(
            "approval-void" if ledger.book.approvals[notice.id] else "not-approved"
        )
    if Role.SUPERVISOR not in ledger.me.roles and all(a.by != ledger.sender for a in approvals):
        raise OperationDenied("role-needed")
    approval.require_room(ledger, notice)
    return notice.after(NoticeEventKind.QUEUED, ledger.now, by=ledger.sender)


def _with_news(ledger: BatchState, notice: Notice, news: payloads.NoticeOutcome) -> Notice:
    if news.fact in (NoticeEventKind.FOUND_SENT, NoticeEventKind.FOUND_UNSENT):
        if Role.SUPERVISOR not in ledger.me.roles:
            raise OperationDenied("role-needed")
        if not news.note.strip():
            raise invalid("note", _("Say how you learned it."))
    if news.fact is NoticeEventKind.DEALT_WITH:
        _require_own(ledger, notice)
    if news.fact is NoticeEventKind.POSTED and notice.allows(NoticeEventKind.PRINTED):
        raise invalid("fact", _("Record that it was printed first."))
    if not notice.allows(news.fact):
        raise OperationDenied("notice-moved-on")
    notice = notice.after(news.fact, ledger.now, by=ledger.sender, detail=news.note.strip())
    # On its own channels the office is the provider, so its word is the usage record.
    own = notice.preparation.channel is not NoticeChannel.GATEWAY
    if own and news.fact in (NoticeEventKind.POSTED, NoticeEventKind.FOUND_SENT):
        return notice.settled(notice.reserved, ledger.now)
    return notice


def _grant(ledger: BatchState, new: payloads.NewMandate) -> None:
    bounds = new.bounds
    if new.id in ledger.book.mandates:
        raise invalid("id", _("Another mandate already has this id."))
    if bounds.until < ledger.now.date():
        raise invalid("until", _("The mandate's last day has passed. Choose a later one."))
    if bounds.holder is None:
        if bounds.channel is not NoticeChannel.EMAIL:
            raise invalid("channel", _("Copies of reports go only by e-mail."))
    elif (holder := ledger.people.get(bounds.holder)) is None or Role.INSPECTOR not in holder.roles:
        raise invalid("holder", _("Choose an inspector. A supervisor needs no mandate."))
    ledger.book.put_mandate(
        Mandate(id=new.id, bounds=bounds, granted_by=ledger.sender, granted_at=ledger.now)
    )
