"""The person's own work as a whole: what has a copy elsewhere, and what may be let go."""

import hashlib
from collections.abc import Iterable, Iterator
from datetime import datetime
from enum import StrEnum
from typing import Final

from holdfast.domain.content import InspectionContent
from holdfast.domain.outbox import LIVE
from holdfast.vault.base_store import AMONG, BaseStore, ChangeTopic, among
from holdfast.vault.drafts import AMENDED, CHECKLIST_EDIT
from holdfast.vault.files import OWED
from holdfast.vault.set_aside_drafts import SET_ASIDE, SetAsideDraft

#: The purpose of the jotting that says when an old draft was last kept.
KEPT: Final = "kept"
_LIVE: Final = among(LIVE)
_OWES_A_FILE: Final = f"seq IN (SELECT seq FROM {OWED})"
#: Wherever a hash stands in a draft: among its photos, its findings' or those of its base.
_IN_DRAFTS: Final = """
    SELECT atom FROM drafts, json_tree(drafts.content) WHERE key = 'sha256'
    UNION SELECT atom FROM drafts, json_tree(drafts.basis) WHERE key = 'sha256'"""
#: An amendment that is being written is a jotting. Most others are plain text.
_IN_JOTTINGS: Final = """
    SELECT atom FROM jottings, json_tree(iif(json_valid(jottings.value), jottings.value, '{}'))
    WHERE key = 'sha256'"""
_OWN_FILES: Final = f"SELECT sha256 FROM entry_files UNION {_IN_DRAFTS} UNION {_IN_JOTTINGS}"


class BundleDirection(StrEnum):
    EXPORTED = "exported"
    IMPORTED = "imported"


def version_of(inspection: str, content: InspectionContent) -> str:
    """Names a draft as it now stands, as an id names an operation."""
    return _version(inspection, content.to_json())


def version_set_aside(version: SetAsideDraft) -> str:
    return _version(version.subject, version.to_json())


def _version(inspection: str, content_json: str) -> str:
    return hashlib.sha256(f"{inspection}\x00{content_json}".encode()).hexdigest()


