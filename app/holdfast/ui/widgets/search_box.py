"""A field that searches as a person types."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QLineEdit

from holdfast.ui import icons
from holdfast.ui.widgets.timers import delay_timer
from holdfast.ui.widgets.unconfirmed_text import mark_unconfirmed


class SearchBox(QLineEdit):
    """Ctrl+F comes here and Escape clears it."""

    #: The trimmed text, after a short pause in typing or at once on Enter.
    searched = Signal(str)

    def __init__(self, placeholder: str) -> None:
        super().__init__()
        self.setPlaceholderText(placeholder)
        self.setAccessibleName(placeholder)
        mark_unconfirmed(self, "")
        self.setClearButtonEnabled(True)
        self.addAction(icons.icon("magnify", "muted"), QLineEdit.ActionPosition.LeadingPosition)
        self._pause = delay_timer(self, 80, self._search)
        self.textChanged.connect(lambda: self._pause.start())
        self.returnPressed.connect(self._search)
        QShortcut(QKeySequence.StandardKey.Find, self).activated.connect(self.setFocus)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self.text():
            self.clear()
        else:
            super().keyPressEvent(event)

    def _search(self) -> None:
        from holdfast.domain.base_types import clean_text

        self._pause.stop()
        self.searched.emit(clean_text(self.text()).strip())
