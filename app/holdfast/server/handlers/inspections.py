"""Decides operations that open an inspection or act on one."""

import uuid

from holdfast.checklists.model import Checklist
from holdfast.checklists.validation import answer_problems
from holdfast.domain.approval import own_visit_problem
from holdfast.domain.content import (
    InspectionContent,
    completeness_problems,
    signature_problems,
    verdict_problems,
)
from holdfast.domain.errors import ValidationProblem
from holdfast.domain.findings import FindingHistory, closing_problems
from holdfast.domain.operations import DeliveryPolicy, OperationKind, phase_after
from holdfast.domain.records import (
    Acknowledgement,
    Conflict,
    ConflictResolution,
    Evidence,
    Inspection,
    InspectionPhase,
    InspectionStep,
    IssuedReport,
    Role,
)
from holdfast.domain.visit_times import time_problem
from holdfast.i18n import _
from holdfast.protocol import operations as payloads
from holdfast.server.batch.denial import OperationDenied, invalid, known, missing, require_authority
from holdfast.server.batch.dependencies import applied_base, refused_parent
from holdfast.server.batch.state import RESTORED, BatchState, origin_of
from holdfast.server.handlers.conflicts import with_closed
from holdfast.server.handlers.sites import require_site_as_seen
from holdfast.server.operations.parsing import ParsedOperation
from holdfast.server.records.file_access import inspection_teams


def open_inspection(
    ledger: BatchState, act: ParsedOperation, opening: payloads.OpenPayload
) -> None:
    site = known(ledger.sites, act.site)
    version = known(ledger.versions, opening.checklist)
    if opening.follows:
        require_authority(act.kind, ledger.me, known(ledger.inspections, opening.follows).team)
    require_authority(act.kind, ledger.me, site.team)
    opener = act.operation.taken_from or ledger.sender
    origin = RESTORED if opening.restores else origin_of(opener, act.site, opening.to_json())
    if existing := ledger.inspections.get(act.inspection):
        if RESTORED in (origin, ledger.inspection_origins.get(act.inspection)):
            require_authority(act.kind, ledger.me, existing.team)
            if _gives_back_what_it_follows(ledger, act, opening, existing):
                ledger.put_inspection(existing.replace(follows=opening.follows))
        elif ledger.inspection_origins.get(act.inspection) != origin:
            raise invalid("inspection", _("Another inspection already has this id."))
        if (existing.site, existing.checklist) == (act.site, opening.checklist):
            _cancel_replaced(ledger, act, opening)
        return
    if site.retired:
        raise OperationDenied("site-gone", about=site.merged_into)
    old = ledger.inspections.get(opening.instead_of or "")
    if old and any(each.taken_from == ledger.sender for each in old.evidence):
        raise invalid("instead_of", _("A colleague took this visit over from your unsent work."))
    assignee = ledger.sender
    if isinstance(opening, payloads.AssignPayload):
        assignee = _assignable(ledger, opening.assignee, site.team)
        if version.retired:
            raise invalid("checklist", _("This checklist was retired. Choose another."))
    replaced = _cancel_replaced(ledger, act, opening)
    ledger.inspection_origins[act.inspection] = origin
    ledger.put_inspection(
        Inspection(
            id=act.inspection,
            site=site.id,
            team=site.team,
            checklist=opening.checklist,
            steps=(_step(ledger, act, InspectionPhase.OPEN),),
            purpose=opening.purpose,
            assignee=assignee,
            due=replaced.due if replaced else opening.due,
            follows=opening.follows,
        )
    )


def _gives_back_what_it_follows(
    ledger: BatchState, act: ParsedOperation, opening: payloads.OpenPayload, existing: Inspection
) -> bool:
    """For the original of one that was made again while the visit that it follows was lost too."""
    may = act.kind is OperationKind.ASSIGN or existing.assignee == ledger.sender
    lacks = not (existing.follows or opening.restores)
    return may and lacks and opening.follows not in (None, existing.id)


