"""The last step of starting an office: its recovery key is saved elsewhere, and proved."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QWidget

from holdfast.i18n import _
from holdfast.services.hosting import HostedOffice
from holdfast.services.vaults import LaptopFolder
from holdfast.ui.context import ScreenContext
from holdfast.ui.widgets import labels
from holdfast.ui.widgets.buttons import relabel
from holdfast.ui.widgets.dialogs import FormDialog, confirm
from holdfast.ui.widgets.file_dialogs import ask_where_to_save


def ask_where_to_save_key(
    parent: QWidget, home: LaptopFolder, title: str, file: str, then: Callable[[Path], object]
) -> None:
    """Asks for a file, and declines one on the disk of an office here unless the person insists."""

    def chosen(path: Path) -> None:
        if not HostedOffice(home).shares_disk_with(path.parent):
            then(path)
            return
        text = _(
            "That folder is on the same disk as the office, so the key would open every record to "
            "whoever stole this computer. Choose a memory stick or a network drive. If you have "
            "neither, save it here only to print it, and delete the file at once."
        )
        verb = _("Save it here to print")
        confirm(parent, _("The key was not saved"), text, verb, lambda: then(path), danger=True)

    ask_where_to_save(parent, title, file, _("Text files (*.txt)"), chosen)


class RecoveryKeyDialog(FormDialog):
    """It comes back at every unlocking until the key has left the office's folder."""

    def __init__(self, context: ScreenContext, hosted: HostedOffice, parent: QWidget) -> None:
        text = _(
            "This key opens the office if its admins cannot, and the work on any of its laptops. "
            "Nothing else opens its backups. "
            "Without it, a forgotten password or a broken disk can lose you the whole office. "
            "Save it off this computer and apart from the backups, such as on a memory stick "
            "that you lock away."
        )
        title, verb = _("Save the recovery key"), _("Save the key…")
        super().__init__(parent, title, verb, text=text, on_submit=self._ask, width=540)
        self._context, self._hosted = context, hosted
        note = _("Holdfast tests the saved copy, then deletes its own.")
        self.add(labels.muted(note))
        relabel(self.cancel_button, _("Later"))

    def _ask(self) -> None:
        self.set_waiting(False)
        title, file = self.windowTitle(), "holdfast-recovery-key.txt"
        ask_where_to_save_key(self, self._hosted.home, title, file, self._save)

    def _save(self, path: Path) -> None:
        def move() -> None:
            hosted.save_recovery_key(laptop.account(), path)

        def moved(_nothing: None) -> None:
            text = _("The key in {file} opened a test bundle. Keep it off this computer.")
            self._context.go.toast(text.format(file=path.name))

        laptop, hosted = self._context.laptop, self._hosted
        self._context.worker.run_form(self, move, moved, long=True)
