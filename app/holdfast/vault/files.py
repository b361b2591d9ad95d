"""Photos and other files, kept inside the vault in pieces so that none need be whole in memory."""

import hashlib
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Final

from holdfast.domain.limits import CHUNK_BYTES
from holdfast.vault.base_store import AMONG, BaseStore, ChangeTopic, among

#: Each file that the office still needs, with the entries that name it.
OWED: Final = """files CROSS JOIN entry_files USING (sha256) CROSS JOIN outbox USING (seq)
    WHERE delivered = 0 AND (state = 'accepted' OR held)"""


@dataclass(frozen=True, slots=True)
class PendingUpload:
    """A file that the office needs for work that it accepted or holds."""

    sha256: str
    size: int
    uploaded: int
    item: str


class VaultFileStore(BaseStore):
    def put(self, data: bytes, at: datetime, *, delivered: bool = False) -> str:
        sha256 = hashlib.sha256(data).hexdigest()
        if self.begin(sha256, len(data), delivered, at):
            for start in range(0, len(data), CHUNK_BYTES):
                self.add_piece(sha256, start, data[start : start + CHUNK_BYTES])
        return sha256

    def begin(self, sha256: str, size: int, delivered: bool, at: datetime) -> bool:
        """False if the vault has it already."""
        sql = "INSERT OR IGNORE INTO files VALUES (?, ?, 0, ?, ?)"
        return bool(self._write(ChangeTopic.FILES, sql, sha256, size, delivered, at.isoformat()))

    def add_piece(self, sha256: str, start: int, data: bytes) -> None:
        self._write(None, "INSERT INTO file_chunks VALUES (?, ?, ?)", sha256, start, data)

    def read(self, sha256: str) -> bytes | None:
        if not self.present([sha256]):
            return None
        sql = "SELECT data FROM file_chunks WHERE sha256 = ? ORDER BY start"
        return b"".join(self._column(sql, sha256))

    def piece(self, sha256: str, offset: int, length: int) -> bytes:
        """At most ``length`` bytes from ``offset``; fewer where a stored piece ends."""
        within = offset % CHUNK_BYTES
        sql = "SELECT data FROM file_chunks WHERE sha256 = ? AND start = ?"
        data: bytes = self._value(sql, sha256, offset - within) or b""
        return data[within : within + length]

    def present(self, hashes: Iterable[str]) -> dict[str, bool]:
        """Those of the files that are on this laptop, and whether the office has each."""
        sql = f"SELECT sha256, delivered FROM files WHERE sha256 IN {AMONG}"
        return {sha256: bool(delivered) for sha256, delivered in self._rows(sql, among(hashes))}

    def owed(self) -> list[PendingUpload]:
        """Imminent hazards first, then in order of capture; once for each item that needs it."""
        rows = self._rows(
            f"""SELECT sha256, files.size, uploaded, item FROM {OWED}
               GROUP BY sha256, item ORDER BY max(urgent) DESC, min(seq), sha256"""
        )
        return [PendingUpload(*row) for row in rows]

    def once_added(self, hashes: Collection[str], me: str) -> Sequence[tuple[str, str]]:
        """Those of the files that this person put into an inspection that names them, and which.

        A file that was only downloaded is left out, or naming its hash would be enough to get it.
        A folder that was put back may lack the operation, so the record's own word counts too.
        """
        if not hashes:
            return []
        return self._rows(
            f"""SELECT sha256, item
                FROM files CROSS JOIN entry_files USING (sha256) CROSS JOIN outbox USING (seq)
                CROSS JOIN inspections ON inspections.id = item
                WHERE sha256 IN {AMONG} AND instr(inspections.record, sha256)
                UNION SELECT sha256, inspections.id FROM files CROSS JOIN inspections
                WHERE sha256 IN {AMONG} AND phase != 'closed' AND instr(record, sha256) AND EXISTS (
                    SELECT 1 FROM json_each('["$.steps", "$.conflicts"]') AS part,
                        json_each(record, part.value) AS version
                    WHERE version.value ->> 'author' = ? AND instr(version.value, sha256)
                ) ORDER BY 1, 2""",
            among(hashes),
            among(hashes),
            me,
        )

    def progress(self, items: Iterable[str]) -> dict[str, tuple[int, int]]:
        """For each of these items that has files: the bytes that the office has, and in all."""
        rows = self._rows(
            f"""SELECT item, sum(iif(delivered, size, uploaded)), sum(size) FROM (
                    SELECT DISTINCT item, sha256, files.size, uploaded, delivered
                    FROM outbox JOIN entry_files USING (seq) JOIN files USING (sha256)
                    WHERE item IN {AMONG} AND state NOT IN ('cancelled', 'abandoned')
                ) GROUP BY item""",
            among(items),
        )
        return {item: (done, total) for item, done, total in rows}

    def set_uploaded(self, sha256: str, offset: int, *, delivered: bool) -> None:
        sql = "UPDATE files SET uploaded = ?, delivered = ? WHERE sha256 = ?"
        self._write(
            ChangeTopic.OUTBOX if delivered else ChangeTopic.FILES, sql, offset, delivered, sha256
        )

    def set_missing(self, hashes: Iterable[str]) -> None:
        """The office says that it lacks these, whatever it said before."""
        sql = "UPDATE files SET delivered = 0, uploaded = 0 WHERE sha256 = ? AND delivered"
        self._write_many(ChangeTopic.OUTBOX, sql, [(sha256,) for sha256 in hashes])
