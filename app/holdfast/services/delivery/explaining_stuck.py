"""Explains an outbox item that needs a person: what happened, and the ways forward."""

from holdfast.domain.content import InspectionContent
from holdfast.domain.operation_outcomes import OperationOutcome
from holdfast.domain.operations import RULES, OperationKind, authority_lacking
from holdfast.domain.outbox import OutboxEntry
from holdfast.domain.records import PHASE_NAMES, ConflictResolution, Inspection, InspectionPhase
from holdfast.i18n import N_, _
from holdfast.protocol.messages import OperationDecision
from holdfast.protocol.operations import SettlementPayload
from holdfast.protocol.refusals import REFUSALS, refusal
from holdfast.services.delivery.explanations import (
    LAST_RESORTS,
    OutboxAction,
    OutboxExplanation,
    say,
)
from holdfast.services.delivery.handed_over_visits import hand_over_in_words
from holdfast.services.directory import OfficeDirectory
from holdfast.services.missing_at_office import MissingRecordKind, loss_of
from holdfast.services.unsent import (
    StuckReason,
    UnsentItem,
    held_conflict,
    is_left_for_supervisor,
    newest_version,
    obstacle_to_merging,
    situation_of,
)
from holdfast.sync.operation_chain import payload_of
from holdfast.sync.recording_outcomes import TOO_LARGE, TOO_LARGE_FOR_OFFICE
from holdfast.vault.vault import UnitOfWork

_A = OutboxAction
_USED = (ConflictResolution.HELD, ConflictResolution.MERGED)
_NOT_THEIRS = (StuckReason.AUTHORITY, StuckReason.PHASE, StuckReason.SITE_GONE)


def explain_stuck(
    work: UnitOfWork, directory: OfficeDirectory, unsent: UnsentItem
) -> OutboxExplanation:
    situation, stuck = situation_of(work, unsent), _Stuck(work, directory, unsent)
    if situation in _NOT_THEIRS and (taken := hand_over_in_words(work, directory, unsent)):
        give_up = _A.KEEP_OFFICE_VERSION if stuck.held else _A.DISCARD
        return stuck.safely(taken, *stuck.leave, give_up, _A.EXPORT)
    return _EXPLAINERS[situation](stuck)


