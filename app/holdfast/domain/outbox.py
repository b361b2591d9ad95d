"""An operation's life on the laptop: its states, and the one table of moves between them."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Final

from holdfast.domain.errors import Refused
from holdfast.domain.operation_outcomes import REFUSED, OperationOutcome
from holdfast.domain.operations import RULES, DeliveryPolicy, OperationKind, OperationRule
from holdfast.i18n import _


class OutboxState(StrEnum):
    QUEUED = "queued"
    ATTEMPTING = "attempting"
    UNKNOWN = "unknown"
    CANCEL_REQUESTED = "cancel-requested"
    NEEDS_REVIEW = "needs-review"
    ACCEPTED = "accepted"
    CANCELLED = "cancelled"
    ABANDONED = "abandoned"
    REPLACED = "replaced"


class OutboxEvent(StrEnum):
    SEND_STARTED = "send-started"
    NO_ANSWER = "no-answer"
    #: The request did not leave, or was turned away before anything was decided.
    NOT_TAKEN = "not-taken"
    #: The office has not decided it, and lacks something that it builds on.
    HELD_BACK = "held-back"
    RECEIPT_ARRIVED = "receipt-arrived"
    REFUSED = "refused"
    #: Trying again cannot make the outcome known; a person must look.
    UNCLEAR = "unclear"
    RETRIED = "retried"
    CANCEL_ASKED = "cancel-asked"
    CANCELLED = "cancelled"
    ABANDONED = "abandoned"
    REPLACED = "replaced"
    OFFICE_RESTORED = "office-restored"


_S, _E = OutboxState, OutboxEvent
TRANSITIONS: Final[Mapping[tuple[OutboxState, OutboxEvent], OutboxState]] = {
    (_S.QUEUED, _E.SEND_STARTED): _S.ATTEMPTING,
    # A copy of an earlier attempt can still arrive after the office turned that attempt away.
    (_S.QUEUED, _E.RECEIPT_ARRIVED): _S.ACCEPTED,
    (_S.QUEUED, _E.REFUSED): _S.NEEDS_REVIEW,
    (_S.QUEUED, _E.UNCLEAR): _S.NEEDS_REVIEW,
    (_S.QUEUED, _E.CANCEL_ASKED): _S.CANCEL_REQUESTED,
    (_S.QUEUED, _E.CANCELLED): _S.CANCELLED,
    (_S.QUEUED, _E.ABANDONED): _S.ABANDONED,
    (_S.QUEUED, _E.REPLACED): _S.REPLACED,
    (_S.ATTEMPTING, _E.RECEIPT_ARRIVED): _S.ACCEPTED,
    (_S.ATTEMPTING, _E.REFUSED): _S.NEEDS_REVIEW,
    (_S.ATTEMPTING, _E.UNCLEAR): _S.NEEDS_REVIEW,
    (_S.ATTEMPTING, _E.NOT_TAKEN): _S.QUEUED,
    (_S.ATTEMPTING, _E.HELD_BACK): _S.QUEUED,
    # The office may have applied it, so only its word can settle the entry.
    (_S.ATTEMPTING, _E.NO_ANSWER): _S.UNKNOWN,
    (_S.ATTEMPTING, _E.CANCEL_ASKED): _S.CANCEL_REQUESTED,
    (_S.ATTEMPTING, _E.CANCELLED): _S.CANCELLED,
    # A later attempt that fails says nothing about the one that went unanswered.
    (_S.UNKNOWN, _E.SEND_STARTED): _S.UNKNOWN,
    (_S.UNKNOWN, _E.NO_ANSWER): _S.UNKNOWN,
    (_S.UNKNOWN, _E.NOT_TAKEN): _S.UNKNOWN,
    (_S.UNKNOWN, _E.HELD_BACK): _S.QUEUED,
    (_S.UNKNOWN, _E.RECEIPT_ARRIVED): _S.ACCEPTED,
    (_S.UNKNOWN, _E.REFUSED): _S.NEEDS_REVIEW,
    (_S.UNKNOWN, _E.UNCLEAR): _S.NEEDS_REVIEW,
    (_S.UNKNOWN, _E.CANCEL_ASKED): _S.CANCEL_REQUESTED,
    (_S.UNKNOWN, _E.CANCELLED): _S.CANCELLED,
    (_S.UNKNOWN, _E.ABANDONED): _S.ABANDONED,
    (_S.UNKNOWN, _E.REPLACED): _S.REPLACED,
    (_S.CANCEL_REQUESTED, _E.RECEIPT_ARRIVED): _S.ACCEPTED,
    (_S.CANCEL_REQUESTED, _E.REFUSED): _S.NEEDS_REVIEW,
    (_S.CANCEL_REQUESTED, _E.UNCLEAR): _S.NEEDS_REVIEW,
    (_S.CANCEL_REQUESTED, _E.CANCELLED): _S.CANCELLED,
    (_S.CANCEL_REQUESTED, _E.ABANDONED): _S.ABANDONED,
    (_S.NEEDS_REVIEW, _E.RETRIED): _S.UNKNOWN,
    (_S.NEEDS_REVIEW, _E.RECEIPT_ARRIVED): _S.ACCEPTED,
    (_S.NEEDS_REVIEW, _E.REFUSED): _S.NEEDS_REVIEW,
    (_S.NEEDS_REVIEW, _E.CANCEL_ASKED): _S.CANCEL_REQUESTED,
    (_S.NEEDS_REVIEW, _E.CANCELLED): _S.CANCELLED,
    (_S.NEEDS_REVIEW, _E.ABANDONED): _S.ABANDONED,
    (_S.NEEDS_REVIEW, _E.REPLACED): _S.REPLACED,
    (_S.ACCEPTED, _E.OFFICE_RESTORED): _S.UNKNOWN,
    # A supervisor's settlement stood in for it, and the office may have lost that settlement.
    (_S.REPLACED, _E.OFFICE_RESTORED): _S.NEEDS_REVIEW,
    # A waived outcome is learned after all, or a stray copy reached a restored office first.
    (_S.ABANDONED, _E.RECEIPT_ARRIVED): _S.ACCEPTED,
    (_S.CANCELLED, _E.RECEIPT_ARRIVED): _S.ACCEPTED,
    (_S.REPLACED, _E.RECEIPT_ARRIVED): _S.ACCEPTED,
    # It was cancelled in an older copy of the vault, and the office holds it as a conflict.
    (_S.CANCELLED, _E.REFUSED): _S.NEEDS_REVIEW,
}

#: Ended without taking effect.
DROPPED: Final = frozenset({OutboxState.CANCELLED, OutboxState.ABANDONED, OutboxState.REPLACED})
LIVE: Final = frozenset(OutboxState) - DROPPED - {OutboxState.ACCEPTED}

#: The states from which an entry is sent.
SENDABLE: Final = frozenset({OutboxState.QUEUED, OutboxState.UNKNOWN})
FAULTS_BEFORE_REVIEW: Final = 4
#: How long work waits for another laptop to bring back a step that a restore lost.
_WAIT_FOR_OTHERS: Final = timedelta(days=1)
_TIMELINE_LENGTH: Final = 40


class IllegalTransition(Exception):
    pass


def outcome_unknown() -> Refused:
    message = _("Part of this may already be at the office. Sync first, to learn the outcome.")
    return Refused("checking-outcome", message)


def next_state(state: OutboxState, event: OutboxEvent) -> OutboxState:
    try:
        return TRANSITIONS[state, event]
    except KeyError:
        raise IllegalTransition(state, event) from None


class OutboxEntryFlag(StrEnum):
    """What the laptop knows about an entry that the office's answer does not say."""

    #: A supervisor settled its conflict with this version, or with a merge of it.
    SETTLED = "settled"
    LEFT_FOR_SUPERVISOR = "left-for-supervisor"
    CANCEL_TOO_LATE = "cancel-too-late"
    WAIVED = "waived"
    #: Accepted once, by an office that has since been restored from a backup.
    RESTORING = "restoring"
    #: As above, for an online-only operation that a person has agreed to send again.
    CONFIRMED = "confirmed"


