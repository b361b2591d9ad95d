"""Sends what is queued, each notice at most once, however many workers there are."""

import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Final

from sqlalchemy import ColumnElement, Connection, func, select, update

from holdfast.domain.notices import Notice, NoticeChannel, NoticeEventKind, NoticeState
from holdfast.domain.operations import OperationKind, authority_lacking
from holdfast.server.batch.denial import OperationDenied
from holdfast.server.batch.state import BatchState
from holdfast.server.error_log import log_fault
from holdfast.server.notices import approval, gateway, mail, store
from holdfast.server.notices.after_restore import on_start, witness_attempt
from holdfast.server.notices.callbacks import with_callbacks
from holdfast.server.notices.provider import NoticeSendResult, failed
from holdfast.server.office import Office
from holdfast.server.records.file_access import readable_by
from holdfast.server.storage import tables
from holdfast.server.storage.database import StorageBusy

_NOTICES: Final = tables.notices.c
_IDLE_SECONDS: Final = 0.5
_SECONDS_TO_FINISH: Final = 10
_TRIES_TO_RECORD: Final = 5
#: About a day's worth.
_MOST_DEFERRALS: Final = 29
# Quotation marks in people's text are escaped, so these match only the record's own fields.
_BY_EMAIL: Final = _NOTICES.record.contains('"channel":"email","to":')
_DEFERRED: Final = _NOTICES.record.contains('"fact":"deferred"')


