"""The one icon set: Material Design Icons 6, by their own names, such as ``"camera-outline"``.

The font comes with qtawesome, which is never imported: it would load a dozen fonts at start-up.
"""

from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Final

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QFont, QFontDatabase, QIcon, QIconEngine, QPainter, QPixmap, QPixmapCache

from holdfast.ui import theme
from holdfast.ui.theme import StatusTone

#: The icon that goes with a tone when no other is named.
TONE_ICONS: Final = {
    StatusTone.NEUTRAL: "circle-outline",
    StatusTone.ACCENT: "circle-slice-8",
    StatusTone.INFO: "information-outline",
    StatusTone.SUCCESS: "check-circle-outline",
    StatusTone.WARNING: "alert-outline",
    StatusTone.DANGER: "alert-octagon-outline",
}


@cache
def icon(name: str, colour: str = "text") -> QIcon:
    """An icon in a theme colour, sharp at any scale, that follows a change of scheme."""
    return QIcon(_Glyph(name, colour))


def application_icon() -> QIcon:
    return QIcon(str(theme.RESOURCES / "icons" / "holdfast.svg"))


def paint(painter: QPainter, box: QRect, name: str, colour: str) -> None:
    """Draw an icon as large as fits in the middle of ``box``."""
    painter.save()
    painter.setFont(_sized(min(box.width(), box.height())))
    painter.setPen(theme.colour(colour))
    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, _character(name))
    painter.restore()


def paint_badge(painter: QPainter, box: QRect, name: str, tone: StatusTone) -> None:
    """Draw an icon on a soft disc."""
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.colour(f"{tone}_soft"))
    painter.drawEllipse(box)
    inset = round(box.width() * 0.23)
    paint(painter, box.adjusted(inset, inset, -inset, -inset), name, tone)


@cache
def _font() -> tuple[str, str]:
    """Its family, and the JSON that gives each name's code."""
    package = find_spec("qtawesome")
    assert package and package.origin
    folder = Path(package.origin).with_name("fonts")
    loaded = QFontDatabase.addApplicationFont(str(next(folder.glob("materialdesignicons6-*.ttf"))))
    codes = next(folder.glob("materialdesignicons6-*.json")).read_text(encoding="utf-8")
    return QFontDatabase.applicationFontFamilies(loaded)[0], codes


@cache
def _character(name: str) -> str:
    """Searched for, since Unlock would wait for all 7,000 names to be parsed."""
    _before, found, after = _font()[1].partition(f'"{name}":')
    if not found:
        raise KeyError(name)
    return chr(int(after.split('"', 2)[1], 16))


@cache
def _sized(pixels: int) -> QFont:
    font = QFont(_font()[0])
    font.setPixelSize(pixels)
    font.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return font


class _Glyph(QIconEngine):
    def __init__(self, name: str, colour: str) -> None:
        _character(name)  # An unknown name fails here, and not while painting.
        super().__init__()
        self._name = name
        self._colour = colour

    def clone(self) -> QIconEngine:
        return _Glyph(self._name, self._colour)

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        paint(painter, rect, self._name, "faint" if mode == QIcon.Mode.Disabled else self._colour)

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        colour = theme.colour("faint" if mode == QIcon.Mode.Disabled else self._colour)
        key = f"glyph {self._name} {colour.rgba()} {size.width()} {size.height()}"
        pixmap = QPixmap()
        if not QPixmapCache.find(key, pixmap):
            pixmap = QPixmap(size)
            pixmap.fill(Qt.GlobalColor.transparent)
            with QPainter(pixmap) as painter:
                self.paint(painter, pixmap.rect(), mode, state)
            QPixmapCache.insert(key, pixmap)
        return pixmap
