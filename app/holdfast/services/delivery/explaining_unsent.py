"""Explains an outbox item that is not delivered: a draft, or work on its way."""

from holdfast.domain.operation_outcomes import OperationOutcome
from holdfast.domain.operations import RULES
from holdfast.domain.outbox import OutboxEntry, OutboxEntryFlag, OutboxState
from holdfast.domain.outbox_views import OutboxView
from holdfast.i18n import _, ngettext
from holdfast.services.delivery.already_delivered_drafts import own_steps_since
from holdfast.services.delivery.explaining_stuck import explain_stuck
from holdfast.services.delivery.explanations import (
    LAST_RESORTS,
    OutboxAction,
    OutboxExplanation,
    say,
)
from holdfast.services.delivery.handed_over_visits import hand_over_in_words
from holdfast.services.directory import OfficeDirectory
from holdfast.services.unsent import UnsentItem, is_only_copy_of_a_fact, is_stranded_draft
from holdfast.sync.recording_outcomes import TOO_LARGE, TOO_LARGE_FOR_OFFICE
from holdfast.vault.vault import UnitOfWork

_A = OutboxAction


def explain_unsent(
    work: UnitOfWork,
    directory: OfficeDirectory,
    unsent: UnsentItem,
    view: OutboxView,
    lead: OutboxEntry | None,
) -> OutboxExplanation:
    said = _explanation(work, directory, unsent, view, lead)
    if not (lead and lead.rule.is_fact):
        return said
    barred = {_A.CANCEL}
    if is_only_copy_of_a_fact(work, unsent.live):
        barred |= {_A.DISCARD, _A.WAIVE}
    text = say(said.text, _("A served order goes before other work, and cannot be cancelled."))
    return OutboxExplanation(text, tuple(each for each in said.actions if each not in barred))


def _explanation(
    work: UnitOfWork,
    directory: OfficeDirectory,
    unsent: UnsentItem,
    view: OutboxView,
    lead: OutboxEntry | None,
) -> OutboxExplanation:
    if view is OutboxView.REVIEW:
        return explain_stuck(work, directory, unsent)
    # What was attempted is known to be in doubt, and has its own words and ways forward.
    if unsent.in_a_copy and not any(entry.attempted for entry in unsent.shown):
        return _in_a_copy(unsent, view, lead)
    if is_stranded_draft(work, unsent) and not hand_over_in_words(work, directory, unsent):
        text = _(
            "The office does not have this inspection, or you no longer have access to it. "
            "Your draft is safe, and you can move it to a new inspection."
        )
        return OutboxExplanation(text, (_A.OPEN, _A.MOVE_TO_NEW_INSPECTION, *LAST_RESORTS))
    if view is OutboxView.SAVED or lead is None:
        return OutboxExplanation(_draft_alone(work, directory, unsent), (_A.OPEN, *LAST_RESORTS))
    opens = (_A.OPEN,) if lead.inspection else ()
    can_cancel = lead in unsent.live and not lead.may_still_be_delivered
    cancels = (_A.CANCEL,) if can_cancel and lead.state is not OutboxState.CANCEL_REQUESTED else ()
    drafted = _("Your later changes are saved as a draft.") if unsent.draft else ""
    if view is OutboxView.SIGN_IN:
        doubt = _("It may already have arrived.") if lead.state is OutboxState.UNKNOWN else ""
        text = _("Your sign-in has lapsed. This is safe here, and goes on once you sign in.")
        return OutboxExplanation(
            say(text, doubt, drafted), (_A.SIGN_IN, *opens, *cancels, _A.EXPORT)
        )
    if view is OutboxView.CHECKING:
        text = _checking(unsent, lead)
        return OutboxExplanation(say(text, drafted), (*opens, *cancels, _A.EXPORT, _A.WAIVE))
    return OutboxExplanation(say(_waiting(unsent, lead), drafted), (*opens, *cancels, _A.EXPORT))


def _in_a_copy(unsent: UnsentItem, view: OutboxView, lead: OutboxEntry | None) -> OutboxExplanation:
    text = _(
        "This laptop's folder was put back from a copy, so the office may already have this. "
        "The next sync finds out. Your work is safe here, and you can go on with it."
    )
    offered = {
        _A.SIGN_IN: view is OutboxView.SIGN_IN,
        _A.OPEN: unsent.draft or (lead and lead.inspection),
        _A.CANCEL: lead in unsent.live,
        _A.EXPORT: True,
        _A.DISCARD: lead is None,
    }
    return OutboxExplanation(text, tuple(action for action, applies in offered.items() if applies))


def _draft_alone(work: UnitOfWork, directory: OfficeDirectory, unsent: UnsentItem) -> str:
    draft, record = work.drafts.get(unsent.item), work.inspections.get(unsent.item)
    if taken := hand_over_in_words(work, directory, unsent):
        since = record.steps_after(draft.basis.step) if draft and record else ()
        if any(step.content for step in since):
            return say(taken, _("This draft is not sent. Discard it, unless it says more."))
        return say(taken, _("This draft is not sent."))
    if draft and record:
        held = (c for c in record.open_conflicts if c.author == directory.me.id)
        if own_steps_since(work, draft) or any(not work.outbox.get(c.id) for c in held):
            return _(
                "The office has another version of this that you signed. "
                "Only this draft's own changes are not sent. Open it to compare them."
            )
    return _("Saved on this device only. It is sent once you finish and submit it.")


def _checking(unsent: UnsentItem, lead: OutboxEntry) -> str:
    if lead.note in (OutboxEntryFlag.RESTORING, OutboxEntryFlag.CONFIRMED):
        return _("The office was restored from a backup. Holdfast sends this again if it was lost.")
    if lead.online_only:
        return _(
            "“{action}” may already have arrived. Holdfast asks the office, and cancels it if not."
        ).format(action=_(RULES[lead.kind].title))
    if any(entry.state is OutboxState.CANCEL_REQUESTED for entry in unsent.live):
        return _(
            "You asked to cancel this, but it may already have arrived. "
            "If it has, it stays delivered and you can recall it."
        )
    return _(
        "No answer came back, so this may already have arrived. "
        "Holdfast asks the office on reconnecting, and it is never applied twice."
    )


def _waiting(unsent: UnsentItem, lead: OutboxEntry) -> str:
    if not unsent.live:
        return ngettext(
            "The office has your words. {count} photo or file is still on its way.",
            "The office has your words. {count} photos or files are still on their way.",
            unsent.files_owed,
        ).format(count=unsent.files_owed)
    if any(entry.outcome == OperationOutcome.DEPENDENCY_MISSING for entry in unsent.live):
        return _(
            "This builds on an earlier step that the office does not have, "
            "so it waits until the laptop that made that step has synced. "
            "If that takes more than a day, it comes up for you to review."
        )
    if lead.state is OutboxState.ATTEMPTING:
        return _("Being sent now.")
    if lead.code == TOO_LARGE:
        return _("This network will not carry something of this size. Holdfast will try again.")
    if lead.code == TOO_LARGE_FOR_OFFICE:
        return _("This is over a size limit of the office's server. Holdfast will try again.")
    if lead.attempts:
        return _("The office could not take this just now. Holdfast will try again by itself.")
    return _("Safe on this device. It is sent as soon as there is a connection.")
