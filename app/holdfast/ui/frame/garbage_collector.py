"""Collects Python's garbage on the Qt thread: Qt may crash if another thread frees its objects."""

import gc
from collections.abc import Callable
from typing import ClassVar, Final

from PySide6.QtCore import QObject

from holdfast.ui.widgets.timers import start_timer

_PAUSE_MS: Final = 1000
#: The window stands still while new objects are searched, and a sync makes 100,000 a second.
_PAUSE_IN_A_SYNC_MS: Final = 100
#: A full collection can be felt as a pause, so it is rare, and waits for a sync to end.
_TICKS_TO_A_FULL_ONE: Final = 300


class QtThreadGarbageCollector(QObject):
    """Takes over from automatic collection until the last one is stopped."""

    _running: ClassVar[set[int]] = set()

    def __init__(self, parent: QObject, busy: Callable[[], bool]) -> None:
        super().__init__(parent)
        self._busy = busy
        self._ticks = 0
        self._timer = start_timer(self, _PAUSE_MS, self._collect)
        self._running.add(id(self))
        gc.disable()

    def stop(self) -> None:
        self._timer.stop()
        self._running.discard(id(self))
        if not self._running:
            gc.enable()

    def _collect(self) -> None:
        busy = self._busy()
        self._timer.setInterval(_PAUSE_IN_A_SYNC_MS if busy else _PAUSE_MS)
        self._ticks += not busy
        if self._ticks >= _TICKS_TO_A_FULL_ONE:
            self._ticks = 0
            gc.collect()
        else:
            gc.collect(0)