@dataclass(slots=True)
class OutboxEntry:
    """What the outbox knows about one operation. Its bytes are kept apart and never change."""

    id: str
    kind: OperationKind
    fingerprint: str
    size: int
    captured_at: str
    #: The site's name, or whatever else a person would call this by.
    title: str = ""
    subtitle: str = ""
    inspection: str | None = None
    site: str | None = None
    depends: tuple[str, ...] = ()
    urgent: bool = False
    state: OutboxState = OutboxState.QUEUED
    #: Its bytes may have left. From then on, only the office's decision ends it.
    attempted: bool = False
    attempts: int = 0
    faults: int = 0
    outcome: str | None = None
    code: str = ""
    held: bool = False
    #: The office's last answer in full, as JSON.
    answer: str | None = None
    #: The cache shows the state that the office decided on once its cursor has come this far.
    position: int = 0
    #: By the office's clock. While it is turned back, when that began.
    decided_at: str | None = None
    #: The office must be told that this id is never to take effect.
    retract: bool = False
    note: OutboxEntryFlag | None = None
    #: One "INSTANT EVENT" a line.
    timeline: str = ""
    #: The order of capture, given by the vault.
    seq: int = 0

    @property
    def item(self) -> str:
        """All the work on one inspection is one item to a person."""
        return self.inspection or self.id

    @property
    def rule(self) -> OperationRule:
        return RULES[self.kind]

    @property
    def online_only(self) -> bool:
        return RULES[self.kind].policy is DeliveryPolicy.ONLINE_ONLY

    @property
    def makes_step(self) -> bool:
        return RULES[self.kind].makes_step

    @property
    def is_submission(self) -> bool:
        return RULES[self.kind].held_if_refused

    @property
    def is_refused(self) -> bool:
        cancelled = self.outcome == OperationOutcome.CANCELLED
        return self.outcome in REFUSED or (cancelled and self.state is OutboxState.NEEDS_REVIEW)

    @property
    def in_doubt(self) -> bool:
        """It may have arrived, and the office has not said what it decided."""
        return self.attempted and self.state in LIVE and not self.is_refused

    @property
    def may_still_be_delivered(self) -> bool:
        """Accepted before a restore, and the restored office has not said that it lacks it."""
        return self.note is OutboxEntryFlag.RESTORING and self.outcome is None

    @property
    def is_turned_back(self) -> bool:
        """The office's last word is that it lacks something which this builds on."""
        waiting = self.state in (OutboxState.QUEUED, OutboxState.ATTEMPTING)
        return waiting and self.outcome == OperationOutcome.DEPENDENCY_MISSING

    def has_waited_enough(self, office_now: datetime) -> bool:
        """For one that is turned back."""
        since = datetime.fromisoformat(self.decided_at) if self.decided_at else office_now
        return office_now - since >= _WAIT_FOR_OTHERS

    def move(self, event: OutboxEvent, at: datetime) -> None:
        self.state = next_state(self.state, event)
        earlier = self.timeline.splitlines()[1 - _TIMELINE_LENGTH :]
        self.timeline = "\n".join([*earlier, f"{at.isoformat(timespec='seconds')} {event}"])

    def drop(self, event: OutboxEvent, at: datetime) -> None:
        """End it on this laptop, and see to it that a stray copy can do nothing at the office."""
        if self.in_doubt and (self.state, event) not in TRANSITIONS:
            raise outcome_unknown()
        # Never attempted proves nothing: the vault may be an older copy of the one that sent it.
        self.retract = self.retract or self.in_doubt or not self.attempted
        self.move(event, at)
