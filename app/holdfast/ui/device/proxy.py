"""The dialog that sets this laptop's proxy."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QLineEdit, QRadioButton, QWidget

from holdfast.i18n import _
from holdfast.proxies import NONE, SYSTEM
from holdfast.services.devices.proxy_setting import choose_proxy, shown_proxy
from holdfast.services.vaults import LaptopFolder
from holdfast.ui.widgets.dialogs import FormDialog
from holdfast.ui.worker import BackgroundWorker


def ask_for_proxy(
    parent: QWidget,
    home: LaptopFolder,
    worker: BackgroundWorker,
    then: Callable[[], object] = lambda: None,
) -> None:
    def ask(current: str) -> None:
        def save() -> None:
            choice = SYSTEM if system.isChecked() else NONE if none.isChecked() else address.text()
            # What is shown lacks the password, so saving it unchanged would lose that.
            job = partial(choose_proxy, home, choice) if choice != current else lambda: None
            worker.run_form(dialog, job, lambda _nothing: then())

        text = _("How this laptop reaches the office, for everyone who uses Holdfast on it.")
        dialog = FormDialog(parent, _("Proxy"), _("Save"), text=text, on_submit=save)
        system, none = QRadioButton(_("As the system is set")), QRadioButton(_("No proxy"))
        named = QRadioButton(_("Through this proxy"))
        dialog.add(system, none, named)
        address = QLineEdit("" if current in (SYSTEM, NONE) else current)
        dialog.add_field(_("Proxy's address"), address, _("Such as http://proxy.example:8080"))
        address.textEdited.connect(lambda: named.setChecked(True))
        {SYSTEM: system, NONE: none}.get(current, named).setChecked(True)
        dialog.open()

    worker.run(partial(shown_proxy, home), then=ask, owner=parent)
