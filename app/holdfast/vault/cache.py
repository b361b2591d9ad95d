"""The cache as a whole: dropping what may no longer be seen, and fetching it afresh."""

from collections.abc import Sequence
from typing import Final

from holdfast.domain.records import Inspection
from holdfast.domain.sites import Site
from holdfast.vault.directory import DirectoryCache
from holdfast.vault.inspections import InspectionCache
from holdfast.vault.last_visits import LastVisits
from holdfast.vault.store import AMONG, ChangeTopic, VaultStore, among

_TABLES: Final = {"sites": ChangeTopic.SITES, "inspections": ChangeTopic.INSPECTIONS}


class RecordCache(VaultStore):
    def drop(self, ids: Sequence[str]) -> None:
        if not ids:
            return
        for table in _TABLES:
            self._delete(table, f"id IN {AMONG}", among(ids))
        gone = [(each,) for each in ids]
        self._write_many(ChangeTopic.NOTICES, "DELETE FROM notices WHERE inspection = ?", gone)

    def keep_only(self, *, site_teams: Sequence[str], inspection_teams: Sequence[str]) -> None:
        for table, teams in (("sites", site_teams), ("inspections", inspection_teams)):
            self._delete(table, f"team NOT IN {AMONG}", among(teams))
        sql = f"DELETE FROM notices WHERE team NOT IN {AMONG}"
        self._write(ChangeTopic.NOTICES, sql, among(inspection_teams))

    def begin_refetch(self) -> None:
        """After a restore, nothing cached is known to be at the office until it comes again."""
        for table in _TABLES:
            self._write(None, f"UPDATE {table} SET stale = 1")
        self._write(ChangeTopic.OFFICE, "UPDATE checklists SET retired = 1")
        self._write(ChangeTopic.NOTICES, "DELETE FROM notices")
        self._write(ChangeTopic.OFFICE, "DELETE FROM people")
        self._write(ChangeTopic.OFFICE, "DELETE FROM teams")

    def finish_refetch(self) -> None:
        for table in _TABLES:
            keep = f"INSERT OR IGNORE INTO lost SELECT id, ?, record FROM {table} WHERE stale"
            self._write(None, keep, table)
            self._delete(table, "stale")
        DirectoryCache(self._connection, self._touched).forget_people_unchanged_by_restore()

    def _delete(self, table: str, condition: str, *parameters: object) -> None:
        if table == "inspections":
            sql = f"SELECT follows FROM inspections WHERE follows IS NOT NULL AND {condition}"
            followed = self._column(sql, *parameters)
        gone = self._write(_TABLES[table], f"DELETE FROM {table} WHERE {condition}", *parameters)
        if gone and table == "inspections":
            InspectionCache(self._connection, self._touched).derive(followed)
            LastVisits(self._connection, self._touched).derive_all()

    def note_arrivals(self, sites: Sequence[Site], inspections: Sequence[Inspection]) -> None:
        """Before arrivals replace the cache: keep what they lack, and let go of what is back."""
        self._write_many(
            None,
            """INSERT OR IGNORE INTO lost SELECT id, 'inspections', record
               FROM inspections WHERE id = ? AND stale""",
            [(each.id,) for each in inspections],
        )
        if not self._value("SELECT 1 FROM lost"):
            return
        back = [site.id for site in sites]
        for arrived in inspections:
            if (kept := self.lost_inspection(arrived.id)) and _parts(kept) <= _parts(arrived):
                back.append(arrived.id)
        self._write_many(ChangeTopic.OFFICE, "DELETE FROM lost WHERE id = ?", [(i,) for i in back])

    def lost_inspection(self, inspection_id: str) -> Inspection | None:
        sql = "SELECT record FROM lost WHERE id = ? AND kind = 'inspections'"
        record = self._value(sql, inspection_id)
        return Inspection.model_validate_json(record) if record else None

    def lost(self) -> tuple[list[Site], list[Inspection]]:
        sql = "SELECT record FROM lost WHERE kind = ?"
        return (
            [Site.model_validate_json(each) for each in self._column(sql, "sites")],
            [Inspection.model_validate_json(each) for each in self._column(sql, "inspections")],
        )

    def count_lost(self) -> int:
        return int(self._value("SELECT count(*) FROM lost"))


def _parts(inspection: Inspection) -> set[str]:
    steps, evidence, reports = inspection.steps, inspection.evidence, inspection.reports
    return {s.id for s in steps} | {e.id for e in evidence} | {r.id for r in reports}
