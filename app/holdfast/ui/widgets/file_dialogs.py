"""Asks which files to read, or where to put one."""

import re
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QStandardPaths, Qt
from PySide6.QtWidgets import QFileDialog, QWidget

from holdfast.i18n import _


def ask_files(
    parent: QWidget,
    title: str,
    kinds: str,
    then: Callable[[list[Path]], object],
    mode: QFileDialog.FileMode = QFileDialog.FileMode.ExistingFile,
) -> None:
    dialog = _dialog(parent, title, kinds and f"{kinds};;{_('All files')} (*)")
    dialog.setFileMode(mode)
    dialog.filesSelected.connect(lambda names: then([Path(name) for name in names]))
    dialog.open()


def ask_where_to_save(
    parent: QWidget, title: str, file: str, kinds: str, then: Callable[[Path], object]
) -> None:
    dialog = _dialog(parent, title, kinds)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(Path(file).suffix)
    dialog.selectFile(file)
    dialog.fileSelected.connect(lambda chosen: then(Path(chosen)))
    dialog.open()


def ask_where(parent: QWidget, name: str, suffix: str, then: Callable[[Path], object]) -> None:
    """``name`` may be anyone's text; only its harmless letters are suggested."""
    suggested = " ".join(re.sub(r"[^\w-]", " ", name).split())[:60] or "Holdfast"
    suffix = re.sub(r"\W", "", suffix)[:10]
    file = f"{suggested}.{suffix}" if suffix else suggested
    ask_where_to_save(parent, _("Save as"), file, "", then)


def _dialog(parent: QWidget, title: str, kinds: str) -> QFileDialog:
    documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    dialog = QFileDialog(parent, title, documents, kinds)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return dialog
