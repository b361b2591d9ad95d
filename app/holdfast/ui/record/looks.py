"""An inspection's states in words, icons and tones, as the record and the desk show them."""

from typing import Final

from holdfast.domain.content import VERDICT_NAMES, Verdict
from holdfast.domain.language import _
from holdfast.domain.records import PHASE_NAMES, PURPOSE_NAMES, Phase
from holdfast.ui.inspection.closing_panes import VERDICT_LOOKS
from holdfast.ui.theme import Tone
from holdfast.ui.widgets.pill import Status

_PHASES: Final = {
    Phase.OPEN: (Tone.NEUTRAL, "clipboard-text-outline"),
    Phase.SUBMITTED: (Tone.INFO, "send-outline"),
    Phase.APPROVED: (Tone.ACCENT, "check-decagram-outline"),
    Phase.CLOSED: (Tone.NEUTRAL, "lock-outline"),
    Phase.CANCELLED: (Tone.NEUTRAL, "cancel"),
}


def phase_status(phase: Phase) -> Status:
    return Status(_(PHASE_NAMES[phase]), *_PHASES[phase])


def verdict_status(verdict: Verdict) -> Status:
    return Status(_(VERDICT_NAMES[verdict]), *VERDICT_LOOKS[verdict])


def purpose_words(purpose: str) -> str:
    return _(PURPOSE_NAMES[purpose]) if purpose in PURPOSE_NAMES else purpose
