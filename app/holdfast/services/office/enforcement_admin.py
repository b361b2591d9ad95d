"""Changes to the office's ladder of enforcement."""

import re
from collections.abc import Sequence

from holdfast.domain.base_types import normalized
from holdfast.domain.enforcement_settings import LETTER_FIELDS, LadderStep, ladder_or_usual
from holdfast.domain.errors import Refused
from holdfast.domain.records import OfficeSettings
from holdfast.i18n import _
from holdfast.services.directory import read_directory
from holdfast.services.laptop import Laptop
from holdfast.services.office.office_settings import change_settings
from holdfast.services.syncing import sync_once


def save_ladder(
    laptop: Laptop, seen: Sequence[LadderStep], steps: Sequence[LadderStep]
) -> OfficeSettings:
    """Replace the ladder that was shown. Steps already taken in cases stay as they were."""
    names = [normalized(each.name) for each in steps]
    if not steps:
        raise Refused("invalid", _("Enforcement needs at least one step."))
    if not all(names) or len(set(names)) < len(names):
        raise Refused("invalid", _("Give each step a name of its own."))
    for each in steps:
        if unknown := set(re.findall(r"\{(\w+)\}", each.title + each.letter)) - {*LETTER_FIELDS}:
            message = _("A letter cannot fill in “{name}”. It knows: {names}.")
            raise Refused("invalid", message.format(name=min(unknown), names=letter_fields()))
    sync_once(laptop)
    if ladder_or_usual(read_directory(laptop).settings.ladder) != tuple(seen):
        raise Refused("invalid", _("Someone else changed the steps. Look at them again."))
    return change_settings(laptop, {"ladder": tuple(steps)})


def letter_fields() -> str:
    return ", ".join(f"{{{name}}}" for name in LETTER_FIELDS)
