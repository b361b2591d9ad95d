"""How much of its checklist a visit asks. Laptop and office both decide it here."""

from holdfast.domain.content import InspectionContent, Verdict, VisitScope
from holdfast.domain.errors import ValidationProblem
from holdfast.domain.records import COMPLAINT, RE_INSPECTION
from holdfast.i18n import _


def usual_scope(purpose: str) -> VisitScope:
    """The scope that a visit begins with. A limited one may be widened, but not the reverse."""
    return VisitScope.LIMITED if purpose in (RE_INSPECTION, COMPLAINT) else VisitScope.FULL


def follow_up_purpose(purpose: str, content: InspectionContent) -> str:
    """The purpose of the visit that follows one. Another attempt is still the same visit."""
    return purpose if content.verdict is Verdict.NOT_INSPECTED else RE_INSPECTION


def scope_problems(content: InspectionContent, purpose: str) -> list[ValidationProblem]:
    if content.is_limited and usual_scope(purpose) is VisitScope.FULL:
        message = _("Only a re-inspection or a complaint visit can leave out part of a checklist.")
        return [ValidationProblem("scope", message)]
    return []
