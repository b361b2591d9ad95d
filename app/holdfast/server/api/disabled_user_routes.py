"""The routes about someone who is, or is about to be, disabled."""

from typing import Annotated, Final

from fastapi import Path

from holdfast.domain.values import Id
from holdfast.protocol.disabled_users import AccountStatus, OutstandingWork, VaultReport
from holdfast.server.access import disabled_users
from holdfast.server.api.dependencies import SmallBody, new_router, takes_json
from holdfast.server.api.middleware import SignedInCaller, ThisOffice, read_as

LEAVING_BODY_MODELS: Final = (VaultReport,)

leaving_router: Final = new_router()


@leaving_router.post("/vault-report", openapi_extra=takes_json(VaultReport))
def take_vault_report(office: ThisOffice, body: SmallBody) -> AccountStatus:
    """An open vault reports its exports, and learns whether its owner is disabled."""
    return disabled_users.take_report(office, read_as(VaultReport, body))


@leaving_router.get("/people/{person}/loose-ends")
def read_loose_ends(
    office: ThisOffice, caller: SignedInCaller, person: Annotated[Id, Path()]
) -> OutstandingWork:
    """A person's open visits and devices, for an admin."""
    return disabled_users.loose_ends(office, caller, person)
