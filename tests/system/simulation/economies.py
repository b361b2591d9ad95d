"""What a run on one thread, in one process, can do without. None of it decides anything."""

import gc
import threading
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from types import SimpleNamespace
from unittest.mock import patch

from filelock import Timeout

from holdfast.domain.base_types import FrozenModel
from holdfast.vault import database
from tests.support.passwords import cheap_passwords


class _LockInMemory:
    """Stands for the sender's file lock. Waiting is no use, since its holder is on this thread."""

    held = set()  # noqa: RUF012

    def __init__(self, path, **_options):
        self._path = path

    def acquire(self, **_options):
        if self._path in self.held:
            raise Timeout(str(self._path))
        self.held.add(self._path)

    def release(self):
        self.held.discard(self._path)


def _parsing_each_text_once():
    parse = FrozenModel.model_validate_json.__func__
    return patch.object(FrozenModel, "model_validate_json", classmethod(lru_cache(4096)(parse)))


async def _on_this_thread(function, *arguments, **_options):
    return function(*arguments)


@contextmanager
def economies():
    # No request takes any time, so none needs a thread to watch its deadline.
    unstarted = SimpleNamespace(start=lambda: None)
    no_watch = SimpleNamespace(Event=threading.Event, Thread=lambda **_options: unstarted)
    with ExitStack() as stack:
        for each in (
            cheap_passwords(),
            patch("anyio.to_thread.run_sync", _on_this_thread),
            patch("holdfast.server.api.middleware.is_swamped", lambda: False),
            patch("holdfast.sync.link.threading", no_watch),
            patch("holdfast.sync.session.FileLock", _LockInMemory),
            # The disk never really fills.
            patch("holdfast.vault.disk_reserve.DiskReserve.top_up", lambda _reserve: None),
            # A crash here is an exception, which loses nothing that was written.
            patch.object(database, "_PRAGMAS", (*database._PRAGMAS, "synchronous = OFF")),
            patch("os.fsync", lambda _file: None),
            _parsing_each_text_once(),
        ):
            stack.enter_context(each)
        stack.callback(gc.set_threshold, *gc.get_threshold())
        gc.set_threshold(50_000)
        yield
