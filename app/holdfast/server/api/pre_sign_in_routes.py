"""The HTTP API for a laptop that has not signed in yet. None of it takes a token."""

from typing import Final

from fastapi import Request

from holdfast.protocol.invitations import SelfSignedCertificate
from holdfast.protocol.sign_on import SignOnCode, SignOnProvider, SignOnTicket
from holdfast.server.api.dependencies import SmallBody, client_address, new_router, takes_json
from holdfast.server.api.middleware import ThisOffice, read_as

joining_router: Final = new_router()

# Most offices use neither of these modules, so starting the server does not wait for them.


@joining_router.get("/certificate")
def read_own_certificate(office: ThisOffice) -> SelfSignedCertificate:
    """The certificate that the office made for itself, to go in invitations."""
    from holdfast.server.access import self_signed_certificate

    return SelfSignedCertificate(certificate=self_signed_certificate.public_part(office.folder))


@joining_router.get("/sign-on")
def read_sign_on_provider(office: ThisOffice) -> SignOnProvider:
    """Where a browser goes for single sign-on."""
    from holdfast.server.access import sign_on

    return sign_on.describe(office)


@joining_router.post("/sign-on", openapi_extra=takes_json(SignOnCode))
def redeem_sign_on_code(request: Request, office: ThisOffice, body: SmallBody) -> SignOnTicket:
    """Turns the provider's code into a ticket, which signs its person in."""
    from holdfast.server.access import sign_on

    return sign_on.redeem(office, read_as(SignOnCode, body), client_address(request))
