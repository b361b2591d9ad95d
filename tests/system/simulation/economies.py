"""What a run on one thread, in one process, can do without. None of it decides anything."""

import gc
import threading
from contextlib import ExitStack, closing, contextmanager
from functools import lru_cache
from types import SimpleNamespace
from unittest.mock import patch

import httpx
from filelock import Timeout
from sqlalchemy import event

from holdfast.domain.base_types import FrozenModel
from holdfast.vault import database
from holdfast.vault.vault import Vault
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


class _PoolOfOneThread:
    """Keeps a vault's connections checked out, which costs less than asking for them each time."""

    def __init__(self, engine):
        self._check_out, self._idle = engine.raw_connection, []
        event.listen(engine, "engine_disposed", self._close_all)

    def __call__(self):
        pooled = self._idle.pop() if self._idle else self._check_out()
        driver = pooled.driver_connection

        def give_back():
            driver.rollback()
            self._idle.append(pooled)

        return SimpleNamespace(
            info={},
            driver_connection=driver,
            cursor=driver.cursor,
            commit=driver.commit,
            close=give_back,
        )

    def _close_all(self, _engine):
        while self._idle:
            self._idle.pop().invalidate()


def _pooling_without_locks():
    open_vault = Vault.__init__

    def opened(vault, folder, key):
        open_vault(vault, folder, key)
        vault.engine.raw_connection = _PoolOfOneThread(vault.engine)

    return patch.object(Vault, "__init__", opened)


class _PlainClient(httpx.Client):
    """Without cookies, redirects and sign-in challenges, of which Holdfast uses none."""

    def stream(self, method, path, *, headers, content, params, **_options):
        url = _url(str(self.base_url), path, tuple((params or {}).items()))
        request = httpx.Request(method, url, headers={**self.headers, **headers}, content=content)
        return closing(self._transport.handle_request(request))


@lru_cache(4096)
def _url(base, path, params):
    return httpx.URL(base + path.lstrip("/"), params=params)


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
            patch("httpx.Client", _PlainClient),
            _pooling_without_locks(),
            _parsing_each_text_once(),
        ):
            stack.enter_context(each)
        stack.callback(gc.set_threshold, *gc.get_threshold())
        gc.set_threshold(50_000)
        yield
