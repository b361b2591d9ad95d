"""The ways forward from an outbox item, other than the three-way review.

Each takes the item's id: its inspection's, or that of any of its operations.
"""

from collections.abc import Sequence

from holdfast.checklists.draft_upgrade import move_with_notes
from holdfast.domain.drafts import Draft
from holdfast.domain.errors import Refused, ValidationProblem
from holdfast.domain.operation_outcomes import OperationOutcome
from holdfast.domain.operations import OperationKind
from holdfast.domain.outbox import (
    DROPPED,
    LIVE,
    OutboxEntry,
    OutboxEntryFlag,
    OutboxEvent,
    OutboxState,
)
from holdfast.domain.outbox_dependencies import with_descendants
from holdfast.domain.records import ConflictResolution
from holdfast.i18n import _
from holdfast.protocol.messages import OperationDecision
from holdfast.protocol.operations import SettlementPayload
from holdfast.services.delivery import handed_over_visits, resend_after_restore
from holdfast.services.directory import directory_of
from holdfast.services.enqueue import NewOperation, enqueue, reissue
from holdfast.services.inspecting.drafting import open_inspection
from holdfast.services.inspection_state import instructions_of, standing_of
from holdfast.services.laptop import Laptop
from holdfast.services.missing_at_office import MissingRecordKind, loss_of
from holdfast.services.sites import find_site_in_use, undelivered_addition
from holdfast.services.unsent import (
    StuckReason,
    UnsentItem,
    held_conflict,
    in_review,
    is_about_an_action,
    is_only_copy_of_a_fact,
    is_stranded_draft,
    item_of,
    newest_version,
    situation_of,
    unsent_work,
)
from holdfast.sync.operation_chain import (
    restore_as_draft,
    set_aside_other_versions,
    without_dropped_steps,
)
from holdfast.sync.recording_outcomes import LOST_IN_RESTORE
from holdfast.vault.set_aside_drafts import SetAsideDraft
from holdfast.vault.vault import UnitOfWork

REVIEW_CHOICES = "review"


def cancel(laptop: Laptop, operation_or_item: str) -> bool:
    """Cancel it. Returns False if the office had to be asked, and may have applied it."""
    now = laptop.clock.now()
    with laptop.write() as work:
        target = _to_cancel(work, operation_or_item)
        built_on_it = with_descendants(work.outbox.live(), [target.id])
        # Comments and other inspections are not cancelled with it: they come up for a decision.
        ending = [
            entry
            for entry in built_on_it
            if entry.id == target.id
            or (entry.makes_step and entry.item == target.item)
            or entry.kind is OperationKind.CORRECT_SITE
        ]
        for entry in ending:
            if not entry.attempted:
                entry.drop(OutboxEvent.CANCELLED, now)
            elif entry.is_refused:
                entry.move(OutboxEvent.ABANDONED, now)
            elif entry.state is not OutboxState.CANCEL_REQUESTED:
                entry.move(OutboxEvent.CANCEL_ASKED, now)
        work.outbox.update(ending)
        _give_back_newest(laptop, work, [entry for entry in ending if entry.state not in LIVE])
        return not work.witness.is_copy() and all(entry.state not in LIVE for entry in ending)


def _to_cancel(work: UnitOfWork, operation_or_item: str) -> OutboxEntry:
    entry = work.outbox.get(operation_or_item)
    if entry is None and (unsent := unsent_work(work).get(operation_or_item)) and unsent.shown:
        entry = next((e for e in reversed(unsent.shown) if e.makes_step), unsent.shown[-1])
    if entry is None:
        message = _("Nothing with this id is waiting to be sent. To drop a draft, discard it.")
        raise Refused("not-found", message)
    if entry.rule.is_fact:
        message = _(
            "A served order cannot be cancelled. If it was a mistake, lift it with a reason, in "
            "its inspection or through a supervisor."
        )
        raise Refused("order-served", message)
    if entry.state is OutboxState.ACCEPTED or entry.may_still_be_delivered:
        message = _("This was already delivered, so it cannot be cancelled. Recall it instead.")
        raise Refused("already-delivered", message)
    if entry.state not in LIVE:
        raise Refused("not-found", _("This was already cancelled or replaced."))
    # An opening at a site that the office lacks would hold up the next submission just the same.
    openings = (
        each for each in work.outbox.of_items([entry.item]) if each.kind is OperationKind.OPEN
    )
    stuck = (
        e for e in openings if e.state in LIVE and e.outcome == OperationOutcome.DEPENDENCY_MISSING
    )
    return next(stuck, entry) if entry.makes_step else entry


