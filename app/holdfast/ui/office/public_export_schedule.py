"""The scheduled public export: how it stands, and the dialog that sets it."""

from functools import partial
from typing import Final
from urllib.parse import urlsplit

from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from holdfast.domain.base_types import NAME_CHARACTERS, clean_text
from holdfast.domain.errors import Refused
from holdfast.domain.public_export_schedule import (
    INTERVAL_NAMES,
    ExportFormat,
    PublicExportSchedule,
)
from holdfast.i18n import N_, _
from holdfast.protocol.public_export import PublicExportStatus
from holdfast.services.hosting import office_address_for_others
from holdfast.services.laptop import Laptop
from holdfast.services.office import public_export_schedule
from holdfast.ui.context import ScreenContext
from holdfast.ui.frame.auto_reload import AutoReloader
from holdfast.ui.frame.office_jobs import submit
from holdfast.ui.theme import StatusTone
from holdfast.ui.widgets import labels
from holdfast.ui.widgets.banner import Banner
from holdfast.ui.widgets.buttons import button
from holdfast.ui.widgets.dialogs import FormDialog, field, message_dialog
from holdfast.ui.widgets.drop_down import DropDown
from holdfast.ui.widgets.inputs import CheckBoxGroup
from holdfast.ui.widgets.layouts import StretchedLayoutItem, column, row
from holdfast.ui.widgets.timers import start_timer

_FORMAT_NAMES: Final = {
    ExportFormat.CSV: N_("CSV"),
    ExportFormat.XLSX: N_("Excel"),
    ExportFormat.GEOJSON: N_("GeoJSON"),
    ExportFormat.LIVES: N_("LIVES feed"),
}
_LOOK_AGAIN_MS: Final = 3000


class PublicExportScheduleBar(QWidget):
    def __init__(self, context: ScreenContext, tab: QWidget) -> None:
        super().__init__()
        self._context = context
        self._status: PublicExportStatus | None = None
        self._addresses: list[str] = []
        self._change = button(_("Schedule…"), self._ask, icon="calendar-clock")
        self._where = button(_("Addresses…"), self._show_addresses)
        self._words, self._failure = labels.muted(), Banner(tone=StatusTone.DANGER)
        AutoReloader(tab, context.worker, [], self.reload)
        about = column(labels.strong(_("Export for an open-data portal")), self._words, gap=2)
        column(row(StretchedLayoutItem(about), self._where, self._change), self._failure, on=self)
        self._where.hide()
        self._change.setEnabled(False)
        start_timer(self, _LOOK_AGAIN_MS, self._follow_run)

    def reload(self, _done: None = None) -> None:
        job = partial(_read, self._context.laptop)
        self._context.worker.run_long_call(
            job, then=self._show, owner=self, failed=self._show_refusal, is_read=True
        )

    def _show_refusal(self, why: Refused) -> None:
        self._status = None
        self._words.setText(why.message)
        self._change.setEnabled(False)
        self._where.hide()

    def _show(self, read: tuple[PublicExportStatus, list[str]]) -> None:
        self._status, self._addresses = read
        self._words.setText(public_export_schedule.status_words(self._status))
        self._failure.say(public_export_schedule.failure_words(self._status))
        self._where.setVisible(bool(self._addresses))
        self._change.setEnabled(True)

    def _show_addresses(self) -> None:
        assert self._status
        box = QPlainTextEdit("\n".join(self._addresses), readOnly=True)
        copied = _("The server also puts a copy in {folder}.").format(folder=self._status.folder)
        hint = copied if self._status.folder else ""
        if not hint and urlsplit(self._addresses[0]).hostname in ("127.0.0.1", "localhost"):
            hint = _("Only this computer can reach these. IT can have the files put in a folder.")
        part = field(_("Give the portal one of these"), box, hint)
        message_dialog(self, _("Export for an open-data portal"), part, width=640)

    def _follow_run(self) -> None:
        status = self._status
        awaited = status and status.schedule.files and not (status.next_run or status.failure)
        if awaited and self.isVisible() and self._context.worker.idle:
            self.reload()

    def _ask(self) -> None:
        def save() -> None:
            new = PublicExportSchedule.from_input(
                every=every.value(),
                formats=formats.values(),
                website=clean_text(website.text()).strip(),
                email=clean_text(email.text()).strip(),
            )
            job = partial(public_export_schedule.set_schedule, self._context.laptop, new)
            submit(self._context, dialog, job, self.reload)

        assert self._status
        now = self._status.schedule
        text = _(
            "The office writes what is marked public, for all teams: at once, and then just after "
            "midnight. Anyone who can reach the server can fetch the files, with no password."
        )
        title = _("Schedule the public export")
        dialog = FormDialog(self, title, _("Save"), text=text, on_submit=save, width=560)
        intervals = [(key, _(words)) for key, words in INTERVAL_NAMES.items()]
        every = dialog.add_field(_("How often"), DropDown(_("How often"), intervals))
        every.pick(now.every)
        names = {key: _(words) for key, words in _FORMAT_NAMES.items()}
        formats = dialog.add_field(_("Formats"), CheckBoxGroup(names, now.formats, 2))
        website, email = (
            dialog.add_field(label, QLineEdit(value, maxLength=NAME_CHARACTERS))
            for label, value in (
                (_("The office's website, for LIVES"), now.website),
                (_("The office's e-mail address, for LIVES"), now.email),
            )
        )
        dialog.open()


def _read(laptop: Laptop) -> tuple[PublicExportStatus, list[str]]:
    status = public_export_schedule.read_status(laptop)
    return status, public_export_schedule.addresses_of(office_address_for_others(laptop), status)
