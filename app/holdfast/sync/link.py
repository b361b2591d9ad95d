"""The HTTP connection to one office. It believes only a reply that names that office."""

import socket
import ssl
import sys
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from typing import Any, Final, TypeVar

import httpx
from pydantic import ValidationError

from holdfast.domain import limits
from holdfast.domain.base_types import FrozenModel
from holdfast.domain.errors import OfficeUnreachable, Refused
from holdfast.domain.job_progress import (
    ProgressReporter,
    begin_change,
    current_reporter,
    stop_if_cancelled,
)
from holdfast.domain.link_state import LINK_WORDS, TURNED_AWAY, LinkState
from holdfast.i18n import _
from holdfast.protocol.locked_office import LOCKED_ALERT_REASON, LOCKED_HEADER
from holdfast.protocol.messages import API, MARK_HEADER, OFFICE_HEADER, ProblemDocument
from holdfast.protocol.refusals import refusal
from holdfast.protocol.versions import PROTOCOL, PROTOCOL_HEADER, protocol_in, serves_every_protocol
from holdfast.proxies import SYSTEM, proxy_for
from holdfast.sync.addresses import trust_for, unpinned
from holdfast.sync.request_body import OutgoingRequestBody, pack
from holdfast.vault.folders import LaptopFolder

_Reply = TypeVar("_Reply", bound=FrozenModel)
#: A transfer earns time at this rate, so a slow link finishes and a dripping one does not.
_SLOWEST_BYTES_A_SECOND: Final = 2048
_LARGEST_REPLY: Final = 128 * limits.MB
_NOTHING_LEFT: Final = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)


class LinkFault(Exception):
    """A request got no answer that decides anything."""

    def __init__(
        self,
        state: LinkState,
        *,
        taken: bool = True,
        retry_after: float | None = None,
        reason: Refused | None = None,
        lapsed_token: str | None = None,
    ) -> None:
        super().__init__(state)
        self.state = state
        #: False only when it is certain that this request did nothing at the office.
        self.taken = taken
        self.retry_after = retry_after
        #: Where more is known than the state's general words say.
        self.reason = reason
        #: The one that the office turned away. The vault may have a newer one by now.
        self.lapsed_token = lapsed_token

    def as_refusal(self) -> Refused:
        if self.reason:
            return self.reason
        kind = Refused if self.state in TURNED_AWAY else OfficeUnreachable
        return kind(self.state.value, _(LINK_WORDS[self.state]))


class RequestTooLarge(LinkFault):
    """The office turned a request away for its size, with a ``reason``, or else the network did."""

    def __init__(self, reason: Refused | None = None) -> None:
        state = LinkState.ONLINE if reason else LinkState.PROXY
        super().__init__(state, taken=False, reason=reason)


class ServerDiskFull(LinkFault):
    """The office's server has no room to keep what was sent."""


class OfficeRestored(Exception):
    """The office lacks a point in its history that this laptop has seen. It did nothing."""


@dataclass(frozen=True)
class LinkCredentials:
    office: str
    token: str | None = None
    mark: str | None = None

    def headers(self) -> dict[str, str]:
        bearer = self.token and f"Bearer {self.token}"
        given = {OFFICE_HEADER: self.office, "Authorization": bearer, MARK_HEADER: self.mark}
        return {name: value for name, value in given.items() if value}


@cache
def _user_agent() -> str:
    return f"Holdfast/{version('holdfast')}"


