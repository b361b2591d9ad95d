"""One client's connection through the fault proxy."""

import gzip
import select
import socket
import threading
import time
from dataclasses import dataclass, field
from http.client import HTTPConnection, HTTPException

import h11

from tests.support.proxy.faults import FaultKind, FaultSwitches
from tests.support.proxy.messages import (
    PIECE,
    ProxyReply,
    ProxyRequest,
    RequestReader,
    by_name,
    end_to_end,
    html_reply,
)


@dataclass
class RecordedRequest:
    """One request and what became of it. Sizes are of the bodies, as far as they got."""

    method: str
    path: str
    #: Names are in lower case.
    headers: dict[str, str]
    #: Which connection it came on, counting from 1.
    connection: int
    request_size: int = 0
    forwarded: bool = False
    #: None unless the client was answered.
    status: int | None = None
    reply_size: int = 0


@dataclass
class BandwidthLimiter:
    """One direction of the link. All connections share it, so opening more gains nothing."""

    bytes_per_second: float | None = None
    #: Bytes so far, headers included.
    carried: int = 0
    _free_at: float = 0.0
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def seconds_for(self, size: int) -> float:
        with self._lock:
            self.carried += size
            if not self.bytes_per_second:
                return 0.0
            now = time.monotonic()
            self._free_at = max(self._free_at, now) + size / self.bytes_per_second
            return self._free_at - now


@dataclass
class ProxyState:
    """What all connections share."""

    target: tuple[str, int]
    faults: FaultSwitches
    latency: float = 0.0
    up: BandwidthLimiter = field(default_factory=BandwidthLimiter)
    down: BandwidthLimiter = field(default_factory=BandwidthLimiter)
    seen: list[RecordedRequest] = field(default_factory=list)


class ProxyConnection:
    def __init__(self, client: socket.socket, number: int, route: ProxyState) -> None:
        self._client, self._reader = client, RequestReader(client)
        self._number = number
        self._route = route
        self._strike = route.faults.strike
        self._dropped = threading.Event()
        self._server: HTTPConnection | None = None

    def serve(self) -> None:
        try:
            # The handshake's own round trip.
            self._pause(self._route.latency)
            while (request := self._reader.read_head()) and self._exchange(request):
                pass
        except (OSError, HTTPException, ValueError, h11.ProtocolError):
            # Either end hung up, or the client does not speak HTTP.
            return
        finally:
            if self._server:
                self._server.close()

    def drop(self) -> None:
        self._dropped.set()

    def _exchange(self, request: ProxyRequest) -> bool:
        """Pass one request on, and its reply back. True if the connection stays open."""
        seen = RecordedRequest(request.method, request.path, dict(request.headers), self._number)
        self._route.seen.append(seen)
        self._receive(request, seen)
        self._pause(self._route.latency / 2)
        reply = self._reply_to(request, seen)
        self._pause(self._route.latency / 2)
        self._send(request, reply, seen)
        return not request.is_last

    def _receive(self, request: ProxyRequest, seen: RecordedRequest) -> None:
        self._pause(self._route.up.seconds_for(request.head_size))
        if request.headers.get("expect", "").lower() == "100-continue":
            self._client.sendall(b"HTTP/1.1 100 Continue\r\n\r\n")
        pieces = []
        for piece in self._reader.read_body():
            pieces.append(piece)
            seen.request_size += len(piece)
            self._pause(self._route.up.seconds_for(len(piece)))
            if self._strike(FaultKind.DROP_UPLOAD, request, len(piece)):
                raise ConnectionAbortedError
        request.body = b"".join(pieces)

    def _reply_to(self, request: ProxyRequest, seen: RecordedRequest) -> ProxyReply:
        if request.method == "CONNECT":
            return html_reply(405, "Method Not Allowed")
        if self._strike(FaultKind.TOO_LARGE, request, len(request.body)):
            return html_reply(413, "Request Entity Too Large")
        if self._strike(FaultKind.LOSE_REQUEST, request):
            raise ConnectionAbortedError
        if fault := self._strike(FaultKind.ANSWER, request):
            canned: ProxyReply = fault.detail
            return canned
        self._call_hook(FaultKind.BEFORE_FORWARDING, request)
        try:
            server = self._connect()
        except OSError:
            return html_reply(502, "Bad Gateway")
        seen.forwarded = True
        reply = _forward(server, request)
        self._call_hook(FaultKind.BEFORE_REPLYING, request)
        if self._strike(FaultKind.LOSE_REPLY, request):
            raise ConnectionAbortedError
        if fault := self._strike(FaultKind.REWRITE, request):
            reply = fault.detail(_uncompressed(reply))
        return reply

    def _call_hook(self, kind: FaultKind, request: ProxyRequest) -> None:
        if fault := self._strike(kind, request):
            try:
                fault.detail(request)
            except Exception as error:
                # Not to be mistaken for a dropped connection, and so pass in silence.
                raise RuntimeError("A hook of the fault proxy failed.") from error
            self._pause(0)

    def _connect(self) -> HTTPConnection:
        """A live connection to the server. An idle one is tested, as nothing is sent twice."""
        server = self._server
        if server and server.sock and (server.host, server.port) == self._route.target:
            closed_by_server, _, _ = select.select([server.sock], [], [], 0)
            if not closed_by_server:
                return server
        if server:
            server.close()
        self._server = HTTPConnection(*self._route.target)
        self._server.connect()
        return self._server

    def _send(self, request: ProxyRequest, reply: ProxyReply, seen: RecordedRequest) -> None:
        head = reply.head(last=request.is_last)
        body = b"" if request.method == "HEAD" else reply.body
        seen.status = reply.status
        if self._strike(FaultKind.SILENCE, request):
            seen.reply_size = len(body) // 2
            self._write(head + body[: seen.reply_size] if body else head[:-2])
            while self._client.recv(PIECE):
                pass
            raise ConnectionAbortedError
        if fault := self._strike(FaultKind.DRIP, request):
            self._write(head)
            while seen.reply_size < len(body):
                self._pause(fault.detail)
                seen.reply_size += 1
                self._write(body[seen.reply_size - 1 : seen.reply_size])
        else:
            seen.reply_size = len(body)
            self._write(head + body)

    def _write(self, data: bytes) -> None:
        for start in range(0, len(data), PIECE):
            piece = data[start : start + PIECE]
            self._pause(self._route.down.seconds_for(len(piece)))
            self._client.sendall(piece)

    def _pause(self, seconds: float) -> None:
        if self._dropped.wait(seconds):
            raise ConnectionAbortedError


def _forward(server: HTTPConnection, request: ProxyRequest) -> ProxyReply:
    headers = end_to_end(request.headers)
    if "transfer-encoding" in request.headers:
        headers["content-length"] = str(len(request.body))
    server.request(request.method, request.path, request.body or None, headers)
    response = server.getresponse()
    return ProxyReply(response.status, by_name(response.getheaders()), response.read())


def _uncompressed(reply: ProxyReply) -> ProxyReply:
    if reply.headers.get("content-encoding") == "gzip":
        del reply.headers["content-encoding"]
        reply.body = gzip.decompress(reply.body)
    return reply