def _cancel_replaced(
    ledger: BatchState, act: ParsedOperation, opening: payloads.OpenPayload
) -> Inspection | None:
    """Cancel the inspection that a draft moved from. One that changed stays, to be looked at."""
    old = ledger.inspections.get(opening.instead_of or "")
    if old is None or act.kind is not OperationKind.OPEN or not old.is_blank_for(ledger.sender):
        return None
    was, now = ledger.versions[old.checklist], ledger.versions[opening.checklist]
    same_task = (old.site, old.purpose, old.follows) == (act.site, opening.purpose, opening.follows)
    if not same_task or was.form_id != now.form_id or was.id == now.id:
        return None
    reason = _("Moved to version {version} of the checklist.").format(version=now.version)
    step = _step(ledger, act, InspectionPhase.CANCELLED, reason).replace(
        id=str(uuid.uuid5(uuid.NAMESPACE_OID, act.operation.id)),
        kind=OperationKind.CANCEL,
        replaces=None,
    )
    ledger.put_inspection(old.replace(steps=(*old.steps, step)))
    return old


def act_on_inspection(ledger: BatchState, act: ParsedOperation) -> None:
    refused = refused_parent(ledger, act, ledger.inspections.get(act.inspection))
    if refused and not (act.checks_base and act.inspection in ledger.inspections):
        raise missing(refused)
    inspection = known(ledger.inspections, act.inspection)
    conflict = _conflict_to_settle(ledger, act, inspection)
    if refused:
        raise OperationDenied("base-refused", about=refused)

    withdraws_own = act.kind is OperationKind.SETTLE_OWN and act.keeps_office_version
    assignee = ledger.sender if withdraws_own else inspection.assignee
    require_authority(act.kind, ledger.me, inspection.team, assignee)
    if conflict and act.kind is OperationKind.SETTLE_OWN and conflict.author != ledger.sender:
        raise OperationDenied("not-yours")
    if inspection.phase not in act.rule.phases and not withdraws_own:
        raise OperationDenied("phase-changed")
    _require_current(ledger, act, inspection, conflict)
    if act.kind is OperationKind.APPROVE:
        _require_fit_to_approve(inspection)
        if problem := own_visit_problem(inspection, ledger.me, ledger.people.values()):
            raise OperationDenied("own-inspection", [problem])

    if act.rule.makes_step and not act.keeps_office_version:
        changed = _with_step(ledger, act, inspection)
    else:
        changed = _with_detail(ledger, act, inspection)
    if conflict and isinstance(act.payload, payloads.SettlementPayload):
        changed = with_closed(changed, conflict, act.payload.kept, act)
    if changed is not inspection:
        ledger.put_inspection(changed)
    if act.kind in (OperationKind.APPROVE, OperationKind.CANCEL):
        # What became of their findings may have changed, so programs are given them again.
        for each in _history_at(ledger, inspection).chain_of(inspection.id):
            ledger.put_inspection(each)


def _history_at(ledger: BatchState, inspection: Inspection) -> FindingHistory:
    return FindingHistory(i for i in ledger.inspections.values() if i.site == inspection.site)


def _require_fit_to_approve(inspection: Inspection) -> None:
    # A held version is no step, so the base does not show whether the approver saw it.
    if inspection.open_conflicts:
        raise OperationDenied("open-conflict")
    # Taken in all the same, since an imminent hazard must not wait for a clock.
    if time_problem(inspection):
        raise OperationDenied("wrong-time")
    # What 0.1.0 accepted was never checked for this.
    if problems := verdict_problems(inspection.content):
        raise OperationDenied("invalid", problems)


