"""Writing the office's answers, and their absence, into the outbox."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

from holdfast.domain.operation_outcomes import APPLIED, REFUSED, OperationOutcome
from holdfast.domain.operations import OperationKind
from holdfast.domain.outbox import (
    DROPPED,
    FAULTS_BEFORE_REVIEW,
    TRANSITIONS,
    OutboxEntry,
    OutboxEntryFlag,
    OutboxEvent,
    OutboxState,
)
from holdfast.protocol.messages import OperationDecision, PushReply, position_of
from holdfast.sync.operation_chain import restore_as_draft
from holdfast.vault.vault import UnitOfWork

#: Codes for what the office did not say itself.
TOO_LARGE = "too-large"
TOO_LARGE_FOR_OFFICE = "too-large-for-office"
WRONG_RECEIPT = "wrong-receipt"
LOST_IN_RESTORE = "lost-in-restore"
_FAULTS = ("server-fault", TOO_LARGE, TOO_LARGE_FOR_OFFICE, WRONG_RECEIPT)


def record_reply(
    work: UnitOfWork, reply: PushReply, asked: Iterable[str], now: datetime
) -> list[OutboxEntry]:
    """Apply the answers about these entries, as they are now: a person may have acted meanwhile.

    Returns those that were answered.
    """
    state = work.facts.sync_state()
    work.facts.set_sync_state(state.replace(mark=reply.mark))
    work.files.set_missing(reply.missing_files)
    office_now = now + timedelta(seconds=state.skew_seconds)
    answers = {(each.id, each.fingerprint): each for each in reply.decisions}
    # Bytes that the office could not read at all come back without an id.
    unreadable = {each.fingerprint: each for each in reply.decisions if not each.id}
    answered, cancelled = [], []
    for entry in work.outbox.by_ids(asked).values():
        decision = answers.get((entry.id, entry.fingerprint)) or unreadable.get(entry.fingerprint)
        if decision is None:
            continue
        before = entry.state
        _apply(entry, decision, position_of(reply.mark), now, office_now)
        answered.append(entry)
        if entry.state is OutboxState.CANCELLED and before is not OutboxState.CANCELLED:
            cancelled.append(entry)
    work.outbox.update(answered)
    for entry in reversed(cancelled):
        restore_as_draft(work, entry, now)
    return answered


def _apply(
    entry: OutboxEntry,
    decision: OperationDecision,
    position: int,
    now: datetime,
    office_now: datetime,
) -> None:
    outcome = decision.outcome
    if entry.state is OutboxState.ACCEPTED:
        return
    if outcome in APPLIED:
        _accept(entry, decision, now, office_now)
    elif entry.state is OutboxState.CANCELLED and decision.held and not entry.attempted:
        entry.attempted, entry.retract = True, False
        _keep_answer(entry, decision)
        entry.position, entry.decided_at = position, office_now.isoformat()
        entry.move(OutboxEvent.REFUSED, now)
    elif entry.state in DROPPED or entry.is_refused:
        # Only its retraction was asked for: what it was, and any draft, stay as they are.
        entry.retract = outcome not in REFUSED and outcome != OperationOutcome.CANCELLED
        if not entry.retract:
            # A version that the office turns out to hold needs its photos there too.
            entry.held, entry.code = decision.held, entry.code or decision.code
            entry.answer = entry.answer or decision.to_json()
    elif outcome == OperationOutcome.DEPENDENCY_MISSING:
        if entry.outcome != outcome or entry.decided_at is None:
            entry.decided_at = office_now.isoformat()
        _keep_answer(entry, decision)
        _move_if_listed(entry, OutboxEvent.HELD_BACK, now)
        if entry.kind is OperationKind.ACKNOWLEDGE and entry.has_waited_enough(office_now):
            # It says only that a step was seen, and that step is gone.
            entry.drop(OutboxEvent.ABANDONED, now)
    elif outcome == OperationOutcome.TEMPORARILY_UNAVAILABLE:
        _keep_answer(entry, decision)
        record_failure(entry, OutboxEvent.NOT_TAKEN, now, decision.code)
    elif outcome in REFUSED or outcome == OperationOutcome.CANCELLED:
        _keep_answer(entry, decision)
        entry.position, entry.decided_at = position, office_now.isoformat()
        cancelled = outcome == OperationOutcome.CANCELLED and not _would_vanish(entry)
        entry.move(OutboxEvent.CANCELLED if cancelled else OutboxEvent.REFUSED, now)
        if entry.online_only and entry.state is OutboxState.NEEDS_REVIEW and entry.note is None:
            # The person was told when they acted, and nothing of theirs is in it.
            entry.move(OutboxEvent.ABANDONED, now)
    else:
        _keep_answer(entry, decision)
        _move_if_listed(entry, OutboxEvent.UNCLEAR, now)


def _would_vanish(entry: OutboxEntry) -> bool:
    """A comment, order or the like that was cancelled elsewhere, and cannot be a draft again.

    Another copy of the vault may have replaced it, and been lost before it sent the replacement.
    """
    rule = entry.rule
    is_kept_otherwise = rule.makes_step or rule.foundation or rule.bookkeeping or entry.online_only
    return entry.state is not OutboxState.CANCEL_REQUESTED and not is_kept_otherwise


def _accept(
    entry: OutboxEntry, decision: OperationDecision, now: datetime, office_now: datetime
) -> None:
    receipt = decision.receipt
    if not receipt or (receipt.operation, receipt.fingerprint) != (entry.id, entry.fingerprint):
        record_failure(entry, OutboxEvent.NO_ANSWER, now, WRONG_RECEIPT)
        return
    cancelled = entry.state in (OutboxState.CANCEL_REQUESTED, OutboxState.CANCELLED)
    _keep_answer(entry, decision)
    entry.outcome = OperationOutcome.ACCEPTED
    entry.note = OutboxEntryFlag.CANCEL_TOO_LATE if cancelled and not entry.online_only else None
    entry.position, entry.decided_at = receipt.position, office_now.isoformat()
    entry.attempted, entry.retract = True, False
    entry.move(OutboxEvent.RECEIPT_ARRIVED, now)


def _keep_answer(entry: OutboxEntry, decision: OperationDecision) -> None:
    entry.outcome, entry.code, entry.held = decision.outcome, decision.code, decision.held
    entry.answer = decision.to_json()


def _move_if_listed(entry: OutboxEntry, event: OutboxEvent, now: datetime) -> None:
    """Move an entry, unless a person has since cancelled or ended it."""
    if (entry.state, event) in TRANSITIONS:
        entry.move(event, now)


def record_failure(entry: OutboxEntry, event: OutboxEvent, now: datetime, code: str = "") -> None:
    """Record an attempt that decided nothing. If the entry keeps causing it, ask a person."""
    if code in _FAULTS:
        entry.code, entry.faults = code, entry.faults + 1
        if entry.faults >= FAULTS_BEFORE_REVIEW:
            event = OutboxEvent.UNCLEAR
    _move_if_listed(entry, event, now)


def record_unanswered(
    work: UnitOfWork, ids: Sequence[str], event: OutboxEvent, now: datetime, code: str = ""
) -> None:
    entries = work.outbox.by_ids(ids).values()
    for entry in entries:
        record_failure(entry, event, now, code)
    work.outbox.update(entries)
