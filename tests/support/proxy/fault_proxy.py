"""A reverse proxy between a laptop and an office on this machine, with faults to order.

::

    with FaultProxy(office_url) as proxy:
        proxy.lose_next_reply(path="/api/v1/operations")
        httpx.post(f"{proxy.url}/api/v1/operations", ...)

The faults are the methods of ``FaultSwitches``.
"""

import itertools
import socket

from holdfast.demo.tcp_relay import TcpRelay, loopback_address
from tests.support.proxy.connection import ProxyConnection, ProxyState, RecordedRequest
from tests.support.proxy.faults import FaultSwitches


class FaultProxy(TcpRelay, FaultSwitches):
    """The demo's relay, reading what passes as HTTP so that any request can be harmed."""

    def __init__(self, target_url: str, port: int = 0) -> None:
        FaultSwitches.__init__(self)
        self._route = ProxyState(loopback_address(target_url), self)
        self._connections: set[ProxyConnection] = set()
        self._numbers = itertools.count(1)
        TcpRelay.__init__(self, target_url, port)

    def heal(self) -> None:
        """A perfect link again."""
        self.clear_faults()
        self.shape()
        self.restore()

    def retarget(self, url: str) -> None:
        """Put another server behind the same address, from the next request on."""
        self._route.target = loopback_address(url)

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

    def drop_connections(self) -> None:
        for connection in self._connections.copy():
            connection.drop()
        super().drop_connections()

    def _serve(self, client: socket.socket) -> None:
        connection = ProxyConnection(client, next(self._numbers), self._route)
        self._connections.add(connection)
        try:
            connection.serve()
        finally:
            self._connections.discard(connection)
