"""Chooses the proxy, if any, for a request that Holdfast makes."""

import os
from contextlib import suppress
from ipaddress import ip_address
from typing import Final
from urllib.request import getproxies, proxy_bypass

import httpx

from holdfast.domain.errors import OfficeUnreachable
from holdfast.i18n import _

#: The two choices besides a proxy's address.
SYSTEM: Final = "system"
NONE: Final = "none"
VARIABLE: Final = "HOLDFAST_PROXY"


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host.lower() == "localhost"


def proxy_for(url: str, choice: str = SYSTEM) -> str | None:
    """None to connect directly. Loopback is never proxied, since it may be plain HTTP."""
    target, choice = httpx.URL(url), os.environ.get(VARIABLE) or choice
    if choice.lower() == NONE or is_loopback(target.host):
        return None
    if choice.lower() != SYSTEM:
        return proxy_address(choice)
    system = getproxies()
    proxy = system.get(target.scheme) or system.get("all")
    return proxy_address(proxy) if proxy and not proxy_bypass(target.netloc.decode()) else None


def proxy_address(written: str) -> str:
    """The address made whole. A refusal does not repeat it, since it may hold a password."""
    address = written if "://" in written else f"http://{written}"
    if address.lower().startswith("socks"):
        cause = _("Holdfast cannot use a SOCKS proxy.")
    else:
        with suppress(httpx.InvalidURL):
            url = httpx.URL(address)
            if url.scheme in ("http", "https") and url.host and " " not in address:
                return address
        cause = _("The proxy's address should look like http://proxy.example:8080.")
    advice = _("Name an HTTP proxy, or none, under This laptop or with “holdfast device proxy”.")
    raise OfficeUnreachable("proxy", f"{cause} {advice}")
