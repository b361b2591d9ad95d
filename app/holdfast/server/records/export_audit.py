"""Writing what API tokens read into the audit trail."""

from holdfast.protocol.office import ApiToken
from holdfast.server.office import Office
from holdfast.server.storage.history import record_event


def audit_read(office: Office, token: ApiToken, what: str, count: int) -> None:
    """Record what a token read, before the reply leaves. Being given nothing is no export."""
    if count:
        with office.database.writing() as connection:
            now = office.now()
            record_event(connection, now, "token-read", None, token.id, count=count, detail=what)
