"""The faults that a link can be told to have, and which requests they strike."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, TypedDict, Unpack

from tests.support.proxy.messages import ProxyReply, ProxyRequest, html_reply


class FaultKind(Enum):
    DROP_UPLOAD = auto()
    TOO_LARGE = auto()
    BEFORE_FORWARDING = auto()
    LOSE_REQUEST = auto()
    ANSWER = auto()
    BEFORE_REPLYING = auto()
    REWRITE = auto()
    LOSE_REPLY = auto()
    SILENCE = auto()
    DRIP = auto()


class FaultScope(TypedDict, total=False):
    """Narrows a fault. With nothing given it strikes every request."""

    #: What the path starts with.
    path: str
    method: str
    #: How many times it strikes; None is until it is removed.
    count: int | None
    #: How many matching requests pass unharmed first.
    skip: int


@dataclass(eq=False)
class ProxyFault:
    kind: FaultKind
    #: The kind's own reply, function or number.
    detail: Any = None
    path: str = ""
    method: str = ""
    count: int | None = None
    skip: int = 0
    hits: int = 0
    removed: bool = False
    _uploaded: int = 0
    _struck: threading.Event = field(default_factory=threading.Event)

    def remove(self) -> None:
        self.removed = True

    def wait(self, timeout: float = 10) -> bool:
        """Wait until it has struck once."""
        return self._struck.wait(timeout)

    @property
    def is_active(self) -> bool:
        return not self.removed and (self.count is None or self.hits < self.count)

    def covers(self, request: ProxyRequest) -> bool:
        return request.path.startswith(self.path) and self.method.upper() in ("", request.method)

    def strikes(self, size: int) -> bool:
        """Count one more covered request, or for an upload one more piece, of this size."""
        if self.kind is FaultKind.TOO_LARGE and size <= self.detail:
            return False
        if self.kind is FaultKind.DROP_UPLOAD:
            self._uploaded += size
            if self._uploaded < self.detail:
                return False
            self._uploaded = 0
        if self.skip:
            self.skip -= 1
            return False
        self.hits += 1
        self._struck.set()
        return True


class FaultSwitches:
    """Any thread may switch a fault on. Each call returns the fault, to remove or wait for."""

    def __init__(self) -> None:
        self._faults: list[ProxyFault] = []
        self._faults_lock = threading.Lock()

    def lose_next_request(self, **scope: Unpack[FaultScope]) -> ProxyFault:
        """Take the request and hang up. The server never sees it."""
        scope.setdefault("count", 1)
        return self._add(FaultKind.LOSE_REQUEST, None, scope)

    def lose_next_reply(self, **scope: Unpack[FaultScope]) -> ProxyFault:
        """Let the server answer, then hang up."""
        scope.setdefault("count", 1)
        return self._add(FaultKind.LOSE_REPLY, None, scope)

    def answer(
        self,
        status: int,
        headers: dict[str, str] | None = None,
        body: bytes = b"",
        **scope: Unpack[FaultScope],
    ) -> ProxyFault:
        """Answer in the server's place, without forwarding."""
        return self._add(FaultKind.ANSWER, ProxyReply(status, headers or {}, body), scope)

    def portal(self, **scope: Unpack[FaultScope]) -> ProxyFault:
        return self._add(
            FaultKind.ANSWER, html_reply(200, "Accept the terms to use guest Wi-Fi"), scope
        )

    def redirect(self, location: str, status: int = 302, **scope: Unpack[FaultScope]) -> ProxyFault:
        return self.answer(status, {"location": location}, **scope)

    def unavailable(
        self, retry_after: int | None = None, **scope: Unpack[FaultScope]
    ) -> ProxyFault:
        reply = html_reply(503, "Service Unavailable")
        if retry_after is not None:
            reply.headers["retry-after"] = str(retry_after)
        return self._add(FaultKind.ANSWER, reply, scope)

    def demand_proxy_password(self, **scope: Unpack[FaultScope]) -> ProxyFault:
        return self.answer(407, {"proxy-authenticate": 'Basic realm="Proxy"'}, **scope)

    def rewrite(
        self, change: Callable[[ProxyReply], ProxyReply], **scope: Unpack[FaultScope]
    ) -> ProxyFault:
        """Alter the server's reply. ``change`` is given it uncompressed."""
        return self._add(FaultKind.REWRITE, change, scope)

    def refuse_above(self, size: int, **scope: Unpack[FaultScope]) -> ProxyFault:
        """Answer a larger body with an HTML 413."""
        return self._add(FaultKind.TOO_LARGE, size, scope)

    def drop_every(self, size: int, **scope: Unpack[FaultScope]) -> ProxyFault:
        """Hang up mid-request each time that this many more bytes have been uploaded."""
        return self._add(FaultKind.DROP_UPLOAD, size, scope)

    def go_silent(self, **scope: Unpack[FaultScope]) -> ProxyFault:
        """Send half of the reply, then nothing, leaving the connection open."""
        return self._add(FaultKind.SILENCE, None, scope)

    def drip(self, seconds: float = 1.0, **scope: Unpack[FaultScope]) -> ProxyFault:
        """Send the reply's body a byte at a time, this far apart."""
        return self._add(FaultKind.DRIP, seconds, scope)

    def before_forwarding(
        self, hook: Callable[[ProxyRequest], object], **scope: Unpack[FaultScope]
    ) -> ProxyFault:
        """Call ``hook`` while the server has yet to see the request. It may block to hold it."""
        return self._add(FaultKind.BEFORE_FORWARDING, hook, scope)

    def before_replying(
        self, hook: Callable[[ProxyRequest], object], **scope: Unpack[FaultScope]
    ) -> ProxyFault:
        """Call ``hook`` when the server has answered and the client has yet to hear."""
        return self._add(FaultKind.BEFORE_REPLYING, hook, scope)

    def clear_faults(self) -> None:
        with self._faults_lock:
            for fault in self._faults:
                fault.remove()

    def strike(self, kind: FaultKind, request: ProxyRequest, size: int = 0) -> ProxyFault | None:
        """The oldest fault of a kind that strikes this request."""
        with self._faults_lock:
            self._faults = [fault for fault in self._faults if fault.is_active]
            for fault in self._faults:
                if fault.kind is kind and fault.covers(request) and fault.strikes(size):
                    return fault
        return None

    def _add(self, kind: FaultKind, detail: object, scope: FaultScope) -> ProxyFault:
        fault = ProxyFault(kind, detail, **scope)
        with self._faults_lock:
            self._faults.append(fault)
        return fault
