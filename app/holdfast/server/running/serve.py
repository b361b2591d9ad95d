"""Serves an office with uvicorn."""

import asyncio
import errno
import gc
import ipaddress
import multiprocessing
import os
import signal
import socket
import ssl
import sys
import tempfile
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, Final

import uvicorn
from fastapi import FastAPI
from uvicorn.supervisors import Multiprocess

from holdfast.domain.errors import Refused
from holdfast.i18n import _
from holdfast.server import metrics
from holdfast.server.api.app import create_app
from holdfast.server.api.throttle import RequestThrottle, limit_threads
from holdfast.server.config import TlsConfig
from holdfast.server.error_log import log, log_fault
from holdfast.server.notices.worker import working
from holdfast.server.office import Office
from holdfast.server.public_export.worker import exporting
from holdfast.server.running.event_loop import UVICORN_LOOP
from holdfast.server.running.open_files import allow_many_connections
from holdfast.server.secret_settings import certificate_password
from holdfast.server.storage.database import StorageBusy
from holdfast.server.storage.file_store import NO_BYTES
from holdfast.server.webhooks.worker import sending_webhooks

#: On a slow link each new connection costs round trips, so an idle one is worth keeping.
KEEP_ALIVE_SECONDS: Final = 300
_CHORE_SECONDS: Final = 2

#: Done every few seconds while the office is served, and once more as it closes.
Chore = Callable[[Office], object]

_LOGGING: Final[dict[str, Any]] = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "loggers": {
        "holdfast.server": {"handlers": ["stderr"], "level": "INFO", "propagate": False},
        "uvicorn": {"handlers": ["stderr"], "level": "WARNING", "propagate": False},
    },
}


def serve(
    folder: Path | str,
    host: str = "127.0.0.1",
    port: int = 8420,
    workers: int = 1,
    *,
    own_certificate: bool = False,
    key: bytes | None = None,
    chore: Chore | None = None,
    until: Callable[[], object] | None = None,
) -> None:
    """Runs until the process is interrupted or terminated, or ``until`` returns."""
    with Office.open(folder, key=key) as office:
        certificate, private_key = _tls_files(office, own_certificate)
        _require_bucket(office)
    proxies = office.config.trusted_proxies
    allow_many_connections()
    with _listen(host, port, secure=certificate is not None) as listener:
        config = uvicorn.Config(
            partial(_supervised_app if workers > 1 else _worker_app, office.folder, key, chore),
            factory=True,
            workers=workers,
            ssl_certfile=certificate,
            ssl_keyfile=private_key,
            ssl_keyfile_password=certificate_password(office.key) or None,
            timeout_keep_alive=KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=10,
            forwarded_allow_ips=["127.0.0.1", "::1"] if proxies is None else [*map(str, proxies)],
            # A worker that is slow to start, on a machine under load, is not hung.
            timeout_worker_healthcheck=60,
            log_config=_LOGGING,
            access_log=False,
            server_header=False,
            lifespan="on",
            ws="none",
            loop=UVICORN_LOOP,
        )
        scheme = "https" if certificate else "http"
        shown = f"[{host}]" if ":" in host else host
        log.info("Serving at %s://%s:%d", scheme, shown, listener.getsockname()[1])
        with suppress(KeyboardInterrupt):
            if workers > 1:
                with tempfile.TemporaryDirectory(prefix="holdfast-meters-") as counts:
                    os.environ[metrics.SHARED_FOLDER] = counts
                    Multiprocess(config, sockets=[listener]).run()
            else:
                server = uvicorn.Server(config)
                if until:
                    threading.Thread(target=_stop_after, args=(until, server), daemon=True).start()
                server.run(sockets=[listener])


def _stop_after(until: Callable[[], object], server: uvicorn.Server) -> None:
    try:
        until()
    finally:
        server.should_exit = True


