"""Finds the text that has been typed, and still waits for a button to save it."""

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QAbstractSpinBox, QLineEdit, QPlainTextEdit, QWidget

_PROPERTY = "unconfirmed"


def mark_unconfirmed(widget: QWidget, title: str) -> None:
    """What is typed within it belongs to ``title``. With no title it is not worth keeping."""
    widget.setProperty(_PROPERTY, title)


def unconfirmed_text(window: QWidget) -> list[tuple[str, str, str]]:
    """For each field, the title that it belongs to, its label and its text. Never a password."""
    typed: list[tuple[QWidget, str]] = [
        (each, each.text())
        for each in window.findChildren(QLineEdit)
        if each.isModified()
        and each.echoMode() is QLineEdit.EchoMode.Normal
        and not isinstance(each.parent(), QAbstractSpinBox)
    ]
    typed += [
        (each, each.toPlainText())
        for each in window.findChildren(QPlainTextEdit)
        if each.document().isModified() and not each.isReadOnly()
    ]
    return [
        (title, field.accessibleName(), text)
        for field, text in typed
        if text.strip() and (title := _title_over(field))
    ]


def _title_over(part: QObject | None) -> str:
    while part is not None:
        if (title := part.property(_PROPERTY)) is not None:
            return str(title)
        part = part.parent()
    return ""
