"""Asks where to put a file that leaves the vault."""

import re
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QStandardPaths, Qt
from PySide6.QtWidgets import QFileDialog, QWidget

from holdfast.domain.language import _


def ask_where(parent: QWidget, name: str, suffix: str, then: Callable[[Path], object]) -> None:
    """``name`` may be anyone's text; only its harmless letters are suggested."""
    folder = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    suggested = " ".join(re.sub(r"[^\w-]", " ", name).split())[:60] or "Holdfast"
    suffix = re.sub(r"\W", "", suffix)[:10]
    dialog = QFileDialog(parent, _("Save as"), folder)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suffix)
    dialog.selectFile(f"{suggested}.{suffix}" if suffix else suggested)
    dialog.fileSelected.connect(lambda path: then(Path(path)))
    dialog.open()
