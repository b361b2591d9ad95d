"""Amendments that are being written. They are never queued, so they are not in the outbox."""

from typing import Final

from pydantic import AwareDatetime

from holdfast.domain.content import Content
from holdfast.domain.drafts import Basis
from holdfast.domain.values import Record
from holdfast.vault.store import Store, Topic

#: Each is the jotting of this purpose about its inspection.
AMENDED: Final = "amended-content"


class KeptAmendment(Record):
    basis: Basis
    content: Content
    saved_at: AwareDatetime


class Amendments(Store):
    def get(self, inspection: str) -> KeptAmendment | None:
        sql = "SELECT value FROM jottings WHERE subject = ? AND purpose = ?"
        stored = self._value(sql, inspection, AMENDED)
        return KeptAmendment.model_validate_json(stored) if stored else None

    def everything(self) -> dict[str, KeptAmendment]:
        rows = self._rows("SELECT subject, value FROM jottings WHERE purpose = ?", AMENDED)
        return {subject: KeptAmendment.model_validate_json(value) for subject, value in rows}

    def put(self, kept: KeptAmendment) -> None:
        sql = "INSERT OR REPLACE INTO jottings VALUES (?, ?, ?)"
        self._write(Topic.TYPING, sql, kept.basis.inspection, AMENDED, kept.to_json())

    def remove(self, inspection: str) -> None:
        sql = "DELETE FROM jottings WHERE subject = ? AND purpose = ?"
        self._write(Topic.OUTBOX, sql, inspection, AMENDED)
