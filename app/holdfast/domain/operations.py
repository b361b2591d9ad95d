"""Every kind of operation and its rules. The laptop, the server and the manual read this table."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from typing import Final

from holdfast.domain.content import InspectionContent, Verdict
from holdfast.domain.records import InspectionPhase, Person, Role
from holdfast.i18n import N_


class DeliveryPolicy(StrEnum):
    AUTO = "auto"
    REVALIDATE = "revalidate"
    ONLINE_ONLY = "online-only"


class OperationKind(StrEnum):
    ADD_SITE = "site.add"
    OPEN = "inspection.open"
    ADD_EVIDENCE = "evidence.add"
    ISSUE_REPORT = "report.issue"
    ACKNOWLEDGE = "inspection.acknowledge"

    SAVE = "inspection.save"
    SUBMIT = "inspection.submit"
    RECALL = "inspection.recall"
    WITHDRAW_EVIDENCE = "evidence.withdraw"
    SETTLE_OWN = "conflict.settle-own"
    CORRECT_SITE = "site.correct"

    ASSIGN = "inspection.assign"
    REASSIGN = "inspection.reassign"
    SET_DUE = "inspection.set-due"
    APPROVE = "inspection.approve"
    RETURN = "inspection.return"
    CLOSE = "inspection.close"
    CANCEL = "inspection.cancel"
    AMEND = "inspection.amend"
    SETTLE = "conflict.settle"
    CLOSE_FINDINGS = "findings.close"
    REOPEN_FINDINGS = "findings.reopen"
    UPDATE_SITE = "site.update"
    MERGE_SITES = "site.merge"
    DECIDE_CORRECTION = "site.decide-correction"
    IMPORT_SITES = "site.import"
    CHANGE_SITES = "site.change-many"
    IMPORT_HISTORY = "history.import"
    MARK_HISTORY = "history.mark-public"
    UNDO_IMPORT = "import.undo"
    PUBLISH_CHECKLIST = "checklist.publish"
    RETIRE_CHECKLIST = "checklist.retire"
    SAVE_CODE = "code.save"
    SAVE_TEAM = "team.save"
    ADD_PERSON = "person.add"
    CHANGE_PERSON = "person.change"
    CONFIGURE = "office.configure"
    MARK_PUBLIC = "office.mark-public"
    SET_DEVICE_POLICY = "office.device-policy"

    REQUEST_VISIT = "visit.request"
    DECLINE_VISIT = "visit.decline"
    SET_DAYS_OFF = "days-off.set"

    SERVE_ORDER = "order.serve"
    LIFT_ORDER = "order.lift"

    ADD_COMPLAINT = "complaint.add"
    UPDATE_COMPLAINT = "complaint.update"
    JOIN_COMPLAINT = "complaint.join"
    CLOSE_COMPLAINT = "complaint.close"
    REOPEN_COMPLAINT = "complaint.reopen"

    OPEN_CASE = "case.open"
    DISMISS_FLAG = "case.dismiss-flag"
    RECORD_CASE_EVENT = "case.record"
    PREPARE_CASE_LETTER = "case.prepare-letter"

    SEND_COPY = "notice.copy-report"
    PREPARE_NOTICE = "notice.prepare"
    APPROVE_NOTICE = "notice.approve"
    SEND_NOTICE = "notice.send"
    CANCEL_NOTICE = "notice.cancel"
    RECORD_NOTICE = "notice.record"
    GRANT_MANDATE = "notice.grant-mandate"
    REVOKE_MANDATE = "notice.revoke-mandate"
    SET_NOTICE_TERMS = "notice.set-terms"


class BaseChangePolicy(StrEnum):
    """What follows when the inspection has a step that the author did not see."""

    APPLY = "applied all the same"
    MERGE = "three-way review"
    REFUSE = "refused; the person looks again"


@dataclass(frozen=True)
class OperationRule:
    title: str
    policy: DeliveryPolicy
    roles: frozenset[Role]
    #: The phases that its inspection may be in; empty when it is not about an existing one.
    phases: frozenset[InspectionPhase] = frozenset()
    on_change: BaseChangePolicy = BaseChangePolicy.APPLY
    makes_step: bool = False
    leads_to: InspectionPhase | None = None
    #: An inspector may do this only to their own inspection; a supervisor to any in the team.
    assignee_only: bool = False
    #: Its content is a signed submission, which the office holds when it cannot be applied.
    held_if_refused: bool = False
    #: It must say which site it is about.
    names_site: bool = False
    #: It makes, offline, a record that other work in the outbox stands on.
    foundation: bool = False
    #: It adds something to a visit, keeps its date when sent anew, and is handed over with it.
    attachment: bool = False
    #: It records what was done on site. It goes first and alone, and cannot be cancelled.
    is_fact: bool = False
    #: Nobody thinks of it as work, so Delivered does not list it.
    bookkeeping: bool = False
    #: A person is told if a restore lost it. If not, it is cancelled: a notice may have left.
    redo_after_restore: bool = True

    @property
    def opens_inspection(self) -> bool:
        return self.makes_step and not self.phases

    @property
    def is_listed_as_delivered(self) -> bool:
        return self.policy is not DeliveryPolicy.ONLINE_ONLY and not self.bookkeeping


def _rule(
    title: str,
    policy: DeliveryPolicy,
    roles: Iterable[Role],
    phases: Iterable[InspectionPhase] = (),
    on_change: BaseChangePolicy = BaseChangePolicy.APPLY,
    *,
    step: bool = False,
    to: InspectionPhase | None = None,
    **flags: bool,
) -> OperationRule:
    step = step or to is not None
    return OperationRule(
        title, policy, frozenset(roles), frozenset(phases), on_change, step, to, **flags
    )


_notice_rule = partial(_rule, redo_after_restore=False)
_AUTO, _REVALIDATE, _ONLINE = DeliveryPolicy
_MERGE, _REFUSE = BaseChangePolicy.MERGE, BaseChangePolicy.REFUSE
_FIELD = (Role.INSPECTOR, Role.SUPERVISOR)
_DESK = (Role.SUPERVISOR,)
_SITES = (Role.SUPERVISOR, Role.ADMIN)
_ADMIN = (Role.ADMIN,)
_OPEN, _SUBMITTED, _APPROVED, _CLOSED, _CANCELLED = InspectionPhase
_REVISABLE = (_OPEN, _SUBMITTED)
_SIGNED = {"assignee_only": True, "held_if_refused": True}

# fmt: off
RULES: Final[Mapping[OperationKind, OperationRule]] = {
    OperationKind.ADD_SITE: _rule(N_("Add a site"),
        _AUTO, (*_FIELD, Role.ADMIN), names_site=True, foundation=True),
    OperationKind.OPEN: _rule(N_("Open an unassigned inspection"),
        _AUTO, _FIELD, to=_OPEN, names_site=True, foundation=True, bookkeeping=True),
    OperationKind.ADD_EVIDENCE: _rule(N_("Add a comment or photo"),
        _AUTO, _FIELD, InspectionPhase, attachment=True),
    OperationKind.ISSUE_REPORT: _rule(N_("Keep the site's copy of the report"),
        _AUTO, _FIELD, InspectionPhase, attachment=True),
    OperationKind.ACKNOWLEDGE: _rule(N_("Acknowledge a revision"),
        _AUTO, _FIELD, InspectionPhase, bookkeeping=True),

    OperationKind.SAVE: _rule(N_("Save a revision"),
        _REVALIDATE, _FIELD, _REVISABLE, _MERGE, step=True, assignee_only=True),
    OperationKind.SUBMIT: _rule(N_("Submit"),
        _REVALIDATE, _FIELD, _REVISABLE, _MERGE, to=_SUBMITTED, **_SIGNED),
    OperationKind.RECALL: _rule(N_("Recall a submission"),
        _REVALIDATE, _FIELD, [_SUBMITTED], _REFUSE, to=_OPEN, assignee_only=True),
    OperationKind.WITHDRAW_EVIDENCE: _rule(N_("Withdraw evidence"),
        _REVALIDATE, _FIELD, _REVISABLE, _REFUSE),
    OperationKind.SETTLE_OWN: _rule(N_("Settle one's own conflict"),
        _REVALIDATE, _FIELD, _REVISABLE, _MERGE, to=_SUBMITTED, **_SIGNED),
    OperationKind.CORRECT_SITE: _rule(N_("Correct a site"), _REVALIDATE, _FIELD, names_site=True),

    OperationKind.ASSIGN: _rule(N_("Assign"), _ONLINE, _DESK, to=_OPEN, names_site=True),
    OperationKind.REASSIGN: _rule(N_("Reassign"), _ONLINE, _DESK, _REVISABLE),
    OperationKind.SET_DUE: _rule(N_("Change the due date"), _ONLINE, _DESK, _REVISABLE),
    OperationKind.APPROVE: _rule(N_("Approve"),
        _ONLINE, _DESK, [_SUBMITTED], _REFUSE, to=_APPROVED),
    OperationKind.RETURN: _rule(N_("Return"), _ONLINE, _DESK, [_SUBMITTED], _REFUSE, to=_OPEN),
    OperationKind.CLOSE: _rule(N_("Complete"), _ONLINE, _DESK, [_APPROVED], _REFUSE, to=_CLOSED),
    OperationKind.CANCEL: _rule(N_("Cancel"), _ONLINE, _DESK, [_OPEN], _REFUSE, to=_CANCELLED),
    OperationKind.AMEND: _rule(N_("Amend"),
        _ONLINE, _DESK, [_APPROVED, _CLOSED], _REFUSE, to=_SUBMITTED),
    OperationKind.SETTLE: _rule(N_("Settle another's conflict"),
        _ONLINE, _DESK, InspectionPhase, _REFUSE, to=_SUBMITTED),
    OperationKind.CLOSE_FINDINGS: _rule(N_("Close findings with no visit"),
        _ONLINE, _DESK, [_APPROVED, _CLOSED], _REFUSE),
    OperationKind.REOPEN_FINDINGS: _rule(N_("Reopen findings"), _ONLINE, _DESK, InspectionPhase),
    OperationKind.UPDATE_SITE: _rule(N_("Edit, move or retire a site"),
        _ONLINE, _SITES, names_site=True),
    OperationKind.MERGE_SITES: _rule(N_("Merge two sites"), _ONLINE, _SITES, names_site=True),
    OperationKind.DECIDE_CORRECTION: _rule(N_("Accept or decline a correction"),
        _ONLINE, _DESK, names_site=True),
    OperationKind.IMPORT_SITES: _rule(N_("Import sites"), _ONLINE, _SITES),
    OperationKind.CHANGE_SITES: _rule(N_("Change many sites"), _ONLINE, _SITES),
    OperationKind.IMPORT_HISTORY: _rule(N_("Import past inspections"), _ONLINE, _SITES),
    OperationKind.MARK_HISTORY: _rule(N_("Mark past inspections public or private"),
        _ONLINE, _SITES),
    OperationKind.UNDO_IMPORT: _rule(N_("Undo an import"), _ONLINE, _SITES),
    OperationKind.PUBLISH_CHECKLIST: _rule(N_("Publish a checklist"), _ONLINE, _ADMIN),
    OperationKind.RETIRE_CHECKLIST: _rule(N_("Retire a checklist"), _ONLINE, _ADMIN),
    OperationKind.SAVE_CODE: _rule(N_("Import or remove a code"), _ONLINE, _ADMIN),
    OperationKind.SAVE_TEAM: _rule(N_("Add or rename a team"), _ONLINE, _ADMIN),
    OperationKind.ADD_PERSON: _rule(N_("Add a person"), _ONLINE, _ADMIN),
    OperationKind.CHANGE_PERSON: _rule(N_("Change a person"), _ONLINE, _ADMIN),
    OperationKind.CONFIGURE: _rule(N_("Change the office's settings"), _ONLINE, _ADMIN),
    OperationKind.MARK_PUBLIC: _rule(N_("Change what is public"), _ONLINE, _ADMIN),
    OperationKind.SET_DEVICE_POLICY: _rule(N_("Change the device policy"),
        _ONLINE, (Role.IT, Role.ADMIN)),

    # No role may: only a program's token asks.
    OperationKind.REQUEST_VISIT: _rule(N_("Ask for a visit"), _ONLINE, (), names_site=True),
    OperationKind.DECLINE_VISIT: _rule(N_("Decline a visit request"), _ONLINE, _DESK),
    OperationKind.SET_DAYS_OFF: _rule(N_("Add or remove days off"), _ONLINE, _DESK),

    OperationKind.SERVE_ORDER: _rule(N_("Serve an order"),
        _AUTO, _FIELD, names_site=True, attachment=True, is_fact=True),
    OperationKind.LIFT_ORDER: _rule(N_("Lift an order"), _ONLINE, _DESK),

    OperationKind.ADD_COMPLAINT: _rule(N_("Take down a complaint"), _AUTO, _FIELD),
    OperationKind.UPDATE_COMPLAINT: _rule(N_("Place or correct a complaint"), _ONLINE, _DESK),
    OperationKind.JOIN_COMPLAINT: _rule(N_("Join a complaint to another"), _ONLINE, _DESK),
    OperationKind.CLOSE_COMPLAINT: _rule(N_("End a complaint"), _ONLINE, _DESK),
    OperationKind.REOPEN_COMPLAINT: _rule(N_("Reopen a complaint"), _ONLINE, _DESK),

    OperationKind.OPEN_CASE: _rule(N_("Open a case"), _ONLINE, _DESK, names_site=True),
    OperationKind.DISMISS_FLAG: _rule(N_("Dismiss a flag"), _ONLINE, _DESK, names_site=True),
    OperationKind.RECORD_CASE_EVENT: _rule(N_("Record something in a case"), _ONLINE, _DESK),
    OperationKind.PREPARE_CASE_LETTER: _notice_rule(N_("Prepare a case's letter"), _ONLINE, _DESK),

    OperationKind.SEND_COPY: _notice_rule(N_("Ask to e-mail the report"),
        _AUTO, _FIELD, InspectionPhase),
    OperationKind.PREPARE_NOTICE: _notice_rule(N_("Prepare a notice"),
        _ONLINE, _FIELD, [_APPROVED, _CLOSED], _REFUSE),
    OperationKind.APPROVE_NOTICE: _notice_rule(N_("Approve a notice"), _ONLINE, _FIELD),
    OperationKind.SEND_NOTICE: _notice_rule(N_("Send an approved notice"), _ONLINE, _FIELD),
    OperationKind.CANCEL_NOTICE: _notice_rule(N_("Cancel a notice"), _ONLINE, _FIELD),
    OperationKind.RECORD_NOTICE: _notice_rule(N_("Record what became of a notice"),
        _ONLINE, _FIELD),
    OperationKind.GRANT_MANDATE: _notice_rule(N_("Give standing approval"), _ONLINE, _ADMIN),
    OperationKind.REVOKE_MANDATE: _notice_rule(N_("Revoke standing approval"), _ONLINE, _ADMIN),
    OperationKind.SET_NOTICE_TERMS: _notice_rule(N_("Change the wording or budget of notices"),
        _ONLINE, _ADMIN),
}
# fmt: on


def authority_lacking(
    kind: OperationKind, person: Person, team: str | None = None, assignee: str | None = None
) -> str | None:
    """The code of the refusal, if this person may not do this in that team."""
    rule = RULES[kind]
    # An admin looks after every team's sites, but never its inspections.
    anywhere = Role.ADMIN in rule.roles and Role.ADMIN in person.roles
    if team is not None and team not in person.teams and not anywhere:
        return "not-in-team"
    if person.disabled or rule.roles.isdisjoint(person.roles):
        return "role-needed"
    if rule.assignee_only and assignee != person.id and Role.SUPERVISOR not in person.roles:
        return "reassigned"
    return None


def phase_after(
    kind: OperationKind, phase: InspectionPhase, content: InspectionContent
) -> InspectionPhase:
    """The phase that an accepted operation leaves, given the content that then stands."""
    nothing_owed = content.verdict is Verdict.PASS and not any(f.is_open for f in content.findings)
    if kind is OperationKind.APPROVE and nothing_owed:
        return InspectionPhase.CLOSED
    return RULES[kind].leads_to or phase
