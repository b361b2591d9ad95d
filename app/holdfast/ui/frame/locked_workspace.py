"""A locked workspace: out of sight, with its open dialogs and whatever is typed in them."""

from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QLineEdit, QMainWindow
from shiboken6 import isValid

from holdfast.ui.device.unsaved_text import UnsavedText
from holdfast.ui.frame.workspace import Workspace
from holdfast.ui.widgets.toast import Toast
from holdfast.ui.widgets.unconfirmed_text import unconfirmed_text


class LockedWorkspace:
    def __init__(self, window: QMainWindow, workspace: Workspace) -> None:
        self._workspace = workspace
        self._focus = workspace.focusWidget()
        while popup := QApplication.activePopupWidget():
            if not popup.close():
                break
        workspace.flush_screen()
        workspace.worker.hold()
        for toast in window.findChildren(Toast):
            toast.close()
        for chooser in window.findChildren(QFileDialog):
            chooser.reject()
        self._dialogs = [each for each in window.findChildren(QDialog) if each.isVisible()]
        self._typing = UnsavedText(workspace.context, unconfirmed_text(window))
        for dialog in reversed(self._dialogs):
            dialog.hide()
        window.takeCentralWidget()
        workspace.setParent(window)

    def bring_back(self, window: QMainWindow) -> Workspace:
        window.setCentralWidget(self._workspace)
        self._workspace.show()
        if self._focus and isValid(self._focus):
            self._focus.setFocus()
        for dialog in filter(isValid, self._dialogs):
            dialog.show()
            # Showing selects the field's text, and the next key would replace it.
            if isinstance(typed := dialog.focusWidget(), QLineEdit):
                typed.end(False)
        self._typing.take_back()
        self._workspace.worker.resume()
        return self._workspace

    def discard(self) -> None:
        self._workspace.worker.close()
        for dialog in filter(isValid, self._dialogs):
            dialog.deleteLater()
        self._workspace.deleteLater()