def _conflict_to_settle(
    ledger: BatchState, act: ParsedOperation, inspection: Inspection
) -> Conflict | None:
    """None also where the operation that it names was never held: then it is a plain submission."""
    if not isinstance(act.payload, payloads.SettlementPayload):
        return None
    named = act.payload.conflict
    conflict = next((each for each in inspection.conflicts if each.id == named), None)
    if conflict is None:
        known(ledger.decisions, named)
    elif conflict.settled not in (None, ConflictResolution.SUPERSEDED):
        # Before any refusal that would hold it, and so reopen what someone has just closed.
        require_authority(act.kind, ledger.me, inspection.team, ledger.sender)
        raise OperationDenied("already-settled")
    return conflict


def _require_current(
    ledger: BatchState, act: ParsedOperation, inspection: Inspection, conflict: Conflict | None
) -> None:
    site = ledger.sites[inspection.site]
    revises = act.content is not None and act.rule.policy is DeliveryPolicy.REVALIDATE
    if revises and site.retired:
        raise OperationDenied("site-gone")
    if conflict and conflict.settled is ConflictResolution.SUPERSEDED:
        raise OperationDenied("base-changed")
    base = act.operation.base
    if act.checks_base and base and applied_base(ledger, inspection, base) != inspection.head.id:
        raise OperationDenied("base-changed")
    if revises:
        require_site_as_seen(act, site)


def _with_step(ledger: BatchState, act: ParsedOperation, inspection: Inspection) -> Inspection:
    standing = inspection.content if act.content is None else act.content
    phase = phase_after(act.kind, inspection.phase, standing)
    reason, needs_reason = "", False
    if isinstance(act.payload, payloads.ReasonPayload | payloads.AmendmentPayload):
        reason, needs_reason = act.payload.reason, True
    elif isinstance(act.payload, payloads.SettlementPayload):
        reason = act.payload.reason
        needs_reason = inspection.phase not in (InspectionPhase.OPEN, InspectionPhase.SUBMITTED)
    elif isinstance(act.payload, payloads.ClosePayload):
        reason = act.payload.reason
        states = _history_at(ledger, inspection).states(inspection.id)
        if problems := closing_problems(states, reason):
            raise OperationDenied("invalid", problems)
    if needs_reason and not reason.strip():
        raise invalid("reason", _("Give a reason."))
    if act.content is not None:
        if problems := _content_problems(ledger, act, inspection, act.content, phase):
            raise OperationDenied("invalid", problems)
        if act.operation.device == ledger.device:
            ledger.step_devices[act.operation.id] = ledger.device
    return inspection.replace(steps=(*inspection.steps, _step(ledger, act, phase, reason)))


def _content_problems(
    ledger: BatchState,
    act: ParsedOperation,
    inspection: Inspection,
    content: InspectionContent,
    phase: InspectionPhase,
) -> list[ValidationProblem]:
    complete = phase is InspectionPhase.SUBMITTED
    problems = []
    if complete:
        if act.rule.leads_to is not InspectionPhase.SUBMITTED:
            problems += signature_problems(content, required=True)
        problems += map(_unquoted, completeness_problems(content))
    # An imported inspection's answers are its old columns, which no checklist describes.
    if not inspection.imported:
        checklist = ledger.checklists[inspection.checklist]
        if faults := answer_problems(checklist, content, complete=complete):
            problems += map(_unquoted, faults) if _quotes_answers(checklist) else faults
    return problems


def _quotes_answers(checklist: Checklist) -> bool:
    return any(
        "${" in text or "instance(" in text
        for question in checklist.walk()
        for words in (question.label, question.required_message, question.constraint_message)
        for text in words.values()
    )


def _unquoted(problem: ValidationProblem) -> ValidationProblem:
    """A stored outcome must not repeat what the inspector wrote, as a screen's message may."""
    if problem.field.startswith("answers."):
        message = _("The answer to “{key}” is missing or breaks a rule of the checklist.")
        return ValidationProblem(
            problem.field, message.format(key=problem.field.removeprefix("answers."))
        )
    if problem.field.endswith(".corrected"):
        return ValidationProblem(
            problem.field, _("Mark the earlier finding corrected or still open.")
        )
    return problem


