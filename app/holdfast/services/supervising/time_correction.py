"""Corrects the time of a visit that a laptop with a wrong clock dated."""

from datetime import datetime

from holdfast.domain.drafts import Signer
from holdfast.domain.errors import Refused, ValidationProblem
from holdfast.domain.operations import OperationKind
from holdfast.domain.records import InspectionPhase
from holdfast.domain.visit_times import TOLERANCE, redated
from holdfast.domain.visits import visitor_of
from holdfast.i18n import _
from holdfast.protocol.operations import RevisionPayload
from holdfast.services.directory import directory_of
from holdfast.services.enqueue import NewOperation
from holdfast.services.inspecting.submitting import finished
from holdfast.services.laptop import Laptop
from holdfast.services.online_actions import perform
from holdfast.services.supervising import desk


def correct_time(
    laptop: Laptop, inspection_id: str, time_in: datetime, signer: Signer, seen: str | None = None
) -> None:
    """Revise the visit to begin at ``time_in``. What was signed on site stays in its history."""
    basis = desk.decision_basis(laptop, inspection_id, seen)
    with laptop.read() as work:
        record, now = work.inspections.get(basis.inspection), laptop.true_time(work)
        visitor = visitor_of(basis.content, record, basis.assignee, directory_of(work).name_of)
        checklist = laptop.checklist(work, basis.checklist)
    if time_in > now + TOLERANCE:
        raise Refused.invalid([ValidationProblem("time_in", _("That time has not come yet."))])
    # Content from 0.1.0 is traced to its inspector by the time in, which is about to change.
    content = redated(basis.content, time_in).replace(inspector=visitor).unsigned()
    if basis.phase is InspectionPhase.SUBMITTED:
        revision = RevisionPayload(content=finished(checklist, content, signer, now, complete=True))
        perform(laptop, NewOperation(OperationKind.SAVE, revision, basis))
    else:
        reason = _("The time of the visit was corrected: the laptop's clock was wrong.")
        desk.amend(laptop, basis.inspection, content, reason, signer, basis.step)
