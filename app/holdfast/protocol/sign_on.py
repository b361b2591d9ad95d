"""Messages for single sign-on. The laptop runs the browser; the office believes the provider."""

import base64
import hashlib
from typing import Annotated

from pydantic import Field, StringConstraints

from holdfast.domain.base_types import FrozenModel, Name


class SignOnProvider(FrozenModel):
    authorization_endpoint: str
    client_id: str
    scope: str
    #: Where on loopback the browser must come back to. 0 is any port that is free.
    redirect_port: int = Field(default=0, ge=0, le=65535)


class SignOnCode(FrozenModel):
    code: Annotated[str, StringConstraints(max_length=8000)] = Field(repr=False)
    verifier: Annotated[str, StringConstraints(pattern=r"^[\w-]{43,128}$")] = Field(repr=False)
    redirect_uri: Annotated[str, StringConstraints(pattern=r"^http://127\.0\.0\.1:[0-9]+/sign-on$")]
    #: How long the laptop waited for the browser. A sign-in from before that is not fresh.
    waited_seconds: int = Field(default=300, ge=0, le=600)


class SignOnTicket(FrozenModel):
    """Stands in for this person's password at sign-in, for two minutes."""

    name: Name
    ticket: str = Field(repr=False)
    person: str = ""
    #: They signed in at the provider for this ticket. Otherwise it gets no vault's secret.
    fresh: bool = True


def challenge_for(verifier: str) -> str:
    digest = hashlib.sha256(verifier.encode()).digest()
    return base64.urlsafe_b64encode(digest).decode().rstrip("=")


def nonce_for(verifier: str) -> str:
    """So that a stolen code is useless even where the provider does not check the challenge."""
    return challenge_for(f"nonce {verifier}")