def _give_back_newest(laptop: Laptop, work: UnitOfWork, dropped: Sequence[OutboxEntry]) -> None:
    for entry in reversed(dropped):
        restore_as_draft(work, entry, laptop.clock.now())
    held = [entry for entry in dropped if entry.held]
    if held and (draft := work.drafts.get(held[-1].item)):
        basis = without_dropped_steps(work, draft.basis).replace(
            settles=held[-1].id, replaces=held[-1].id
        )
        work.drafts.put(Draft(basis, draft.content, draft.saved_at))


def waive(laptop: Laptop, item: str) -> None:
    """Stop waiting for an outcome that can never be learned. The content is a draft again."""
    with laptop.write() as work:
        unsent = unsent_work(work).get(item_of(work, item))
        doubted = [entry for entry in unsent.live if entry.in_doubt] if unsent else []
        if not (unsent and doubted):
            raise Refused("not-found", _("No outcome is being waited for here."))
        if any(entry.state is OutboxState.ATTEMPTING for entry in doubted):
            raise Refused("sender-busy", _("It is being sent right now. Try again in a moment."))
        _require_copy_of_orders(work, doubted)
        later = [e for e in unsent.live if e.makes_step and e.seq > doubted[0].seq]
        ending = sorted({e.id: e for e in doubted + later}.values(), key=lambda entry: entry.seq)
        for entry in ending:
            entry.note = OutboxEntryFlag.WAIVED if entry.in_doubt else entry.note
            entry.drop(OutboxEvent.ABANDONED, laptop.clock.now())
        work.outbox.update(ending)
        _give_back_newest(laptop, work, ending)


def try_again(laptop: Laptop, item: str) -> None:
    """Send the same bytes again, for an operation whose outcome is unknown."""
    with laptop.write() as work:
        stuck = in_review(work, item).stuck
        unclear = [e for e in stuck if e.state is OutboxState.NEEDS_REVIEW and not e.is_refused]
        if not unclear:
            raise Refused(
                "no-review", _("The office has refused this; the same would be refused again.")
            )
        for entry in unclear:
            entry.note = OutboxEntryFlag.CONFIRMED if entry.code == LOST_IN_RESTORE else entry.note
            entry.faults, entry.outcome, entry.code = 0, None, ""
            entry.move(OutboxEvent.RETRIED, laptop.clock.now())
        work.outbox.update(unclear)


def send_anew(laptop: Laptop, item: str) -> None:
    """Confirm that it still stands: it and its dependants go as new operations on the same base."""
    with laptop.write() as work:
        unsent = in_review(work, item)
        if resend_after_restore.can_resend(work, unsent):
            resend_after_restore.resend(laptop, work, unsent)
            return
        situation = situation_of(work, unsent)
        homeless = situation is StuckReason.ORPHANED and unsent.cause.rule.foundation
        if homeless or situation not in (
            StuckReason.SEND_ANEW,
            StuckReason.CLEARED,
            StuckReason.AUTHORITY,
            StuckReason.ORPHANED,
        ):
            raise Refused("no-review", _("Sending this again as it is would not help."))
        reissue(laptop, work, _with_dependants(work, unsent))


def reattach(laptop: Laptop, item: str, site: str) -> None:
    """Move work from a site that the office refused, or no longer has, to an existing one."""
    with laptop.write() as work:
        unsent, place = in_review(work, item), find_site_in_use(work, site)
        if not unsent.cause.rule.foundation:
            raise Refused("no-review", _("This inspection is at the office, so its site stays."))
        if undelivered_addition(work, place.id):
            message = _("That site is not at the office yet. Choose another, or sync first.")
            raise Refused("not-found", message)
        entries = _with_dependants(work, unsent)
        of_the_site = (OperationKind.ADD_SITE, OperationKind.CORRECT_SITE)
        additions = [entry for entry in entries if entry.kind in of_the_site]
        _abandon(laptop, work, additions)
        if unsent.cause.kind is OperationKind.OPEN and unsent.cause.state in DROPPED:
            entries.insert(0, unsent.cause)
        reissue(laptop, work, [entry for entry in entries if entry not in additions], place)


def _with_dependants(work: UnitOfWork, unsent: UnsentItem) -> list[OutboxEntry]:
    unsent.require_known_outcomes()
    own = [entry.id for entry in unsent.stuck]
    cause = unsent.cause
    parent = [cause.id] if cause.state is OutboxState.NEEDS_REVIEW else []
    if parent and cause.in_doubt:
        raise Refused(
            "checking-outcome", _("What this waits for may have arrived. Settle that first.")
        )
    return with_descendants(work.outbox.live(), own + parent)


