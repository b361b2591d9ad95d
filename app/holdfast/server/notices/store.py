"""Reads a book from the office's tables and writes its changes back."""

import hashlib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from sqlalchemy import ColumnElement, Connection, func, select, update

from holdfast.domain.notices import (
    UNSENT,
    Mandate,
    Notice,
    NoticeApproval,
    NoticeBudget,
    NoticeChannel,
    NoticeDocument,
    NoticeEventKind,
    NoticeSettings,
    NoticeState,
)
from holdfast.domain.records import Inspection, Person
from holdfast.domain.sites import Site
from holdfast.protocol.messages import position_of
from holdfast.server.batch.state import BatchState
from holdfast.server.office import Office
from holdfast.server.records.follow_ups import chained_ids
from holdfast.server.storage import tables
from holdfast.server.storage.database import rows_among, write_rows
from holdfast.server.storage.history import lock_history, record_event, store_mark


def senders_of(office: Office) -> Mapping[NoticeChannel, str]:
    config = office.config
    senders = {NoticeChannel.EMAIL: config.smtp.sender} if config.smtp else {}
    senders[NoticeChannel.PRINT] = config.name
    if config.gateway:
        senders[NoticeChannel.GATEWAY] = config.gateway.sender or config.name
    return senders


def read_terms(connection: Connection) -> NoticeSettings:
    return NoticeSettings.model_validate_json(
        connection.scalar(select(tables.office.c.notice_terms)) or "{}"
    )


def read_budget(connection: Connection, terms: NoticeSettings) -> NoticeBudget:
    """Summed from the notices themselves, so there is no counter to drift from them."""
    parts = ("reserved", "spent", "released")
    sums = connection.execute(select(*(func.sum(tables.notices.c[each]) for each in parts))).one()
    reserved, spent, released = (int(each or 0) for each in sums)
    return NoticeBudget(limit=terms.budget, reserved=reserved, spent=spent, released=released)


def read_mandates(connection: Connection) -> list[Mandate]:
    records = connection.scalars(select(tables.mandates.c.record))
    return sorted(map(Mandate.model_validate_json, records), key=lambda m: (m.granted_at, m.id))


def read_notices(
    connection: Connection, column: ColumnElement[Any], values: Collection[str]
) -> list[Notice]:
    rows = rows_among(connection, select(tables.notices.c.record), column, values)
    return [Notice.model_validate_json(row.record) for row in rows]


def read_document(office: Office, sha256: str) -> bytes | None:
    """None unless the office has the very bytes. It may use the network."""
    data = None if office.files.size(sha256) is None else office.files.read(sha256)
    return data if data and hashlib.sha256(data).hexdigest() == sha256 else None


def may_show(connection: Connection, notice: Notice) -> bool:
    """A copy's hash is its author's word, and naming a file gives no right to its bytes."""
    prepared = notice.preparation
    if prepared.document is not NoticeDocument.COPY:
        return True
    shown = select(tables.mentions.c.sha256).filter_by(
        sha256=prepared.sha256, inspection=prepared.inspection, counts=True, withdrawn=False
    )
    return connection.scalar(shown.limit(1)) is not None


def open_book(
    connection: Connection, office: Office, ledger: BatchState, ids: Collection[str]
) -> None:
    """These notices, and all that the rules consult about them."""
    book = ledger.book
    book.senders, book.terms = senders_of(office), read_terms(connection)
    book.mandates = {each.id: each for each in read_mandates(connection)}
    notices = read_notices(connection, tables.notices.c.id, ids)
    book.notices.update({each.id: each for each in notices})
    for record in _records(connection, tables.approvals, ids, "notice"):
        approval = NoticeApproval.model_validate_json(record)
        book.approvals[approval.notice].append(approval)
    approvers = {each.by for given in book.approvals.values() for each in given}
    preparers = {each.timeline[0].by or "" for each in notices}
    for record in _records(connection, tables.people, (approvers | preparers) - set(ledger.people)):
        person = Person.model_validate_json(record)
        ledger.people[person.id] = person


def load_subjects(connection: Connection, ledger: BatchState) -> None:
    """The inspections, re-inspections and sites of the book's notices, only to be read."""
    notices = ledger.book.notices.values()
    wanted = {each.preparation.inspection for each in notices}
    for record in _records(connection, tables.inspections, wanted):
        inspection = Inspection.model_validate_json(record)
        ledger.inspections[inspection.id] = inspection
    chained = chained_ids(connection, ledger.inspections.values()) - wanted
    for record in _records(connection, tables.inspections, chained):
        inspection = Inspection.model_validate_json(record)
        ledger.inspections[inspection.id] = inspection
    for record in _records(connection, tables.sites, {each.site for each in notices}):
        site = Site.model_validate_json(record)
        ledger.sites[site.id] = site


def load_committed(connection: Connection, ledger: BatchState) -> None:
    budget = read_budget(connection, ledger.book.terms)
    ledger.book.committed = budget.reserved + budget.spent


def _records(
    connection: Connection, table: Any, values: Collection[str], column: str = "id"
) -> list[str]:
    rows = rows_among(connection, select(table.c.record), table.c[column], values)
    return [row.record for row in rows]


def save_book(connection: Connection, ledger: BatchState) -> None:
    book = ledger.book
    mandates = [(key, book.mandates[key].to_json()) for key in book.changed_mandates]
    write_rows(connection, tables.mandates, mandates, "replace")
    approvals = [(each.id, each.notice, each.to_json()) for each in book.new_approvals]
    write_rows(connection, tables.approvals, approvals)
    if book.terms_changed:
        connection.execute(update(tables.office).values(notice_terms=book.terms.to_json()))
    rows = [_row(book.notices[key], ledger.take_position()) for key in book.changed]
    write_rows(connection, tables.notices, rows, "replace")


def awaits_its_report(notice: Notice) -> bool:
    """A copy that the worker has yet to offer to the standing mandate."""
    untouched = notice.state is NoticeState.PREPARED and len(notice.timeline) == 1
    return notice.preparation.document is NoticeDocument.COPY and untouched


def _row(notice: Notice, position: int) -> tuple[Any, ...]:
    preparation, record = notice.preparation, notice.to_json()
    began = (
        notice.last(NoticeEventKind.SUBMITTING)
        or notice.last(NoticeEventKind.QUEUED)
        or notice.timeline[0]
    )
    return (
        *(notice.id, notice.team, preparation.inspection, notice.state.value, notice.attempt),
        awaits_its_report(notice),
        int((notice.next_try or began.at).timestamp()),
        int(preparation.quote.expires_at.timestamp()) if notice.state in UNSENT else None,
        *(notice.reserved, notice.spent, notice.released),
        *(position, len(record.encode()), record),
    )


@contextmanager
def changing(office: Office) -> Iterator[tuple[Connection, BatchState]]:
    """A write that is no operation. It takes the same lock, and is audited and fed to laptops."""
    with office.database.writing() as connection:
        ledger = BatchState("", "", office.now(), position_of(lock_history(connection)))
        yield connection, ledger
        if ledger.book.changed:
            for notice in map(ledger.book.notices.__getitem__, ledger.book.changed):
                kind = f"notice-{notice.timeline[-1].fact}"
                record_event(connection, ledger.now, kind, None, notice.site)
            save_book(connection, ledger)
            store_mark(connection, ledger.position)
