"""The office's time zone, and this computer's."""

from contextlib import suppress
from datetime import datetime
from functools import cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

from holdfast.domain.errors import Refused
from holdfast.domain.records import OfficeSettings
from holdfast.i18n import _


def office_zone(settings: OfficeSettings) -> ZoneInfo | None:
    """None until the office has one, which ``astimezone`` takes as this computer's."""
    with suppress(ZoneInfoNotFoundError, ValueError, OSError):
        return ZoneInfo(settings.time_zone)
    return None


def computer_zone_name() -> str:
    """Such as America/Chicago. Empty if it is UTC, which says nothing of where an office is."""
    from tzlocal import get_localzone_name

    with suppress(ZoneInfoNotFoundError, ValueError, OSError):
        name = get_localzone_name() or ""
        if datetime.now(ZoneInfo(name)).tzname() != "UTC":
            return name
    return ""


@cache
def zone_names() -> list[str]:
    """The zones that are named for places, and UTC."""
    return [*sorted(n for n in available_timezones() if "/" in n and n[:4] != "Etc/"), "UTC"]


def find_zone_name(typed: str) -> str:
    """The proper spelling of a zone's name."""
    known = {name.casefold(): name for name in available_timezones() - {"localtime", "Factory"}}
    if name := known.get("_".join(typed.split()).casefold()):
        return name
    message = _("“{name}” is no time zone. Give one such as America/Chicago or Europe/Paris.")
    raise Refused("invalid", message.format(name=typed))
