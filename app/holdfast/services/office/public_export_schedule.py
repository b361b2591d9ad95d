"""Schedules the office's public export, and says how it stands. Each call needs a live link."""

from holdfast.domain.operations import OperationKind
from holdfast.domain.public_export_schedule import INTERVAL_NAMES, PublicExportSchedule
from holdfast.domain.time_formats import written_day, written_moment
from holdfast.domain.zone_conversion import in_time_zone
from holdfast.i18n import _
from holdfast.protocol.messages import API
from holdfast.protocol.operations import PublicSettingsPayload
from holdfast.protocol.public_export import PublicExportStatus
from holdfast.services.enqueue import NewOperation
from holdfast.services.laptop import Laptop
from holdfast.services.online_actions import perform


def read_status(laptop: Laptop) -> PublicExportStatus:
    return laptop.ask(PublicExportStatus, "/public-export")


def set_schedule(laptop: Laptop, schedule: PublicExportSchedule) -> None:
    change = PublicSettingsPayload(schedule=schedule)
    perform(laptop, NewOperation(OperationKind.MARK_PUBLIC, change))


def addresses_of(office: str, status: PublicExportStatus) -> list[str]:
    return [f"{office.rstrip('/')}{API}/public/{name}" for name in status.schedule.files]


def status_words(status: PublicExportStatus) -> str:
    """The schedule, the last run and the next."""
    if not status.schedule.files:
        return _("Off. Nothing is published unasked.")
    parts = [f"{_(INTERVAL_NAMES[status.schedule.every])}."]
    if status.last_run:
        words = _("Last run {when}. Sites: {sites:,}. Inspections: {visits:,}.")
        when = written_moment(in_time_zone(status.last_run))
        parts.append(words.format(when=when, sites=status.sites, visits=status.inspections))
    if status.next_run:
        parts.append(_("Next run: {day}.").format(day=written_day(status.next_run)))
    else:
        parts.append(_("A run is due now."))
    return " ".join(parts)


def failure_words(status: PublicExportStatus) -> str:
    if not status.failed_at:
        return ""
    words = _("The public export failed at {when}, and is tried again every few minutes. {cause}")
    return words.format(when=written_moment(in_time_zone(status.failed_at)), cause=status.failure)
