"""HTTP/1.1 messages as the fault proxy reads and writes them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from http.client import parse_headers, responses
from io import BufferedReader
from typing import Final
from urllib.parse import urlsplit

_PIECE: Final = 16 * 1024
_LONGEST_LINE: Final = 64 * 1024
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
    def is_chunked(self) -> bool:
        return "chunked" in self.headers.get("transfer-encoding", "").lower()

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


def read_head(stream: BufferedReader) -> ProxyRequest | None:
    """The next request without its body, or None once the client has hung up."""
    line = stream.readline(_LONGEST_LINE)
    if not line:
        return None
    method, target, _version = line.decode("latin-1").split()
    if not target.startswith("/"):
        # A client that takes us for a forward proxy names a host. It is ignored.
        target = urlsplit(target)._replace(scheme="", netloc="").geturl() or "/"
    headers = by_name(parse_headers(stream).items())
    size = len(line) + sum(len(name) + len(value) + 4 for name, value in headers.items()) + 2
    return ProxyRequest(method, target, headers, head_size=size)


def read_body(stream: BufferedReader, request: ProxyRequest) -> Iterator[bytes]:
    if not request.is_chunked:
        yield from _pieces(stream, int(request.headers.get("content-length", 0)))
        return
    while size := int(stream.readline(_LONGEST_LINE).split(b";")[0], 16):
        yield from _pieces(stream, size)
        stream.readline(_LONGEST_LINE)
    parse_headers(stream)


def _pieces(stream: BufferedReader, size: int) -> Iterator[bytes]:
    while size > 0:
        piece = stream.read1(min(size, _PIECE))
        if not piece:
            raise ConnectionResetError
        size -= len(piece)
        yield piece
