"""Ctrl+C and a request to terminate close the windows as Quit does, so all typing is saved."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from holdfast.ui.widgets.timers import start_timer


@contextmanager
def closing_on_signals() -> Iterator[None]:
    def close(_number: int, _frame: object) -> None:
        QTimer.singleShot(0, _quit)

    before = {each: signal.signal(each, close) for each in (signal.SIGINT, signal.SIGTERM)}
    # Python handles a signal only while it runs, which an idle event loop never lets it do.
    pulse = start_timer(None, 300, lambda: None)
    try:
        yield
    finally:
        pulse.stop()
        for each, handler in before.items():
            signal.signal(each, handler)


def _quit() -> None:
    for window in QApplication.topLevelWidgets():
        window.close()
    QApplication.exit()
