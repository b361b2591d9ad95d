"""An icon on its own, to stand beside words."""

from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from holdfast.ui import icons
from holdfast.ui.theme import StatusTone


class IconLabel(QWidget):
    """``colour`` is a theme colour or a tone. With ``disc`` it must be a tone."""

    def __init__(
        self, icon: str, colour: str = "muted", size: int = 20, *, disc: bool = False
    ) -> None:
        super().__init__()
        self.setFixedSize(size, size)
        self._disc = disc
        self.set_icon(icon, colour)

    def set_icon(self, icon: str, colour: str = "muted") -> None:
        self._icon = icon
        self._colour = colour
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self._disc:
                icons.paint_badge(painter, self.rect(), self._icon, StatusTone(self._colour))
            else:
                icons.paint(painter, self.rect(), self._icon, self._colour)