def _step(
    ledger: BatchState, act: ParsedOperation, phase: InspectionPhase, reason: str = ""
) -> InspectionStep:
    operation = act.operation
    return InspectionStep(
        id=operation.id,
        kind=operation.kind,
        author=operation.author,
        phase=phase,
        captured_at=operation.captured_at or ledger.now,
        received_at=ledger.now,
        fingerprint=act.fingerprint,
        position=ledger.position + 1,
        reason=reason,
        content=act.content,
        replaces=operation.replaces,
    )


def _with_detail(ledger: BatchState, act: ParsedOperation, inspection: Inspection) -> Inspection:
    """The effect of an operation that makes no step."""
    captured_at, taken_from = act.operation.captured_at or ledger.now, act.operation.taken_from
    match act.payload:
        case payloads.ReassignPayload(assignee=assignee):
            return inspection.replace(assignee=_assignable(ledger, assignee, inspection.team))
        case payloads.DueDatePayload(due=due):
            return inspection.replace(due=due)
        case payloads.NewEvidence() as new:
            evidence = Evidence(author=ledger.sender, captured_at=captured_at, **dict(new))
            return _with_evidence(inspection, evidence.replace(taken_from=taken_from))
        case payloads.WithdrawalPayload(evidence=evidence_id):
            return _without_evidence(ledger, inspection, evidence_id)
        case payloads.IssuedReportPayload() as issue:
            same = (taken_from or ledger.sender, issue.sha256, issue.how)
            if any((r.taken_from or r.author, r.sha256, r.how) == same for r in inspection.reports):
                return inspection
            report = IssuedReport(
                id=act.operation.id, author=ledger.sender, captured_at=captured_at, **dict(issue)
            )
            return inspection.replace(
                reports=(*inspection.reports, report.replace(taken_from=taken_from))
            )
        case payloads.AcknowledgePayload(step=step):
            if not inspection.has_step(step):
                raise missing(step)
            seen = Acknowledgement(author=ledger.sender, step=step)
            if seen not in inspection.acknowledgements:
                return inspection.replace(acknowledgements=(*inspection.acknowledgements, seen))
    return inspection


def _with_evidence(inspection: Inspection, new: Evidence) -> Inspection:
    if not (new.text.strip() or new.photo):
        raise invalid("text", _("Write a comment or add a photo."))
    existing = next((each for each in inspection.evidence if each.id == new.id), None)
    if existing is None:
        return inspection.replace(evidence=(*inspection.evidence, new))
    if new.taken_from == existing.author or (
        new.taken_from and new.taken_from == existing.taken_from
    ):
        return inspection
    if existing.taken_from == new.author:
        # Its writer's own word takes the place of the colleague's copy.
        kept = (
            new if each is existing and not each.withdrawn else each for each in inspection.evidence
        )
        return inspection.replace(evidence=tuple(kept))
    same = existing.withdrawn or existing == new.replace(captured_at=existing.captured_at)
    if existing.author != new.author or not same:
        raise invalid("id", _("Other evidence already has this id."))
    return inspection


def _without_evidence(ledger: BatchState, inspection: Inspection, evidence_id: str) -> Inspection:
    evidence = known({each.id: each for each in inspection.evidence}, evidence_id)
    if evidence.author != ledger.sender and Role.SUPERVISOR not in ledger.me.roles:
        raise OperationDenied("not-yours")
    if evidence.withdrawn:
        return inspection
    ledger.withdrawn.append((inspection.id, evidence))
    blank = evidence.replace(text="", photo=None, withdrawn=True)
    return inspection.replace(
        evidence=tuple(blank if each is evidence else each for each in inspection.evidence)
    )


def _assignable(ledger: BatchState, assignee: str, team: str) -> str:
    person = ledger.people.get(assignee)
    if person is None or person.disabled or team not in inspection_teams(person):
        raise invalid("assignee", _("Choose an inspector or supervisor in the site's team."))
    return assignee
