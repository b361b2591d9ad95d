"""Loads the screens' code while nothing else is going on, so that no first opening waits for it."""

from collections import deque
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Final

from PySide6 import QtGui, QtWidgets
from PySide6.QtCore import QObject, Qt

from holdfast.ui.widgets.timers import delay_timer
from holdfast.ui.worker import BackgroundWorker

#: Between two steps, for keys and clicks to be answered.
_PAUSE_MS: Final = 30
#: Under ``holdfast.services``: those that take too long to load between two keys.
_SERVICES: Final = (
    "today",
    "syncing",
    "joining.sign_in",
    "devices.own_work_export",
    "inspecting.inspection_view",
    "inspecting.report_emails",
    "delivery.merge_reviews",
    "imports.people_import",
)
#: Under ``holdfast.ui``, in the order that a day needs them.
_SCREENS: Final = (
    "frame.workspace",
    "today.screen",
    "sites.screen",
    "sites.site_screen",
    "outbox.screen",
    "inspection.screen",
    "record.screen",
    "review.merge_review_screen",
    "desk.screen",
    "desk.reminders",
    "desk.site_change_requests",
    "complaints.reminders",
    "desk.queue_tab",
    "desk.plan.tab",
    "desk.figures",
    "office.screen",
    "office.people",
    "office.sites",
    "office.exports",
    "office.settings",
    "notices.screen",
    "device.screen",
)


def _load_services() -> None:
    for name in _SERVICES:
        import_module(f"holdfast.services.{name}")
    from holdfast.time_zones import zone_names

    zone_names()  # It reads many files, once.


def _make_qt_types() -> tuple[object, ...]:
    """PySide makes types when they are first met: those of all widgets at once, and long enums."""
    return (
        QtWidgets.QScrollArea().viewport(),
        QtWidgets.QStyle,
        QtGui.QGradient.Preset,
        Qt.GlobalColor,
    )


class ModulePreloader(QObject):
    """It waits while ``busy``. Qt's classes are loaded on its own thread only, a step at a time."""

    def __init__(self, parent: QObject, busy: Callable[[], bool]) -> None:
        super().__init__(parent)
        self._busy = busy
        screens = (partial(import_module, f"holdfast.ui.{name}") for name in _SCREENS)
        self._steps: deque[Callable[[], object]] = deque([_make_qt_types, *screens])
        self._pause = delay_timer(self, _PAUSE_MS, self._step)

    def start(self, worker: BackgroundWorker) -> None:
        worker.run_long(lambda _progress: _load_services(), then=lambda _none: self._pause.start())

    def _step(self) -> None:
        if not self._busy():
            self._steps.popleft()()
        if self._steps:
            self._pause.start()
