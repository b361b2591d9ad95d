"""Holds a locked office's port, and tells whoever connects that it is locked."""

import socketserver
import sys
import threading
import time
from contextlib import suppress
from socket import SHUT_WR
from typing import Final

from holdfast.protocol.locked_office import LOCKED_ALERT, LOCKED_HEADER

_TLS_HANDSHAKE: Final = b"\x16"
_SECONDS: Final = 5
_REPLY: Final = (
    f"HTTP/1.1 503 Service Unavailable\r\n{LOCKED_HEADER}: yes\r\n"
    "Content-Length: 0\r\nConnection: close\r\n\r\n"
).encode()


class _Answer(socketserver.BaseRequestHandler):
    def handle(self) -> None:
        with suppress(OSError):
            self.request.settimeout(_SECONDS)
            is_tls = self.request.recv(4096).startswith(_TLS_HANDSHAKE)
            self.request.sendall(LOCKED_ALERT if is_tls else _REPLY)
            self.request.shutdown(SHUT_WR)
            # Closing on unread bytes would reset the connection, and lose the answer.
            give_up = time.monotonic() + _SECONDS
            while self.request.recv(65536) and time.monotonic() < give_up:
                pass


class LockedOfficeListener(socketserver.ThreadingTCPServer):
    daemon_threads = True
    # On Windows this option would let two servers share the port.
    allow_reuse_address = sys.platform != "win32"

    def __init__(self, host: str, port: int) -> None:
        super().__init__((host, port), _Answer)
        threading.Thread(target=self.serve_forever, args=(0.1,), name="locked", daemon=True).start()

    def close(self) -> None:
        self.shutdown()
        self.server_close()
