"""Keeps a screen current without reading the vault more often than anyone can look."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QWidget

from holdfast.services.laptop import ChangeTopic, Laptop
from holdfast.ui.context import ScreenContext
from holdfast.ui.widgets.timers import delay_timer
from holdfast.ui.worker import BackgroundWorker, Failed

T = TypeVar("T")
_PAUSE_MS = 250


class AutoReloader(QObject):
    """Calls ``reload`` when the widget is shown, and after writes to these topics while it is."""

    def __init__(
        self,
        widget: QWidget,
        worker: BackgroundWorker,
        topics: Iterable[ChangeTopic],
        reload: Callable[[], object],
    ) -> None:
        super().__init__(widget)
        self._widget = widget
        self._worker = worker
        self._topics = frozenset(topics)
        self._reload = reload
        self._wanted = False
        self._reading = False
        self._read_ahead = False
        self._pause = delay_timer(self, _PAUSE_MS, self._reload_if_wanted)
        worker.changed.connect(self._on_change)
        widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show:
            current = self._read_ahead and not self._wanted
            self._wanted = self._read_ahead = False
            if not current:
                self._reload()
        return False

    def note_reading(self) -> None:
        """Begun before the widget is shown, it need not be repeated then unless a write came."""
        self._read_ahead = not self._widget.isVisible()

    def poke(self) -> None:
        self._wanted = True
        self._reload_if_wanted()

    def _on_change(self, topics: frozenset[ChangeTopic]) -> None:
        if topics & self._topics:
            self.poke()

    def _reload_if_wanted(self) -> None:
        busy = self._reading or self._pause.isActive()
        if self._wanted and not busy and self._widget.isVisible():
            self._wanted, self._reading = False, True
            self._reload()
            # The pause starts once the worker is through, so slow reads never pile up on it.
            self._worker.after_queued(self._rest, self)

    def _rest(self) -> None:
        self._reading = False
        self._pause.start()


def keep_current(
    widget: QWidget,
    context: ScreenContext,
    topics: Iterable[ChangeTopic],
    read: Callable[[Laptop], T],
    show: Callable[[T], object],
    failed: Failed | None = None,
) -> AutoReloader:
    """Pass what ``read`` returns to ``show`` whenever an ``AutoReloader`` would reload."""
    job, worker = partial(read, context.laptop), context.worker
    load = partial(worker.run, job, then=show, owner=widget, failed=failed, is_read=True)
    return AutoReloader(widget, worker, topics, load)