class OfficeConnection:
    """One kept-alive connection, used by one thread at a time; any thread may ``abort`` it."""

    def __init__(self, address: str, transport: httpx.BaseTransport | None = None) -> None:
        self.address = address
        #: Seconds that a request may take before any bytes have earned it more.
        self.patience = 12.0
        self._socket: socket.socket | None = None
        self._deadline = 0.0
        self._closed = False
        self._transport = transport
        self._second: OfficeConnection | None = None
        self._no_proxy: Refused | None = None
        #: Which of the two is too old, by the office's latest reply.
        self._versions_differ: LinkState | None = None
        try:
            proxy = proxy_for(unpinned(address), LaptopFolder.default().proxy() or SYSTEM)
        except Refused as unusable:
            # Going round a proxy that was asked for is not Holdfast's to decide.
            proxy, self._no_proxy = None, unusable
        self._client = httpx.Client(
            proxy=proxy,
            trust_env=False,
            base_url=unpinned(address) + API,
            transport=transport,
            verify=trust_for(address),
            follow_redirects=False,
            limits=httpx.Limits(keepalive_expiry=60),
            headers={
                "Accept-Encoding": "gzip",
                "User-Agent": _user_agent(),
                PROTOCOL_HEADER: str(PROTOCOL),
            },
        )

    def second(self) -> "OfficeConnection":
        """Another connection to the office, for another thread. It ends when this one does."""
        if self._second is None:
            self._second = OfficeConnection(self.address, self._transport)
        if self._closed:
            self._second.stop()
        self._second.patience = self.patience
        return self._second

    def ask(
        self,
        reply: type[_Reply],
        method: str,
        path: str,
        credentials: LinkCredentials | None,
        body: FrozenModel | OutgoingRequestBody | None = None,
        *,
        params: Mapping[str, Any] | None = None,
    ) -> _Reply:
        answer = self.send(method, path, credentials, body, params=params)
        try:
            return read_reply(reply, answer)
        except LinkFault:
            if self._versions_differ:
                raise LinkFault(self._versions_differ) from None
            raise

    def send(
        self,
        method: str,
        path: str,
        credentials: LinkCredentials | None,
        body: FrozenModel | OutgoingRequestBody | None = None,
        *,
        params: Mapping[str, Any] | None = None,
    ) -> bytes:
        """The body of the office's reply. Its refusal of the request is raised as ``Refused``."""
        if isinstance(body, FrozenModel):
            body = pack(body.to_json().encode(), "application/json")
        outgoing = body or OutgoingRequestBody()
        headers = {**(credentials.headers() if credentials else {}), **outgoing.headers}
        (stop_if_cancelled if method == "GET" or path == "/check" else begin_change)()
        try:
            response, answer = self._exchange(method, path, headers, outgoing, params)
        except LinkFault:
            stop_if_cancelled()
            raise
        office = response.headers.get(OFFICE_HEADER)
        if office is None:
            raise _stranger(response)
        if credentials and office != credentials.office:
            raise LinkFault(LinkState.DIFFERENT_OFFICE, taken=False)
        self._versions_differ = _which_is_too_old(protocol_in(response.headers))
        if self._versions_differ and _is_unusable(self._versions_differ, method, path, response):
            raise LinkFault(self._versions_differ, taken=False)
        if not response.is_success:
            raise _problem(response, answer, credentials.token if credentials else None)
        return answer

    def _exchange(
        self,
        method: str,
        path: str,
        headers: Mapping[str, str],
        outgoing: OutgoingRequestBody,
        params: Mapping[str, Any] | None,
    ) -> tuple[httpx.Response, bytes]:
        if self._closed:
            raise LinkFault(LinkState.OFFLINE, taken=False)
        if self._no_proxy:
            raise LinkFault(LinkState.PROXY, taken=False, reason=self._no_proxy)
        allowed = self.patience + min(
            self.patience, len(outgoing.content) / _SLOWEST_BYTES_A_SECOND
        )
        self._deadline = time.monotonic() + allowed
        finished = threading.Event()
        threading.Thread(
            target=self._watch, args=(finished, current_reporter()), daemon=True
        ).start()
        try:
            with self._client.stream(
                method,
                path,
                headers=headers,
                content=outgoing.pieces() if outgoing.while_waiting else outgoing.content or None,
                params=params,
                timeout=httpx.Timeout(allowed, connect=min(8, allowed)),
                extensions={"trace": self._note_socket},
            ) as response:
                return response, self._read(response)
        except httpx.ProxyError:
            raise LinkFault(LinkState.PROXY, taken=False) from None
        except _NOTHING_LEFT as error:
            raise LinkFault(_why_unconnected(error), taken=False) from None
        except httpx.HTTPError:
            raise LinkFault(LinkState.OFFLINE) from None
        finally:
            finished.set()

    def _read(self, response: httpx.Response) -> bytes:
        answer, counted = bytearray(), 0
        for piece in response.iter_bytes():
            answer += piece
            if len(answer) > _LARGEST_REPLY:
                if OFFICE_HEADER not in response.headers:
                    raise LinkFault(LinkState.PORTAL)
                message = _("The office's answer is larger than the limit of {limit} MB. Tell IT.")
                words = message.format(limit=_LARGEST_REPLY // limits.MB)
                raise LinkFault(LinkState.BUSY, reason=OfficeUnreachable("too-large", words))
            earned = (response.num_bytes_downloaded - counted) / _SLOWEST_BYTES_A_SECOND
            counted = response.num_bytes_downloaded
            self._deadline = min(self._deadline + earned, time.monotonic() + self.patience)
        return bytes(answer)

    def _watch(self, finished: threading.Event, job: ProgressReporter) -> None:
        """Abort it on Cancel, or at its deadline: httpx times each read, so a drip never ends."""
        while not finished.wait(min(0.5, max(0, self._deadline - time.monotonic()))):
            if time.monotonic() >= self._deadline or job.may_stop_anywhere:
                self.abort()
                return

    def _note_socket(self, event: str, details: Mapping[str, Any]) -> None:
        if event.endswith(("connect_tcp.complete", "start_tls.complete")):
            self._socket = details["return_value"].get_extra_info("socket")

    def abort(self) -> None:
        """End the request in flight, as if the link had dropped."""
        if (current := self._socket) is not None:
            with suppress(OSError):
                # The plain socket's method: a TLS socket's own would pull its state from a reader.
                socket.socket.shutdown(current, socket.SHUT_RDWR)
            if sys.platform == "win32":
                # There, only closing it wakes whoever is waiting on it.
                with suppress(OSError):
                    current.close()

    def stop(self) -> None:
        """End the request in flight and refuse all later ones."""
        self._closed = True
        self.abort()
        if self._second:
            self._second.stop()

    def close(self) -> None:
        self.stop()
        self._client.close()
        if self._second:
            self._second.close()


def read_reply(reply: type[_Reply], answer: bytes) -> _Reply:
    try:
        return reply.model_validate_json(answer)
    except ValidationError:
        # An empty or unreadable reply is not delivery.
        raise LinkFault(LinkState.BUSY) from None


def _which_is_too_old(office_protocol: int) -> LinkState | None:
    if office_protocol == PROTOCOL:
        return None
    return LinkState.OFFICE_TOO_OLD if office_protocol < PROTOCOL else LinkState.LAPTOP_TOO_OLD


def _is_unusable(too_old: LinkState, method: str, path: str, response: httpx.Response) -> bool:
    """Whether a reply in another protocol must not be read. Nothing was changed, if so."""
    if not response.is_success:
        return response.status_code == httpx.codes.BAD_REQUEST
    # A round begins with this, and so ends before work goes to an office that would refuse it.
    if path == "/check":
        return too_old is LinkState.OFFICE_TOO_OLD
    return method == "GET" and not serves_every_protocol(path)


def _why_unconnected(error: BaseException | None) -> LinkState:
    while error is not None:
        if isinstance(error, ssl.SSLCertVerificationError):
            return LinkState.CERTIFICATE
        if isinstance(error, ssl.SSLError) and getattr(error, "reason", "") == LOCKED_ALERT_REASON:
            return LinkState.LOCKED
        error = error.__cause__ or error.__context__
    return LinkState.OFFLINE


def _retry_after(response: httpx.Response) -> float | None:
    seconds = response.headers.get("Retry-After", "")
    return min(float(seconds), 3600) if seconds.isascii() and seconds.isdigit() else None


def _stranger(response: httpx.Response) -> LinkFault:
    """The fault for a reply from something on the way, which may have passed the request on."""
    status = response.status_code
    if LOCKED_HEADER in response.headers:
        return LinkFault(LinkState.LOCKED, taken=False)
    if status == httpx.codes.REQUEST_ENTITY_TOO_LARGE:
        return RequestTooLarge()
    if status == httpx.codes.PROXY_AUTHENTICATION_REQUIRED:
        return LinkFault(LinkState.PROXY, taken=False)
    if status == httpx.codes.NETWORK_AUTHENTICATION_REQUIRED:
        return LinkFault(LinkState.PORTAL, taken=False)
    if status in (httpx.codes.SERVICE_UNAVAILABLE, httpx.codes.TOO_MANY_REQUESTS):
        return LinkFault(LinkState.BUSY, taken=False, retry_after=_retry_after(response))
    return LinkFault(LinkState.BUSY if response.is_server_error else LinkState.PORTAL)


def _problem(response: httpx.Response, answer: bytes, token: str | None) -> Exception:
    try:
        problem = ProblemDocument.model_validate_json(answer)
    except ValidationError:
        fault = _stranger(response)
        # It names the office, so it is no Wi-Fi sign-in page.
        return LinkFault(LinkState.BUSY) if fault.state is LinkState.PORTAL else fault
    if problem.code == "restored":
        return OfficeRestored()
    if problem.code == "sign-in":
        return LinkFault(LinkState.SIGN_IN, taken=False, lapsed_token=token)
    if problem.code == LinkState.LAPTOP_TOO_OLD:
        return LinkFault(LinkState.LAPTOP_TOO_OLD, taken=False)
    if problem.code == "too-large":
        message = _("The office turned this away as too large. {detail}")
        return RequestTooLarge(Refused(problem.code, message.format(detail=problem.detail)))
    if problem.code == "server-full":
        reason = OfficeUnreachable(problem.code, refusal(problem.code).message)
        wait = _retry_after(response)
        return ServerDiskFull(LinkState.BUSY, taken=False, retry_after=wait, reason=reason)
    if response.is_server_error or problem.code in ("busy", "too-many-requests"):
        return LinkFault(LinkState.BUSY, taken=False, retry_after=_retry_after(response))
    return Refused(problem.code, problem.detail)
