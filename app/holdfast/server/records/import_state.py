"""What an import asks, so that a second run adds only what the first did not."""

from sqlalchemy import select

from holdfast.domain.operations import OperationKind, authority_lacking
from holdfast.protocol.office import IdList
from holdfast.protocol.refusals import refusal
from holdfast.server.access.accounts import ApiCaller, current_person, require_admin
from holdfast.server.office import Office
from holdfast.server.storage.database import rows_among
from holdfast.server.storage.tables import inspections, passwords, people


def imported_among(office: Office, caller: ApiCaller, asked: IdList) -> IdList:
    with office.database.reading() as connection:
        me = current_person(connection, caller)
        if code := authority_lacking(OperationKind.IMPORT_HISTORY, me):
            raise refusal(code)
        query = select(inspections.c.id, inspections.c.team)
        rows = rows_among(connection, query, inspections.c.id, asked.ids)
    teams = {
        t
        for t in {r.team for r in rows}
        if not authority_lacking(OperationKind.IMPORT_HISTORY, me, t)
    }
    return IdList(ids=tuple(row.id for row in rows if row.team in teams))


def without_password(office: Office, caller: ApiCaller) -> IdList:
    query = select(people.c.id).where(people.c.id.not_in(select(passwords.c.person)))
    with office.database.reading() as connection:
        require_admin(connection, caller)
        return IdList(ids=tuple(connection.scalars(query)))
