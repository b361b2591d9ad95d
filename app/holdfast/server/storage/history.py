"""The office's one ordered history: its marks, its stored decisions and its audited events."""

import json
import secrets
from collections.abc import Collection
from datetime import datetime
from typing import Final, NamedTuple

from sqlalchemy import Connection, bindparam, insert, select, update

from holdfast.domain.errors import ValidationProblem
from holdfast.domain.operation_outcomes import OperationOutcome
from holdfast.domain.records import OfficeSettings
from holdfast.protocol.messages import OperationDecision, Receipt, position_of
from holdfast.protocol.refusals import REFUSALS
from holdfast.server.storage import tables
from holdfast.server.storage.database import rows_among, select_once

BACKUP_MADE: Final = "backup-made"
_LOCK_COUNTER: Final = select(tables.counter).with_for_update()
_MOVE_COUNTER, _ADD_MARK = update(tables.counter), insert(tables.marks)
_TOKEN_AT: Final = select(tables.marks.c.token).filter_by(position=bindparam("position"))


class OperationDecisionRow(NamedTuple):
    """A row of the decisions table: an operation's final outcome, and its line in the audit."""

    id: str
    author: str
    fingerprint: str
    position: int
    received_at: str
    device: str
    #: The refusal's code; empty if it was accepted.
    code: str
    kind: str = ""
    subject: str | None = None
    captured_at: str | None = None
    base: str | None = None
    made_step: bool = False
    held: bool = False
    about: str | None = None
    problems: str = ""

    def answer(
        self, accepted_as: OperationOutcome = OperationOutcome.ALREADY_ACCEPTED
    ) -> OperationDecision:
        if not self.code:
            receipt = Receipt(
                operation=self.id,
                fingerprint=self.fingerprint,
                position=self.position,
                received_at=datetime.fromisoformat(self.received_at),
            )
            return OperationDecision(
                id=self.id, fingerprint=self.fingerprint, outcome=accepted_as, receipt=receipt
            )
        problems = tuple(ValidationProblem(*each) for each in json.loads(self.problems or "[]"))
        refused = not_applied(self.id, self.fingerprint, self.code, problems, self.about)
        return refused.replace(held=self.held)

    def answer_to(self, person: str, fingerprint: str) -> OperationDecision:
        if (person, fingerprint) == (self.author, self.fingerprint):
            return self.answer()
        return not_applied(self.id, fingerprint, "key-reused")


def not_applied(
    operation: str,
    fingerprint: str,
    code: str,
    problems: tuple[ValidationProblem, ...] = (),
    about: str | None = None,
) -> OperationDecision:
    return OperationDecision(
        id=operation,
        fingerprint=fingerprint,
        outcome=str(REFUSALS[code].outcome),
        code=code,
        problems=problems,
        about=about,
    )


def find_decisions(connection: Connection, ids: Collection[str]) -> dict[str, OperationDecisionRow]:
    rows = rows_among(connection, select_once(tables.decisions), tables.decisions.c.id, ids)
    return {row.id: OperationDecisionRow(*row) for row in rows}


def read_settings(connection: Connection) -> OfficeSettings:
    return OfficeSettings.model_validate_json(
        connection.scalar(select_once(tables.office.c.settings)) or "{}"
    )


def latest_mark(connection: Connection) -> str:
    return "{}.{}".format(*connection.execute(select_once(tables.counter)).one())


def lock_history(connection: Connection) -> str:
    """Become the office's only writer until the transaction ends. Returns the latest mark."""
    return "{}.{}".format(*connection.execute(_LOCK_COUNTER).one())


def store_mark(connection: Connection, position: int) -> str:
    values = {"position": position, "token": secrets.token_hex(8)}
    connection.execute(_MOVE_COUNTER, values)
    connection.execute(_ADD_MARK, values)
    return "{position}.{token}".format(**values)


def has_mark(connection: Connection, mark: str) -> bool:
    token = connection.scalar(_TOKEN_AT, {"position": position_of(mark)})
    return bool(token == mark.partition(".")[2])


def record_event(
    connection: Connection,
    at: datetime,
    kind: str,
    person: str | None,
    subject: str | None = None,
    device: str = "",
    *,
    count: int | None = None,
    detail: str | None = None,
    captured_at: datetime | None = None,
) -> None:
    row = insert(tables.events).values(at=at.isoformat(), kind=kind, count=count, detail=detail)
    row = row.values(person=person, subject=subject, device=device)
    connection.execute(row.values(captured_at=captured_at and captured_at.isoformat()))