@asynccontextmanager
async def _doing(chore: Chore | None, office: Office) -> AsyncIterator[None]:
    closing = asyncio.Event()

    async def repeat(chore: Chore) -> None:
        last = False
        while not last:
            with suppress(TimeoutError):
                await asyncio.wait_for(closing.wait(), _CHORE_SECONDS)
            last = closing.is_set()
            try:
                await asyncio.to_thread(chore, office)
            except Exception as error:
                log_fault("a chore", error)

    repeating = asyncio.create_task(repeat(chore)) if chore else None
    try:
        yield
    finally:
        closing.set()
        if repeating:
            await repeating


def _supervised_app(folder: Path, key: bytes | None, chore: Chore | None) -> FastAPI:
    """A worker that ends with its supervisor, which Windows stops without telling it."""

    def follow_supervisor() -> None:
        supervisor = multiprocessing.parent_process()
        assert supervisor
        supervisor.join()
        signal.raise_signal(signal.SIGTERM)

    threading.Thread(target=follow_supervisor, daemon=True).start()
    return _worker_app(folder, key, chore)


def _worker_app(folder: Path, key: bytes | None, chore: Chore | None) -> FastAPI:
    office = Office.open(folder, key=key)

    # uvicorn ends by raising the signal again, so this is the last chance to fold SQLite's log
    # into its file.
    @asynccontextmanager
    async def closing(_app: object) -> AsyncIterator[None]:
        limit_threads()
        with office, working(office), exporting(office), sending_webhooks(office):
            async with _doing(chore, office):
                yield

    app = create_app(office, RequestThrottle(office.config.requests_per_second))
    app.router.lifespan_context = closing
    # A batch makes many short-lived objects, and each full collection would walk every module.
    gc.freeze()
    gc.set_threshold(50_000)
    return app


def _require_bucket(office: Office) -> None:
    """Refuse a bucket that cannot be written, or it would seem to have lost every file."""
    if bucket := office.config.s3:
        try:
            office.files.put(NO_BYTES, b"")
        except StorageBusy:
            message = _(
                "The bucket {bucket} cannot be written. Check that it exists, "
                "and the endpoint and keys under [s3] in office.toml."
            )
            raise Refused("no-file-store", message.format(bucket=bucket.bucket)) from None


def _tls_files(office: Office, own_certificate: bool) -> tuple[str | None, str | None]:
    tls = office.config.tls
    if own_certificate:
        from holdfast.server.access.self_signed_certificate import ensure

        both = ensure(office.folder, office.key)
        tls = TlsConfig(certificate=both, key=both)
    if tls is None:
        return None, None
    certificate, key = str(office.folder / tls.certificate), str(office.folder / tls.key)
    try:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(certificate, key, certificate_password(office.key))
    except OSError:
        message = _(
            "{certificate} and {key} are not a readable PEM certificate and its unencrypted key. "
            "Correct [tls] in office.toml."
        )
        raise Refused("bad-config", message.format(certificate=certificate, key=key)) from None
    return certificate, key


def _listen(host: str, port: int, *, secure: bool) -> socket.socket:
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM, proto=socket.IPPROTO_TCP)
        family, kind, protocol, _name, address = min(found, key=lambda each: each[0])
        if not secure and not ipaddress.ip_address(address[0]).is_loopback:
            message = _(
                "Plain HTTP is served only to this computer. To serve on {host}, name a "
                "certificate and key under [tls] in office.toml, or add --own-certificate."
            )
            raise Refused("tls-needed", message.format(host=host))
        listener = socket.socket(family, kind, protocol)
        try:
            # On Windows this option would let two servers share the port.
            if sys.platform != "win32":
                listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            listener.bind((address[0], port, *address[2:]))
            listener.listen(2048)
        except BaseException:
            listener.close()
            raise
    except (OSError, OverflowError, UnicodeError) as error:
        if isinstance(error, OSError) and error.errno == errno.EADDRINUSE:
            message = _("Port {port} is in use. Stop what is using it, or choose another port.")
            raise Refused("port-in-use", message.format(port=port)) from None
        message = _("Cannot listen on {host}, port {port} ({cause}). Choose another host or port.")
        raise Refused("cannot-listen", message.format(host=host, port=port, cause=error)) from None
    return listener
