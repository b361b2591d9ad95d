"""Works out a review from the vault: which versions meet, and their merge."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Final

from holdfast.checklists.answer_merge import merge_inspection
from holdfast.checklists.assessment import answer_problems, describe
from holdfast.checklists.draft_upgrade import move_with_notes
from holdfast.checklists.model import Checklist
from holdfast.domain import limits
from holdfast.domain.content import InspectionContent, SignerRole, VisitInspector
from holdfast.domain.drafts import BaseSnapshot
from holdfast.domain.errors import Refused, ValidationProblem
from holdfast.domain.merge import STAMPED, merge_content
from holdfast.domain.merge_fields import Describe
from holdfast.domain.operations import OperationKind, phase_after
from holdfast.domain.records import Conflict, Inspection, InspectionPhase, InspectionStep, Role
from holdfast.domain.visit_attribution import as_shown, identity_of, site_as_seen, visitor_of
from holdfast.i18n import _
from holdfast.protocol.refusals import refusal
from holdfast.services.delivery.review_choices import stored_choices
from holdfast.services.delivery.three_way_review import MergeReview, MergeReviewSource
from holdfast.services.directory import OfficeDirectory, directory_of
from holdfast.services.inspecting.submitting import missing_for_submission
from holdfast.services.inspection_state import LocalInspectionState, confirmed_basis, standing_of
from holdfast.services.laptop import Laptop
from holdfast.services.unsent import (
    StuckReason,
    UnsentItem,
    held_conflict,
    newest_version,
    obstacle_to_merging,
    situation_of,
    unsent_item,
)
from holdfast.vault.vault import UnitOfWork

#: What an operation holds beside its content: ids, times and a typed signature.
_ENVELOPE_BYTES: Final = 2_000


def build_review(
    laptop: Laptop, work: UnitOfWork, inspection_id: str, conflict_id: str | None
) -> MergeReview:
    standing, directory = standing_of(work, inspection_id), directory_of(work)
    unsent, record = unsent_item(work, inspection_id), standing.record
    author, sends, held = directory.me.id, OperationKind.SUBMIT, None
    if conflict_id is None and unsent and unsent.stuck:
        _require_mergeable(work, unsent)
        whose, (before, mine) = MergeReviewSource.OWN, newest_version(work, unsent)
        held = held_conflict(work, unsent)
        conflict = _still_open(record, held.id if held else before.settles)
        if not any(entry.is_submission for entry in unsent.chain):
            sends = OperationKind.SAVE
    elif conflict_id is None and standing.base_moved:
        if obstacle_to_merging(work, inspection_id):
            raise Refused("no-review", _("This inspection can no longer be revised from here."))
        whose, before, mine = MergeReviewSource.DRAFT, standing.basis, standing.content
        conflict = _still_open(record, before.settles)
    else:
        theirs = _anothers_conflict(standing, directory, conflict_id)
        whose, sends = MergeReviewSource.ANOTHERS, OperationKind.SETTLE
        author, mine = theirs.author, theirs.content
        conflict, held = theirs.id, theirs
    assert record and standing.site
    if whose is MergeReviewSource.ANOTHERS:
        written_on = theirs.checklist or record.assigned_checklist
    else:
        written_on = before.checklist
    now = confirmed_basis(work, record, standing.site, written_on)
    if whose is MergeReviewSource.ANOTHERS:
        before = now.replace(step=theirs.base or now.step, content=record.content_at(theirs.base))
    elif not record.has_step(before.step):
        before = _newest_shared_step(work, record, before)
    checklist = laptop.checklist(work, now.checklist)
    if written_on != now.checklist:
        # Two people began one assignment on different versions, and the other's arrived first.
        mine = move_with_notes(laptop.checklist(work, written_on), checklist, mine)
    choices = stored_choices(
        work, conflict if conflict and whose is MergeReviewSource.ANOTHERS else inspection_id
    )
    seen = f"{now.step} {now.site_revision} {mine.fingerprint()}"
    mine = with_site_as_seen(mine, before, now, standing)
    check = partial(signing_problems, checklist, sends, now.phase)

    def visitor(content: InspectionContent) -> VisitInspector | None:
        fallback = author if content.time_in == mine.time_in else None
        return visitor_in(standing, directory, content, fallback)

    merge = merge_inspection(
        checklist, (before.content, mine, now.content), choices, check, visitor
    )
    unseen = record.steps_after(before.step)
    changed = tuple(_changed_by_step(before.content, unseen, partial(describe, checklist)))
    site_signed = [each.signature(SignerRole.REPRESENTATIVE) for each in (mine, merge.content)]
    return MergeReview(
        whose, author, before, now, unseen, merge, sends, conflict, directory, seen, held, changed,
        site_seen=site_as_seen(merge.content, record, standing.site),
        loses_site_signature=bool(site_signed[0] and not site_signed[1]),
        unfinished=frozenset(one.field for one in check(mine) if whose is MergeReviewSource.DRAFT),
    )  # fmt: skip


def visitor_in(
    standing: LocalInspectionState,
    directory: OfficeDirectory,
    content: InspectionContent,
    fallback: str | None = None,
) -> VisitInspector | None:
    return visitor_of(content, standing.record, fallback, directory.name_of)


def _changed_by_step(
    content: InspectionContent, steps: Sequence[InspectionStep], describing: Describe
) -> Iterator[tuple[str, ...]]:
    for step in steps:
        old, content = content, step.content or content
        fields = merge_content(old, content, old, describing).fields
        yield tuple(f.info.label for f in fields if f.changed and f.field not in STAMPED)


def _require_mergeable(work: UnitOfWork, unsent: UnsentItem) -> None:
    situation = situation_of(work, unsent)
    if situation is StuckReason.FETCHING:
        message = _("The office's version has not been fetched yet. Sync, then review.")
        raise Refused("not-fetched", message)
    possible = situation in (StuckReason.MERGE, StuckReason.SETTLED_WITHOUT, StuckReason.CLEARED)
    if not possible or obstacle_to_merging(work, unsent.item):
        cause = refusal(unsent.cause.code or "base-refused").message
        message = _("There is nothing to merge here. {cause} The outbox shows the ways forward.")
        raise Refused("no-review", message.format(cause=cause))


def _still_open(record: Inspection | None, conflict_id: str | None) -> str | None:
    return (
        next((c.id for c in record.open_conflicts if c.id == conflict_id), None) if record else None
    )


def _anothers_conflict(
    standing: LocalInspectionState, directory: OfficeDirectory, wanted: str | None
) -> Conflict:
    conflicts = standing.record.open_conflicts if standing.record and standing.site else ()
    conflict = next((each for each in conflicts if wanted in (None, each.id)), None)
    if conflict is None and wanted:
        raise refusal("already-settled")
    if conflict is None or Role.SUPERVISOR not in directory.me.roles:
        raise Refused("no-review", _("Nothing in this inspection needs a review."))
    return conflict


def _newest_shared_step(work: UnitOfWork, record: Inspection, before: BaseSnapshot) -> BaseSnapshot:
    """The office lost the step that this work builds on, so compare from one that both hold."""
    lost = work.cache.lost_inspection(record.id)
    ours = lost.steps[: len(lost.steps) - len(lost.steps_after(before.step))] if lost else ()
    shared = next((s.id for s in reversed(ours) if record.has_step(s.id)), record.steps[0].id)
    return before.replace(step=shared, content=record.content_at(shared))


def with_site_as_seen(
    mine: InspectionContent, before: BaseSnapshot, now: BaseSnapshot, standing: LocalInspectionState
) -> InspectionContent:
    """The content, with the site that its form showed if the visit is not stamped yet."""
    assert standing.site and standing.record
    is_own_visit = mine.time_in and not (mine.site or before.content.time_out)
    if not is_own_visit or before.site_revision == now.site_revision:
        return mine
    former = standing.record.former_site
    if former and (former.name, former.address) == (before.site_name, before.site_address):
        return mine if mine.time_out else mine.replace(site=former)
    site = as_shown(standing.site, before.site_name, before.site_address)
    return mine.replace(site=identity_of(site))


def signing_problems(
    checklist: Checklist, sends: OperationKind, phase: InspectionPhase, content: InspectionContent
) -> list[ValidationProblem]:
    """What the office would refuse this result for."""
    if phase_after(sends, phase, content) is InspectionPhase.SUBMITTED:
        problems = missing_for_submission(checklist, content)
    else:
        problems = answer_problems(checklist, content, complete=False)
    excess = len(content.to_json().encode()) + _ENVELOPE_BYTES - limits.OPERATION_BYTES
    if excess > 0:
        message = _(
            "Together the two versions are {excess:,} bytes over the limit of 2 MB for one change. "
            "Shorten the longest texts, or take one version of them."
        )
        problems.append(ValidationProblem("", message.format(excess=excess)))
    return problems
