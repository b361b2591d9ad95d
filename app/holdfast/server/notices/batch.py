"""What acceptance does for notices around the rules: before the lock, on loading and on saving."""

from collections.abc import Sequence

from sqlalchemy import Connection

from holdfast.domain.notices import NoticeEventKind
from holdfast.domain.operations import NOTICE_KINDS
from holdfast.protocol import notices as payloads
from holdfast.server.access.accounts import find_person
from holdfast.server.batch.state import BatchState
from holdfast.server.notices import store
from holdfast.server.notices.approval import is_amended
from holdfast.server.office import Office
from holdfast.server.operations.parsing import BatchItem, ParsedOperation
from holdfast.server.storage import tables


def undecided_acts(ledger: BatchState, arrivals: Sequence[BatchItem]) -> list[ParsedOperation]:
    fresh = (each.act for each in arrivals if each.id not in ledger.decisions)
    return [act for act in fresh if act and act.kind in NOTICE_KINDS]


def with_whole_documents(office: Office, acts: Sequence[ParsedOperation]) -> set[str]:
    """Of the notices that these would approve or send, those whose PDFs the office has intact."""
    seen = {
        act.payload.notice for act in acts if isinstance(act.payload, payloads.NoticeVersionRef)
    }
    if not seen:
        return set()
    with office.database.reading() as connection:
        notices = store.read_notices(connection, tables.notices.c.id, seen)
        shown = [each for each in notices if store.may_show(connection, each)]
    return {each.id for each in shown if store.read_document(office, each.preparation.sha256)}


def load_notices(
    connection: Connection, office: Office, ledger: BatchState, acts: Sequence[ParsedOperation]
) -> set[str]:
    """Returns the inspections that the rules will need."""
    named: set[str] = set()
    for act in acts:
        match act.payload:
            case payloads.NewNotice(id=key, replaces=replaces):
                named |= {key, replaces or key}
            case payloads.NewReportCopy(id=key):
                named.add(key)
            case payloads.NoticeRef(notice=key):
                named.add(key)
            case payloads.NewMandate(bounds=bounds) if bounds.holder:
                if holder := find_person(connection, bounds.holder):
                    ledger.people[holder.id] = holder
    book = ledger.book
    store.open_book(connection, office, ledger, named)
    store.load_committed(connection, ledger)
    inspections = {each.preparation.inspection for each in book.notices.values()}
    inspections |= {act.inspection for act in acts if act.inspection}
    for sibling in store.read_notices(connection, tables.notices.c.inspection, inspections):
        book.notices.setdefault(sibling.id, sibling)
    return inspections


def save_notices(connection: Connection, ledger: BatchState) -> None:
    """Notices follow their inspection to another site or team, and end when it is amended."""
    book = ledger.book
    changed = ledger.changed_inspections
    for stored in store.read_notices(connection, tables.notices.c.inspection, changed):
        book.notices.setdefault(stored.id, stored)
    for notice in list(book.notices.values()):
        if notice.preparation.inspection not in changed:
            continue
        inspection = ledger.inspections[notice.preparation.inspection]
        if (notice.site, notice.team) != (inspection.site, inspection.team):
            notice = notice.replace(site=inspection.site, team=inspection.team)
        if is_amended(notice, inspection):
            notice = notice.after(NoticeEventKind.ENDED, ledger.now, cause="amended")
        book.put(notice)
    store.save_book(connection, ledger)
