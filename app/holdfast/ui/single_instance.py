"""One window for each laptop folder."""

import hashlib
import os
import time
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QLockFile, QObject, Qt, Signal
from PySide6.QtWidgets import QWidget

from holdfast.domain.errors import Refused
from holdfast.files.permissions import make_outer_folder
from holdfast.i18n import _
from holdfast.ui.widgets.timers import delay_timer

if TYPE_CHECKING:
    from PySide6.QtNetwork import QLocalServer

_PATIENCE_SECONDS = 5
#: Qt's network library loads after the window is on screen. Until then a second launch tries again.
_LISTEN_AFTER_MS = 500


class SingleInstance(QObject):
    """Keep this for as long as the window is open::

    instance = SingleInstance(folder)
    if not instance.claim():
        return
    instance.wanted.connect(lambda: bring_forward(window))
    """

    #: Someone launched Holdfast again for this folder.
    wanted = Signal()

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self._folder = folder.resolve()
        digest = hashlib.sha256(os.fsencode(os.path.normcase(self._folder))).hexdigest()
        self._name = f"holdfast-{digest[:16]}"
        self._lock = QLockFile(str(self._folder / "window.lock"))
        # A lock is stale when its process has gone, never because it is old.
        self._lock.setStaleLockTime(0)
        self._server: QLocalServer | None = None
        self._soon = delay_timer(self, _LISTEN_AFTER_MS, self._listen)

    def claim(self) -> bool:
        """True for the first launch. Otherwise the first one has been asked to come forward."""
        try:
            make_outer_folder(self._folder)
        except OSError as error:
            raise self._unwritable() from error
        # The holder may be just starting or just closing, and so not listening.
        give_up = time.monotonic() + _PATIENCE_SECONDS
        while not self._lock.tryLock(0):
            if self._lock.error() != QLockFile.LockError.LockFailedError:
                raise self._unwritable()
            if self._knock():
                return False
            if time.monotonic() > give_up:
                message = _("Holdfast is already open for this folder. Use or close that window.")
                raise Refused("already-open", message)
            time.sleep(0.1)
        self._soon.start()
        return True

    def release(self) -> None:
        self._soon.stop()
        if self._server:
            self._server.close()
        self._lock.unlock()

    def _listen(self) -> None:
        from PySide6.QtNetwork import QLocalServer

        self._server = QLocalServer(self)
        self._server.setSocketOptions(QLocalServer.SocketOption.UserAccessOption)
        self._server.newConnection.connect(self._answer)
        QLocalServer.removeServer(self._name)
        self._server.listen(self._name)

    def _knock(self) -> bool:
        from PySide6.QtNetwork import QLocalSocket

        socket = QLocalSocket()
        socket.connectToServer(self._name)
        return socket.waitForConnected(500)

    def _answer(self) -> None:
        while self._server and self._server.hasPendingConnections():
            self._server.nextPendingConnection().deleteLater()
        self.wanted.emit()

    def _unwritable(self) -> Refused:
        message = _("Holdfast cannot write to {folder}. Check its permissions and free space.")
        return Refused("unwritable", message.format(folder=self._folder))


def bring_forward(window: QWidget) -> None:
    window.setWindowState(window.windowState() & ~Qt.WindowState.WindowMinimized)
    window.show()
    window.raise_()
    window.activateWindow()
