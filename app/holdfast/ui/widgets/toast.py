"""A passing word that something worked. What a person must not miss belongs in a ``Banner``."""

from PySide6 import QtGui
from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtWidgets import QFrame, QWidget

from holdfast.ui.widgets import labels
from holdfast.ui.widgets.icon_label import IconLabel
from holdfast.ui.widgets.layouts import row

#: Clear of the status line and of a page's last row of buttons.
_ABOVE_BUTTONS = 136


class Toast(QFrame):
    """``Toast(self, _("Exported"))`` shows at the foot of that widget's window, then goes."""

    def __init__(self, near: QWidget, text: str, icon: str = "check-circle-outline") -> None:
        window = near.window()
        for earlier in window.findChildren(Toast):
            earlier.close()
        super().__init__(window)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setAccessibleName(text)
        self.label = labels.body(text)
        line = row(IconLabel(icon, "ink_accent"), self.label, gap=10, on=self)
        line.setContentsMargins(16, 12, 18, 12)
        window.installEventFilter(self)
        self._place()
        self.show()
        QtGui.QAccessible.updateAccessibility(QtGui.QAccessibleAnnouncementEvent(self, text))
        QTimer.singleShot(3000 + 50 * len(text), self, self.close)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False

    def _place(self) -> None:
        room = self.window().rect()
        words = self.label.fontMetrics().horizontalAdvance(self.label.text())
        width = min(words + 72, 560, room.width() - 32)
        height = self.heightForWidth(width)
        top = max(room.height() - height - _ABOVE_BUTTONS, 0)
        self.setGeometry((room.width() - width) // 2, top, width, height)
