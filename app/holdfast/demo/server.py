"""The real server on a thread of this process, so that it cannot outlive whoever started it."""

import socket
import threading
import time
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any

import uvicorn
from sqlalchemy import update

from holdfast.server.api.app import create_app
from holdfast.server.office import Office, system_clock
from holdfast.server.running.event_loop import UVICORN_LOOP
from holdfast.server.storage.tables import passwords


class ThreadedServer:
    """Listens on a free loopback port until it is closed. ``tls`` is passed to uvicorn."""

    def __init__(
        self,
        folder: Path,
        now: Callable[[], datetime] = system_clock,
        key: bytes | None = None,
        **tls: Any,
    ) -> None:
        self.folder = folder
        self.office = Office.open(folder, now, key)
        listener = socket.create_server(("127.0.0.1", 0))
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.port: int = listener.getsockname()[1]
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"
        config = uvicorn.Config(
            create_app(self.office),
            log_config=None,
            lifespan="off",
            timeout_keep_alive=300,
            loop=UVICORN_LOOP,
            **tls,
        )
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run, args=([listener],), daemon=True)
        self._thread.start()
        while self._thread.is_alive() and not self._server.started:
            time.sleep(0.005)

    def take_passwords_as_own(self) -> None:
        """As if everyone had chosen their password, so that the window asks nobody for another."""
        with self.office.database.writing() as connection:
            connection.execute(update(passwords).values(given=False))

    def close(self) -> None:
        self._server.should_exit = self._server.force_exit = True
        self._thread.join()
        self.office.close()
