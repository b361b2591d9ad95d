"""The parts of ``office.toml`` that say how notices leave."""

from pathlib import Path
from typing import Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, model_validator
from standardwebhooks import Webhook

from holdfast.domain.base_types import Name, StrictModel
from holdfast.domain.notices import NoticeChannel, address_mistake
from holdfast.i18n import _
from holdfast.proxies import is_loopback


class MailOAuthConfig(StrictModel):
    """An application's own sign-in, which Microsoft 365 takes in place of a password."""

    token_url: str
    client_id: str = Field(min_length=1)
    client_secret: str = Field(min_length=1, repr=False)
    scope: str = "https://outlook.office365.com/.default"
    authority: Path | None = None

    @model_validator(mode="after")
    def _usable(self) -> Self:
        _require_https("token_url", self.token_url)
        return self


class MailConfig(StrictModel):
    host: str = Field(min_length=1)
    port: int = Field(default=587, ge=1, le=65535)
    #: True is STARTTLS, except on port 465, where TLS comes first as it does with "implicit".
    tls: bool | Literal["implicit"] = True
    sender: Name
    # smtplib can send a login only in ASCII.
    user: str = Field(default="", pattern=r"^[ -~]*$")
    password: str = Field(default="", pattern=r"^[ -~]*$", repr=False)
    #: A PEM file of authorities to trust in place of the system's.
    authority: Path | None = None
    oauth: MailOAuthConfig | None = None
    #: Microsoft 365 takes no more than 30.
    per_minute: int = Field(default=30, ge=1)

    @model_validator(mode="after")
    def _usable(self) -> Self:
        if self.oauth and self.password:
            raise ValueError(_("give a password or [smtp.oauth], not both"))
        if address_mistake(NoticeChannel.EMAIL, self.sender):
            raise ValueError(_("sender must be one e-mail address"))
        if (self.user or self.oauth) and not (self.tls or is_loopback(self.host)):
            raise ValueError(_("a login to another computer needs tls = true"))
        return self

    @property
    def tls_first(self) -> bool:
        return self.tls == "implicit" or (self.tls and self.port == 465)


class GatewayConfig(StrictModel):
    url: str
    token: str = Field(pattern=r"^[!-~]+$", repr=False)
    callback_secret: str = Field(min_length=24, repr=False)
    #: The office's fax number or return address, if not its name.
    sender: Name = ""
    authority: Path | None = None

    @model_validator(mode="after")
    def _usable(self) -> Self:
        _require_https("url", self.url)
        Webhook(self.callback_secret)
        return self


class NoticeSendingConfig(StrictModel):
    #: How long a provider may stay silent.
    answer_seconds: float = Field(default=60, gt=0, le=600)
    #: How long after it began an attempt is given up as unknown.
    lease_seconds: float = Field(default=300, gt=0, le=3600)
    attempts_folder: Path | None = None


def _require_https(name: str, address: str) -> None:
    url = urlsplit(address)
    local = url.scheme == "http" and is_loopback(url.hostname or "")
    if not (url.hostname and (url.scheme == "https" or local)):
        raise ValueError(_("{name} must start with https://").format(name=name))
