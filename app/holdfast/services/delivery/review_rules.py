"""What a review's result must keep, and what it must have before it can be signed."""

from typing import Final

from holdfast.checklists.model import Checklist
from holdfast.checklists.validation import answer_problems
from holdfast.domain import limits
from holdfast.domain.content import InspectionContent
from holdfast.domain.drafts import BaseSnapshot
from holdfast.domain.errors import ValidationProblem
from holdfast.domain.operations import OperationKind, phase_after
from holdfast.domain.records import InspectionPhase
from holdfast.domain.visits import as_shown, identity_of
from holdfast.i18n import _
from holdfast.services.inspecting.submitting import missing_for_submission
from holdfast.services.inspection_state import InspectionState

#: What an operation holds beside its content: ids, times and a typed signature.
_ENVELOPE_BYTES: Final = 2_000


def with_site_as_seen(
    mine: InspectionContent, before: BaseSnapshot, now: BaseSnapshot, standing: InspectionState
) -> InspectionContent:
    """A visit that is not stamped yet keeps the site that its form showed, not the new one."""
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