class _Stuck:
    """An item in review, with a method to explain each situation that it can be in."""

    def __init__(self, work: UnitOfWork, directory: OfficeDirectory, unsent: UnsentItem) -> None:
        self.work, self.directory, self.unsent, self.cause = work, directory, unsent, unsent.cause
        self.record = work.inspections.get(unsent.item)
        self.held = any(entry.held for entry in unsent.chain)
        known = REFUSALS.get(self.cause.code)
        self.why = _(known.cause) if known else ""
        self.leave: tuple[OutboxAction, ...] = ()
        if is_left_for_supervisor(unsent):
            self.safe = _("You left your version with the office for a supervisor to settle.")
        elif self.held:
            self.safe = _("Your version is safe, and the office has a copy.")
            self.leave = (_A.LEAVE_FOR_SUPERVISOR,)
        else:
            self.safe = _("Your work is safe.")

    def safely(self, text: str, *actions: OutboxAction) -> OutboxExplanation:
        return OutboxExplanation(say(text, self.safe), actions)

    def merge(self) -> OutboxExplanation:
        if self.cause.is_turned_back:
            text = _(
                "The office was restored from a backup and lost a step that this builds on. "
                "Nobody has sent it again, so compare your version with what the office has."
            )
        else:
            text = hand_over_in_words(self.work, self.directory, self.unsent)
            text = text or _what_changed(self.work, self.directory, self.unsent, self.record)
        return self.safely(text, _A.REVIEW, *self.leave, _A.KEEP_OFFICE_VERSION, _A.EXPORT)

    def fetching(self) -> OutboxExplanation:
        text = _("The next sync fetches the office's version for you to compare.")
        return OutboxExplanation(say(self.why, self.safe, text), (_A.EXPORT,))

    def settled_without(self) -> OutboxExplanation:
        again = () if obstacle_to_merging(self.work, self.unsent.item) else (_A.REVIEW,)
        text = _settled_without(self.work, self.directory, self.unsent, self.record)
        return OutboxExplanation(text, (_A.KEEP_OFFICE_VERSION, *again, _A.EXPORT))

    def phase(self) -> OutboxExplanation:
        text = _("This inspection was {phase} at the office before your work arrived.")
        phase = _(PHASE_NAMES[self.record.phase if self.record else InspectionPhase.CLOSED]).lower()
        actions = (*self.leave, _A.MOVE_TO_NEW_INSPECTION, *LAST_RESORTS)
        return self.safely(text.format(phase=phase), *actions)

    def site_gone(self) -> OutboxExplanation:
        onward = _A.REATTACH if self.cause.rule.foundation else _A.MOVE_TO_NEW_INSPECTION
        return self.safely(_(REFUSALS["site-gone"].cause), *self.leave, onward, *LAST_RESORTS)

    def authority(self) -> OutboxExplanation:
        why = _what_is_not_allowed(self.work, self.directory, self.cause, self.record) or self.why
        ask = "" if self.held else _("Export it, or ask for access and then send it again.")
        actions = (*self.leave, _A.EXPORT, _A.SEND_ANEW, _A.DISCARD)
        return OutboxExplanation(say(why, self.safe, ask), actions)

    def overtaken(self) -> OutboxExplanation:
        text = _("“{action}” was not done.").format(action=_(RULES[self.cause.kind].title))
        text = self._accepted_before_withdrawal() or say(text, self.why)
        return OutboxExplanation(text, (_A.DISCARD, _A.OPEN)[: 2 if self.record else 1])

    def _accepted_before_withdrawal(self) -> str:
        if self.record is None or self.cause.kind is not OperationKind.SETTLE_OWN:
            return ""
        withdrawal = payload_of(self.work, self.cause)
        assert isinstance(withdrawal, SettlementPayload)
        conflict = next((c for c in self.record.conflicts if c.id == withdrawal.conflict), None)
        if not conflict or conflict.settled not in _USED:
            return ""
        text = _(
            "Withdrawing your version was not done: {name} had already accepted it. If you moved "
            "it to a new inspection, have a supervisor cancel that one, or the visit counts twice."
        )
        return text.format(name=self.directory.name_of(conflict.settled_by))

    def invalid(self) -> OutboxExplanation:
        cause = self.cause
        problems = OperationDecision.model_validate_json(cause.answer or "").problems
        text = say(_("The office did not accept this:"), refusal(cause.code, problems).message)
        has_content = cause in self.unsent.chain and cause.kind is not OperationKind.RECALL
        mend = (_A.REOPEN_DRAFT,) if has_content else ()
        move = (_A.REATTACH,) if cause.rule.foundation else ()
        return self.safely(text, *mend, *move, *LAST_RESORTS)

    def duplicate_site(self) -> OutboxExplanation:
        text = _("Choose the existing site, and the work that you did there goes to it.")
        return OutboxExplanation(say(self.why, text), (_A.REATTACH, *LAST_RESORTS))

    def send_anew(self) -> OutboxExplanation:
        text = refusal(self.cause.code or self.cause.outcome or "").message
        if self.cause.outcome == OperationOutcome.CANCELLED:
            text = _(
                "This was cancelled or replaced from another copy of your work. "
                "Send it again if it still stands: the office records it only once."
            )
        return self.safely(text, _A.SEND_ANEW, *LAST_RESORTS)

    def cleared(self) -> OutboxExplanation:
        advice = _("Nothing else stands in the way: send it again.")
        text = say(_(_UNDONE[self.cause.code]), advice)
        return self.safely(text, _A.SEND_ANEW, *self.leave, *LAST_RESORTS)

    def lost_base(self) -> OutboxExplanation:
        return _lost_base(self.work, self.cause)

    def unclear(self) -> OutboxExplanation:
        return self.safely(_unclear(self.cause), _A.TRY_AGAIN, _A.EXPORT, _A.WAIVE)

    def lost_in_restore(self) -> OutboxExplanation:
        text = _("The office was restored from a backup and lost your “{action}”. Do it again?")
        text = text.format(action=_(RULES[self.cause.kind].title))
        return OutboxExplanation(text, (_A.TRY_AGAIN, _A.DISCARD))

    def waits_for_parent(self) -> OutboxExplanation:
        text = _("This waits for the review of “{title}”.").format(title=self.cause.title)
        new_site_refused = self.cause.kind is OperationKind.ADD_SITE and self.cause.is_refused
        move = (_A.REATTACH,) if new_site_refused else ()
        onward = _A.OPEN if self.unsent.stuck[0].inspection else _A.CANCEL
        return self.safely(text, *move, onward, _A.EXPORT)

    def orphaned(self) -> OutboxExplanation:
        text = _("This was waiting for “{title}”, which was not sent.")
        onward = _A.REATTACH if self.cause.rule.foundation else _A.SEND_ANEW
        return self.safely(text.format(title=self.cause.title), onward, *LAST_RESORTS)


