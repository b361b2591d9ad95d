"""A path that can be typed, or chosen in the system's dialog."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QLineEdit, QWidget

from holdfast.i18n import _
from holdfast.ui.frame.sign_in_layout import require_filled
from holdfast.ui.widgets import labels
from holdfast.ui.widgets.buttons import button
from holdfast.ui.widgets.dialogs import field
from holdfast.ui.widgets.file_dialogs import ask_files
from holdfast.ui.widgets.layouts import column, row


class PathField(QWidget):
    def __init__(
        self, label: str, hint: str = "", *, folder: bool = False, kinds: str = ""
    ) -> None:
        super().__init__()
        self._label, self._kinds, self._path = label, kinds, QLineEdit()
        self._mode = QFileDialog.FileMode.Directory if folder else QFileDialog.FileMode.ExistingFile
        choose = button(_("Choose…"), self._choose, name=_("Choose: {what}").format(what=label))
        line = row(field(label, self._path))
        line.addWidget(choose, alignment=Qt.AlignmentFlag.AlignBottom)
        column(line, *([labels.muted(hint)] if hint else []), gap=6, on=self)
        self._path.setAccessibleDescription(hint)
        self.setFocusProxy(self._path)

    def is_filled(self) -> bool:
        return bool(self._path.text().strip())

    def path(self) -> Path:
        require_filled(self._path)
        # Windows' "Copy as path" adds the quotes.
        return Path(self._path.text().strip().strip('"'))

    def _choose(self) -> None:
        ask_files(self, self._label, self._kinds, self._show, self._mode)

    def _show(self, paths: list[Path]) -> None:
        self._path.setText(str(paths[0]))
