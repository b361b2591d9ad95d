"""What a screen shows when it has nothing to list."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from holdfast.ui.theme import StatusTone
from holdfast.ui.widgets import labels
from holdfast.ui.widgets.icon_label import IconLabel
from holdfast.ui.widgets.layouts import column, row

_ROOM_FOR_PICTURE = 170


class EmptyState(QWidget):
    """An icon, a sentence, a hint at what to do next and perhaps the button that does it."""

    def __init__(
        self, icon: str, sentence: str, hint: str = "", action: QWidget | None = None
    ) -> None:
        super().__init__()
        self.sentence = labels.heading()
        self.hint = labels.muted()
        for label in (self.sentence, self.hint):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._picture = picture = IconLabel(icon, StatusTone.ACCENT, 72, disc=True)
        words = column(self.sentence, self.hint, gap=4)
        whole = column(None, row(None, picture, None), words, gap=16, on=self)
        if action:
            whole.addLayout(row(None, action, None))
        whole.addStretch(1)
        whole.setContentsMargins(40, 16, 40, 32)
        self.say(sentence, hint)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Where there is little room, the words have it."""
        self._picture.setVisible(self.height() >= _ROOM_FOR_PICTURE)

    def say(self, sentence: str, hint: str = "") -> None:
        self.setAccessibleName(sentence)
        self.sentence.setText(sentence)
        labels.show_text(self.hint, hint)
