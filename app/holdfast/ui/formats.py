"""Dates, times, ages and sizes, as the office or else the person's own region writes them.

Moments are aware datetimes and are shown in the laptop's time zone. None gives an empty string.
"""

import re
from datetime import UTC, date, datetime
from functools import cache
from typing import Final

from PySide6.QtCore import QDate, QLocale, QTime

from holdfast.domain.time_formats import written_time
from holdfast.domain.zone_conversion import in_time_zone
from holdfast.i18n import N_, _, ngettext, office_conventions

_DATE_PATTERNS: Final = {
    "day-first": "d MMM yyyy",
    "month-first": "MMM d, yyyy",
    "year-first": "yyyy-MM-dd",
}
_NEAR_DAYS: Final = {-1: N_("yesterday"), 0: N_("today"), 1: N_("tomorrow")}


def full_date(value: date | None) -> str:
    """``3 Mar 2026``, or ``Mar 3, 2026``."""
    if value is None:
        return ""
    value = _local_date(value)
    return QLocale().toString(QDate(value.year, value.month, value.day), date_pattern())


def date_pattern() -> str:
    """Qt's pattern for ``full_date``. The region's short one is all digits, and easily misread."""
    if order := office_conventions().date_order:
        return _DATE_PATTERNS[order]
    return _shortened(QLocale().dateFormat(QLocale.FormatType.LongFormat))


@cache
def _shortened(long: str) -> str:
    return re.sub(r"[, ]*dddd[, ]*", " ", long).replace("MMMM", "MMM").strip()


def day(value: date | None, now: datetime | None = None) -> str:
    """``today``, ``yesterday``, ``tomorrow`` or the date."""
    if value is None:
        return ""
    near = _NEAR_DAYS.get((_local_date(value) - _local_date(now or datetime.now(UTC))).days)
    return _(near) if near else full_date(value)


def time_of_day(value: datetime | None) -> str:
    """``10:42``, or ``10:42 AM``."""
    if value is None:
        return ""
    local, locale = in_time_zone(value), QLocale()
    if office_conventions().clock:
        return written_time(local)
    pattern = locale.timeFormat(QLocale.FormatType.ShortFormat).replace(":ss", "")
    return locale.toString(QTime(local.hour, local.minute), pattern)


def moment(value: datetime | None, now: datetime | None = None) -> str:
    """``today 10:42``, or ``3 Mar 2026 10:42``."""
    if value is None:
        return ""
    return _("{day} {time}").format(day=day(value, now), time=time_of_day(value))


def exact_moment(value: datetime | None) -> str:
    """``3 Mar 2026 10:42:07 +0100``, in the zone that it was recorded in."""
    if value is None:
        return ""
    return _("{day} {time}").format(day=full_date(value.date()), time=f"{value:%H:%M:%S %z}")


def age(value: datetime | None, now: datetime | None = None) -> str:
    """``just now``, ``5 minutes ago``, ``3 hours ago`` or ``2 days ago``."""
    if value is None:
        return ""
    minutes = int(((now or datetime.now(UTC)) - value).total_seconds() // 60)
    if minutes < 1:
        return _("just now")
    if days := minutes // (24 * 60):
        return ngettext("{n} day ago", "{n} days ago", days).format(n=number(days))
    if hours := minutes // 60:
        return ngettext("{n} hour ago", "{n} hours ago", hours).format(n=hours)
    return ngettext("{n} minute ago", "{n} minutes ago", minutes).format(n=minutes)


def number(value: int) -> str:
    """``12,500``."""
    return QLocale().toString(value)


def size(byte_count: int) -> str:
    """``2.4 MB``."""
    return QLocale().formattedDataSize(byte_count, 1, QLocale.DataSizeFormat.DataSizeSIFormat)


def _local_date(value: date) -> date:
    return in_time_zone(value).date() if isinstance(value, datetime) else value
