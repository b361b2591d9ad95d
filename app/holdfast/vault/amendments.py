"""Amendments that are being written. They are never queued, so they are not in the outbox."""

from typing import Final

from pydantic import AwareDatetime

from holdfast.domain.content import InspectionContent
from holdfast.domain.drafts import BaseSnapshot
from holdfast.domain.values import FrozenModel
from holdfast.vault.store import ChangeTopic, VaultStore

#: Each is the jotting of this purpose about its inspection.
AMENDED: Final = "amended-content"


class StoredAmendment(FrozenModel):
    basis: BaseSnapshot
    content: InspectionContent
    saved_at: AwareDatetime


class AmendmentStore(VaultStore):
    def get(self, inspection: str) -> StoredAmendment | None:
        sql = "SELECT value FROM jottings WHERE subject = ? AND purpose = ?"
        stored = self._value(sql, inspection, AMENDED)
        return StoredAmendment.model_validate_json(stored) if stored else None

    def everything(self) -> dict[str, StoredAmendment]:
        rows = self._rows("SELECT subject, value FROM jottings WHERE purpose = ?", AMENDED)
        return {subject: StoredAmendment.model_validate_json(value) for subject, value in rows}

    def put(self, kept: StoredAmendment) -> None:
        sql = "INSERT OR REPLACE INTO jottings VALUES (?, ?, ?)"
        self._write(ChangeTopic.TYPING, sql, kept.basis.inspection, AMENDED, kept.to_json())

    def remove(self, inspection: str) -> None:
        sql = "DELETE FROM jottings WHERE subject = ? AND purpose = ?"
        self._write(ChangeTopic.OUTBOX, sql, inspection, AMENDED)
