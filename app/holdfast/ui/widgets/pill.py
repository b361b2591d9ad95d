"""A state, in an icon and a word or two."""

from dataclasses import dataclass

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from holdfast.ui import icons, theme
from holdfast.ui.theme import StatusTone

_SCALE = 0.9


@dataclass(frozen=True)
class PillStatus:
    """What a pill says. A ``Row`` holds these; ``StatusPill`` is the widget."""

    text: str
    tone: StatusTone = StatusTone.NEUTRAL
    icon: str = ""

    def size(self) -> QSize:
        metrics = QFontMetrics(theme.font(_SCALE, strong=True))
        return QSize(metrics.horizontalAdvance(self.text) + 40, max(26, metrics.height() + 6))

    def paint(self, painter: QPainter, box: QRect) -> None:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.colour(f"{self.tone}_soft"))
        painter.drawRoundedRect(box, box.height() / 2, box.height() / 2)
        glyph = QRect(box.x() + 8, box.y(), 16, box.height())
        icons.paint(painter, glyph, self.icon or icons.TONE_ICONS[self.tone], self.tone)
        painter.setFont(theme.font(_SCALE, strong=True))
        painter.setPen(theme.colour(self.tone))
        painter.drawText(box.adjusted(29, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, self.text)


class StatusPill(QWidget):
    def __init__(self, text: str, tone: StatusTone = StatusTone.NEUTRAL, icon: str = "") -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.status = PillStatus(text, tone, icon)
        self.setAccessibleName(text)

    def text(self) -> str:
        return self.status.text

    def say(self, text: str, tone: StatusTone = StatusTone.NEUTRAL, icon: str = "") -> None:
        """Change the state. With no words the pill is blank."""
        if (status := PillStatus(text, tone, icon)) != self.status:
            self.status = status
            self.setAccessibleName(text)
            self.updateGeometry()
            self.update()

    def sizeHint(self) -> QSize:
        return self.status.size()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.status.text:
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                self.status.paint(painter, self.rect())
