"""Decides operations about notices, mandates and the office's terms."""

from collections.abc import Callable
from functools import partial
from typing import Any, Final

from sqlalchemy import Connection

from holdfast.domain.errors import ValidationProblem
from holdfast.domain.notice_status_text import CAUSES
from holdfast.domain.notices import (
    Mandate,
    Notice,
    NoticeChannel,
    NoticeDocumentKind,
    NoticeEventKind,
    NoticeHistoryRecord,
    NoticeState,
    PreparedNotice,
    PriceQuote,
    address_mistake,
    one_line,
)
from holdfast.domain.operations import OperationKind
from holdfast.domain.record_types import NOTICES, PEOPLE
from holdfast.domain.records import Role
from holdfast.domain.sites import Site
from holdfast.domain.visit_attribution import site_as_seen
from holdfast.i18n import _
from holdfast.protocol import notices as payloads
from holdfast.protocol.admin_api import TokenScope
from holdfast.server.batch.denial import OperationDenied, invalid, known, missing, require_authority
from holdfast.server.batch.dependencies import require_parents
from holdfast.server.batch.handler import OperationHandler
from holdfast.server.batch.incoming_operation import ParsedOperation
from holdfast.server.batch.loading import BatchLoadPlan, load_records
from holdfast.server.batch.state import BatchState
from holdfast.server.notices import approval, store
from holdfast.server.notices.preparation import QUOTE_STANDS, draw_up, require_preparable
from holdfast.server.office import Office


def _prepare(batch: BatchState, act: ParsedOperation, new: payloads.NewNotice) -> None:
    _inspection, site = require_preparable(batch, act)
    file_prepared(batch, act, new, site)


def file_prepared(
    batch: BatchState, act: ParsedOperation, new: payloads.NewNotice, site: Site
) -> None:
    """Makes a notice of what was drawn up, and ends the one that it replaces."""
    if new.id in batch.notices:
        raise invalid("id", _("Another notice already has this id."))
    prepared: PreparedNotice = batch.prepared_for(act)
    if prepared.site_revision != site.revision:
        raise OperationDenied("site-changed")
    if new.replaces:
        old = known(batch.notices, new.replaces)
        if old.preparation.inspection != prepared.inspection:
            raise invalid("replaces", _("That notice is about another inspection or case."))
        if old.allows(NoticeEventKind.ENDED):
            _require_own(batch, old)
            batch.notices.put(
                old.after(NoticeEventKind.ENDED, batch.now, by=batch.sender, cause="replaced")
            )
        elif not batch.from_program:
            batch.notices.put(
                old.after(NoticeEventKind.DEALT_WITH, batch.now, by=batch.sender, cause="replaced")
            )
    batch.notices.put(_new_notice(batch, new.id, site, prepared))


def _new_notice(batch: BatchState, notice_id: str, site: Site, prepared: PreparedNotice) -> Notice:
    if batch.from_program:
        first = NoticeHistoryRecord(
            fact=NoticeEventKind.PREPARED, at=batch.now, detail=batch.me.name
        )
    else:
        first = NoticeHistoryRecord(fact=NoticeEventKind.PREPARED, at=batch.now, by=batch.sender)
    visit = None if prepared.case else batch.inspections[prepared.inspection]
    return Notice(
        id=notice_id,
        site=site.id,
        site_name=site_as_seen(visit.content, visit, site).name if visit else site.name,
        team=site.team,
        preparation=prepared.replace(repeats=approval.already_sent(batch, prepared, site)),
        timeline=(first,),
    )


def _prepare_copy(batch: BatchState, act: ParsedOperation, copy: payloads.NewReportCopy) -> None:
    """What the office cannot send fails on its own timeline, and holds up no inspection."""
    mailing, inspection = batch.mailing, known(batch.inspections, act.inspection)
    require_authority(act.kind, batch.me, inspection.team)
    if mistake := address_mistake(NoticeChannel.EMAIL, copy.to):
        raise invalid("to", mistake)
    if copy.id in batch.notices:
        return
    wanted = (batch.sender, copy.sha256)
    own = (r for r in inspection.reports if (r.taken_from or r.author, r.sha256) == wanted)
    if (report := next(own, None)) is None:
        raise missing(copy.sha256)
    site = batch.sites[inspection.site]
    words = _("Attached is the signed report of the inspection of {site}.")
    prepared = PreparedNotice(
        inspection=inspection.id,
        revision=report.id,
        site_revision=site.revision,
        document=NoticeDocumentKind.COPY,
        sha256=copy.sha256,
        channel=NoticeChannel.EMAIL,
        to=copy.to,
        sender=mailing.senders.get(NoticeChannel.EMAIL, ""),
        subject=one_line(_("Inspection report: {site}").format(site=site.name)),
        message=words.format(site=site.name),
        quote=PriceQuote(
            id="office",
            amount=mailing.terms.email_cost,
            currency=mailing.terms.currency,
            expires_at=batch.now + QUOTE_STANDS,
        ),
    )
    notice = _new_notice(batch, copy.id, site, prepared)
    if batch.restoring:
        notice = notice.after(NoticeEventKind.UNKNOWN, batch.now, cause="restored")
    elif NoticeChannel.EMAIL not in mailing.senders:
        notice = notice.after(NoticeEventKind.FAILED, batch.now, cause="no-channel")
    batch.notices.put(notice)


