"""One queue of inspections, and the decisions that can be made about several at once."""

from collections.abc import Callable
from datetime import date
from functools import partial
from typing import Final

from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from holdfast.domain.content import SEVERITY_NAMES, VERDICT_NAMES, Severity, Verdict
from holdfast.domain.errors import Refused
from holdfast.domain.records import ROUTINE
from holdfast.i18n import N_, _, ngettext
from holdfast.services.directory import OfficeDirectory
from holdfast.services.supervising import inspection_decisions, queues
from holdfast.services.supervising.closing_findings import close_imported
from holdfast.services.supervising.queues import DeskQueue, DeskQueueRow, QueueFilter
from holdfast.ui import formats
from holdfast.ui.context import ScreenContext
from holdfast.ui.desk import assigning
from holdfast.ui.desk.bulk_actions import Named, about, carry_out
from holdfast.ui.desk.list_base import DeskListBase, Query
from holdfast.ui.record.status_style import purpose_words, verdict_status
from holdfast.ui.theme import StatusTone
from holdfast.ui.widgets.banner import Banner
from holdfast.ui.widgets.dialogs import FormDialog
from holdfast.ui.widgets.drop_down import DropDown
from holdfast.ui.widgets.empty_state import EmptyState
from holdfast.ui.widgets.pill import PillStatus
from holdfast.ui.widgets.table import Table, TableColumn

_EMPTY: Final = {
    DeskQueue.CONFLICTS: (
        N_("No conflicts"),
        N_("Signed work that the office could not apply waits here to be settled."),
    ),
    DeskQueue.SUBMITTED: (
        N_("Nothing awaits approval"),
        N_("Submitted inspections appear here, imminent hazards first."),
    ),
    DeskQueue.OVERDUE: (
        N_("Nothing is overdue"),
        N_("Assignments past their due date appear here."),
    ),
    DeskQueue.FINDINGS: (
        N_("No finding is overdue"),
        N_("Findings past their deadline appear here until they are re-inspected."),
    ),
    DeskQueue.APPROVED: (
        N_("Nothing to follow up"),
        N_("Approved inspections wait here to be re-inspected and completed."),
    ),
    DeskQueue.ASSIGNED: (N_("Nothing is assigned"), N_("Press Assign, or look under Plan.")),
    DeskQueue.PAST: (
        N_("Imported history left nothing open"),
        N_("A site appears here if its latest visit was imported with open findings."),
    ),
}
_NOT_YET_MADE: Final = (DeskQueue.OVERDUE, DeskQueue.ASSIGNED)
_ALARM = "alarm-light-outline"


