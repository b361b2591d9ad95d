"""What Unlock and Welcome say about the office on this computer, and its recovery key."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from holdfast.i18n import _
from holdfast.services.hosting import HostedOfficeState, HostedOfficeStatus
from holdfast.services.vaults import VaultLabel
from holdfast.ui.frame.sign_in_layout import password_field, require_filled, require_same
from holdfast.ui.theme import StatusTone
from holdfast.ui.widgets.banner import Banner
from holdfast.ui.widgets.buttons import button
from holdfast.ui.widgets.dialogs import FormDialog, field
from holdfast.ui.widgets.layouts import column, row
from holdfast.ui.widgets.toast import Toast
from holdfast.ui.worker import BackgroundWorker

if TYPE_CHECKING:
    from holdfast.ui.frame.hosted_office import HostedOfficeController


class HostedOfficeBanner(Banner):
    def __init__(self, hosting: "HostedOfficeController", worker: BackgroundWorker) -> None:
        recover = button(_("Recovery key…"), name=_("Open the office with the recovery key"))
        super().__init__(actions=[recover])
        self._hosting, self._worker, self._recover = hosting, worker, recover
        recover.clicked.connect(lambda: self._ask_for_key(""))
        hosting.changed.connect(self.refresh)

    def refresh(self) -> None:
        standing = self._hosting.standing
        self._recover.setVisible(
            standing.state in (HostedOfficeState.LOCKED, HostedOfficeState.KEYLESS)
        )
        usual = standing.state is HostedOfficeState.LOCKED and standing.holders
        icon = "lock-outline" if standing.state is HostedOfficeState.LOCKED else ""
        self.say(_in_words(standing), StatusTone.INFO if usual else StatusTone.WARNING, icon=icon)

    def offer_reset(self, dialog: FormDialog, label: VaultLabel) -> None:
        """In "Forgot your password?", since the only admin has nobody to ask."""
        here = label.address == self._hosting.hosted.address()
        if here and self._hosting.standing.state in (
            HostedOfficeState.LOCKED,
            HostedOfficeState.OPEN,
        ):
            words = _("I am the admin, and have the recovery key…")
            reset = button(words, lambda: self._ask_for_key(label.user), kind="quiet")
            dialog.add(row(reset, None))

    def _ask_for_key(self, forgetful: str) -> None:
        from holdfast.ui.device.unlock_fields import key_file_field

        def submit() -> None:
            path, admin = key.path(), ""
            if forgot.isChecked():
                require_filled(name, password)
                require_same(password, again)
                admin = name.text()
            job = partial(hosting.hosted.open_with_recovery_key, path, admin, password.text())
            self._worker.run_form(dialog, job, opened, long=True)

        def opened(_nothing: None) -> None:
            text = _("The office is open until Holdfast closes.")
            if forgot.isChecked():
                text = _("The office is open. Sign in with the new password.")
            hosting.served()
            Toast(window, text, "lock-open-outline")

        def offer_password(wanted: bool) -> None:
            reset.setVisible(wanted)
            dialog.fit()

        hosting, window = self._hosting, self.window()
        text = _("The key is the file that was saved when the office was started.")
        title, verb = _("Open the office with the recovery key"), _("Open the office")
        dialog = FormDialog(window, title, verb, text=text, on_submit=submit, width=560)
        key, forgot = key_file_field(), QCheckBox(_("Also give an admin a new password"))
        name, password, again, reset = QLineEdit(), password_field(), password_field(), QWidget()
        twice = row(field(_("New password"), password), field(_("New password again"), again))
        column(field(_("Admin's name"), name), twice, on=reset)
        dialog.add(key, forgot, reset)
        reset.hide()
        forgot.toggled.connect(offer_password)
        name.setText(forgetful)
        dialog.open()
        forgot.setChecked(bool(forgetful))
        key.setFocus()


def _in_words(standing: HostedOfficeStatus) -> str:
    if standing.state is HostedOfficeState.LOCKED and standing.holders:
        text = _("The office on this computer is locked, so work waits. It opens for {names}.")
        return text.format(names=", ".join(standing.holders))
    if standing.state is HostedOfficeState.OPEN and not standing.holders:
        return _(
            "The office on this computer is open until Holdfast closes. Unless an admin or IT "
            "signs in here before then, it will need the recovery key again."
        )
    return {
        HostedOfficeState.LOCKED: _(
            "The office on this computer is locked, so work waits. Only the recovery key opens it."
        ),
        HostedOfficeState.PLAIN: _(
            "The office on this computer is not encrypted yet. It will be as soon as an admin "
            "or IT unlocks Holdfast here."
        ),
        HostedOfficeState.KEYLESS: _(
            "No vault here opens the office on this computer, and its recovery key was never "
            "saved. Starting a new office sets it aside."
        ),
    }.get(standing.state, "")
