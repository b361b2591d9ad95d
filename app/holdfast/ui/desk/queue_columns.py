"""What each queue shows of an inspection."""

from datetime import date

from holdfast.domain.records import ROUTINE
from holdfast.i18n import _
from holdfast.services.supervising.queues import DeskQueue, QueueRow
from holdfast.ui import formats
from holdfast.ui.record.status_style import purpose_words, verdict_status
from holdfast.ui.theme import StatusTone
from holdfast.ui.widgets.pill import PillStatus
from holdfast.ui.widgets.table import TableColumn

_ALARM = "alarm-light-outline"


def columns_of(queue: DeskQueue) -> list[TableColumn[QueueRow]]:
    made = TableColumn[QueueRow]
    site = made(_("Site"), lambda row: row.seen.name)
    address = made(_("Address"), lambda row: row.seen.address)
    person = made(_("Inspector"), lambda row: row.person)
    kind = made(_("Inspection"), _kind)
    verdict = made(_("Verdict"), _verdict)
    findings = made(_("Findings"), _findings)
    if queue is DeskQueue.CONFLICTS:
        signed = made(_("Signed"), lambda row: formats.age(row.changed_at))
        return [site, address, person, made(_("Why it is held"), _why_held), signed]
    if queue is DeskQueue.SUBMITTED:
        since = made(_("Submitted"), lambda row: formats.age(row.changed_at))
        return [site, kind, person, verdict, findings, since]
    if queue in (DeskQueue.OVERDUE, DeskQueue.ASSIGNED):
        return [site, address, kind, person, made(_("Due"), _due)]
    deadline = made(_("Correct by"), lambda row: formats.day(row.deadline))
    return [site, person, verdict, findings, deadline, made(_("Re-inspection"), _follow_up)]


def _kind(row: QueueRow) -> str:
    if row.purpose == ROUTINE:
        return row.checklist_title
    return f"{purpose_words(row.purpose)} · {row.checklist_title}"


def _due(row: QueueRow) -> str | PillStatus:
    if row.due and row.due < date.today():
        return PillStatus(formats.day(row.due), StatusTone.DANGER, "clock-alert-outline")
    return formats.day(row.due)


def _verdict(row: QueueRow) -> str | PillStatus:
    if row.in_conflict:
        return PillStatus(_("In conflict"), StatusTone.WARNING, "call-split")
    return verdict_status(row.verdict) if row.verdict else ""


def _findings(row: QueueRow) -> str | PillStatus:
    if row.imminent:
        return PillStatus(_("Imminent hazard"), StatusTone.DANGER, _ALARM)
    return _("{n} open").format(n=row.open_findings) if row.open_findings else _("None open")


def _why_held(row: QueueRow) -> str | PillStatus:
    code = row.conflict.code if row.conflict else ""
    why = {"reassigned": _("It was reassigned"), "phase-changed": _("It was decided meanwhile")}
    words = why.get(code, _("It changed at the office"))
    if row.imminent:
        return PillStatus(_("Imminent hazard. {why}").format(why=words), StatusTone.DANGER, _ALARM)
    return words


def _follow_up(row: QueueRow) -> str | PillStatus:
    if row.re_inspection == "done":
        return PillStatus(_("Carried out"), StatusTone.SUCCESS)
    if row.re_inspection == "open":
        return PillStatus(_("Assigned"), StatusTone.INFO, "clipboard-account-outline")
    return _("Not assigned")
