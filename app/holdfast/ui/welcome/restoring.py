"""Asks for a backup and its recovery key, and makes it the office on this computer."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from holdfast.i18n import _
from holdfast.services.hosting import HostedOffice
from holdfast.ui.welcome.path_field import PathField
from holdfast.ui.widgets.dialogs import FormDialog
from holdfast.ui.worker import BackgroundWorker


def ask_to_restore(
    parent: QWidget, worker: BackgroundWorker, hosted: HostedOffice, then: Callable[[bool], object]
) -> None:
    """``then`` is told whether the restored office has an admin, and so is being served."""

    def submit() -> None:
        file, keys = backup.path(), [each.path() for each in (key, older) if each.is_filled()]
        worker.run_long(
            lambda _progress: hosted.restore(file, keys),
            title=_("Restoring the office"),
            then=restored,
            owner=dialog,
            failed=dialog.fail,
            cancellable=False,
        )

    def restored(has_an_admin: bool) -> None:
        dialog.accept()
        then(has_an_admin)

    replacing = not hosted.can_be_started()
    text = _(
        "The office then runs on this computer, encrypted. Do not run it anywhere else too. "
        "Nothing in it is public until an admin marks it again."
    )
    if replacing:
        text = _(
            "This replaces the records of the office on this computer, and signs everyone out. "
            "The records that are here now are set aside, not deleted."
        )
    title, verb = _("Restore an office from a backup"), _("Restore")
    dialog = FormDialog(
        parent, title, verb, text=text, on_submit=submit, danger=replacing, width=700
    )
    backup = PathField(_("Backup file"))
    hint = "" if replacing else _("A backup made by Holdfast 0.1.0 needs none.")
    key = PathField(_("Recovery key file"), hint)
    hint = _("Only if the key was replaced after the backup was made.")
    older = PathField(_("Older recovery key file"), hint)
    dialog.add(backup, key, older)
    older.setHidden(not replacing)
    dialog.open()
    backup.setFocus()
