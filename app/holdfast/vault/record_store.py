"""What the caches of all types of synced record share."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Generic

from holdfast.domain.record_types import RecordT, RecordType
from holdfast.vault.base_store import AMONG, BaseStore, ChangeTopic, among
from holdfast.vault.schema import metadata


class CachedRecordStore(BaseStore, Generic[RecordT]):
    """The cache of one type, in the table of its name."""

    record_type: RecordType[RecordT]
    topic: ChangeTopic

    def put(self, records: Sequence[RecordT]) -> None:
        """Fills each column but ``record`` from the attribute of the same name."""
        table = self.record_type.name
        names = [each.name for each in metadata.tables[table].c if each.name != "record"]
        rows = [(each.to_json(), *(getattr(each, name) for name in names)) for each in records]
        columns, slots = ", ".join(("record", *names)), "?" + ", ?" * len(names)
        sql = f"""INSERT INTO {table} ({columns}) VALUES ({slots}) ON CONFLICT (id)
                  DO UPDATE SET ({columns}) = (excluded.{columns.replace(" ", " excluded.")})"""
        self._write_many(self.topic, sql, rows)

    def get(self, record_id: str) -> RecordT | None:
        return next(iter(self._where("id = ?", record_id)), None)

    def by_ids(self, ids: Iterable[str]) -> dict[str, RecordT]:
        return {each.id: each for each in self._where(f"id IN {AMONG}", among(ids))}

    def all(self) -> Iterator[RecordT]:
        sql = f"SELECT record FROM {self.record_type.name} ORDER BY rowid"
        for (record,) in self._stream(sql):
            yield self.record_type.model.model_validate_json(record)

    def drop(self, ids: Sequence[str]) -> None:
        self.delete(f"id IN {AMONG}", among(ids))

    def delete(self, condition: str, *parameters: object) -> int:
        sql = f"DELETE FROM {self.record_type.name} WHERE {condition}"
        return self._write(self.topic, sql, *parameters)

    def _where(self, condition: str, *parameters: object) -> list[RecordT]:
        sql = f"SELECT record FROM {self.record_type.name} WHERE {condition}"
        return list(map(self.record_type.model.model_validate_json, self._column(sql, *parameters)))
