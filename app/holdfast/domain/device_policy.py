"""What an office lets its laptops keep, and for how long."""

from enum import StrEnum
from typing import Final

from pydantic import Field

from holdfast.domain.base_types import FrozenModel
from holdfast.i18n import N_


class SignOutRetention(StrEnum):
    EVERYTHING = "everything"
    UNSENT = "unsent"
    NOTHING = "nothing"


KEEPS_NAMES: Final = {
    SignOutRetention.EVERYTHING: N_("The whole vault, locked"),
    SignOutRetention.UNSENT: N_("The person's own work, but not the office's records"),
    SignOutRetention.NOTHING: N_("Nothing: work must be sent, exported or deleted"),
}


class DevicePolicy(FrozenModel):
    keyring_allowed: bool = True
    #: Zero never locks.
    idle_minutes: int = Field(default=15, ge=0, le=24 * 60)
    sign_out_keeps: SignOutRetention = SignOutRetention.EVERYTHING
    old_draft_days: int = Field(default=30, ge=1, le=3650)
