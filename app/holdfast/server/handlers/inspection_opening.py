"""Operations that open an inspection."""

import uuid
from typing import Final

from holdfast.domain.operations import OperationKind
from holdfast.domain.record_types import (
    INSPECTIONS,
    PEOPLE,
)
from holdfast.domain.records import (
    Inspection,
    InspectionPhase,
)
from holdfast.i18n import _
from holdfast.protocol import operations as payloads
from holdfast.server.batch.denial import OperationDenied, invalid, known, require_authority
from holdfast.server.batch.dependencies import require_parents
from holdfast.server.batch.handler import OperationHandler
from holdfast.server.batch.incoming_operation import ParsedOperation
from holdfast.server.batch.loading import BatchLoadPlan
from holdfast.server.batch.state import RESTORED, BatchState, origin_of
from holdfast.server.handlers import inspections


def open_inspection(
    batch: BatchState, act: ParsedOperation, opening: payloads.OpenInspectionPayload
) -> None:
    site = known(batch.sites, act.site)
    version = known(batch.versions, opening.checklist)
    if opening.follows:
        require_authority(act.kind, batch.me, known(batch.inspections, opening.follows).team)
    require_authority(act.kind, batch.me, site.team)
    opener = act.operation.taken_from or batch.sender
    origin = RESTORED if opening.restores else origin_of(opener, act.site, opening.to_json())
    if existing := batch.inspections.get(act.inspection):
        if RESTORED in (origin, batch.inspections.origins.get(act.inspection)):
            require_authority(act.kind, batch.me, existing.team)
            if _gives_back_what_it_follows(batch, act, opening, existing):
                batch.inspections.put(existing.replace(follows=opening.follows))
        elif batch.inspections.origins.get(act.inspection) != origin:
            if not _is_same_visit_elsewhere(batch, act, opening, existing):
                raise invalid("inspection", _("Another inspection already has this id."))
            require_authority(act.kind, batch.me, existing.team)
        if (existing.site, existing.assigned_checklist) == (act.site, opening.checklist):
            _cancel_replaced(batch, act, opening)
        return
    if site.retired:
        raise OperationDenied("site-gone", about=site.merged_into)
    old = batch.inspections.get(opening.instead_of or "")
    if old and any(each.taken_from == batch.sender for each in old.evidence):
        raise invalid("instead_of", _("A colleague took this visit over from your unsent work."))
    assignee = batch.sender
    if isinstance(opening, payloads.AssignPayload):
        assignee = inspections.assignable(batch, opening.assignee, site.team)
        if version.retired:
            raise invalid("checklist", _("This checklist was retired. Choose another."))
        if opening.unless_assigned and (twin := _open_twin(batch, site.id, opening)):
            raise OperationDenied("already-assigned", about=twin.id)
    replaced = _cancel_replaced(batch, act, opening)
    batch.inspections.origins[act.inspection] = origin
    batch.inspections.put(
        Inspection(
            id=act.inspection,
            site=site.id,
            team=site.team,
            checklist=opening.checklist,
            steps=(inspections.new_step(batch, act, InspectionPhase.OPEN),),
            purpose=opening.purpose,
            assignee=assignee,
            due=replaced.due if replaced else opening.due,
            follows=opening.follows,
            instructions=opening.instructions,
        )
    )


def _is_same_visit_elsewhere(
    batch: BatchState,
    act: ParsedOperation,
    opening: payloads.OpenInspectionPayload,
    existing: Inspection,
) -> bool:
    """Two laptops have one visit whose site is gone, and each chose another in its place.

    The first choice stands. The other's work meets a changed site, and comes up for review.
    """
    opener, first = act.operation.taken_from or batch.sender, existing.steps[0]
    if first.author == opener:
        return bool(act.operation.taken_from or act.operation.replaces or first.replaces)
    as_opened = origin_of(opener, existing.site, opening.to_json())
    taken = any(each.taken_from == opener for each in existing.evidence)
    return taken or batch.inspections.origins.get(existing.id) == as_opened


def _open_twin(batch: BatchState, site: str, new: payloads.AssignPayload) -> Inspection | None:
    for each in batch.inspections.values():
        if each.site == site and each.phase is InspectionPhase.OPEN:
            same = each.follows == new.follows if new.follows else each.purpose == new.purpose
            if same:
                return each
    return None


def _gives_back_what_it_follows(
    batch: BatchState,
    act: ParsedOperation,
    opening: payloads.OpenInspectionPayload,
    existing: Inspection,
) -> bool:
    """For the original of one that was made again while the visit that it follows was lost too."""
    may = act.kind is OperationKind.ASSIGN or existing.assignee == batch.sender
    lacks = not (existing.follows or opening.restores)
    return may and lacks and opening.follows not in (None, existing.id)


def _cancel_replaced(
    batch: BatchState, act: ParsedOperation, opening: payloads.OpenInspectionPayload
) -> Inspection | None:
    """Cancel the inspection that a draft moved from. One that changed stays, to be looked at."""
    old = batch.inspections.get(opening.instead_of or "")
    if old is None or act.kind is not OperationKind.OPEN or not old.is_blank_for(batch.sender):
        return None
    was, now = batch.versions[old.checklist], batch.versions[opening.checklist]
    same_task = (old.site, old.purpose, old.follows) == (act.site, opening.purpose, opening.follows)
    if not same_task or was.form_id != now.form_id:
        return None
    reason = _("Moved to version {version} of the checklist.").format(version=now.version)
    step = inspections.new_step(batch, act, InspectionPhase.CANCELLED, reason).replace(
        id=str(uuid.uuid5(uuid.NAMESPACE_OID, act.operation.id)),
        kind=OperationKind.CANCEL,
        replaces=None,
    )
    batch.inspections.put(old.replace(steps=(*old.steps, step)))
    return old


def _needs(
    needs: BatchLoadPlan, act: ParsedOperation, opening: payloads.OpenInspectionPayload
) -> None:
    needs.add(INSPECTIONS, opening.follows, opening.instead_of)
    needs.then(inspections.load_checklists, opening.checklist)
    if isinstance(opening, payloads.AssignPayload):
        needs.add(PEOPLE, opening.assignee)
        if opening.unless_assigned:
            needs.add(INSPECTIONS, act.site, by="site")


HANDLERS: Final = {
    OperationKind.OPEN: OperationHandler(open_inspection, _needs, guard=require_parents),
    OperationKind.ASSIGN: OperationHandler(open_inspection, _needs, guard=require_parents),
}