_EXPLAINERS = {
    StuckReason.MERGE: _Stuck.merge,
    StuckReason.FETCHING: _Stuck.fetching,
    StuckReason.SETTLED_WITHOUT: _Stuck.settled_without,
    StuckReason.PHASE: _Stuck.phase,
    StuckReason.SITE_GONE: _Stuck.site_gone,
    StuckReason.AUTHORITY: _Stuck.authority,
    StuckReason.OVERTAKEN: _Stuck.overtaken,
    StuckReason.INVALID: _Stuck.invalid,
    StuckReason.DUPLICATE_SITE: _Stuck.duplicate_site,
    StuckReason.SEND_ANEW: _Stuck.send_anew,
    StuckReason.CLEARED: _Stuck.cleared,
    StuckReason.LOST_BASE: _Stuck.lost_base,
    StuckReason.UNCLEAR: _Stuck.unclear,
    StuckReason.LOST_IN_RESTORE: _Stuck.lost_in_restore,
    StuckReason.WAITS_FOR_PARENT: _Stuck.waits_for_parent,
    StuckReason.ORPHANED: _Stuck.orphaned,
}
_UNDONE = {
    "role-needed": N_("Your role did not allow this when it arrived, and now it does."),
    "not-in-team": N_("You were not in this site's team when this arrived, and now you are."),
    "reassigned": N_("This inspection was someone else's when your work arrived, but is no more."),
    "site-gone": N_("The site was not in use when this arrived, and now it is."),
    "site-changed": N_("The site's name or address changed, and is now as you saw it again."),
}
_LOST = {
    MissingRecordKind.TEAM: N_(
        "The office was restored from a backup and does not have this site or its team."
    ),
    MissingRecordKind.SITE: N_(
        "The office was restored from a backup and does not have this site."
    ),
    MissingRecordKind.EARLIER_VISIT: N_(
        "The office was restored from a backup and does not have the inspection that this follows."
    ),
    MissingRecordKind.INSPECTION: N_(
        "The office was restored from a backup and does not have this inspection."
    ),
}


def _what_is_not_allowed(
    work: UnitOfWork, directory: OfficeDirectory, cause: OutboxEntry, record: Inspection | None
) -> str:
    """As things stand now, which may not be why it was refused."""
    known = record or work.outbox.basis(cause)
    code = known and authority_lacking(cause.kind, directory.me, known.team, known.assignee)
    if known and code == "reassigned":
        text = _("This inspection was given to {name} before your work arrived.")
        return text.format(name=directory.name_of(known.assignee))
    if code:
        return _(REFUSALS[code].cause)
    refused_for_it = cause.outcome == OperationOutcome.AUTHORITY_CHANGED
    return "" if refused_for_it else _("You no longer have access to this inspection.")


