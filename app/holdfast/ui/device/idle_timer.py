"""Notices when nobody has used the window for as long as the office's policy allows."""

import time
from collections.abc import Callable
from typing import Final

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtGui import QGuiApplication, QWindow
from PySide6.QtWidgets import QWidget

from holdfast.ui.widgets.progress_dialog import ProgressDialog
from holdfast.ui.widgets.timers import start_timer

_USE: Final = {
    QEvent.Type.KeyPress,
    QEvent.Type.MouseButtonPress,
    QEvent.Type.MouseMove,
    QEvent.Type.Wheel,
    QEvent.Type.TouchBegin,
    QEvent.Type.TabletPress,
}


def _clocks() -> tuple[float, float]:
    """The wall clock goes on during sleep, and the monotonic one cannot be set back."""
    return time.time(), time.monotonic()


class IdleTimer(QObject):
    too_long = Signal()

    def __init__(self, window: QWidget, minutes: Callable[[], int]) -> None:
        super().__init__(window)
        self._window, self._minutes = window, minutes
        self._used_at = _clocks()
        application = QGuiApplication.instance()
        assert isinstance(application, QGuiApplication)
        application.focusWindowChanged.connect(self._follow)
        start_timer(self, 1000, self.check)

    def start_again(self) -> None:
        self._used_at = _clocks()
        self._follow(self._window.windowHandle())

    def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
        # Whoever opens the lid after an hour must not keep it unlocked by being quick.
        if event.type() in _USE and not self._is_overdue():
            self._used_at = _clocks()
        return False

    def _follow(self, focused: QWindow | None) -> None:
        """Each dialog is a window of its own, and gets its own input."""
        if focused:
            focused.installEventFilter(self)

    def _is_overdue(self) -> bool:
        idle = max(now - then for now, then in zip(_clocks(), self._used_at, strict=True))
        return 0 < self._minutes() * 60 <= idle

    def check(self) -> None:
        # The next person's unlocking would cancel a long export or import, so this waits for it.
        if self._is_overdue() and not self._window.findChildren(ProgressDialog):
            self.too_long.emit()
