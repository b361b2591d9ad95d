"""How a person's own vault opens, locks and keeps its size down."""

from functools import partial

from PySide6.QtWidgets import QCheckBox, QWidget

from holdfast.domain.errors import Refused
from holdfast.i18n import _, ngettext
from holdfast.services import vault_cleanup
from holdfast.services.joining import sign_in
from holdfast.services.laptop import ChangeTopic, Laptop, SignedInAccount
from holdfast.services.vaults import is_remembered
from holdfast.ui import errors, formats
from holdfast.ui.context import ScreenContext
from holdfast.ui.device.change_password import ChangePasswordDialog
from holdfast.ui.frame.auto_reload import keep_current
from holdfast.ui.frame.save_retry import files_unsaved_on
from holdfast.ui.widgets import labels
from holdfast.ui.widgets.buttons import button
from holdfast.ui.widgets.card import Card
from holdfast.ui.widgets.layouts import column, panel
from holdfast.ui.widgets.page import scrolling


class VaultSettingsTab(QWidget):
    def __init__(self, context: ScreenContext) -> None:
        super().__init__()
        self._context = context
        self._remember = QCheckBox(_("Open without a password when Holdfast starts"))
        self._remember.clicked.connect(self._set_remembered)
        self._keyring, self._idle = labels.muted(), labels.body()
        opening = Card(_("Opening"), actions=[button(_("Change password"), self._ask_for_password)])
        opening.add(column(self._remember, self._keyring, gap=2))
        locking = Card(_("Locking"))
        locking.add(self._idle)
        space = Card(_("Disk space"), actions=[button(_("Free space"), self._free_space)])
        text = _(
            "Receipts and downloaded photos go by themselves after {days} days. Freeing space "
            "drops downloaded photos now. Unsent work is never touched."
        )
        space.add(labels.body(text.format(days=vault_cleanup.RECEIPTS_KEPT.days)))
        column(scrolling(panel(opening, locking, space, None)), on=self)
        keep_current(self, context, [ChangeTopic.OFFICE], Laptop.account, self._show)

    def _show(self, account: SignedInAccount) -> None:
        policy = account.office.policy
        job = partial(is_remembered, self._context.laptop.vault.folder)
        self._context.worker.run(job, then=self._remember.setChecked, owner=self)
        self._remember.setEnabled(policy.keyring_allowed)
        shared = self._context.laptop.vault.folder.home.is_shared()
        self._remember.setHidden(shared)
        self._keyring.setText(
            _("Someone else has a vault on this laptop, so yours needs its password.")
            if shared
            else _("It uses the system's keyring. Leave it off if others use this system account.")
            if policy.keyring_allowed
            else _("Your office does not allow this.")
        )
        idle = ngettext(
            "Holdfast locks after {n} minute without use.",
            "Holdfast locks after {n} minutes without use.",
            policy.idle_minutes,
        ).format(n=policy.idle_minutes)
        by_hand = _("Press Ctrl+L to lock it now, or to let someone else unlock their own vault.")
        self._idle.setText(f"{idle} {by_hand}" if policy.idle_minutes else by_hand)

    def _set_remembered(self, wanted: bool) -> None:
        def refused(refusal: Refused) -> None:
            self._remember.setChecked(not wanted)
            errors.present(refusal, self)

        # The keyring may wait for its own prompt to be answered.
        job = partial(sign_in.remember_on_this_laptop, self._context.laptop, wanted)
        self._context.worker.run_long_call(job, owner=self, failed=refused)

    def _ask_for_password(self) -> None:
        ChangePasswordDialog(self._context, self, _("Change your password")).open()

    def _free_space(self) -> None:
        def tell(freed: int) -> None:
            self._context.go.toast(_("{size} freed.").format(size=formats.size(freed)))

        def failed(why: Refused) -> None:
            if why.code == "cancelled":
                self._context.go.toast(why.message)
            else:
                errors.present(why, self)

        laptop, title = self._context.laptop, _("Freeing space")
        job = partial(vault_cleanup.free_space, laptop, files_unsaved_on(laptop))
        self._context.worker.run_long_call(job, title, then=tell, owner=self, failed=failed)