def reopen_draft(laptop: Laptop, item: str) -> tuple[ValidationProblem, ...]:
    """Make refused content a draft again. Returns the mistakes that the office named."""
    with laptop.write() as work:
        unsent = in_review(work, item)
        answer = unsent.cause.answer
        basis, content = newest_version(work, unsent)
        held = [entry.id for entry in unsent.chain if entry.held]
        basis = basis.replace(
            replaces=unsent.chain[-1].id, settles=held[-1] if held else basis.settles
        )
        record = work.inspections.get(unsent.item)
        if record and record.checklist != basis.checklist:
            written_on = laptop.checklist(work, basis.checklist)
            kept_on = laptop.checklist(work, record.checklist)
            # Only a first revision chooses the version, and only among those of its own form.
            if record.revisions or written_on.form_id != kept_on.form_id:
                basis = basis.replace(checklist=record.checklist)
                content = move_with_notes(written_on, kept_on, content)
        requeue_evidence(laptop, work, end_chain(laptop, work, unsent))
        work.drafts.put(Draft(basis, content.unsigned(), laptop.clock.now()))
    return OperationDecision.model_validate_json(answer).problems if answer else ()


def move_to_new_inspection(laptop: Laptop, item: str, site: str | None = None) -> str:
    """Make the content the draft of a new inspection, to be signed again. Returns its id."""
    with laptop.write() as work:
        unsent, draft = unsent_work(work).get(item), work.drafts.get(item)
        if unsent and draft and is_stranded_draft(work, unsent):
            old, content = draft.basis, draft.content
        else:
            unsent = in_review(work, item)
            if situation_of(work, unsent) is StuckReason.LOST_BASE:
                return _onto_another_checklist(laptop, work, unsent)
            old, content = newest_version(work, unsent)
        checklist = directory_of(work).checklists[old.checklist]
        place = find_site_in_use(work, site or old.site)
        if handed_over_visits.taken_over_by(work, old, content):
            message = _("A colleague took this visit over, so moving it would record it twice.")
            raise Refused("already-taken", message)
        # A colleague, or this person's other laptop, opens the same one: the office gets it once.
        new_id = handed_over_visits.successor_of(work.facts.account().me.id, old, content, place.id)
        if handed_over_visits.is_in_use(work, new_id):
            basis = handed_over_visits.as_first_version(work, new_id, old)
        else:
            used = work.inspections.get(new_id) or work.outbox.of_items([new_id])
            basis = open_inspection(
                laptop,
                work,
                place,
                checklist,
                old.purpose,
                handed_over_visits.followed_by_successor(work, old, place.id),
                new_id=None if used else new_id,
                instructions=instructions_of(work, old.inspection),
            )
        # Left open, a supervisor could accept the office's copy too, and record the visit twice.
        _withdraw_version(laptop, work, unsent, OutboxEvent.REPLACED)
        _move_other_versions(work, unsent.item, basis.inspection)
        work.drafts.put(Draft(basis, content.unsigned(), laptop.clock.now()))
        return basis.inspection


def _move_other_versions(work: UnitOfWork, old: str, new: str) -> None:
    """They follow the visit. A draft that the new inspection has already joins them."""
    for key, version in work.other_versions.everything().items():
        if version.subject == old and version.draft and not version.amendment:
            basis = handed_over_visits.as_first_version(work, new, version.draft.basis)
            moved = Draft(basis, version.draft.content.unsigned(), version.draft.saved_at)
            work.other_versions.remove(key)
            work.other_versions.put(version.replace(subject=new, draft=moved))
    if draft := work.drafts.get(new):
        work.other_versions.put(SetAsideDraft(subject=new, saved_at=draft.saved_at, draft=draft))


def _onto_another_checklist(laptop: Laptop, work: UnitOfWork, unsent: UnsentItem) -> str:
    """Redraft it under the same id: under another, the lost assignment could come back too."""
    if loss_of(work, unsent.cause) is not MissingRecordKind.CHECKLIST:
        raise Refused("no-review", _("Moving this would not help. See its ways forward."))
    resend_after_restore.redraft(laptop, work, unsent)
    return unsent.item


def leave_for_supervisor(laptop: Laptop, item: str) -> None:
    """Leave it in review until a supervisor settles the copy that the office holds."""
    with laptop.write() as work:
        held = [entry for entry in in_review(work, item).chain if entry.held]
        if not held:
            raise Refused(
                "not-held", _("The office has no copy of this, so it cannot be left there.")
            )
        held[-1].note = OutboxEntryFlag.LEFT_FOR_SUPERVISOR
        work.outbox.update(held[-1:])


def keep_office_version(laptop: Laptop, item: str) -> None:
    """Give up one's own version, and close its conflict so that nobody else need look."""
    with laptop.write() as work:
        _withdraw_version(laptop, work, in_review(work, item), OutboxEvent.ABANDONED)


