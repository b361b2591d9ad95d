"""Moving a draft to the version of its checklist that the office now uses.

The inspection stays the same one, and takes the version that its first revision is written on.
Under a new id, a visit that was reassigned or handed over meanwhile would reach the office twice.
"""

from dataclasses import dataclass

from holdfast.checklists.draft_upgrade import DroppedAnswer, UpgradedContent, move_to_version
from holdfast.domain.drafts import Draft
from holdfast.domain.errors import Refused
from holdfast.domain.operations import OperationKind
from holdfast.domain.records import InspectionPhase
from holdfast.i18n import _
from holdfast.services import inspection_state
from holdfast.services.directory import ChecklistSummary, directory_of
from holdfast.services.inspecting.drafting import DraftView, sheet_of
from holdfast.services.inspecting.form_session import UNREAD, put_texts, texts_of
from holdfast.services.laptop import Laptop
from holdfast.vault.vault import UnitOfWork


@dataclass(frozen=True)
class ChecklistUpgradePreview:
    version: ChecklistSummary
    left_behind: tuple[DroppedAnswer, ...]


def version_on_offer(laptop: Laptop, inspection_id: str) -> ChecklistSummary | None:
    with laptop.read() as work:
        return _on_offer(work, inspection_state.standing_of(work, inspection_id))


def plan_move(laptop: Laptop, inspection_id: str) -> ChecklistUpgradePreview:
    with laptop.read() as work:
        version, moved = _moved(laptop, work, sheet_of(laptop, work, inspection_id))
        return ChecklistUpgradePreview(version, moved.left_behind)


def move_draft(laptop: Laptop, inspection_id: str, agreed: ChecklistUpgradePreview) -> str:
    """Move a draft as was agreed. Returns its id."""
    with laptop.write() as work:
        sheet = sheet_of(laptop, work, inspection_id)
        version, moved = _moved(laptop, work, sheet)
        if ChecklistUpgradePreview(version, moved.left_behind) != agreed:
            message = _("The checklist or the draft has just changed. Look at the move again.")
            raise Refused("changed", message)
        content = moved.content
        if sheet.planned:
            # The visit has not begun, so it keeps no time in.
            new = laptop.checklist(work, version.id)
            content = move_to_version(sheet.checklist, new, sheet.standing.content).content
        basis = sheet.basis.replace(checklist=version.id, checklist_title=version.title)
        work.drafts.put(Draft(basis, content, laptop.clock.now()))
        put_texts(work, inspection_id, UNREAD, moved.unread)
        return inspection_id


def _moved(
    laptop: Laptop, work: UnitOfWork, sheet: DraftView
) -> tuple[ChecklistSummary, UpgradedContent]:
    version = _on_offer(work, sheet.standing)
    if version is None:
        message = _(
            "Only your own inspection, with nothing sent yet, can move, and only when the office "
            "uses another version. Finish this one as it is."
        )
        raise Refused("no-move", message)
    new = laptop.checklist(work, version.id)
    unread = texts_of(work, sheet.basis.inspection, UNREAD) if sheet.standing.draft else {}
    return version, move_to_version(sheet.checklist, new, sheet.content, unread)


def _on_offer(
    work: UnitOfWork, standing: inspection_state.LocalInspectionState
) -> ChecklistSummary | None:
    directory, basis, record = directory_of(work), standing.basis, standing.record
    version = directory.current_version(basis.checklist)
    is_newer = version and version.id != basis.checklist
    if not is_newer or basis.inspection in inspection_state.replaced_inspections(work):
        return None
    mine = basis.assignee == directory.me.id and basis.phase is InspectionPhase.OPEN
    bare = record is None or record.is_blank_for(directory.me.id)
    sent = any(e.kind is not OperationKind.OPEN or e.is_refused for e in standing.pending)
    return version if mine and bare and not sent else None