def _lost_base(work: UnitOfWork, cause: OutboxEntry) -> OutboxExplanation:
    loss, safe = loss_of(work, cause), _("Your work is safe.")
    if loss is MissingRecordKind.STEP:
        text = _("“{action}” is about something that the office lost and nobody has sent again.")
        return OutboxExplanation(
            text.format(action=_(RULES[cause.kind].title)), (_A.CANCEL, _A.EXPORT)
        )
    if loss is MissingRecordKind.ACCESS:
        text = _(
            "The office lacks something that this builds on, and you no longer have access to "
            "this team's inspections. Ask your administrator for access."
        )
        return OutboxExplanation(say(text, safe), LAST_RESORTS)
    if loss is MissingRecordKind.CHECKLIST:
        text = _(
            "The office was restored from a backup and does not have this version of the "
            "checklist. Move your work to one that it has, and sign it again. Answers that have "
            "no place there are kept in the office-only notes."
        )
        return OutboxExplanation(say(text, safe), (_A.MOVE_TO_NEW_INSPECTION, *LAST_RESORTS))
    text = _("Send it again, and the office gets your work just as you wrote it, and only once.")
    return OutboxExplanation(say(_(_LOST[loss]), safe, text), (_A.SEND_ANEW, *LAST_RESORTS))


def _unclear(cause: OutboxEntry) -> str:
    if cause.code == TOO_LARGE:
        return _("This network keeps turning it away as too large. Try again on another.")
    if cause.code == TOO_LARGE_FOR_OFFICE:
        return _(
            "This is over a size limit of the office's server. "
            "Export it for your supervisor, or ask IT to update the server and then try again."
        )
    if cause.faults:
        return _(
            "The office's server failed on this four times, so its outcome is unknown. Tell IT."
        )
    return _(
        "The office gave an answer that this copy of Holdfast does not know, "
        "so the outcome is unknown. Ask IT to update Holdfast."
    )


_PARTS = {
    "verdict": N_("the verdict"),
    "notes": N_("the notes"),
    "office_notes": N_("the office-only notes"),
    "answers": N_("answers"),
    "findings": N_("findings"),
    "photos": N_("photos"),
    "follow_up": N_("the follow-up date"),
}


def _changed_parts(before: InspectionContent, after: InspectionContent) -> str:
    parts = [
        _(word) for name, word in _PARTS.items() if getattr(before, name) != getattr(after, name)
    ]
    if len(parts) < 2:
        return parts[0] if parts else _("this inspection")
    return _("{parts} and {last}").format(parts=", ".join(parts[:-1]), last=parts[-1])


def _what_changed(
    work: UnitOfWork, directory: OfficeDirectory, unsent: UnsentItem, record: Inspection | None
) -> str:
    site = record and work.sites.get(record.site)
    assert record and site
    basis, sentences = newest_version(work, unsent)[0], []
    unseen = record.steps_after(basis.step) if record.has_step(basis.step) else ()
    for step in (each for each in unseen if each.kind == OperationKind.RETURN):
        text = _("{name} returned it: “{reason}”")
        sentences.append(text.format(name=directory.name_of(step.author), reason=step.reason))
    if authors := [directory.name_of(step.author) for step in unseen if step.content]:
        text = _("{names} changed {parts} while you were working on it.")
        parts = _changed_parts(basis.content, record.content)
        sentences.append(text.format(names=", ".join(dict.fromkeys(authors)), parts=parts))
    if site.revision != basis.site_revision:
        text = _("The site is now {name}, {address}.")
        sentences.append(text.format(name=site.name, address=site.address))
    return say(*sentences) or _(REFUSALS["base-changed"].cause)


def _settled_without(
    work: UnitOfWork, directory: OfficeDirectory, unsent: UnsentItem, record: Inspection | None
) -> str:
    closed = [c for c in (record.conflicts if record else ()) if c.author == directory.me.id]
    conflict = held_conflict(work, unsent) or (closed[-1] if closed else None)
    name = directory.name_of(conflict.settled_by if conflict else None)
    if conflict and conflict.settled is ConflictResolution.OFFICE:
        text = _(
            "{name} settled this first and kept the office's version, so yours was not applied."
        )
    else:
        text = _("{name} settled this first, so your latest version was not applied.")
    return say(text.format(name=name), _("It is safe on this device."))
