"""The link between the demo's laptop and its office, which can be cut or made to lose a reply."""

import select
import socket
import sys
import threading
from contextlib import suppress
from ipaddress import ip_address
from typing import Final, Self
from urllib.parse import urlsplit

_HOST: Final = "127.0.0.1"
_PIECE: Final = 64 * 1024


class TcpRelay:
    """Passes bytes to a server on this machine and back, from when it is made until closed."""

    def __init__(self, target_url: str, port: int = 0) -> None:
        self._target = loopback_address(target_url)
        self._socket = _bound(port)
        self.port: int = self._socket.getsockname()[1]
        self.url = f"http://{_HOST}:{self.port}"
        self._switch = threading.RLock()
        self._clients: set[socket.socket] = set()
        self._closed = False
        #: How the request starts whose reply is to be lost.
        self._fatal_request: bytes | None = None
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
        """Take connections again."""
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

    def cut_before_reply(self, path: str) -> None:
        """Let the next POST to this path reach the server, and cut the link as it answers."""
        self._fatal_request = f"POST {path}".encode()

    def drop_connections(self) -> None:
        for client in self._clients.copy():
            with suppress(OSError):
                client.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        with self._switch:
            self.cut()
            self._closed = True
            self._socket.close()

    def _accept(self, stopped: socket.socket) -> None:
        with stopped:
            while stopped not in select.select([self._socket, stopped], [], [])[0]:
                with suppress(BlockingIOError, ConnectionError):
                    client, _address = self._socket.accept()
                    client.setblocking(True)
                    self._clients.add(client)
                    threading.Thread(target=self._attend, args=(client,), daemon=True).start()

    def _attend(self, client: socket.socket) -> None:
        with client, suppress(OSError):
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._serve(client)
        self._clients.discard(client)

    def _serve(self, client: socket.socket) -> None:
        fatal = False
        with socket.create_connection(self._target) as server:
            server.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while True:
                source = select.select([client, server], [], [])[0][0]
                if not (data := source.recv(_PIECE)):
                    return
                if source is client:
                    fatal |= bool(self._fatal_request and data.startswith(self._fatal_request))
                    server.sendall(data)
                elif fatal:
                    self._fatal_request = None
                    self.cut()
                    return
                else:
                    client.sendall(data)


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


def loopback_address(url: str) -> tuple[str, int]:
    """No name is ever looked up, so a relay cannot be led off this machine."""
    parts = urlsplit(url)
    host = _HOST if parts.hostname == "localhost" else parts.hostname or ""
    try:
        allowed = parts.scheme == "http" and ip_address(host).is_loopback
    except ValueError:
        allowed = False
    if not allowed:
        raise ValueError(f"The relay forwards only to plain HTTP on loopback, not to {url}.")
    return host, parts.port or 80
