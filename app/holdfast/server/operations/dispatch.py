"""Decides one arrival against the ledger. Pure: no database, no clock."""

import json
from datetime import timedelta

from holdfast.domain.operations import NOTICE_KINDS, OperationKind
from holdfast.domain.outcomes import OperationOutcome
from holdfast.protocol import operations as payloads
from holdfast.protocol.messages import Cancellation, OperationDecision
from holdfast.server.batch.denial import OperationDenied, missing, require_authority
from holdfast.server.batch.dependencies import require_parents
from holdfast.server.batch.state import BatchState, FileReference
from holdfast.server.handlers import admin, inspections
from holdfast.server.handlers import sites as site_rules
from holdfast.server.handlers.conflicts import HELD_CODES, hold
from holdfast.server.handlers.notices import decide_notice
from holdfast.server.operations.parsing import OPENINGS, BatchItem, ParsedOperation
from holdfast.server.storage.history import DecisionRow, not_applied


def decide(
    ledger: BatchState, arrival: BatchItem, replay_limit: timedelta | None
) -> OperationDecision:
    if stored := stored_outcome(ledger, arrival):
        return stored
    if arrival.cancellation:
        return _cancel(ledger, arrival, arrival.cancellation)
    act, denial = arrival.act, arrival.denial
    if act:
        try:
            _require_fresh(ledger, act, replay_limit)
            _apply(ledger, act)
        except OperationDenied as raised:
            denial = raised
    if denial is None:
        return _store(ledger, arrival)
    # Nothing is stored under another's name, or anyone could use up the id of their work.
    if denial.code == "dependency-missing" or arrival.author != ledger.sender:
        return _undecided(arrival, denial)
    return _store(ledger, arrival, denial, held=act is not None and hold(ledger, act, denial.code))


def stored_outcome(ledger: BatchState, arrival: BatchItem) -> OperationDecision | None:
    decided = ledger.decisions.get(arrival.id)
    return decided.answer_to(ledger.sender, arrival.fingerprint) if decided else None


def _cancel(
    ledger: BatchState, arrival: BatchItem, cancellation: Cancellation
) -> OperationDecision:
    act = arrival.act
    if act is None or not act.rule.held_if_refused or act.content is None:
        return _store(ledger, arrival, OperationDenied("cancelled"))
    if act.inspection not in ledger.inspections:
        return _undecided(arrival, missing(act.inspection))
    code = cancellation.code if cancellation.code in HELD_CODES else "base-changed"
    return _store(ledger, arrival, OperationDenied(code), held=hold(ledger, act, code))


def _require_fresh(
    ledger: BatchState, act: ParsedOperation, replay_limit: timedelta | None
) -> None:
    captured_at = act.operation.captured_at
    replayed = act.operation.reason is payloads.SendReason.OFFLINE_REPLAY
    if replayed and replay_limit and captured_at and ledger.now - captured_at > replay_limit:
        raise OperationDenied("expired")


def _apply(ledger: BatchState, act: ParsedOperation) -> None:
    if ledger.from_program and act.kind is not OperationKind.PREPARE_NOTICE:
        raise OperationDenied("person-needed")
    if act.kind in NOTICE_KINDS:
        return decide_notice(ledger, act)
    if act.rule.phases:
        return inspections.act_on_inspection(ledger, act)
    require_parents(ledger, act)
    match act.payload:
        case payloads.OpenPayload() as opening:
            return inspections.open_inspection(ledger, act, opening)
        case payloads.SiteChange() as change:
            return site_rules.update_site(ledger, act, change)
        case payloads.NewSite() as new:
            return site_rules.add_site(ledger, act, new)
        case payloads.SiteMerge() as merge:
            return site_rules.merge_sites(ledger, act, merge)
        case payloads.SiteImportPayload() as sites:
            return site_rules.import_sites(ledger, act, sites)
        case payloads.HistoryImportPayload() as history:
            return site_rules.import_history(ledger, act, history)
        case payloads.HistoryMarkPayload() as mark:
            return site_rules.mark_history(ledger, act, mark)
    require_authority(act.kind, ledger.me)
    match act.payload:
        case payloads.ChecklistVersionPayload(checklist=key) if (
            act.kind is OperationKind.PUBLISH_CHECKLIST
        ):
            return admin.publish_checklist(ledger, key)
        case payloads.ChecklistVersionPayload(checklist=key):
            return admin.retire_checklist(ledger, key)
        case payloads.TeamPayload() as team:
            return admin.save_team(ledger, team)
        case payloads.NewPerson() as person:
            return admin.add_person(ledger, person)
        case payloads.PersonChange() as person_change:
            return admin.change_person(ledger, person_change)
        case payloads.SettingsPayload() as configuration:
            return admin.configure(ledger, configuration)
        case payloads.PublicChange() as public:
            return admin.mark_public(ledger, public)
        case payloads.PolicyChange(policy=policy):
            ledger.device_policy = policy
            return None
    raise NotImplementedError(act.kind)


def _undecided(arrival: BatchItem, denial: OperationDenied) -> OperationDecision:
    return not_applied(arrival.id, arrival.fingerprint, denial.code, denial.problems, denial.about)


def _store(
    ledger: BatchState,
    arrival: BatchItem,
    denial: OperationDenied | None = None,
    *,
    held: bool = False,
) -> OperationDecision:
    operation, act = arrival.operation, arrival.act
    named = operation or arrival.cancellation
    base, made_step = named.base if named else None, False
    if act and denial is None and act.rule.makes_step:
        inspection = ledger.inspections[act.inspection]
        made_step = inspection.head.id == arrival.id
        if act.kind in OPENINGS and not made_step:
            # It repeated an opening, so what builds on it builds on that.
            base = inspection.steps[0].id
    if act and (denial is None or held):
        _note_files(ledger, act)
    problems = [(each.field, each.message) for each in denial.problems] if denial else None
    captured_at = operation.captured_at if operation else None
    decided = DecisionRow(
        id=arrival.id,
        author=ledger.sender,
        fingerprint=arrival.fingerprint,
        position=ledger.take_position(),
        received_at=ledger.now.isoformat(),
        device=ledger.device,
        code=denial.code if denial else "",
        kind=operation.kind if operation else "",
        subject=_subject(arrival),
        captured_at=captured_at.isoformat() if captured_at else None,
        base=base,
        made_step=made_step,
        held=held,
        about=denial.about if denial else None,
        problems=json.dumps(problems) if problems else "",
    )
    ledger.put_decision(decided)
    return decided.answer(accepted_as=OperationOutcome.ACCEPTED)


def _note_files(ledger: BatchState, act: ParsedOperation) -> None:
    for sha256 in act.files:
        evidence = act.payload.id if isinstance(act.payload, payloads.NewEvidence) else ""
        ledger.mentions[FileReference(sha256, act.inspection, evidence)] = None


def _subject(arrival: BatchItem) -> str | None:
    if arrival.operation and (record := arrival.operation.inspection or arrival.operation.site):
        return record
    match arrival.act.payload if arrival.act else None:
        case payloads.TeamPayload() | payloads.NewPerson() | payloads.PersonChange() as named:
            return named.id
        case payloads.ChecklistVersionPayload(checklist=key):
            return key
    return None
