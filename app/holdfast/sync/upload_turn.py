"""One spell of uploading: the files in order, the connections that take them, and when it ends."""

import threading
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from contextvars import copy_context
from typing import Final

from holdfast.domain.outbox import OutboxState
from holdfast.domain.outbox_dependencies import sending_order
from holdfast.sync.link import OfficeConnection
from holdfast.sync.session import SyncSession
from holdfast.vault.files import PendingUpload

#: After this long, newly written words and a waiting sender go before more pictures do.
_SHORTEST_SECONDS: Final = 5.0
#: With nothing waiting it lasts longer, since the link is idle while the next round begins.
_LONGEST_SECONDS: Final = 60.0

_SendFiles = Callable[[OfficeConnection], None]


class UploadTurn:
    def __init__(
        self, session: SyncSession, files: Iterable[PendingUpload], *, briefly: bool
    ) -> None:
        self._session = session
        self._files = deque(files)
        self._longest = _SHORTEST_SECONDS if briefly else _LONGEST_SECONDS
        self._began, self._progress_at_start = session.clock.monotonic(), session.progress
        self._lock = threading.Lock()
        self._second: Future[None] | None = None
        self._ended = False
        #: It ended with more to send, for the next round to carry on at once.
        self.gave_way = False

    def run(self, send_files: _SendFiles) -> None:
        """Returns when no connection has a request on its way. A fault on either ends both."""
        try:
            send_files(self._session.link)
        except BaseException:
            self.end()
            raise
        finally:
            second_error = self._second.exception() if self._second else None
        if second_error:
            raise second_error

    def add_second_connection(self, send_files: _SendFiles) -> None:
        """Once at most, and only if a file is waiting."""
        if self._second or not self._files:
            return
        link, done = self._session.link.second(), Future[None]()

        def work() -> None:
            try:
                send_files(link)
                done.set_result(None)
            except BaseException as error:
                self.end()
                done.set_exception(error)

        self._second = done
        threading.Thread(target=copy_context().run, args=(work,), daemon=True).start()

    def next_file(self) -> PendingUpload | None:
        with self._lock:
            return self._files.popleft() if self._files and self.goes_on() else None

    def goes_on(self) -> bool:
        """Ask only while there is more to send."""
        if not self._ended and self._should_give_way():
            self._ended = self.gave_way = True
        return not self._ended

    def end(self) -> None:
        self._ended = True

    def _should_give_way(self) -> bool:
        session = self._session
        seconds = session.clock.monotonic() - self._began
        if seconds < _SHORTEST_SECONDS or session.progress == self._progress_at_start:
            return False
        if seconds >= self._longest or session.is_turn_wanted():
            return True
        with session.vault.read() as work:
            outbox = work.outbox
            cancelled = outbox.in_state(OutboxState.CANCEL_REQUESTED) or outbox.to_retract()
            return bool(cancelled or sending_order(outbox.live()))
