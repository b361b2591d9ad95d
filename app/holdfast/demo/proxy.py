"""A reverse proxy between a laptop and an office on this machine, with faults to order.

::

    with FaultProxy(office_url) as proxy:
        proxy.lose_next_reply(path="/api/v1/operations")
        httpx.post(f"{proxy.url}/api/v1/operations", ...)

The faults are the methods of ``FaultSwitches``.
"""

import itertools
import select
import socket
import sys
import threading
from ipaddress import ip_address
from typing import Final, Self
from urllib.parse import urlsplit

from holdfast.demo.proxy_connection import ProxyConnection, ProxyState, RecordedRequest
from holdfast.demo.proxy_faults import FaultSwitches

_HOST: Final = "127.0.0.1"


class FaultProxy(FaultSwitches):
    """Listens from when it is made until it is closed."""

    def __init__(self, target_url: str, port: int = 0) -> None:
        super().__init__()
        self._route = ProxyState(_loopback(target_url), self)
        self._socket = _bound(port)
        self.port: int = self._socket.getsockname()[1]
        self.url = f"http://{_HOST}:{self.port}"
        self._switch = threading.RLock()
        self._links: set[ProxyConnection] = set()
        self._numbers = itertools.count(1)
        self._closed = False
        #: While listening: the accepting thread, and a socket whose closing stops it.
        self._acceptor: tuple[threading.Thread, socket.socket] | None = None
        self.restore()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    @property
    def is_cut(self) -> bool:
        return self._acceptor is None

    def cut(self) -> None:
        """Refuse new connections and drop the open ones."""
        with self._switch:
            if self._acceptor is None:
                return
            thread, stop = self._acceptor
            self._acceptor = None
            stop.close()
            thread.join()
            self._socket.close()
            # A bound socket keeps the port ours, but macOS lets callers hang on one.
            if sys.platform != "darwin":
                self._socket = _bound(self.port)
            self.drop_connections()

    def restore(self) -> None:
        """Take connections again. Other faults stay as they are."""
        with self._switch:
            if self._acceptor or self._closed:
                return
            if self._socket.fileno() < 0:
                self._socket = _bound(self.port)
            self._socket.listen(128)
            stop, stopped = socket.socketpair()
            thread = threading.Thread(target=self._accept, args=(stopped,), daemon=True)
            self._acceptor = thread, stop
            thread.start()

    def heal(self) -> None:
        """A perfect link again."""
        self.clear_faults()
        self.shape()
        self.restore()

    def drop_connections(self) -> None:
        for link in self._links.copy():
            link.drop()

    def retarget(self, url: str) -> None:
        """Put another server behind the same address, from the next request on."""
        self._route.target = _loopback(url)

    def shape(self, latency: float = 0.0, bytes_per_second: float | None = None) -> None:
        """Set the seconds that a round trip takes, and the most that flows each way."""
        self._route.latency = latency
        self._route.up.bytes_per_second = self._route.down.bytes_per_second = bytes_per_second

    @property
    def requests(self) -> list[RecordedRequest]:
        return self._route.seen.copy()

    @property
    def bytes_carried(self) -> int:
        return self._route.up.carried + self._route.down.carried

    def seen(self, path: str = "", method: str = "") -> list[RecordedRequest]:
        return [
            each
            for each in self.requests
            if each.path.startswith(path) and method.upper() in ("", each.method)
        ]

    def forget_requests(self) -> None:
        self._route.seen.clear()

    def close(self) -> None:
        with self._switch:
            self.cut()
            self._closed = True
            self._socket.close()

    def _accept(self, stopped: socket.socket) -> None:
        with stopped:
            while stopped not in select.select([self._socket, stopped], [], [])[0]:
                try:
                    client, _address = self._socket.accept()
                except (BlockingIOError, ConnectionError):
                    continue
                client.setblocking(True)
                link = ProxyConnection(client, next(self._numbers), self._route)
                self._links.add(link)
                threading.Thread(target=self._serve, args=(link,), daemon=True).start()

    def _serve(self, link: ProxyConnection) -> None:
        try:
            link.serve()
        finally:
            self._links.discard(link)


def _bound(port: int) -> socket.socket:
    bound = socket.socket()
    try:
        if sys.platform != "win32":
            bound.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        bound.bind((_HOST, port))
    except OSError:
        bound.close()
        raise
    bound.setblocking(False)
    return bound


def _loopback(url: str) -> tuple[str, int]:
    """No name is ever looked up, so the proxy cannot be led off this machine."""
    parts = urlsplit(url)
    host = _HOST if parts.hostname == "localhost" else parts.hostname or ""
    try:
        allowed = parts.scheme == "http" and ip_address(host).is_loopback
    except ValueError:
        allowed = False
    if not allowed:
        raise ValueError(f"The fault proxy forwards only to plain HTTP on loopback, not to {url}.")
    return host, parts.port or 80
