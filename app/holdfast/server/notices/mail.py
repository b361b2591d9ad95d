"""Hands one notice to the office's mail server."""

import smtplib
import ssl
import time
from contextlib import closing, suppress
from email.header import Header
from email.headerregistry import Address
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import format_datetime
from pathlib import Path
from typing import Final

import httpx
from pydantic import Field, ValidationError

from holdfast.domain.base_types import FrozenModel, clean_text
from holdfast.domain.errors import Refused
from holdfast.domain.notices import Notice, NoticeEventKind, one_line
from holdfast.proxies import proxy_for
from holdfast.server.notices.provider import NoticeSendResult, deferred, failed, trust, unanswered
from holdfast.server.office import Office
from holdfast.server.sending_config import MailConfig, MailOAuthConfig

_SECONDS: Final = 15
#: A token is not used in the last of its life.
_MARGIN_SECONDS: Final = 120
_tokens: dict[MailOAuthConfig, tuple[str, float]] = {}


def submit(office: Office, mail: MailConfig, notice: Notice, pdf: bytes) -> NoticeSendResult:
    prepared = notice.preparation
    reference = f"<{notice.attempt}@{_domain(mail)}>"
    message = _compose(office, notice, pdf, reference)
    token = access_token(office.folder, mail.oauth) if mail.oauth else ""
    if isinstance(token, NoticeSendResult):
        return token
    handing_over = False
    try:
        with closing(_connect(office, mail)) as server:
            _sign_in(server, office, mail, token)
            if refusal := _address(server, prepared.sender, prepared.to, len(message)):
                return refusal
            handing_over = True
            code, words = server.data(message)
            with suppress(OSError):
                server.quit()
    except smtplib.SMTPAuthenticationError as error:
        if mail.oauth:
            _tokens.pop(mail.oauth, None)
        return _before_data("login-refused", error.smtp_code, error.smtp_error)
    except smtplib.SMTPDataError as error:
        # The refusal of the command itself, before any of the message.
        return _before_data("refused", error.smtp_code, error.smtp_error)
    except OSError as error:
        if handing_over:
            return unanswered()
        if isinstance(error, smtplib.SMTPResponseException):
            return _before_data("refused", error.smtp_code, error.smtp_error)
        insecure = isinstance(error, ssl.SSLError | smtplib.SMTPNotSupportedError)
        return failed("insecure" if insecure else "unreachable")
    if code == 250:
        return NoticeSendResult(
            NoticeEventKind.ACCEPTED, detail=_said(code, words), reference=reference
        )
    return failed("refused", _said(code, words)) if 400 <= code < 600 else unanswered()


def _sign_in(server: smtplib.SMTP, office: Office, mail: MailConfig, token: str) -> None:
    if mail.tls and not mail.tls_first:
        server.starttls(context=trust(office.folder, mail.authority))
    server.ehlo_or_helo_if_needed()
    if token:
        greeting = f"user={mail.user or mail.sender}\x01auth=Bearer {token}\x01\x01"
        # A challenge describes an error, and the empty reply to it brings the refusal.
        server.auth("XOAUTH2", lambda challenge=None: greeting if challenge is None else "")
    elif mail.user:
        server.login(mail.user, mail.password)


def _address(server: smtplib.SMTP, sender: str, to: str, size: int) -> NoticeSendResult | None:
    """Give the envelope. Returns the refusal, if there is one."""
    code, words = server.mail(sender, [f"SIZE={size}"] if server.has_extn("size") else [])
    if code != 250:
        cause = {530: "login-refused", 552: "too-large"}.get(code, "refused")
        return _before_data(cause, code, words)
    code, words = server.rcpt(to)
    return None if code in (250, 251) else _before_data("address-refused", code, words)


def _domain(mail: MailConfig) -> str:
    return mail.sender.rpartition("@")[2]


def _connect(office: Office, mail: MailConfig) -> smtplib.SMTP:
    where, seconds = (mail.host, mail.port, _domain(mail)), office.config.notices.answer_seconds
    if mail.tls_first:
        context = trust(office.folder, mail.authority)
        return smtplib.SMTP_SSL(*where, timeout=seconds, context=context)
    return smtplib.SMTP(*where, timeout=seconds)


def _compose(office: Office, notice: Notice, pdf: bytes, reference: str) -> bytes:
    prepared = notice.preparation
    message = EmailMessage(SMTP.clone(cte_type="7bit"))
    message["From"] = Address(_literal(office.config.name), addr_spec=prepared.sender)
    message["To"] = Address(addr_spec=prepared.to)
    # The newer way of folding a header can drop the space between two encoded words.
    message.set_raw("Subject", Header(_literal(prepared.subject), header_name="Subject").encode())
    message["Date"] = format_datetime(office.now())
    message["Message-ID"] = reference
    message.set_content(prepared.message)
    message.add_attachment(pdf, "application", "pdf", filename=f"{prepared.document}.pdf")
    return message.as_bytes()


def _literal(text: str) -> str:
    """Text for a header. The library decodes an encoded word, which could hold a line break."""
    return one_line(text).replace("=?", "= ?")


def _before_data(cause: str, code: int, words: bytes | str) -> NoticeSendResult:
    """The result of a refusal before any of the message left. A temporary one is deferred."""
    said = _said(code, words)
    return deferred("busy", said) if 400 <= code < 500 else failed(cause, said)


def _said(code: int, words: bytes | str) -> str:
    text = words.decode(errors="replace") if isinstance(words, bytes) else words
    return one_line(clean_text(f"{code} {text}"))


class _Grant(FrozenModel):
    access_token: str = Field(pattern=r"^[!-~]+$")
    expires_in: int = 0


class _Error(FrozenModel):
    error: str
    error_description: str = ""


def access_token(folder: Path, oauth: MailOAuthConfig) -> str | NoticeSendResult:
    """A token, or else why the mail cannot go now."""
    token, good_until = _tokens.get(oauth, ("", 0.0))
    if token and time.monotonic() < good_until:
        return token
    form = oauth.model_dump(include={"client_id", "client_secret", "scope"})
    try:
        reply = httpx.post(
            oauth.token_url,
            data={"grant_type": "client_credentials", **form},
            timeout=_SECONDS,
            verify=trust(folder, oauth.authority),
            proxy=proxy_for(oauth.token_url),
            trust_env=False,
        )
        if reply.status_code in (httpx.codes.BAD_REQUEST, httpx.codes.UNAUTHORIZED):
            why = _Error.model_validate_json(reply.content)
            return failed("login-refused", f"{why.error} {why.error_description}"[:500])
        grant = _Grant.model_validate_json(reply.raise_for_status().content)
    except Refused as refused:
        return failed("unreachable", refused.message)
    except (httpx.HTTPError, OSError, ValidationError):
        return deferred("no-token")
    _tokens[oauth] = grant.access_token, time.monotonic() + grant.expires_in - _MARGIN_SECONDS
    return grant.access_token