@contextmanager
def working(office: Office) -> Iterator[None]:
    """A worker on a thread of its own, for as long as the block lasts."""
    on_start(office)
    stop = threading.Event()
    thread = threading.Thread(target=_keep_working, args=(office, stop), daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join(_SECONDS_TO_FINISH)


def _keep_working(office: Office, stop: threading.Event) -> None:
    pause = 0.0
    while not stop.wait(pause):
        try:
            pause = 0 if work_once(office) else _IDLE_SECONDS
        except StorageBusy:
            pause = _IDLE_SECONDS
        except Exception as error:
            log_fault("sending notices", error)
            pause = 10 * _IDLE_SECONDS


def work_once(office: Office) -> bool:
    """Send at most one notice. Returns whether there may be more to do at once."""
    _give_up_on_lapsed(office)
    _queue_copies(office)
    due: ColumnElement[bool] = _NOTICES.state == NoticeState.QUEUED.value
    if not _ids(office, due, most=1):
        return False
    with office.database.reading() as connection:
        due &= _ready(connection, office)
    for notice_id in _ids(office, due, most=1):
        # Before the claim, so that a file store out of reach leaves it queued and not in doubt.
        pdf = _document(office, notice_id)
        if notice := claim(office, notice_id):
            finish(office, notice, _submit(office, notice, pdf))
        return True
    return False


def _ready(connection: Connection, office: Office) -> ColumnElement[bool]:
    """Which queued notices may go now."""
    waited = ~_DEFERRED | (_NOTICES.since <= int(office.now().timestamp()))
    return waited & ~_BY_EMAIL if _mail_must_wait(connection, office) else waited


def _mail_must_wait(connection: Connection, office: Office) -> bool:
    """True if all the workers together have begun a minute's allowance of e-mails."""
    tried = _NOTICES.state.not_in((NoticeState.PREPARED, NoticeState.QUEUED))
    lately = _NOTICES.since >= int(office.now().timestamp()) - 60
    query = select(func.count()).where(lately, tried, _NOTICES.attempt.is_not(None), _BY_EMAIL)
    smtp = office.config.smtp
    return bool(smtp and connection.execute(query).scalar_one() >= smtp.per_minute)


def _ids(office: Office, condition: ColumnElement[bool], most: int | None = None) -> list[str]:
    query = select(_NOTICES.id).where(condition).order_by(_NOTICES.position).limit(most)
    with office.database.reading() as connection:
        return list(connection.scalars(query))


def _document(office: Office, notice_id: str) -> bytes | None:
    with office.database.reading() as connection:
        (notice,) = store.read_notices(connection, _NOTICES.id, [notice_id])
    # One unreadable file must fail its own notice, and not stay at the head of the queue.
    with suppress(OSError):
        return store.read_document(office, notice.preparation.sha256)
    return None


def claim(office: Office, notice_id: str) -> Notice | None:
    """Take a notice to send. None if another worker has it, or it should no longer be sent."""
    with store.changing(office) as (connection, batch):
        taking = update(tables.notices).filter_by(id=notice_id, state=NoticeState.QUEUED.value)
        taking = taking.where(_ready(connection, office))
        if not connection.execute(taking.values(state=NoticeState.SUBMITTING.value)).rowcount:
            return None
        store.load_notices(connection, office, batch, [notice_id])
        store.load_subjects(connection, office, batch)
        notice = batch.notices[notice_id]
        void = None if approval.standing_approvals(batch, notice) else "approval-void"
        if cause := approval.outdated(batch, notice) or void:
            batch.notices.put(notice.after(NoticeEventKind.ENDED, batch.now, cause=cause))
            return None
        notice = notice.after(NoticeEventKind.SUBMITTING, batch.now).replace(
            attempt=uuid.uuid4().hex
        )
        batch.notices.put(notice)
    return notice


def _submit(office: Office, notice: Notice, pdf: bytes | None) -> NoticeSendResult:
    try:
        if not witness_attempt(office, notice):
            return NoticeSendResult(NoticeEventKind.UNKNOWN, "restored")
    except OSError:
        return failed("no-witness")
    if pdf is None:
        return failed("document-damaged")
    if notice.preparation.channel is NoticeChannel.GATEWAY:
        return gateway.submit(office, notice, pdf)
    if notice.preparation.channel is NoticeChannel.EMAIL:
        assert office.config.smtp
        answer = mail.submit(office, office.config.smtp, notice, pdf)
        gives_up = answer.fact is NoticeEventKind.DEFERRED and notice.deferrals >= _MOST_DEFERRALS
        return failed(answer.cause, answer.detail) if gives_up else answer
    return NoticeSendResult(NoticeEventKind.ACCEPTED)


def finish(office: Office, attempted: Notice, answer: NoticeSendResult) -> None:
    """Record the answer. If that fails too, the lease lapses and the outcome is unknown."""
    for _try in range(_TRIES_TO_RECORD):
        with suppress(StorageBusy), store.changing(office) as (connection, batch):
            (notice,) = store.read_notices(connection, _NOTICES.id, [attempted.id])
            notice = notice.replace(reference=answer.reference or notice.reference)
            notice = notice.after(answer.fact, batch.now, cause=answer.cause, detail=answer.detail)
            if notice.preparation.channel is NoticeChannel.EMAIL:
                notice = notice.settled(notice.preparation.quote.amount, batch.now)
            batch.notices.put(with_callbacks(connection, office, notice, batch.now))
            return


def _give_up_on_lapsed(office: Office) -> None:
    now = office.now().timestamp()
    began_before = int(now - office.config.notices.lease_seconds)
    lease_lapsed = (_NOTICES.state == NoticeState.SUBMITTING.value) & (
        _NOTICES.since < began_before
    )
    lapsed = lease_lapsed | (_NOTICES.lapses < int(now))
    if not _ids(office, lapsed, most=1):
        return
    with store.changing(office) as (connection, batch):
        for record in connection.scalars(select(_NOTICES.record).where(lapsed)).all():
            notice = Notice.model_validate_json(record)
            if notice.state is NoticeState.SUBMITTING:
                notice = notice.after(NoticeEventKind.UNKNOWN, batch.now, cause="interrupted")
                notice = with_callbacks(connection, office, notice, batch.now)
            batch.notices.put(notice.after(NoticeEventKind.ENDED, batch.now, cause="quote-lapsed"))


def _queue_copies(office: Office) -> None:
    """Queue the copies that may go, trying a snapshot first so that waiting ones hold no lock."""
    if not (waiting := _ids(office, _NOTICES.waiting.is_(True))):
        return
    with office.database.reading() as connection:
        trial = BatchState("", "", office.now(), 0)
        _offer_copies(connection, office, trial, waiting)
    if trial.notices.changed:
        with store.changing(office) as (connection, batch):
            _offer_copies(connection, office, batch, list(trial.notices.changed))


def _offer_copies(
    connection: Connection, office: Office, batch: BatchState, ids: list[str]
) -> None:
    store.load_notices(connection, office, batch, ids)
    if not any(m.bounds.holder is None for m in batch.mailing.mandates.values()):
        return
    store.load_subjects(connection, office, batch)
    store.load_committed(connection, batch)
    for notice in map(batch.notices.__getitem__, ids):
        author = notice.timeline[0].by or ""
        if notice.awaits_its_report and _may_go(connection, batch, notice, author):
            # Past the mandate's or the budget's bounds, it waits for a supervisor like any other.
            with suppress(OperationDenied):
                approval.require_room(batch, notice)
                approved = approval.approve_copy(batch, notice, author)
                batch.notices.put(approved.after(NoticeEventKind.QUEUED, batch.now, by=author))


def _may_go(connection: Connection, batch: BatchState, notice: Notice, author: str) -> bool:
    """The very version that the report shows is delivered, and so is the report."""
    prepared, person = notice.preparation, batch.people[author]
    inspection = batch.inspections[prepared.inspection]
    shown = {each.fingerprint for each in inspection.reports if each.id == prepared.revision}
    delivered = any(s.content and s.content.fingerprint() in shown for s in inspection.revisions)
    return (
        delivered
        and not (prepared.repeats or approval.outdated(batch, notice))
        and not authority_lacking(OperationKind.SEND_COPY, person, notice.team)
        and bool(readable_by(connection, person, [prepared.sha256]))
    )
