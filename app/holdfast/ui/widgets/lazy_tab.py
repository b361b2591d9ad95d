"""A tab's page that costs nothing until someone looks at it."""

from collections.abc import Callable

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from holdfast.ui.widgets.layouts import column


class LazyTab(QWidget):
    """Holds what ``make`` returns, from when it is first shown."""

    def __init__(self, make: Callable[[], QWidget]) -> None:
        super().__init__()
        self._make = make

    def showEvent(self, event: QShowEvent) -> None:
        if not self.layout():
            made = self._make()
            column(made, on=self)
            made.show()