def _approve(batch: BatchState, act: ParsedOperation, seen: payloads.NoticeVersionRef) -> None:
    notice = _as_seen(batch, act, seen)
    if all(each.by != batch.sender for each in approval.standing_approvals(batch, notice)):
        batch.notices.put(approval.approve(batch, notice, batch.me, act.operation.id))


def _cancel(batch: BatchState, act: ParsedOperation, about: payloads.NoticeRef) -> None:
    notice = _in_my_team(batch, act, about)
    _require_own(batch, notice)
    if not notice.allows(NoticeEventKind.CANCELLED):
        raise OperationDenied("too-late-to-cancel")
    batch.notices.put(notice.after(NoticeEventKind.CANCELLED, batch.now, by=batch.sender))


def _in_my_team(batch: BatchState, act: ParsedOperation, about: payloads.NoticeRef) -> Notice:
    notice = known(batch.notices, about.notice)
    require_authority(act.kind, batch.me, notice.team)
    return notice


def _require_own(batch: BatchState, notice: Notice) -> None:
    involved = {each.by for each in notice.timeline}
    if batch.from_program:
        # A program may take back only what no person has touched.
        if involved != {None} or notice.timeline[0].detail != batch.me.name:
            raise OperationDenied("not-yours")
    elif Role.SUPERVISOR not in batch.me.roles and batch.sender not in involved:
        raise OperationDenied("not-yours")


def _is_document_whole(
    office: Office, snapshot: BatchState, _act: ParsedOperation, seen: payloads.NoticeVersionRef
) -> bool:
    notice = snapshot.notices.get(seen.notice)
    with office.database.reading() as connection:
        if notice is None or not store.may_show(connection, notice):
            return False
    return store.read_document(office, notice.preparation.sha256) is not None


def _as_seen(batch: BatchState, act: ParsedOperation, seen: payloads.NoticeVersionRef) -> Notice:
    notice = _in_my_team(batch, act, seen)
    if seen.fingerprint != notice.fingerprint:
        raise OperationDenied("notice-changed")
    if ending := notice.last(NoticeEventKind.ENDED):
        raise _ended(ending.cause)
    if notice.state is not NoticeState.PREPARED:
        raise OperationDenied("notice-moved-on")
    if cause := approval.outdated(batch, notice):
        raise _ended(cause)
    if not batch.prepared_for(act):
        raise _ended("document-damaged")
    return notice


def _ended(cause: str) -> OperationDenied:
    return OperationDenied("notice-ended", [ValidationProblem("notice", _(CAUSES[cause]))])


def _send(batch: BatchState, act: ParsedOperation, seen: payloads.NoticeVersionRef) -> None:
    notice = _as_seen(batch, act, seen)
    approvals = approval.standing_approvals(batch, notice)
    if not approvals:
        raise OperationDenied(
            "approval-void" if batch.mailing.approvals[notice.id] else "not-approved"
        )
    if Role.SUPERVISOR not in batch.me.roles and all(a.by != batch.sender for a in approvals):
        raise OperationDenied("role-needed")
    approval.require_room(batch, notice)
    batch.notices.put(notice.after(NoticeEventKind.QUEUED, batch.now, by=batch.sender))


def _record(
    batch: BatchState, act: ParsedOperation, news: payloads.RecordNoticeOutcomePayload
) -> None:
    notice = _in_my_team(batch, act, news)
    if news.fact in (NoticeEventKind.FOUND_SENT, NoticeEventKind.FOUND_UNSENT):
        if Role.SUPERVISOR not in batch.me.roles:
            raise OperationDenied("role-needed")
        if not news.note.strip():
            raise invalid("note", _("Say how you learned it."))
    if news.fact is NoticeEventKind.DEALT_WITH:
        _require_own(batch, notice)
    if news.fact is NoticeEventKind.POSTED and notice.allows(NoticeEventKind.PRINTED):
        raise invalid("fact", _("Record that it was printed first."))
    if not notice.allows(news.fact):
        raise OperationDenied("notice-moved-on")
    notice = notice.after(news.fact, batch.now, by=batch.sender, detail=news.note.strip())
    # On its own channels the office is the provider, so its word is the usage record.
    own = notice.preparation.channel is not NoticeChannel.GATEWAY
    if own and news.fact in (NoticeEventKind.POSTED, NoticeEventKind.FOUND_SENT):
        notice = notice.settled(notice.reserved, batch.now)
    batch.notices.put(notice)


