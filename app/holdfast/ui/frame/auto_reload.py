"""Keeps a screen current without reading the vault more often than anyone can look."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QWidget

from holdfast.services.laptop import ChangeTopic
from holdfast.ui.worker import BackgroundWorker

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
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._reload_if_wanted)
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
            self._worker.run(lambda: None, then=self._rest, owner=self)

    def _rest(self, _nothing: None) -> None:
        self._reading = False
        self._pause.start()
