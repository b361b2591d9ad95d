"""The one way that the office's records change, whichever route brought the operation."""

from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import Connection

from holdfast.domain.records import Role
from holdfast.protocol.messages import (
    OperationCancellation,
    OperationDecision,
    PushReply,
    SyncStatusReply,
    SyncStatusRequest,
    position_of,
)
from holdfast.protocol.refusals import refusal
from holdfast.server.access.authentication import ApiCaller, current_person, is_password_given
from holdfast.server.access.devices import is_enrolled
from holdfast.server.batch.denial import OperationDenied
from holdfast.server.batch.incoming_operation import OperationBatchItem, RawOperation
from holdfast.server.batch.loading import BatchLoadPlan
from holdfast.server.batch.saving import save
from holdfast.server.batch.state import BatchState
from holdfast.server.error_log import log_fault
from holdfast.server.handlers import CONSEQUENCES, HANDLERS
from holdfast.server.office import Office
from holdfast.server.operations.dispatch import decide
from holdfast.server.operations.parsing import parse, unreadable
from holdfast.server.records.file_access import missing_files
from holdfast.server.storage.database import StorageBusy
from holdfast.server.storage.history import find_decisions, latest_mark, lock_history, not_applied
from holdfast.server.webhooks.store import count_failing


def accept(
    office: Office,
    caller: ApiCaller,
    items: Sequence[RawOperation | OperationCancellation],
    *,
    restoring: bool = False,
) -> PushReply:
    """One decision for each item, in order, given only once they are committed."""
    try:
        return _decide_together(office, caller, items, restoring)
    except StorageBusy:
        raise
    except Exception as error:
        log_fault("a batch", error)
    return _decide_singly(office, caller, items, restoring)


def check(office: Office, caller: ApiCaller, request: SyncStatusRequest) -> SyncStatusReply:
    with office.database.reading() as connection:
        me = current_person(connection, caller)
        found = find_decisions(connection, {asked.id for asked in request.operations})
        info = office.current_info(connection)
        return SyncStatusReply(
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
            failing_webhooks=count_failing(connection) if Role.ADMIN in me.roles else 0,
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
    items: Sequence[RawOperation | OperationCancellation],
    restoring: bool,
) -> PushReply:
    arrivals = parse(items, caller.person.id)
    replay_limit = timedelta(days=office.config.replay_days)
    prepared = _prepare(office, caller, arrivals)
    with office.database.writing() as connection:
        mark = lock_history(connection)
        batch = _load(connection, office, caller, arrivals, position_of(mark))
        batch.prepared, batch.restoring = prepared, restoring
        decisions = tuple(decide(batch, arrival, replay_limit) for arrival in arrivals)
        if batch.new_decisions:
            for follow in CONSEQUENCES:
                follow(connection, batch)
            mark = save(connection, batch)
        named = {
            sha256
            for arrival, decision in zip(arrivals, decisions, strict=True)
            if arrival.act and (decision.receipt or decision.held)
            for sha256 in arrival.act.files
        }
        missing = missing_files(connection, batch.me, named)
    return PushReply(mark=mark, decisions=decisions, missing_files=missing)


def _load(
    connection: Connection,
    office: Office,
    caller: ApiCaller,
    arrivals: Sequence[OperationBatchItem],
    position: int = 0,
) -> BatchState:
    batch = BatchState(caller.person.id, caller.device, office.now(), position, caller.token_scopes)
    if batch.from_program:
        batch.people[caller.person.id] = caller.person
    batch.sought = {arrival.id for arrival in arrivals}
    batch.decisions.update(find_decisions(connection, batch.sought))
    needs = BatchLoadPlan()
    for arrival in arrivals:
        if arrival.id in batch.decisions:
            continue
        if act := arrival.act:
            needs.add_envelope(act)
            if ask := HANDLERS[act.kind].needs:
                ask(needs, act, act.payload)
        elif arrival.base:
            needs.decisions.add(arrival.base)
    needs.load(connection, office, batch)
    return batch


def _prepare(
    office: Office, caller: ApiCaller, arrivals: Sequence[OperationBatchItem]
) -> dict[str, object]:
    """Does the handlers' slow work before the lock is taken, since every writer waits for that."""
    slow = [
        (each, each.act, prepare)
        for each in arrivals
        if each.act and not each.cancellation and (prepare := HANDLERS[each.act.kind].prepare)
    ]
    if not slow:
        return {}
    with office.database.reading() as connection:
        snapshot = _load(connection, office, caller, [each for each, _act, _step in slow])
    prepared: dict[str, object] = {}
    for each, act, prepare in slow:
        if each.id not in snapshot.decisions:
            try:
                prepared[act.fingerprint] = prepare(office, snapshot, act, act.payload)
            except OperationDenied as denial:
                prepared[act.fingerprint] = denial
    return prepared


def _decide_singly(
    office: Office,
    caller: ApiCaller,
    items: Sequence[RawOperation | OperationCancellation],
    restoring: bool,
) -> PushReply:
    """Keeps the operation that makes the server throw from holding up the others."""
    with office.database.reading() as connection:
        mark = latest_mark(connection)
    decisions: list[OperationDecision] = []
    missing: set[str] = set()
    for item in items:
        try:
            reply = _decide_together(office, caller, [item], restoring)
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


def _put_off(item: RawOperation | OperationCancellation, code: str) -> OperationDecision:
    operation = (
        item.id
        if isinstance(item, OperationCancellation)
        else unreadable(item, OperationDenied(code)).id
    )
    return not_applied(operation, item.fingerprint, code)
