"""Timers that live as long as their parent."""

from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer


def start_timer(parent: QObject | None, ms: int, call: Callable[[], object]) -> QTimer:
    """A running timer that calls ``call`` every ``ms`` milliseconds."""
    timer = QTimer(parent, interval=ms)
    timer.timeout.connect(call)
    timer.start()
    return timer


def delay_timer(parent: QObject, ms: int, call: Callable[[], object]) -> QTimer:
    """A stopped timer that calls ``call`` once, ``ms`` milliseconds after its latest start."""
    timer = QTimer(parent, singleShot=True, interval=ms)
    timer.timeout.connect(call)
    return timer


def pause_timer(parent: QObject, ms: int, call: Callable[[], object]) -> QTimer:
    """A ``delay_timer`` that counts from when the window has caught up with the latest key."""
    pause = delay_timer(parent, ms, call)
    return delay_timer(parent, 0, pause.start)
