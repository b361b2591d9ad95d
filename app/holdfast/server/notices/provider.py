"""What the channels share: the provider's word on an attempt, and whom to trust."""

import ssl
from dataclasses import dataclass
from pathlib import Path

import truststore

from holdfast.domain.base_types import clean_text
from holdfast.domain.notices import NoticeEventKind, one_line


@dataclass(frozen=True)
class NoticeSendResult:
    """How an attempt ended: ``FAILED`` only if nothing left for certain, else ``UNKNOWN``."""

    fact: NoticeEventKind
    cause: str = ""
    detail: str = ""
    reference: str = ""


def failed(cause: str, detail: str = "") -> NoticeSendResult:
    return NoticeSendResult(NoticeEventKind.FAILED, cause, one_line(clean_text(detail)))


def deferred(cause: str, detail: str = "") -> NoticeSendResult:
    """Nothing left, and the provider asks to be tried again."""
    return NoticeSendResult(NoticeEventKind.DEFERRED, cause, one_line(clean_text(detail)))


def unanswered() -> NoticeSendResult:
    return NoticeSendResult(NoticeEventKind.UNKNOWN, "no-answer")


def trust(folder: Path, authority: Path | None) -> ssl.SSLContext:
    if authority:
        return ssl.create_default_context(cafile=folder / authority)
    return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
