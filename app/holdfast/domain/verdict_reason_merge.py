"""The reason for a merged verdict, which stands only for the findings that it was given for."""

from operator import attrgetter

from holdfast.domain import field_labels
from holdfast.domain.content import InspectionContent, Verdict, verdict_for
from holdfast.domain.field_merge import MergeDecisions, propose
from holdfast.i18n import _


def reason_for_verdict(decisions: MergeDecisions, result: InspectionContent) -> str:
    """Decide the verdict's reason. One that was written for other findings is a choice."""
    name, (base, *sides) = "verdict_reason", decisions.sides
    info, read = field_labels.info_of(field_labels.CONTENT_FIELDS, name), attrgetter(name)
    if not result.verdict_is_milder or decisions.fields["verdict"].needs_choice:
        decisions.decide(name, info, read, "", tied=True)
        decisions.amend(name, waiting=decisions.fields["verdict"].needs_choice)
        decisions.amend(name, note=_("Only a verdict milder than its findings has a reason."))
        return ""
    grounds, reasons = _grounds(result), [side.verdict_reason for side in sides]
    fitting = [s.verdict_reason for s in sides if s.verdict_reason and grounds <= _grounds(s)]
    proposal, contested = propose(info.kind, base.verdict_reason, *reasons)
    if not proposal and not contested:
        proposal = next(iter(fitting or filter(None, reasons)), "")
    unfit = bool(proposal) and not (proposal in fitting or len(fitting) == len(sides))
    seen = reasons, sorted(grounds)
    reason: str = decisions.decide(name, info, read, proposal, contested or unfit, seen=seen)
    if unfit:
        note = _("It was given for other findings. Take it if it still holds, or write another.")
        decisions.amend(name, note=note)
    return reason


def _grounds(content: InspectionContent) -> set[tuple[str, str, str]]:
    """What a reason for the verdict has to explain: each open finding that suggests a harsher."""
    return {
        (str(content.verdict), each.id, str(each.severity))
        for each in content.findings
        if verdict_for([each]) not in (Verdict.PASS, content.verdict)
    }
