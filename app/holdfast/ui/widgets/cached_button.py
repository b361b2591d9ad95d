"""A button that is drawn once for all those that look alike."""

from PySide6 import QtWidgets
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPixmap, QPixmapCache
from PySide6.QtWidgets import QPushButton

from holdfast.ui import theme


class PixmapCachedButton(QPushButton):
    """The theme's rounded borders are slow to draw, and a form repaints a score of them at a key.

    Its key has what the theme's rules for buttons read: a rule that reads more must be added.
    """

    def paintEvent(self, event: QPaintEvent) -> None:
        # A quiet one has no border, a screen has but one primary, and the look of the focus
        # depends on what it is inside.
        if self.property("kind") in ("quiet", "primary") or self.hasFocus():
            super().paintEvent(event)
            return
        key, face = self._look(), QPixmap()
        if not QPixmapCache.find(key, face):
            face = self._face()
            QPixmapCache.insert(key, face)
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, face)

    def _look(self) -> str:
        state = self.isEnabled(), self.isChecked(), self.isDown(), self.underMouse()
        role = self.objectName(), self.property("kind"), self.property("tone")
        size = self.width(), self.height(), self.devicePixelRatioF(), self.font().key()
        content = self.text(), self.icon().cacheKey(), self.iconSize().width(), bool(self.menu())
        return repr((state, role, size, content, theme.colour("surface").rgb()))

    def _face(self) -> QPixmap:
        # Named only here, since PySide takes 10 ms to make the style's types and Unlock needs none.
        option, whole = (
            QtWidgets.QStyleOptionButton(),
            QtWidgets.QStyle.ControlElement.CE_PushButton,
        )
        drawn = QPixmap(self.size() * self.devicePixelRatioF())
        drawn.setDevicePixelRatio(self.devicePixelRatioF())
        drawn.fill(Qt.GlobalColor.transparent)
        self.initStyleOption(option)
        with QPainter(drawn) as painter:
            painter.setFont(self.font())
            painter.setLayoutDirection(self.layoutDirection())
            self.style().drawControl(whole, option, painter, self)
        return drawn
