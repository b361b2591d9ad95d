"""What an outbox item says, and what the person can do. The ``explaining_*`` modules word it."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Final


class OutboxAction(Enum):
    """What a person can do. Each is the function of that name in ``actions``, unless noted."""

    #: Go to the inspection's form, or its record.
    OPEN = auto()
    #: ``reviews.open_review``
    REVIEW = auto()
    #: ``accounts.renew_sign_in``
    SIGN_IN = auto()
    #: ``submitting.recall_submission``
    RECALL = auto()
    #: ``exports.export_item``
    EXPORT = auto()
    CANCEL = auto()
    WAIVE = auto()
    TRY_AGAIN = auto()
    SEND_ANEW = auto()
    REATTACH = auto()
    REOPEN_DRAFT = auto()
    MOVE_TO_NEW_INSPECTION = auto()
    LEAVE_FOR_SUPERVISOR = auto()
    KEEP_OFFICE_VERSION = auto()
    DISCARD = auto()


@dataclass(frozen=True)
class OutboxExplanation:
    text: str
    #: The likeliest next step first.
    actions: tuple[OutboxAction, ...] = ()


LAST_RESORTS: Final = (OutboxAction.EXPORT, OutboxAction.DISCARD)


def say(*sentences: str) -> str:
    return " ".join(filter(None, sentences))
