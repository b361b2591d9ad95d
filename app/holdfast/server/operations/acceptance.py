"""The one way that the office's records change, whichever route brought the operation."""

from collections.abc import Sequence
from datetime import timedelta

from holdfast.domain.notices import PreparedNotice
from holdfast.domain.operations import OperationKind
from holdfast.domain.records import Role
from holdfast.protocol.messages import (
    Cancellation,
    CheckReply,
    CheckRequest,
    OperationDecision,
    PushReply,
    position_of,
)
from holdfast.protocol.refusals import refusal
from holdfast.server.access.accounts import ApiCaller, current_person, is_password_given
from holdfast.server.access.devices import is_enrolled
from holdfast.server.batch.denial import OperationDenied
from holdfast.server.batch.state import BatchState
from holdfast.server.error_log import log_fault
from holdfast.server.notices.batch import undecided_acts, with_whole_documents
from holdfast.server.notices.preparation import draw_up, read_letterhead
from holdfast.server.office import Office
from holdfast.server.operations.dispatch import decide
from holdfast.server.operations.loading import load, read_offered
from holdfast.server.operations.parsing import BatchItem, RawOperation, parse, unreadable
from holdfast.server.operations.saving import save
from holdfast.server.records.file_access import missing_files
from holdfast.server.storage.database import StorageBusy
from holdfast.server.storage.history import find_decisions, latest_mark, lock_history, not_applied


def accept(
    office: Office,
    caller: ApiCaller,
    items: Sequence[RawOperation | Cancellation],
    *,
    restoring: bool = False,
) -> PushReply:
    """One decision for each item, in order, given only once they are committed."""
    replay_limit = None if restoring else timedelta(days=office.config.replay_days)
    try:
        return _decide_together(office, caller, items, replay_limit)
    except StorageBusy:
        raise
    except Exception as error:
        log_fault("a batch", error)
    return _decide_singly(office, caller, items, replay_limit)


def check(office: Office, caller: ApiCaller, request: CheckRequest) -> CheckReply:
    with office.database.reading() as connection:
        me = current_person(connection, caller)
        found = find_decisions(connection, {asked.id for asked in request.operations})
        info = office.current_info(connection)
        return CheckReply(
            mark=latest_mark(connection),
            decisions=tuple(
                found[asked.id].answer_to(me.id, asked.fingerprint)
                for asked in request.operations
                if asked.id in found
            ),
            missing_files=missing_files(connection, me),
            office=info,
            enrolled=is_enrolled(connection, caller, info.recovery_public_key),
            password_given=is_password_given(connection, me.id),
            me=me,
            now=office.now(),
        )


def read_decision(office: Office, caller: ApiCaller, operation: str) -> OperationDecision:
    with office.database.reading() as connection:
        me = current_person(connection, caller)
        decided = find_decisions(connection, [operation]).get(operation)
    if decided is None or (decided.author != me.id and Role.IT not in me.roles):
        raise refusal("not-found")
    return decided.answer()


def _decide_together(
    office: Office,
    caller: ApiCaller,
    items: Sequence[RawOperation | Cancellation],
    replay_limit: timedelta | None,
) -> PushReply:
    arrivals = [parse(item, caller.person.id) for item in items]
    acts = [arrival.act for arrival in arrivals if arrival.act]
    # Typesetting, quotes and a distant file store are slow, and every writer waits for the lock.
    drawn_up = _draw_up_notices(office, caller, arrivals)
    offered, whole = read_offered(office, caller.person, acts), with_whole_documents(office, acts)
    with office.database.writing() as connection:
        mark = lock_history(connection)
        ledger = _new_ledger(office, caller, position_of(mark))
        ledger.book.drawn_up, ledger.book.restoring = drawn_up, replay_limit is None
        ledger.offered, ledger.book.whole = offered, whole
        load(connection, office, ledger, arrivals)
        decisions = tuple(decide(ledger, arrival, replay_limit) for arrival in arrivals)
        if ledger.new_decisions:
            mark = save(connection, ledger)
        named = {
            sha256
            for arrival, decision in zip(arrivals, decisions, strict=True)
            if arrival.act and (decision.receipt or decision.held)
            for sha256 in arrival.act.files
        }
        missing = missing_files(connection, ledger.me, named)
    return PushReply(mark=mark, decisions=decisions, missing_files=missing)


def _new_ledger(office: Office, caller: ApiCaller, position: int) -> BatchState:
    ledger = BatchState(caller.person.id, caller.device, office.now(), position, caller.is_program)
    if caller.is_program:
        ledger.people[caller.person.id] = caller.person
    return ledger


def _draw_up_notices(
    office: Office, caller: ApiCaller, arrivals: Sequence[BatchItem]
) -> dict[str, PreparedNotice | OperationDenied]:
    preparing = [
        each for each in arrivals if each.act and each.act.kind is OperationKind.PREPARE_NOTICE
    ]
    if not preparing:
        return {}
    snapshot = _new_ledger(office, caller, 0)
    with office.database.reading() as connection:
        load(connection, office, snapshot, preparing)
        settings = read_letterhead(connection, snapshot)
    return draw_up(office, snapshot, settings, undecided_acts(snapshot, preparing))


def _decide_singly(
    office: Office,
    caller: ApiCaller,
    items: Sequence[RawOperation | Cancellation],
    replay_limit: timedelta | None,
) -> PushReply:
    """Keeps the operation that makes the server throw from holding up the others."""
    with office.database.reading() as connection:
        mark = latest_mark(connection)
    decisions: list[OperationDecision] = []
    missing: set[str] = set()
    for item in items:
        try:
            reply = _decide_together(office, caller, [item], replay_limit)
        except StorageBusy:
            decisions += [_put_off(each, "busy") for each in items[len(decisions) :]]
            break
        except Exception as error:
            decisions.append(_put_off(item, "server-fault"))
            log_fault(f"operation {decisions[-1].id}", error)
        else:
            mark = reply.mark
            decisions += reply.decisions
            missing.update(reply.missing_files)
    return PushReply(mark=mark, decisions=tuple(decisions), missing_files=tuple(sorted(missing)))


def _put_off(item: RawOperation | Cancellation, code: str) -> OperationDecision:
    operation = (
        item.id if isinstance(item, Cancellation) else unreadable(item, OperationDenied(code)).id
    )
    return not_applied(operation, item.fingerprint, code)