class UnsentWorkStore(BaseStore):
    def undelivered(self) -> dict[str, str]:
        """The item of each undelivered operation by its id; of a draft or amendment, by version."""
        sql = f"SELECT id, item FROM outbox WHERE state IN {AMONG} OR {_OWES_A_FILE}"
        drafts = self._rows(
            """SELECT inspection, content FROM drafts
               UNION ALL SELECT subject, value FROM jottings WHERE purpose IN (?, ?)
               UNION ALL SELECT value ->> 'subject', value FROM jottings WHERE purpose = ?""",
            AMENDED,
            CHECKLIST_EDIT,
            SET_ASIDE,
        )
        return dict(self._rows(sql, _LIVE)) | {
            _version(inspection, content): inspection for inspection, content in drafts
        }

    def unexported(self) -> set[str]:
        """The items with some part that is neither delivered nor exported."""
        parts = self.undelivered()
        exported = self.copied(BundleDirection.EXPORTED, parts)
        return {item for part, item in parts.items() if part not in exported}

    def all_exported(self) -> bool:
        ever = self._value("SELECT 1 FROM jottings WHERE purpose = ?", BundleDirection.EXPORTED)
        return bool(ever) and not self.unexported()

    def copied(self, how: BundleDirection, parts: Iterable[str]) -> set[str]:
        sql = f"SELECT subject FROM jottings WHERE purpose = ? AND subject IN {AMONG}"
        return set(self._column(sql, how, among(parts)))

    def note_copies(self, how: BundleDirection, parts: Iterable[str]) -> None:
        sql = "INSERT OR IGNORE INTO jottings VALUES (?, ?, '')"
        self._write_many(None, sql, [(part, how) for part in parts])

    def note_kept(self, inspection: str, purpose: str, at: datetime) -> None:
        sql = "INSERT OR REPLACE INTO jottings VALUES (?, ?, ?)"
        self._write(ChangeTopic.OUTBOX, sql, inspection, purpose, at.isoformat())

    def count_as_attempted(self) -> None:
        """Mark live entries as attempted, since a copy of them may be sent from elsewhere."""
        sql = f"UPDATE outbox SET attempted = 1 WHERE state IN {AMONG} AND NOT attempted"
        self._write(ChangeTopic.OUTBOX, sql, _LIVE)

    def has_unattempted(self) -> bool:
        sql = f"SELECT 1 FROM outbox WHERE state IN {AMONG} AND NOT attempted"
        return bool(self._value(sql, _LIVE))

    def files_of(self, seq: int) -> list[str]:
        return self._column("SELECT sha256 FROM entry_files WHERE seq = ?", seq)

    def own_files(self) -> list[tuple[str, int, bool]]:
        """The hash and size of each file that is more than a cache, and if it is delivered."""
        sql = f"SELECT sha256, size, delivered FROM files WHERE sha256 IN ({_OWN_FILES})"
        return [(sha256, size, bool(delivered)) for sha256, size, delivered in self._rows(sql)]

    def pieces(self, sha256: str) -> Iterator[bytes]:
        sql = "SELECT data FROM file_chunks WHERE sha256 = ? ORDER BY start"
        for (data,) in self._stream(sql, sha256):
            yield data

    def jottings(self) -> list[tuple[str, str, str]]:
        sql = f"SELECT subject, purpose, value FROM jottings WHERE purpose NOT IN {AMONG}"
        return list(self._rows(sql, among(BundleDirection)))

    def forget_decided(self, before: datetime, cursor: int) -> int:
        """Remove each item whose every operation ended long ago, unless anything rests on it."""
        ended = "unixepoch(coalesce(decided_at, captured_at))"
        any_old = f"SELECT 1 FROM outbox WHERE {ended} < unixepoch(?) LIMIT 1"
        if not self._value(any_old, before.isoformat()):
            return 0
        unsettled = f"""
            SELECT item FROM outbox WHERE state IN {AMONG} OR retract OR {_OWES_A_FILE}
                OR (state = 'accepted' AND position > ?)
                OR {ended} >= unixepoch(?)
            UNION SELECT inspection FROM drafts"""
        kept = set(self._column(unsettled, _LIVE, cursor, before.isoformat()))
        depends = self._column(f"SELECT depends FROM outbox WHERE state IN {AMONG}", _LIVE)
        parents = among(" ".join(depends).split())
        kept.update(self._column(f"SELECT item FROM outbox WHERE id IN {AMONG}", parents))
        marks = f"""DELETE FROM jottings WHERE purpose IN {AMONG}
                    AND subject IN (SELECT id FROM outbox WHERE item NOT IN {AMONG})"""
        self._write(None, marks, among(BundleDirection), among(kept))
        sql = f"DELETE FROM outbox WHERE item NOT IN {AMONG}"
        return self._write(ChangeTopic.OUTBOX, sql, among(kept))

    def forget_files(self, before: datetime | None, spare: Iterable[str] = ()) -> int:
        """Remove the old files, or all, that none of the person's work or lost records names."""
        sql = f"""DELETE FROM files WHERE unixepoch(stored_at) < unixepoch(?) AND sha256 NOT IN (
            {_OWN_FILES} UNION SELECT atom FROM lost, json_tree(record) WHERE key = 'sha256'
            UNION SELECT atom FROM facts, json_tree(facts.value)
            WHERE key = 'logo' AND atom > '') AND sha256 NOT IN {AMONG}"""
        # Blanking their pages would need as much room in the log as the files take. The pages are
        # encrypted, and go when the vault's file is shortened.
        blanking = self._value("PRAGMA secure_delete")
        self._value("PRAGMA secure_delete = FAST")
        try:
            until = before.isoformat() if before else "9999-01-01"
            return self._write(ChangeTopic.FILES, sql, until, among(spare))
        finally:
            self._value(f"PRAGMA secure_delete = {blanking}")

    def census(self) -> list[tuple[str, str, str, int]]:
        """How many operations there are of each kind, state and refusal code."""
        rows = self._rows("SELECT kind, state, code, count(*) FROM outbox GROUP BY 1, 2, 3")
        return [(kind, state, code, count) for kind, state, code, count in rows]

    def is_intact(self) -> bool:
        return bool(self._value("PRAGMA quick_check(1)") == "ok")
