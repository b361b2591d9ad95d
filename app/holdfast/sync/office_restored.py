"""What the laptop does on finding that its office was restored from a backup."""

from datetime import datetime

from holdfast.domain.access_after_restore import restricted
from holdfast.domain.operations import OperationKind
from holdfast.domain.outbox import DROPPED, OutboxEntry, OutboxEntryFlag, OutboxEvent, OutboxState
from holdfast.domain.records import Role
from holdfast.protocol.messages import OperationCancellation
from holdfast.protocol.operations import UpdatePersonPayload
from holdfast.sync.operation_chain import payload_of
from holdfast.vault.vault import UnitOfWork


def begin_recovery(work: UnitOfWork, now: datetime) -> None:
    """Doubt every decision that is still on the laptop. Nothing is deleted.

    Check then finds those that the office still has, and the rest are sent again.
    """
    # What was dropped unsent counts too: a copy of the vault may have sent it.
    entries = [e for e in work.outbox.everything().values() if e.attempted or e.state in DROPPED]
    if Role.ADMIN in work.facts.account().me.roles:
        _remember_people(work, entries)
    for entry in entries:
        doubt(entry, now)
    work.outbox.update(entries)
    work.cache.begin_refetch()
    state = work.facts.sync_state()
    work.facts.set_sync_state(
        state.replace(cursor=0, mark=None, imported_marks=(), refetching=True)
    )


def _remember_people(work: UnitOfWork, entries: list[OutboxEntry]) -> None:
    """Keep the people as cached, with the changes that this admin had not fetched back."""
    people, cursor = work.directory.people(), work.facts.sync_state().cursor
    changes = [each for each in entries if each.kind is OperationKind.CHANGE_PERSON]
    for entry in sorted(changes, key=lambda each: each.seq):
        unfetched = (
            entry.position > cursor if entry.state is OutboxState.ACCEPTED else entry.in_doubt
        )
        change = payload_of(work, entry)
        if (
            unfetched
            and isinstance(change, UpdatePersonPayload)
            and (person := people.get(change.id))
        ):
            made = change.model_dump(include={"roles", "teams", "disabled"}, exclude_none=True)
            people[person.id] = person.replace(**made, authority=person.authority + 1)
    # A second restore may come before the first one's list is confirmed.
    for earlier in work.directory.people_before_restore().values():
        later = people.get(earlier.id, earlier)
        authority = max(earlier.authority, later.authority)
        people[earlier.id] = restricted(later, earlier).replace(authority=authority)
    work.directory.set_people_before_restore(people.values())


def doubt(entry: OutboxEntry, now: datetime) -> None:
    """Treat what the office decided about an entry as something that it may have lost."""
    entry.position = 0
    if entry.state is OutboxState.ACCEPTED:
        entry.move(OutboxEvent.OFFICE_RESTORED, now)
        entry.outcome, entry.note, entry.faults = None, OutboxEntryFlag.RESTORING, 0
    elif entry.note is OutboxEntryFlag.SETTLED:
        entry.move(OutboxEvent.OFFICE_RESTORED, now)
        entry.note, entry.retract = None, True
    elif entry.state in DROPPED or (entry.attempted and entry.is_refused):
        entry.retract = True


def cancellation_for(work: UnitOfWork, entry: OutboxEntry) -> OperationCancellation:
    """An entry's cancellation. A held version is held again, unless its author closed that."""
    plain = OperationCancellation(id=entry.id, fingerprint=entry.fingerprint)
    if not entry.held or _was_closed(work, entry):
        return plain
    return plain.replace(hold=work.outbox.body(entry).decode(), code=entry.code)


def _was_closed(work: UnitOfWork, entry: OutboxEntry) -> bool:
    if entry.state is OutboxState.NEEDS_REVIEW:
        return False
    record = work.cache.lost_inspection(entry.item) or work.inspections.get(entry.item)
    conflicts = record.conflicts if record else ()
    # A supervisor's settlement may be lost too, and may name photos that only this laptop has.
    return any(each.id == entry.id and each.settled_by == each.author for each in conflicts)
