"""Starting an inspection and writing its draft."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

from holdfast.checklists.evaluation_plan import plan_for
from holdfast.checklists.form import FillableChecklistForm
from holdfast.checklists.model import Checklist
from holdfast.domain.content import InspectionContent
from holdfast.domain.drafts import BaseSnapshot, Draft
from holdfast.domain.errors import Refused
from holdfast.domain.operations import OperationKind
from holdfast.domain.orders import with_lift
from holdfast.domain.outbox import LIVE
from holdfast.domain.records import ROUTINE, InspectionPhase
from holdfast.domain.sites import Site
from holdfast.domain.visit_scope import scope_problems, usual_scope
from holdfast.protocol.operations import OpenInspectionPayload
from holdfast.services.directory import ChecklistSummary, directory_of, find_checklist
from holdfast.services.enqueue import NewOperation, enqueue, require_allowed
from holdfast.services.inspecting.last_visit import carried_findings, earlier_answers, site_of
from holdfast.services.inspecting.visit_stamp import VisitSigningContext, stamp_for, was_signed
from holdfast.services.inspection_state import (
    LocalInspectionState,
    replaced_inspections,
    standing_of,
)
from holdfast.services.laptop import Laptop
from holdfast.services.orders import orders_of_visit
from holdfast.services.sites import find_site_in_use, undelivered_addition
from holdfast.vault.vault import UnitOfWork


@dataclass(frozen=True)
class DraftView:
    """What the form shows. It keeps this basis while it is open, whatever a sync brings."""

    standing: LocalInspectionState
    checklist: Checklist
    content: InspectionContent
    #: Why this person cannot change it, if they cannot.
    read_only: Refused | None
    stamp: VisitSigningContext
    #: Nothing of the visit is written yet. Its time in is only the time of reading, and is kept
    #: with the first change.
    planned: bool = False

    @property
    def basis(self) -> BaseSnapshot:
        return self.standing.basis


def start_inspection(
    laptop: Laptop, site: str, checklist: str, purpose: str = ROUTINE, follows: str | None = None
) -> str:
    """Begin a draft: on the person's open assignment for this site and checklist, if any."""
    with laptop.write() as work:
        directory = directory_of(work)
        place, version = find_site_in_use(work, site), find_checklist(directory, checklist)
        moved = replaced_inspections(work)
        for record in (r for r in work.inspections.of_site(place.id) if r.id not in moved):
            form = directory.checklists.get(record.checklist)
            mine = record.phase is InspectionPhase.OPEN and record.assignee == directory.me.id
            alike = form and form.form_id == version.form_id and follows in (None, record.follows)
            if mine and alike and standing_of(work, record.id).basis.phase is InspectionPhase.OPEN:
                plan_visit(laptop, work, record.id)
                return record.id
        basis = open_inspection(laptop, work, place, version, purpose, follows)
        plan_visit(laptop, work, basis.inspection)
        return basis.inspection


def plan_visit(laptop: Laptop, work: UnitOfWork, inspection_id: str) -> None:
    """Make a draft if there is none. It has no time in, since the visit may be days away."""
    sheet = editable_sheet(laptop, work, inspection_id)
    if sheet.standing.draft is None:
        content = sheet.content
        if sheet.planned:
            unstamped = sheet.basis.content.unsigned().replace(time_in=None, inspector=None)
            content = _with_carried(laptop, work, sheet.standing, unstamped)
            content = content.replace(scope=sheet.content.scope)
        work.drafts.put(Draft(sheet.basis, content, laptop.clock.now()))


def open_inspection(
    laptop: Laptop,
    work: UnitOfWork,
    site: Site,
    checklist: ChecklistSummary,
    purpose: str = ROUTINE,
    follows: str | None = None,
    due: date | None = None,
    new_id: str | None = None,
    instructions: str = "",
) -> BaseSnapshot:
    """Queue the opening of an unassigned inspection, and return what its draft builds on."""
    me = work.facts.account().me
    basis = new_basis(laptop, site, checklist, purpose, me.id, due)
    basis = basis.replace(inspection=new_id or basis.inspection)
    require_allowed(OperationKind.OPEN, me, basis)
    earlier = work.outbox.of_items(filter(None, [follows]))
    depends = undelivered_addition(work, site.id) + tuple(
        entry.id for entry in earlier if entry.kind is OperationKind.OPEN and entry.state in LIVE
    )
    opening = OpenInspectionPayload.from_input(
        checklist=checklist.id,
        purpose=purpose,
        follows=follows,
        due=due,
        instructions=instructions,
    )
    act = NewOperation(OperationKind.OPEN, opening, basis, depends=depends)
    enqueue(laptop, work, act, new_id=basis.step)
    return basis


