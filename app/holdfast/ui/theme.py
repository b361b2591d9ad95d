"""The one theme, in light and dark.

Plain Qt widgets are styled by ``resources/theme/holdfast.qss``. A widget that paints itself asks
``colour(name)`` each time it paints, and so follows a change of scheme.
"""

from enum import StrEnum
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Final, Literal

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QFont, QPalette
from PySide6.QtWidgets import QApplication

Scheme = Literal["light", "dark"]

RESOURCES: Final = Path(str(files("holdfast_resources")))
#: The least height and width of anything that is pressed, which suits a finger.
TARGET: Final = 44
#: Space between neighbours, and around a page.
GAP: Final = 12
MARGIN: Final = 28
#: Left for a window's title bar and borders.
FRAME: Final = QSize(16, 40)


class StatusTone(StrEnum):
    """What a state means. Each is also the name of a colour, with a ``_soft`` background."""

    NEUTRAL = "neutral"
    ACCENT = "accent"
    INFO = "info"
    SUCCESS = "success"
    WARNING = "warning"
    DANGER = "danger"


#: Each colour in light and in dark.
COLOURS: Final = {
    "window": ("#f3f6f6", "#10191c"),
    "surface": ("#ffffff", "#182428"),
    "hover": ("#eef4f4", "#1f2f34"),
    "line": ("#dbe3e4", "#2a3b40"),
    "edge": ("#82969a", "#62787e"),
    "text": ("#13262b", "#e6eeef"),
    "muted": ("#52666b", "#a0b3b7"),
    "faint": ("#93a3a7", "#62787e"),
    "focus": ("#12a0b5", "#d5fbff"),
    "accent": ("#0a686c", "#52c7bd"),
    "accent_hover": ("#085458", "#76d8cf"),
    "accent_soft": ("#dff0ef", "#16393b"),
    "on_accent": ("#ffffff", "#05262a"),
    "neutral": ("#4a5e63", "#b0c1c4"),
    "neutral_soft": ("#e7edee", "#253439"),
    "info": ("#1a5a9c", "#8ec2f7"),
    "info_soft": ("#e2eefa", "#182f46"),
    "success": ("#1a6b3a", "#7bd69c"),
    "success_soft": ("#e0f3e6", "#173627"),
    "warning": ("#865000", "#f2c266"),
    "warning_soft": ("#fdf0d5", "#3b2f14"),
    "danger": ("#b0271f", "#ff9f95"),
    "danger_soft": ("#fce8e5", "#44211f"),
    # Bars of a chart, which carry their numbers in ink.
    "bar_success": ("#58b583", "#7bd69c"),
    "bar_warning": ("#f3bf55", "#f2c266"),
    "bar_danger": ("#e8756a", "#f08278"),
    "bar_neutral": ("#aebcbf", "#b0c1c4"),
    "bar_accent": ("#45b3aa", "#52c7bd"),
    # The street map, quiet enough for pins to stand out.
    "map_land": ("#eef0ec", "#1a2427"),
    "map_green": ("#d6e8cf", "#1b3027"),
    "map_water": ("#bcdcec", "#14344a"),
    "map_building": ("#dfe0dc", "#263236"),
    "map_path": ("#c4c6bf", "#3a484c"),
    "map_street": ("#ffffff", "#3c4c51"),
    "map_main_road": ("#fdf2cf", "#55594c"),
    "map_road_edge": ("#cdd0ca", "#141c1f"),
    # The sidebar is dark in both schemes.
    "ink": ("#0e2d33", "#0a1214"),
    "ink_raised": ("#1c4a51", "#1b3b40"),
    "on_ink": ("#f1f8f8", "#e6eeef"),
    "on_ink_muted": ("#a9c4c7", "#9db2b6"),
    "on_ink_faint": ("#7c9a9e", "#708488"),
    "ink_accent": ("#6fdcd0", "#52c7bd"),
    "ink_alert": ("#f6c866", "#f2c266"),
}

_ROLE = QPalette.ColorRole
_PALETTE: Final = {
    "window": (_ROLE.Window, _ROLE.AlternateBase),
    "surface": (_ROLE.Base, _ROLE.Button, _ROLE.Light, _ROLE.ToolTipText),
    "text": (_ROLE.WindowText, _ROLE.Text, _ROLE.ButtonText, _ROLE.ToolTipBase),
    "muted": (_ROLE.PlaceholderText,),
    "line": (_ROLE.Mid, _ROLE.Midlight, _ROLE.Dark),
    "accent": (_ROLE.Highlight, _ROLE.Accent, _ROLE.Link, _ROLE.LinkVisited),
    "on_accent": (_ROLE.HighlightedText,),
}
_TEXT_PIXELS: Final = 14

_scheme: Scheme | None = None
_chosen: Scheme | None = None


def colour(name: str) -> QColor:
    """One of ``COLOURS``, in the scheme now shown."""
    return QColor(COLOURS[name][_scheme == "dark"])


def font(scale: float = 1.0, *, strong: bool = False) -> QFont:
    """The application's font, larger, smaller or heavier."""
    made = QApplication.font()
    made.setPointSizeF(made.pointSizeF() * scale)
    made.setWeight(QFont.Weight.DemiBold if strong else QFont.Weight.Normal)
    return made


def install(application: QApplication) -> None:
    """Dress the application, and follow the system's light or dark setting from now on."""
    if _scheme is not None:
        return
    base = application.font()
    least = _TEXT_PIXELS * 72 / application.primaryScreen().logicalDotsPerInch()
    base.setPointSizeF(max(base.pointSizeF(), least))
    application.setFont(base)
    application.styleHints().colorSchemeChanged.connect(lambda _system: set_scheme(_chosen))
    set_scheme(None)


def set_scheme(scheme: Scheme | None) -> None:
    """Show one scheme whatever the system says, or with None follow the system again."""
    global _chosen, _scheme
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    dark = application.styleHints().colorScheme() == Qt.ColorScheme.Dark
    _chosen = scheme
    _scheme = scheme or ("dark" if dark else "light")

    palette = QPalette()
    for name, roles in _PALETTE.items():
        for role in roles:
            palette.setColor(role, colour(name))
    for role in (_ROLE.WindowText, _ROLE.Text, _ROLE.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, colour("faint"))
    application.setPalette(palette)

    points = application.font().pointSizeF()
    sheet = Template((RESOURCES / "theme" / "holdfast.qss").read_text(encoding="utf-8"))
    application.setStyleSheet(
        sheet.substitute(
            {name: colour(name).name() for name in COLOURS},
            scheme=_scheme,
            target=f"{TARGET}px",
            target_less_4=f"{TARGET - 4}px",
            target_less_6=f"{TARGET - 6}px",
            icons=(RESOURCES / "icons").as_posix(),
            title_size=f"{points * 1.75:.1f}pt",
            heading_size=f"{points * 1.2:.1f}pt",
            small_size=f"{points * 0.85:.1f}pt",
        )
    )
    # Last, since styling brings back the system's own smaller fonts for tables, lists and menus.
    application.setFont(application.font())
