"""The cache as a whole: dropping what may no longer be seen, and fetching it afresh."""

from collections.abc import Collection, Sequence
from typing import Any, Final

from sqlalchemy import PoolProxiedConnection

from holdfast.domain.record_types import RECORD_TYPES, RecordT, RecordType
from holdfast.domain.records import Inspection
from holdfast.domain.sites import Site
from holdfast.vault.base_store import AMONG, BaseStore, ChangeTopic, among
from holdfast.vault.inspections import InspectionCacheRow
from holdfast.vault.metadata import VaultMetadata
from holdfast.vault.office_directory_cache import DirectoryCache
from holdfast.vault.record_store import CachedRecordStore
from holdfast.vault.schema import metadata
from holdfast.vault.sites import SiteCacheRow

#: These stay in use during a refetch, and what the office has lost of them is kept for export.
_KEPT_IF_LOST: Final = [each for each in RECORD_TYPES if "stale" in metadata.tables[each.name].c]


class RecordCache(BaseStore):
    def __init__(
        self,
        connection: PoolProxiedConnection,
        touched: set[ChangeTopic],
        *stores: CachedRecordStore[Any],
    ) -> None:
        super().__init__(connection, touched)
        self._stores = {store.record_type: store for store in stores}

    def of(self, record_type: RecordType[RecordT]) -> CachedRecordStore[RecordT]:
        return self._stores[record_type]

    def drop(self, ids: Sequence[str]) -> None:
        for each in RECORD_TYPES:
            if ids and each.by_team:
                self.of(each).drop(ids)

    def keep_only(self, teams: Sequence[str], types: Collection[RecordType[Any]]) -> None:
        for each in RECORD_TYPES:
            if each not in types:
                self.of(each).delete("TRUE")
            elif each.by_team:
                self.of(each).delete(f"team NOT IN {AMONG}", among(teams))
        VaultMetadata(self._connection, self._touched).keep_only(teams)

    def begin_refetch(self) -> None:
        """After a restore, nothing cached is known to be at the office until it comes again."""
        for each in RECORD_TYPES:
            if each in _KEPT_IF_LOST:
                self._write(None, f"UPDATE {each.name} SET stale = 1")
            else:
                self.of(each).delete("TRUE")
        self._write(ChangeTopic.OFFICE, "UPDATE checklists SET retired = 1")

    def finish_refetch(self) -> None:
        for each in _KEPT_IF_LOST:
            keep = f"INSERT OR IGNORE INTO lost SELECT id, ?, record FROM {each.name} WHERE stale"
            self._write(None, keep, each.name)
            self.of(each).delete("stale")
        DirectoryCache(self._connection, self._touched).forget_people_unchanged_by_restore()

    def note_arrivals(
        self, sites: Sequence[SiteCacheRow], inspections: Sequence[InspectionCacheRow]
    ) -> None:
        """Before arrivals replace the cache: keep what they lack, and let go of what is back."""
        self._write(
            None,
            f"""INSERT OR IGNORE INTO lost SELECT id, 'inspections', record
                FROM inspections WHERE id IN {AMONG} AND stale""",
            among(each.id for each in inspections),
        )
        if not self._value("SELECT 1 FROM lost"):
            return
        back = [site.id for site in sites]
        for arrived in inspections:
            kept = self.lost_inspection(arrived.id)
            if kept and _parts(kept) <= _parts(arrived.read()):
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
    parts = (inspection.steps, inspection.evidence, inspection.reports, inspection.closures)
    return {each.id for part in parts for each in part}