def new_basis(
    laptop: Laptop,
    site: Site,
    checklist: ChecklistSummary,
    purpose: str,
    assignee: str,
    due: date | None,
) -> BaseSnapshot:
    """The base of an inspection that does not exist yet. Its step is the opening's id."""
    return BaseSnapshot.from_input(
        inspection=laptop.clock.new_id(),
        step=laptop.clock.new_id(),
        site=site.id,
        site_name=site.name,
        site_address=site.address,
        team=site.team,
        checklist=checklist.id,
        checklist_title=checklist.title,
        purpose=purpose,
        assignee=assignee,
        due=due,
    )


def open_sheet(laptop: Laptop, inspection_id: str) -> DraftView:
    """An inspection as the form shows it. Looking makes no draft; the first change does."""
    with laptop.read() as work:
        return sheet_of(laptop, work, inspection_id)


def sheet_of(laptop: Laptop, work: UnitOfWork, inspection_id: str) -> DraftView:
    standing = standing_of(work, inspection_id)
    basis, me = standing.basis, work.facts.account().me
    checklist = laptop.checklist(work, basis.checklist)
    stamp = stamp_for(laptop, work, standing)
    if standing.draft:
        # Work once begun can always be finished and signed. The office then decides, and holds it.
        content = stamp.on_time(standing.content, basis)
    else:
        try:
            require_allowed(OperationKind.SAVE, me, basis)
        except Refused as reason:
            return DraftView(standing, checklist, basis.content, reason, stamp)
        content = basis.content.unsigned()
    content = _with_orders(work, standing, content)
    # A supervisor's note from a desk is not the start of a visit.
    if content.time_in is None and basis.assignee == me.id:
        content = _with_carried(laptop, work, standing, stamp.begun(content))
        content = content.replace(scope=usual_scope(basis.purpose))
        content = _with_defaults(laptop, work, standing, checklist, content)
        return DraftView(standing, checklist, content, None, stamp, planned=True)
    reassigned = basis.assignee == me.id != stamp.visitor.id
    if reassigned and not (standing.draft or was_signed(standing)):
        # Someone else opened it before it was reassigned, and vouched for nothing.
        return DraftView(standing, checklist, stamp.begun(content), None, stamp, planned=True)
    return DraftView(standing, checklist, content, None, stamp)


def _with_orders(
    work: UnitOfWork, standing: LocalInspectionState, content: InspectionContent
) -> InspectionContent:
    """With every order of the visit, though a draft was discarded or someone else served it."""
    if content.signatures:
        return content
    known = orders_of_visit(work, standing.basis.inspection, content)[::-1]
    if served := [each.as_served for each in known if each.as_served not in content.orders]:
        content = content.replace(orders=(*content.orders, *served))
    lifted = {each.id for each in content.lifts}
    for each in known:
        if each.lifting and each.id not in lifted and not was_signed(standing):
            content = with_lift(content, each, None)
    return content


def _with_carried(
    laptop: Laptop, work: UnitOfWork, standing: LocalInspectionState, content: InspectionContent
) -> InspectionContent:
    """In a re-inspection, with what was left open."""
    had = {each.carried_from for each in content.findings}
    carried = tuple(
        f for f in carried_findings(laptop, work, standing) if f.carried_from not in had
    )
    return content.replace(findings=carried + content.findings)


def _with_defaults(
    laptop: Laptop,
    work: UnitOfWork,
    standing: LocalInspectionState,
    checklist: Checklist,
    content: InspectionContent,
) -> InspectionContent:
    if not checklist.questions:
        return content
    form = FillableChecklistForm(checklist, content, position=position_of(site_of(work, standing)))
    account = work.facts.account()
    metadata = {"username": account.me.name, "deviceid": account.device}
    has_lists = any(slot.is_list for slot in plan_for(checklist).slots)
    earlier = earlier_answers(laptop, work, standing) if has_lists else []
    form.begin(metadata, work.facts.last_saved(checklist.form_id), earlier)
    return form.content


def position_of(site: Site | None) -> tuple[float, float] | None:
    try:
        return (float(site.latitude), float(site.longitude)) if site else None
    except ValueError:
        return None


def edit_draft(
    laptop: Laptop,
    inspection_id: str,
    change: Callable[[Checklist, InspectionContent], InspectionContent],
) -> InspectionContent:
    with laptop.write() as work:
        return change_draft(laptop, work, inspection_id, change)


def editable_sheet(laptop: Laptop, work: UnitOfWork, inspection_id: str) -> DraftView:
    sheet = sheet_of(laptop, work, inspection_id)
    if sheet.read_only:
        raise sheet.read_only
    return sheet


def change_draft(
    laptop: Laptop,
    work: UnitOfWork,
    inspection_id: str,
    change: Callable[[Checklist, InspectionContent], InspectionContent],
) -> InspectionContent:
    sheet = editable_sheet(laptop, work, inspection_id)
    content = InspectionContent.from_input(**dict(change(sheet.checklist, sheet.content)))
    if problems := scope_problems(content, sheet.basis.purpose):
        raise Refused.invalid(problems)
    work.drafts.put(Draft(sheet.basis, content, laptop.clock.now()))
    return content
