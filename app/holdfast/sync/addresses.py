"""An office's address, and the certificate that may be pinned to it."""

import base64
import ssl
from contextlib import suppress
from typing import Final

import httpx

from holdfast.domain.errors import Refused
from holdfast.i18n import _
from holdfast.proxies import is_loopback

#: After an address, this brings in the one certificate that is trusted there.
_PIN: Final = "#certificate="


def office_address(typed: str) -> str:
    """An address as typed, made whole. Plain HTTP is for this computer only."""
    certificate, typed = pin(typed.strip()), unpinned(typed.strip()).rstrip("/")
    try:
        url = httpx.URL(typed if "://" in typed else f"https://{typed}")
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host or " " in typed:
        message = _("“{address}” is not an address. It should look like https://office.example.")
        raise Refused("bad-address", message.format(address=typed))
    if "://" not in typed and is_loopback(url.host):
        url = url.copy_with(scheme="http")
    if url.scheme == "http" and not is_loopback(url.host):
        message = _("Plain http would show your password to the network. Use an https address.")
        raise Refused("insecure-address", message)
    return pinned(str(url), certificate)


def pinned(address: str, certificate: str) -> str:
    return address + _PIN + certificate if certificate else address


def unpinned(address: str) -> str:
    return address.partition("#")[0]


def pin(address: str) -> str:
    return address.partition(_PIN)[2]


def trust_for(address: str) -> ssl.SSLContext:
    if address.startswith("https:") and not pin(address):
        import truststore

        return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    # No authorities: plain HTTP needs none, and a pinned certificate stands alone under any name.
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    # An unreadable pin leaves nothing trusted.
    with suppress(ValueError, TypeError, ssl.SSLError):
        context.load_verify_locations(cadata=base64.urlsafe_b64decode(pin(address)))
    return context
