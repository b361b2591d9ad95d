"""A photo's thumbnail above its caption, as a button."""

from typing import Final

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPainterPath, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton

from holdfast.domain.content import Photo
from holdfast.i18n import _
from holdfast.ui import icons, theme
from holdfast.ui.widgets.labels import set_tooltip

WIDTH: Final = 148
_PICTURE_HEIGHT: Final = 104


class PhotoTile(QAbstractButton):
    def __init__(self, photo: Photo, *, editable: bool) -> None:
        super().__init__()
        self.photo = photo
        self.is_picture = photo.media_type.startswith("image/")
        self.image = QImage()
        self.missing = False
        invitation = _("Caption or mark…") if editable and self.is_picture else ""
        self._words = " ".join((photo.caption or photo.name or invitation).split())
        self.setAccessibleName(photo.caption or photo.name or _("Photo"))
        set_tooltip(self, photo.caption or photo.name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFixedSize(WIDTH, _PICTURE_HEIGHT + self.fontMetrics().height() + 6)

    def show_picture(self, data: bytes | None) -> None:
        self.missing = data is None
        self.image = QImage.fromData(data or b"")
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        box = QRectF(1, 1, WIDTH - 2, _PICTURE_HEIGHT - 2)
        outline = QPainterPath()
        outline.addRoundedRect(box, 8, 8)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.fillPath(outline, theme.colour("neutral_soft"))
            if self.image.isNull():
                name = "image-outline" if self.is_picture else "paperclip"
                glyph = QRect(0, _PICTURE_HEIGHT // 2 - 16, WIDTH, 32)
                icons.paint(painter, glyph, "cloud-outline" if self.missing else name, "muted")
            else:
                whole = QRectF(self.image.rect())
                part = QRectF(whole)
                part.setSize(box.size().scaled(whole.size(), Qt.AspectRatioMode.KeepAspectRatio))
                part.moveCenter(whole.center())
                painter.setClipPath(outline)
                painter.drawImage(box, self.image, part)
                painter.setClipping(False)
            focused = self.hasFocus()
            painter.setPen(QPen(theme.colour("focus" if focused else "line"), 3 if focused else 1))
            painter.drawPath(outline)
            painter.setPen(theme.colour("text" if self.photo.caption else "muted"))
            words = self.fontMetrics().elidedText(self._words, Qt.TextElideMode.ElideRight, WIDTH)
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignBottom, words)
