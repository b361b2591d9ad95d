"""HTTP/1.1 messages as the fault proxy reads and writes them."""

import re
import socket
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from http.client import responses
from typing import Final

import h11

PIECE: Final = 16 * 1024
#: These describe one connection, so they are never passed on to the next.
_HOP_BY_HOP: Final = {
    "connection",
    "expect",
    "keep-alive",
    "proxy-authorization",
    "proxy-connection",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
}


@dataclass
class ProxyRequest:
    method: str
    #: With its query.
    path: str
    #: Names are in lower case.
    headers: dict[str, str]
    body: bytes = b""
    head_size: int = 0

    @property
    def is_last(self) -> bool:
        return self.headers.get("connection", "").lower() == "close"


@dataclass
class ProxyReply:
    status: int
    headers: dict[str, str] = field(default_factory=dict)
    body: bytes = b""

    def head(self, *, last: bool) -> bytes:
        headers = end_to_end(self.headers) | ({"connection": "close"} if last else {})
        if self.status not in (204, 304):
            headers["content-length"] = str(len(self.body))
        lines = [f"HTTP/1.1 {self.status} {responses.get(self.status, 'Unknown')}"]
        lines += [f"{name}: {value}" for name, value in headers.items()]
        return "\r\n".join([*lines, "", ""]).encode("latin-1")


def html_reply(status: int, title: str) -> ProxyReply:
    page = f"<!doctype html><html><head><title>{title}</title></head><body>{title}</body></html>"
    return ProxyReply(status, {"content-type": "text/html; charset=utf-8"}, page.encode())


def by_name(headers: Iterable[tuple[str, str]]) -> dict[str, str]:
    merged: dict[str, str] = {}
    for name, value in headers:
        key = name.lower()
        merged[key] = f"{merged[key]}, {value}" if key in merged else value
    return merged


def end_to_end(headers: dict[str, str]) -> dict[str, str]:
    kept = by_name(headers.items())
    return {name: value for name, value in kept.items() if name not in _HOP_BY_HOP}


class RequestReader:
    """Parses the requests that one client sends. Replies bypass h11, as they may be faulty."""

    def __init__(self, client: socket.socket) -> None:
        self._client, self._parser = client, h11.Connection(h11.SERVER)

    def read_head(self) -> ProxyRequest | None:
        """The next request without its body, or None once the client has hung up."""
        unread, self._parser = self._parser.trailing_data[0], h11.Connection(h11.SERVER)
        if unread:
            self._parser.receive_data(unread)
        if not isinstance(head := self._next_event(), h11.Request):
            return None
        # A client that takes us for a forward proxy names a host. It is ignored.
        path = re.sub(r"^\w+://[^/]*", "", head.target.decode()) or "/"
        headers = by_name((name.decode(), value.decode("latin-1")) for name, value in head.headers)
        size = len(head.method + head.target) + 14 + sum(len(n + v) + 4 for n, v in head.headers)
        return ProxyRequest(head.method.decode(), path, headers, head_size=size)

    def read_body(self) -> Iterator[bytes]:
        while isinstance(piece := self._next_event(), h11.Data):
            yield piece.data

    def _next_event(self) -> object:
        while (event := self._parser.next_event()) is h11.NEED_DATA:
            self._parser.receive_data(self._client.recv(PIECE))
        return event