def _grant(batch: BatchState, _act: ParsedOperation, new: payloads.NewMandate) -> None:
    bounds = new.bounds
    if new.id in batch.mailing.mandates:
        raise invalid("id", _("Another standing approval already has this id."))
    if bounds.until < batch.now.date():
        raise invalid("until", _("Its last day has passed. Choose a later one."))
    if bounds.holder is None:
        if bounds.channel is not NoticeChannel.EMAIL:
            raise invalid("channel", _("Copies of reports go only by e-mail."))
    elif (holder := batch.people.get(bounds.holder)) is None or Role.INSPECTOR not in holder.roles:
        raise invalid("holder", _("Choose an inspector. A supervisor can approve already."))
    batch.mailing.put_mandate(
        Mandate(id=new.id, bounds=bounds, granted_by=batch.sender, granted_at=batch.now)
    )


def _revoke(batch: BatchState, _act: ParsedOperation, named: payloads.MandateRef) -> None:
    batch.mailing.put_mandate(known(batch.mailing.mandates, named.mandate).replace(revoked=True))


def _set_terms(
    batch: BatchState, _act: ParsedOperation, new: payloads.NoticeSettingsPayload
) -> None:
    terms = batch.mailing.terms.replace(**new.terms)
    if terms.currency != batch.mailing.terms.currency and approval.committed(batch):
        raise invalid("currency", _("Money is reserved or spent in the present currency."))
    batch.mailing.terms, batch.mailing.terms_changed = terms, True


def follow_inspections(connection: Connection, batch: BatchState) -> None:
    """Notices follow their inspection to another site or team, and end when it is amended."""
    changed = batch.inspections.changed
    load_records(connection, batch, NOTICES, changed, by="inspection")
    for notice in [n for n in batch.notices.values() if n.preparation.inspection in changed]:
        inspection = batch.inspections[notice.preparation.inspection]
        if (notice.site, notice.team) != (inspection.site, inspection.team):
            notice = notice.replace(site=inspection.site, team=inspection.team)
        if approval.is_amended(notice, inspection):
            notice = notice.after(NoticeEventKind.ENDED, batch.now, cause="amended")
        batch.notices.put(notice)


def load_named(
    connection: Connection, office: Office, batch: BatchState, named: list[tuple[str, str]]
) -> None:
    store.load_notices(connection, office, batch, [notice for notice, _inspection in named])
    store.load_subjects(connection, office, batch, [inspection for _notice, inspection in named])
    store.load_committed(connection, batch)


def _notices_in(*fields: str) -> Callable[[BatchLoadPlan, ParsedOperation, Any], None]:
    """Needs the terms, budget and mandates, and the notices that these fields name."""
    return lambda needs, act, payload: needs.then(
        load_named, *((getattr(payload, field) or "", act.inspection) for field in fields)
    )


def _holder(needs: BatchLoadPlan, _act: ParsedOperation, new: payloads.NewMandate) -> None:
    needs.add(PEOPLE, new.bounds.holder)
    needs.then(load_named)


_on_notice = partial(OperationHandler, needs=_notices_in("notice"), guard=require_parents)

HANDLERS: Final = {
    OperationKind.SEND_COPY: OperationHandler(
        _prepare_copy, _notices_in("id"), guard=require_parents
    ),
    OperationKind.PREPARE_NOTICE: OperationHandler(
        _prepare,
        _notices_in("id", "replaces"),
        draw_up,
        guard=require_parents,
        token_scope=TokenScope.PREPARE_NOTICES,
    ),
    OperationKind.APPROVE_NOTICE: _on_notice(_approve, prepare=_is_document_whole),
    OperationKind.SEND_NOTICE: _on_notice(_send, prepare=_is_document_whole),
    OperationKind.CANCEL_NOTICE: _on_notice(_cancel),
    OperationKind.RECORD_NOTICE: _on_notice(_record),
    OperationKind.GRANT_MANDATE: OperationHandler(_grant, _holder),
    OperationKind.REVOKE_MANDATE: OperationHandler(_revoke, _notices_in()),
    OperationKind.SET_NOTICE_TERMS: OperationHandler(_set_terms, _notices_in()),
}
