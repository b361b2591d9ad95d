"""The one place where a failure is put before a person."""

import logging
import sys
import traceback

from PySide6.QtWidgets import QApplication, QWidget

from holdfast.domain.errors import Refused
from holdfast.i18n import _
from holdfast.ui.widgets.buttons import button
from holdfast.ui.widgets.dialogs import Dialog
from holdfast.ui.widgets.labels import body
from holdfast.ui.widgets.layouts import row

log = logging.getLogger(__name__)


def as_refusal(error: BaseException) -> Refused:
    """The error as a person should read it. An unexpected one is logged, without its words."""
    if isinstance(error, Refused):
        return error
    # An exception's text may quote an inspection, so only its type and places are kept.
    places = [
        f"{frame.f_code.co_filename}:{line} in {frame.f_code.co_name}"
        for frame, line in traceback.walk_tb(error.__traceback__)
    ]
    log.error("Unexpected %s at %s", type(error).__qualname__, " > ".join(places))
    message = _(
        "Holdfast met a problem it did not expect. What was already saved is safe. "
        "Try again, and tell IT if it keeps happening."
    )
    return Refused("unexpected", message)


def present(error: BaseException, parent: QWidget | None = None) -> "ErrorDialog":
    """Show a failure and return at once. A message already on screen is not shown twice."""
    message = as_refusal(error).message
    for shown in QApplication.topLevelWidgets():
        if isinstance(shown, ErrorDialog) and shown.isVisible() and shown.message == message:
            return shown
    showing = parent is not None and parent.window().isVisible()
    dialog = ErrorDialog(parent if showing else QApplication.activeWindow(), message)
    dialog.open()
    return dialog


def present_uncaught() -> None:
    """From now on, an exception that escapes a slot is presented instead of printed."""
    sys.excepthook = lambda _type, error, _traceback: present(error)


class ErrorDialog(Dialog):
    def __init__(self, parent: QWidget | None, message: str) -> None:
        super().__init__(parent, _("That did not work"))
        self.message = message
        self.body.addWidget(body(message, selectable=True))
        close = button(_("Close"), self.accept, kind="primary")
        close.setDefault(True)
        self.body.addLayout(row(None, close))