def _withdraw_version(
    laptop: Laptop, work: UnitOfWork, unsent: UnsentItem, event: OutboxEvent
) -> None:
    """End its steps and its draft, and close the conflict if the office holds one."""
    record, own = work.inspections.get(unsent.item), work.outbox.of_items([unsent.item])
    ids = {entry.id for entry in own}
    conflict = next((c for c in (record.open_conflicts if record else ()) if c.id in ids), None)
    requeue_evidence(laptop, work, end_chain(laptop, work, unsent, event))
    work.drafts.remove(unsent.item)
    if conflict:
        current = standing_of(work, unsent.item).basis
        payload = SettlementPayload(conflict=conflict.id, kept=ConflictResolution.OFFICE)
        settling = NewOperation(OperationKind.SETTLE_OWN, payload, current, replaces=conflict.id)
        enqueue(laptop, work, settling)


def discard(laptop: Laptop, item: str) -> None:
    """Delete the draft and whatever of this item is in review. The caller has asked first.

    Where the review is only about an action that was not done, that alone goes.
    """
    with laptop.write() as work:
        unsent = unsent_work(work).get(item_of(work, item))
        if unsent is None or not (unsent.draft or unsent.stuck):
            message = _("There is no draft here. Work that is queued can be cancelled instead.")
            raise Refused("no-draft", message)
        _require_copy_of_orders(work, unsent.live)
        unsent.require_known_outcomes()
        if is_about_an_action(work, unsent):
            _abandon(laptop, work, [e for e in unsent.stuck if e.online_only or e is unsent.cause])
            return
        set_aside_other_versions(work, unsent.chain)
        work.drafts.remove(unsent.item)
        work.jottings.remove(unsent.item, REVIEW_CHOICES)
        _abandon(laptop, work, unsent.stuck)
        left = [entry for entry in unsent.live if entry.state in LIVE]
        if len(left) == 1 and left[0].kind is OperationKind.OPEN and not left[0].attempted:
            left[0].drop(OutboxEvent.CANCELLED, laptop.clock.now())
            work.outbox.update(left)


def _require_copy_of_orders(work: UnitOfWork, entries: Sequence[OutboxEntry]) -> None:
    if is_only_copy_of_a_fact(work, entries):
        message = _("This order was served, and may be recorded nowhere else. Export it first.")
        raise Refused("order-served", message)


def _abandon(laptop: Laptop, work: UnitOfWork, entries: Sequence[OutboxEntry]) -> None:
    for entry in entries:
        entry.drop(OutboxEvent.ABANDONED, laptop.clock.now())
    work.outbox.update(entries)


def end_chain(
    laptop: Laptop, work: UnitOfWork, unsent: UnsentItem, event: OutboxEvent = OutboxEvent.REPLACED
) -> list[OutboxEntry]:
    """End the refused steps and all steps on top of them. Returns what else waited for them."""
    unsent.require_known_outcomes()
    chain = unsent.chain
    waiting = [e for e in unsent.stuck if e.id in unsent.blocked and not e.makes_step]
    set_aside_other_versions(work, chain)
    for entry in chain:
        entry.drop(event, laptop.clock.now())
    work.outbox.update(chain)
    work.jottings.remove(unsent.item, REVIEW_CHOICES)
    return [entry for entry in waiting if entry.state is not OutboxState.NEEDS_REVIEW]


def requeue_evidence(laptop: Laptop, work: UnitOfWork, waiting: Sequence[OutboxEntry]) -> None:
    """Queue comments and photos again as new operations: they mean the same on any base."""
    again = [entry for entry in waiting if entry.kind is not OperationKind.WITHDRAW_EVIDENCE]
    reissue(laptop, work, again)


def note_settlements(laptop: Laptop) -> bool:
    """End the reviews that a supervisor has settled using this person's newest signed version."""
    with laptop.read() as work:
        if not any(entry.held for entry in work.outbox.in_state(OutboxState.NEEDS_REVIEW)):
            return False
    ended = False
    with laptop.write() as work:
        for unsent in unsent_work(work).values():
            conflict = held_conflict(work, unsent)
            used = conflict and conflict.settled in (
                ConflictResolution.HELD,
                ConflictResolution.MERGED,
            )
            if not (conflict and used) or work.facts.sync_state().refetching:
                continue
            newest = unsent.chain[-1]
            in_doubt = unsent.is_unclear or any(entry.in_doubt for entry in unsent.chain)
            if newest.id == conflict.id and not in_doubt:
                newest.note = OutboxEntryFlag.SETTLED
                requeue_evidence(laptop, work, end_chain(laptop, work, unsent))
                ended = True
    return ended
