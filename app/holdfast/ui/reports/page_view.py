"""The picture of a page on the screen."""

from typing import Final

from PySide6.QtCore import QSize
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from holdfast.i18n import _
from holdfast.ui import theme

SCREEN_DPI: Final = 96


class PdfPageView(QWidget):
    def __init__(self, image: QImage, number: int, width: int) -> None:
        super().__init__()
        self._image = image
        self.setAccessibleName(_("Page {number}").format(number=number))
        self.set_width(width)

    def set_width(self, width: int) -> None:
        self.setFixedSize(QSize(width, width * self._image.height() // self._image.width()))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(self.rect(), self._image)
            painter.setPen(theme.colour("line"))
            painter.drawRect(self.rect().adjusted(0, 0, -1, -1))
