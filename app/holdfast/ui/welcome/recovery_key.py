"""The last step of starting an office: its recovery key is saved elsewhere, and proved."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from holdfast.i18n import _
from holdfast.services.hosting import HostedOffice
from holdfast.ui.context import ScreenContext
from holdfast.ui.widgets import labels
from holdfast.ui.widgets.dialogs import FormDialog
from holdfast.ui.widgets.file_dialogs import ask_where_to_save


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
        self.cancel_button.setText(_("Later"))
        self.cancel_button.setAccessibleName(_("Later"))

    def _ask(self) -> None:
        self.set_waiting(False)
        kinds = _("Text files (*.txt)")
        ask_where_to_save(self, self.windowTitle(), "holdfast-recovery-key.txt", kinds, self._save)

    def _save(self, path: Path) -> None:
        def move(_progress: object) -> bool:
            hosted.save_recovery_key(laptop.account(), path)
            return path.stat().st_dev == hosted.folder.stat().st_dev

        def moved(on_the_offices_disk: bool) -> None:
            text = _("The key in {file} opened a test bundle. Keep it safe.")
            if on_the_offices_disk:
                text = _(
                    "The key in {file} opened a test bundle. Now move it off this computer: "
                    "here, it opens the office to a thief."
                )
            self._context.go.toast(text.format(file=path.name))
            self.accept()

        laptop, hosted = self._context.laptop, self._hosted
        self.set_waiting(True)
        self._context.worker.run_long(move, then=moved, owner=self, failed=self.fail)
