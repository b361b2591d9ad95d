"""Collects Python's garbage on the Qt thread: Qt may crash if another thread frees its objects."""

import gc
from collections.abc import Callable
from typing import ClassVar, Final

from PySide6.QtCore import QObject

from holdfast.ui.widgets.timers import start_timer

_PAUSE_MS: Final = 1000
#: A full collection can be felt as a pause, so it is rare, and waits for a sync to end.
_TICKS_TO_A_FULL_ONE: Final = 300
#: So many new objects are the pages of a sync, which go by themselves and are slow to search.
_SYNC_IN_FLIGHT: Final = 30_000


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
        self._ticks += 1
        if self._ticks >= _TICKS_TO_A_FULL_ONE and not self._busy():
            self._ticks = 0
            gc.collect()
        elif gc.get_count()[0] < _SYNC_IN_FLIGHT or not self._busy():
            gc.collect(0)
