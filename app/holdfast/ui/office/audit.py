"""The audit trail: who did what, when it was captured and when it arrived."""

from functools import partial
from pathlib import Path
from typing import Final

from PySide6.QtWidgets import QWidget

from holdfast.domain.base_types import normalized
from holdfast.domain.errors import Refused
from holdfast.domain.job_progress import ProgressReporter
from holdfast.i18n import _
from holdfast.protocol.admin_api import AuditFilter
from holdfast.services.directory import OfficeDirectory
from holdfast.services.office import audit
from holdfast.services.office.audit import AuditEntry, filter_by_days
from holdfast.ui import formats
from holdfast.ui.context import ScreenContext
from holdfast.ui.frame.auto_reload import AutoReloader
from holdfast.ui.frame.office_jobs import follow_directory
from holdfast.ui.theme import StatusTone
from holdfast.ui.widgets import labels
from holdfast.ui.widgets.banner import Banner
from holdfast.ui.widgets.buttons import button, icon_button
from holdfast.ui.widgets.dialogs import message_dialog
from holdfast.ui.widgets.drop_down import DropDown
from holdfast.ui.widgets.empty_state import EmptyState
from holdfast.ui.widgets.file_dialogs import ask_where
from holdfast.ui.widgets.inputs import DateRangeInput
from holdfast.ui.widgets.layouts import StretchedLayoutItem, column
from holdfast.ui.widgets.narrow_layouts import WrappingRow
from holdfast.ui.widgets.pill import PillStatus
from holdfast.ui.widgets.table import Table, TableColumn

_PAGE: Final = 200


class AuditTab(QWidget):
    def __init__(self, context: ScreenContext) -> None:
        super().__init__()
        self._context = context
        self._wanted = AuditFilter()
        self._older: str | None = None
        self._request = 0
        self._person, self._span = DropDown(_("Person")), DateRangeInput(self._load)
        self._person.setMinimumWidth(220)
        self._person.activated.connect(self._load)
        columns: list[TableColumn[AuditEntry]] = [
            TableColumn(_("Arrived"), lambda deed: formats.moment(deed.line.received_at)),
            TableColumn(_("Captured"), lambda deed: formats.moment(deed.line.captured_at)),
            TableColumn(_("Who"), lambda deed: deed.who),
            TableColumn(_("What"), _what),
            TableColumn(_("About"), lambda deed: deed.line.subject_name),
        ]
        empty = EmptyState("history", _("Nothing fits"), _("Choose other dates, or everyone."))
        self.table = Table(
            context.worker, _("Audit trail"), columns, empty, key=lambda d: d.line.id
        )
        self.table.opened.connect(self._details)
        scroll = self.table.view.verticalScrollBar()
        scroll.valueChanged.connect(
            lambda at: self._load_older() if at == scroll.maximum() else None
        )
        self._trouble = Banner(tone=StatusTone.WARNING)
        self._narrowed = Banner(actions=[button(_("Show everything"), lambda: self._narrow(None))])
        details = self.table.selection_button(_("Details"), self._details)
        narrow = self.table.selection_button(
            _("Only this record"), self._narrow, lambda deed: deed.line.subject
        )
        refresh = icon_button("refresh", _("Refresh"), self._load)
        top = WrappingRow(self._person, self._span, None, refresh)
        note = labels.muted(_("Lines are only ever added, never changed."))
        bottom = WrappingRow(
            details, narrow, StretchedLayoutItem(note), button(_("Save as CSV…"), self._save)
        )
        column(top, self._trouble, self._narrowed, self.table, bottom, on=self)
        follow_directory(self, context, self._show_people)
        AutoReloader(self, context.worker, [], self._load)

    def _show_people(self, directory: OfficeDirectory) -> None:
        people = sorted(directory.people.values(), key=lambda person: normalized(person.name))
        self._person.offer([(None, _("Everyone")), *((p.id, p.name) for p in people)])

    def _narrow(self, deed: AuditEntry | None) -> None:
        self._wanted = self._wanted.replace(subject=deed.line.subject if deed else None)
        text = _("Showing only the history of this record: {name}")
        self._narrowed.say(text.format(name=deed.line.subject_name) if deed else "")
        self._load()

    def _load(self) -> None:
        self._wanted = filter_by_days(
            self._person.value(), self._wanted.subject, *self._span.days()
        )
        self._fetch("", [])

    def _load_older(self) -> None:
        if self._older:
            self._fetch(self._older, self.table.rows())

    def _fetch(self, before: str, shown: list[AuditEntry]) -> None:
        def arrived(page: tuple[list[AuditEntry], str | None]) -> None:
            if request == self._request:
                self._trouble.say("")
                self.table.set_rows([*shown, *page[0]])
                self._older = page[1]

        def failed(refused: Refused) -> None:
            if request == self._request:
                message = _("The audit trail is read from the office. {cause}")
                self._trouble.say(message.format(cause=refused.message))
                self._older = before

        self._older, self._request = None, self._request + 1
        request = self._request
        job = partial(audit.read_page, self._context.laptop, self._wanted, before, _PAGE)
        self._context.worker.run_long_call(
            job, then=arrived, owner=self, failed=failed, is_read=True
        )

    def _details(self, deed: AuditEntry) -> None:
        line = deed.line
        facts = {
            _("Who"): deed.who,
            _("About"): line.subject_name,
            _("Captured"): formats.exact_moment(line.captured_at),
            _("Arrived"): formats.exact_moment(line.received_at),
            _("Not done, because"): deed.refusal,
            _("Device"): line.device,
            _("Id"): line.id,
        }
        shown = (labels.captioned(label, value) for label, value in facts.items() if value)
        message_dialog(self, deed.what, *shown, width=560)

    def _save(self) -> None:
        def save(path: Path, progress: ProgressReporter) -> str:
            audit.save_trail(laptop, path, list(audit.read_trail(laptop, wanted, progress)))
            return _("Wrote {file}.").format(file=path.name)

        def write(path: Path) -> None:
            title, toast = _("Saving the audit trail"), self._context.go.toast
            self._context.worker.run_long(partial(save, path), title=title, then=toast, owner=self)

        laptop, wanted = self._context.laptop, self._wanted
        ask_where(self, _("Audit trail"), "csv", write)


def _what(deed: AuditEntry) -> str | PillStatus:
    if deed.refusal:
        return PillStatus(_("Not done: {what}").format(what=deed.what), StatusTone.WARNING)
    return deed.what
