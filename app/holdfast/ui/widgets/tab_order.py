"""Tab follows the layout.

Qt's own order is that in which widgets were made, and it jumps over whatever comes before a
container's focus proxy, such as the buttons in a page's header.
"""

from collections.abc import Iterator
from typing import Final

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QScrollArea, QWidget

#: Their inner widgets are no stops of their own. Named, so that Unlock waits for no such type.
_WHOLE: Final = ("QAbstractItemView", "QAbstractSpinBox", "QComboBox", "QLineEdit", "QTabBar")


def step_focus(window: QWidget, forward: bool) -> bool:
    """A window's ``focusNextPrevChild``."""
    widgets = list(_in_reading_order(window))[:: 1 if forward else -1]
    here: QWidget | None = window.focusWidget()
    while here is not None and here not in widgets:
        here = here.parentWidget()
    after = widgets.index(here) + 1 if here else 0
    stop = next(filter(_is_stop, widgets[after:] + widgets[:after]), None)
    if stop is None:
        return False
    reasons = Qt.FocusReason
    stop.setFocus(reasons.TabFocusReason if forward else reasons.BacktabFocusReason)
    around = stop.parentWidget()
    while around is not None and around is not window:
        if isinstance(around, QScrollArea):
            around.ensureWidgetVisible(stop)
        around = around.parentWidget()
    return True


def _is_stop(widget: QWidget) -> bool:
    if widget.focusProxy() or not widget.isEnabled():
        return False
    if widget.focusPolicy() & Qt.FocusPolicy.TabFocus:
        return True
    # With nothing inside to take the focus, no key could scroll it.
    if isinstance(widget, QScrollArea) and widget.verticalScrollBar().maximum():
        return not any(map(_is_stop, _in_reading_order(widget.viewport())))
    return False


def _in_reading_order(widget: QWidget) -> Iterator[QWidget]:
    yield widget
    if any(map(widget.inherits, _WHOLE)):
        return
    direct = Qt.FindChildOption.FindDirectChildrenOnly
    shown = [each for each in widget.findChildren(QWidget, options=direct) if each.isVisible()]
    layout = widget.layout()
    for each in sorted(shown, key=lambda w: (_place_in(layout, w) or [], w.y(), w.x())):
        if not each.isWindow():
            yield from _in_reading_order(each)


def _place_in(layout: QLayout | None, widget: QWidget) -> list[int] | None:
    """Not by ``itemAt``: PySide keeps the items that it returns, even after Qt has freed them."""
    if layout is None:
        return None
    if (place := layout.indexOf(widget)) >= 0:
        return [place]
    for inner in layout.children():
        if isinstance(inner, QLayout) and (within := _place_in(inner, widget)):
            return [layout.indexOf(inner), *within]
    return None
