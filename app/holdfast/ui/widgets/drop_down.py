"""A choice from a drop-down list."""

from collections.abc import Iterable
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QComboBox


class DropDown(QComboBox):
    """One of some values, each with its words. Scrolling past it changes nothing."""

    def __init__(self, name: str, options: Iterable[tuple[Any, str]] = ()) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(12)
        self._options: list[tuple[Any, str]] = []
        self.offer(options)

    def offer(self, options: Iterable[tuple[Any, str]]) -> None:
        """Keeps the choice if it is still among them."""
        if (options := list(options)) == self._options:
            return
        chosen, blocked = self.value(), self.blockSignals(True)
        self._options = options
        self.clear()
        self.addItems([words for _value, words in options])
        self.pick(chosen)
        self.blockSignals(blocked)

    def value(self) -> Any:
        return self._options[self.currentIndex()][0] if self._options else None

    def pick(self, value: Any) -> None:
        values = [each for each, _words in self._options]
        self.setCurrentIndex(values.index(value) if value in values else 0)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()
