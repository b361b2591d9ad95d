"""A heading that opens to show more."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from holdfast.ui import icons
from holdfast.ui.widgets.buttons import button, relabel
from holdfast.ui.widgets.layouts import column


class Collapsible(QWidget):
    """``fill`` is called each time it opens, so what stays folded is never built."""

    def __init__(self, fill: Callable[[], object] | None = None) -> None:
        super().__init__()
        self._fill = fill
        self.is_open = False
        self.toggle = button("", lambda: self.set_open(not self.is_open), kind="quiet")
        self._inside = QWidget()
        self.body = column(gap=16, on=self._inside)
        column(self.toggle, self._inside, gap=8, on=self)
        self.set_open(False)

    def say(self, text: str) -> None:
        """No words hide the whole fold."""
        relabel(self.toggle, text)
        if not text or self.parentWidget():
            self.setVisible(bool(text))

    def set_open(self, is_open: bool) -> None:
        self.is_open = is_open
        self.toggle.setIcon(icons.icon("chevron-down" if is_open else "chevron-right", "accent"))
        if is_open and self._fill:
            self._fill()
        self._inside.setVisible(is_open)
