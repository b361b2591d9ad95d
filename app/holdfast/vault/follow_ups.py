"""Follow-up dates that have come."""

from collections.abc import Iterable
from datetime import date

from holdfast.vault.store import AMONG, VaultStore, among


class FollowUpQueries(VaultStore):
    def delivered(self, inspector: str, today: date) -> dict[str, date]:
        """This person's inspections that no visit follows up, nor is assigned to."""
        rows = self._rows(
            """SELECT id, follow_up FROM inspections AS i INDEXED BY inspections_in_hand
               WHERE phase != 'closed' AND phase IN ('submitted', 'approved')
                 AND inspector = ? AND follow_up <= ? AND NOT EXISTS (
                    SELECT 1 FROM inspections INDEXED BY inspections_following
                    WHERE follows = i.id AND phase != 'cancelled' AND (
                        phase = 'open' OR verdict != 'not-inspected' OR follow_up IS NOT NULL))""",
            inspector,
            today.isoformat(),
        )
        return {inspection: date.fromisoformat(day) for inspection, day in rows}

    def queued(self, seqs: Iterable[int], today: date) -> dict[int, date]:
        """Those of these submissions in the outbox whose follow-up date has come."""
        day = "json_extract(CAST(body AS TEXT), '$.payload.content.follow_up')"
        sql = f"SELECT seq, {day} AS day FROM operations WHERE seq IN {AMONG} AND day <= ?"
        rows = self._rows(sql, among(seqs), today.isoformat())
        return {seq: date.fromisoformat(day) for seq, day in rows}
