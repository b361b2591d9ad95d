"""Explains an outbox item that the office has, and what became of it since."""

from holdfast.domain.drafts import BaseSnapshot
from holdfast.domain.operations import RULES, OperationKind
from holdfast.domain.outbox import OutboxEntry, OutboxEntryFlag
from holdfast.domain.records import ConflictResolution, Inspection, InspectionPhase
from holdfast.i18n import N_, _, local_date
from holdfast.services.delivery.explanations import OutboxAction, OutboxExplanation, say
from holdfast.services.directory import OfficeDirectory

_A = OutboxAction


def explain_delivered(
    directory: OfficeDirectory,
    lead: OutboxEntry,
    record: Inspection | None,
    basis: BaseSnapshot | None,
    *,
    withdraws: bool,
) -> OutboxExplanation:
    """``record`` is None unless the cache already shows what was delivered.

    ``withdraws`` says that it only closed the person's own conflict, and carried no work.
    """
    if withdraws:
        return OutboxExplanation(_("You withdrew your version. The office's stands."), (_A.OPEN,))
    if lead.kind is OperationKind.ADD_SITE:
        return OutboxExplanation(_("The office has added this site."))
    if lead.kind is OperationKind.SERVE_ORDER:
        return OutboxExplanation(_("The office has this order."))
    if lead.kind is OperationKind.ADD_COMPLAINT:
        return OutboxExplanation(_("The office has this complaint."))
    sentences = [_("Delivered.")]
    if lead.note is OutboxEntryFlag.CANCEL_TOO_LATE:
        sentences = [_("It had arrived before your cancellation, so it is delivered.")]
    elif lead.note is OutboxEntryFlag.SETTLED:
        conflict = next((c for c in (record.conflicts if record else ()) if c.id == lead.id), None)
        merged = conflict and conflict.settled is ConflictResolution.MERGED
        text = _("{name} accepted your version.")
        if merged:
            text = _("{name} merged your version with the office's.")
        sentences = [text.format(name=directory.name_of(conflict.settled_by if conflict else None))]
    phase = delivered_phase(lead, record)
    if record and record.head.kind == OperationKind.RETURN:
        text = _("{name} returned it: “{reason}”")
        sentences.append(
            text.format(name=directory.name_of(record.head.author), reason=record.head.reason)
        )
    elif phase:
        sentences.append(_(_PHASE_SENTENCES[phase]))
    if record and basis and record.due and record.due != basis.due:
        sentences.append(_("The due date is now {date}.").format(date=local_date(record.due)))
    mine = (record.assignee if record else basis and basis.assignee) == directory.me.id
    recall = (_A.RECALL,) if phase is InspectionPhase.SUBMITTED and mine else ()
    return OutboxExplanation(say(*sentences), (_A.OPEN, *recall) if lead.inspection else ())


def delivered_phase(lead: OutboxEntry, record: Inspection | None) -> InspectionPhase | None:
    return record.phase if record else RULES[lead.kind].leads_to


_PHASE_SENTENCES = {
    InspectionPhase.OPEN: N_("The inspection is still open."),
    InspectionPhase.SUBMITTED: N_("It awaits approval."),
    InspectionPhase.APPROVED: N_("It was approved."),
    InspectionPhase.CLOSED: N_("It was approved and completed."),
    InspectionPhase.CANCELLED: N_("The inspection was cancelled afterwards."),
}