class QueueTab(DeskListBase[DeskQueueRow]):
    def __init__(self, context: ScreenContext, queue: DeskQueue) -> None:
        person = DropDown(_("Inspector"), [("", _("All inspectors"))])
        verdicts = [(str(key), _(name)) for key, name in VERDICT_NAMES.items()]
        verdict = DropDown(_("Verdict"), [("", _("All verdicts")), *verdicts])
        table = Table(
            context.worker,
            _("Inspections"),
            columns_of(queue),
            EmptyState("inbox-outline", ""),
            # A row that changes is no longer selected, so nothing is approved that was not seen.
            key=lambda row: (row.inspection, row.head),
            multi_select=queue is not DeskQueue.CONFLICTS,
        )
        super().__init__(context, table, [person, verdict])
        self._queue, self._person, self._verdict = queue, person, verdict
        verdict.setVisible(queue not in (*_NOT_YET_MADE, DeskQueue.CONFLICTS))
        person.setVisible(queue is not DeskQueue.PAST)
        table.opened.connect(self._open)
        if queue is DeskQueue.CONFLICTS:
            self.select_all.hide()
            self.add_button(_("Settle"), lambda rows: self._open(rows[0]), "primary", one=True)
        else:
            self.add_button(_("Open"), lambda rows: self._open(rows[0]), one=True)
        if queue is DeskQueue.SUBMITTED:
            self.add_button(_("Approve…"), self._ask_to_approve, "primary")
        if queue in _NOT_YET_MADE:
            self.add_button(_("Reassign…"), partial(self._give, assigning.ask_to_reassign))
        if queue in (DeskQueue.FINDINGS, DeskQueue.APPROVED, DeskQueue.PAST):
            self.add_button(_("Re-inspect…"), partial(self._give, assigning.ask_to_re_inspect))
        if queue is DeskQueue.APPROVED:
            self.add_button(_("Complete…"), self._ask_to_close)
        if queue is DeskQueue.PAST:
            self.add_button(_("Close the findings…"), self._ask_to_close_findings)
        self.search()

    def query(self) -> Query[DeskQueueRow]:
        return partial(queues.queue_rows, self.context.laptop, self._queue, self._wanted())

    def explain_empty(self) -> None:
        if self._wanted() == QueueFilter():
            self.table.empty.say(*map(_, _EMPTY[self._queue]))
        else:
            self.table.empty.say(_("Nothing here matches"), _("Try fewer words or filters."))

    def show_directory(self, directory: OfficeDirectory) -> None:
        self._person.offer([("", _("All inspectors")), *assigning.inspectors(directory)])
        super().show_directory(directory)

    def _wanted(self) -> QueueFilter:
        chosen = (picker.value() for picker in (self.team, self._person, self._verdict))
        return QueueFilter(self.words.text().strip(), *chosen)

    def _open(self, row: DeskQueueRow) -> None:
        if row.conflict:
            self.context.go.review(row.inspection, row.conflict.id)
        else:
            self.context.go.record(row.inspection, self._wanted())

    def _give(
        self, ask: Callable[[ScreenContext, QWidget, Named], None], rows: list[DeskQueueRow]
    ) -> None:
        ask(self.context, self, _named(rows))

    def _ask_to_approve(self, rows: list[DeskQueueRow]) -> None:
        job = partial(inspection_decisions.own_visits, self.context.laptop, list(_named(rows)))
        self.context.worker.run(job, then=partial(self._offer_to_approve, rows), owner=self)

    def _offer_to_approve(self, chosen: list[DeskQueueRow], own: dict[str, str]) -> None:
        left_out = about(_named([row for row in chosen if row.inspection in own]))
        why = next(iter(own.values()), "")
        if not (rows := [row for row in chosen if row.inspection not in own]):
            self.context.go.toast(why)
            return
        title = ngettext("Approve {n} inspection?", "Approve {n} inspections?", len(rows))
        clean = sum(row.verdict is Verdict.PASS and not row.open_findings for row in rows)
        rest = len(rows) - clean
        closed = ngettext(
            "{n} passed with nothing open, and is completed too.",
            "{n} passed with nothing open, and are completed too.",
            clean,
        )
        kept = ngettext("{n} moves to Follow-up.", "{n} move to Follow-up.", rest)
        said = ((closed, clean), (kept, rest))
        text = " ".join(words.format(n=formats.number(n)) for words, n in said if n)
        job = partial(inspection_decisions.approve_many, self.context.laptop, _seen(rows))
        dialog = self._dialog(rows, title, text, _("Approve"))
        if own:
            dialog.add(Banner(_("Left out: {sites}. {why}").format(sites=left_out, why=why)))
        dialog.on_submit = partial(carry_out, self.context, dialog, _named(rows), job, _approved)
        dialog.open()

    def _ask_to_close(self, rows: list[DeskQueueRow]) -> None:
        title = ngettext("Complete {n} inspection?", "Complete {n} inspections?", len(rows))
        owing = sum(row.open_findings > 0 for row in rows)
        text = ngettext(
            "{n} has findings that are still open.", "{n} have findings that are still open.", owing
        ).format(n=formats.number(owing))
        verb = ngettext("Complete it", "Complete them", len(rows))
        dialog = self._dialog(rows, title, text if owing else "", verb)
        reason = None
        if any(row.imminent for row in rows):
            reason = dialog.add_field(
                _("Reason for completing with a hazard open"), QPlainTextEdit()
            )
            reason.setFixedHeight(90)

        def send() -> None:
            why = reason.toPlainText() if reason else ""
            if reason and not why.strip():
                raise Refused("invalid", _("Give a reason."))
            job = partial(
                inspection_decisions.close_many, self.context.laptop, _seen(rows), reason=why
            )
            carry_out(self.context, dialog, _named(rows), job, _closed)

        dialog.on_submit = send
        dialog.open()

    def _ask_to_close_findings(self, rows: list[DeskQueueRow]) -> None:
        def send() -> None:
            job = partial(close_imported, self.context.laptop, _seen(rows), reason=reason.text())
            carry_out(self.context, dialog, _named(rows), job, _findings_closed)

        title = ngettext(
            "Close the findings of {n} visit?", "Close the findings of {n} visits?", len(rows)
        )
        text = _("They stay in the history, as closed without proof. None counts as corrected.")
        dialog = self._dialog(rows, title, text, _("Close them"))
        reason = dialog.add_field(_("Reason"), QLineEdit())
        dialog.on_submit = send
        dialog.open()

    def _dialog(self, rows: list[DeskQueueRow], title: str, text: str, verb: str) -> FormDialog:
        title = title.format(n=formats.number(len(rows)))
        dialog = FormDialog(self, title, verb, text=f"{about(_named(rows))}\n\n{text}".strip())
        if hazards := _named([row for row in rows if row.imminent]):
            words = _("An imminent hazard is open at: {sites}").format(sites=about(hazards))
            dialog.add(Banner(words, StatusTone.DANGER))
        return dialog


