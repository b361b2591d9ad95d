"""Access tokens for a mail server that takes XOAUTH2, by the client credentials grant."""

import time
from pathlib import Path
from typing import Final

import httpx
from pydantic import Field, ValidationError

from holdfast.domain.errors import Refused
from holdfast.domain.values import FrozenModel
from holdfast.proxies import proxy_for
from holdfast.server.notices.config import MailOAuthConfig
from holdfast.server.notices.provider import ProviderResult, deferred, failed, trust

_SECONDS: Final = 15
#: A token is not used in the last of its life.
_MARGIN_SECONDS: Final = 120
_tokens: dict[MailOAuthConfig, tuple[str, float]] = {}


class _Grant(FrozenModel):
    access_token: str = Field(pattern=r"^[!-~]+$")
    expires_in: int = 0


class _Error(FrozenModel):
    error: str
    error_description: str = ""


def access_token(folder: Path, oauth: MailOAuthConfig) -> str | ProviderResult:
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


def forget_token(oauth: MailOAuthConfig) -> None:
    _tokens.pop(oauth, None)