def _named(rows: list[DeskQueueRow]) -> dict[str, str]:
    return {row.inspection: row.seen.name for row in rows}


def _seen(rows: list[DeskQueueRow]) -> dict[str, str]:
    return {row.inspection: row.head for row in rows}


def _approved(count: int) -> str:
    return ngettext("{n} inspection approved.", "{n} inspections approved.", count)


def _closed(count: int) -> str:
    return ngettext("{n} inspection completed.", "{n} inspections completed.", count)


def _findings_closed(count: int) -> str:
    return ngettext("Findings closed at {n} visit.", "Findings closed at {n} visits.", count)


def columns_of(queue: DeskQueue) -> list[TableColumn[DeskQueueRow]]:
    made = TableColumn[DeskQueueRow]
    site = made(_("Site"), lambda row: row.seen.name)
    address = made(_("Address"), lambda row: row.seen.address)
    person = made(_("Inspector"), lambda row: row.person)
    kind = made(_("Inspection"), _kind)
    verdict = made(_("Verdict"), _verdict)
    findings = made(_("Findings"), _findings)
    if queue is DeskQueue.CONFLICTS:
        signed = made(_("Signed"), lambda row: formats.age(row.changed_at))
        return [site, address, person, made(_("Why it was not applied"), _why_held), signed]
    if queue is DeskQueue.SUBMITTED:
        since = made(_("Submitted"), lambda row: formats.age(row.changed_at))
        return [site, kind, person, verdict, findings, since]
    if queue in (DeskQueue.OVERDUE, DeskQueue.ASSIGNED):
        return [site, address, kind, person, made(_("Due"), _due)]
    if queue is DeskQueue.PAST:
        visited = made(_("Visited"), lambda row: formats.full_date(row.visited))
        return [site, address, visited, verdict, findings, made(_("Re-inspection"), _follow_up)]
    deadline = made(_("Correct by"), lambda row: formats.day(row.deadline))
    return [site, person, verdict, findings, deadline, made(_("Re-inspection"), _follow_up)]


def _kind(row: DeskQueueRow) -> str:
    if row.purpose == ROUTINE:
        return row.checklist_title
    return f"{purpose_words(row.purpose)} · {row.checklist_title}"


def _due(row: DeskQueueRow) -> str | PillStatus:
    if row.due and row.due < date.today():
        return PillStatus(formats.day(row.due), StatusTone.DANGER, "clock-alert-outline")
    return formats.day(row.due)


def _verdict(row: DeskQueueRow) -> str | PillStatus:
    if row.in_conflict:
        return PillStatus(_("In conflict"), StatusTone.WARNING, "call-split")
    return verdict_status(row.verdict) if row.verdict else ""


def _findings(row: DeskQueueRow) -> str | PillStatus:
    if row.imminent:
        return PillStatus(_(SEVERITY_NAMES[Severity.IMMINENT]), StatusTone.DANGER, _ALARM)
    return _("{n} open").format(n=row.open_findings) if row.open_findings else _("None open")


def _why_held(row: DeskQueueRow) -> str | PillStatus:
    code = row.conflict.code if row.conflict else ""
    why = {"reassigned": _("It was reassigned"), "phase-changed": _("It was decided meanwhile")}
    words = why.get(code, _("It changed at the office"))
    if row.imminent:
        hazard = _(SEVERITY_NAMES[Severity.IMMINENT])
        return PillStatus(f"{hazard}. {words}", StatusTone.DANGER, _ALARM)
    return words


def _follow_up(row: DeskQueueRow) -> str | PillStatus:
    if row.re_inspection == "done":
        return PillStatus(_("Carried out"), StatusTone.SUCCESS)
    if row.re_inspection == "open":
        return PillStatus(_("Assigned"), StatusTone.INFO, "clipboard-account-outline")
    return _("Not assigned")
