"""What every group of queries in a unit of work shares."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from enum import StrEnum
from itertools import chain
from typing import Any

from sqlalchemy import PoolProxiedConnection

#: The key, in a connection's ``info``, of the cursors that its transaction must close.
STREAMS = "streams"
#: Stands for a list of any length as one parameter: ``WHERE id IN {AMONG}`` with ``among(ids)``.
AMONG = "(SELECT value FROM json_each(?))"


def among(values: Iterable[str | int]) -> str:
    return json.dumps(list(values))


class ChangeTopic(StrEnum):
    """What a write touched, so that only the screens showing it load again."""

    #: A draft or operation came, went or moved.
    OUTBOX = "outbox"
    #: The content of a draft that already existed.
    TYPING = "typing"
    FILES = "files"
    SITES = "sites"
    INSPECTIONS = "inspections"
    NOTICES = "notices"
    ORDERS = "orders"
    #: People, teams, checklists, settings, and the person's own account.
    OFFICE = "office"


class BaseStore:
    """Queries go straight to the driver, since SQLAlchemy's share would cost more than most."""

    def __init__(self, connection: PoolProxiedConnection, touched: set[ChangeTopic]) -> None:
        self._connection = connection
        self._touched = touched

    def _rows(self, sql: str, *parameters: object) -> Sequence[Any]:
        with closing(self._connection.cursor()) as cursor:
            cursor.execute(sql, parameters)
            return cursor.fetchall()

    def _stream(self, sql: str, *parameters: object) -> Iterator[Any]:
        """Rows, read only as they are asked for, until the transaction ends."""
        cursor = self._connection.cursor()
        self._connection.info.setdefault(STREAMS, []).append(cursor)
        cursor.execute(sql, parameters)
        return iter(cursor.fetchone, None)

    def _column(self, sql: str, *parameters: object) -> list[Any]:
        return [row[0] for row in self._rows(sql, *parameters)]

    def _value(self, sql: str, *parameters: object) -> Any:
        with closing(self._connection.cursor()) as cursor:
            cursor.execute(sql, parameters)
            return row[0] if (row := cursor.fetchone()) else None

    def _write(self, topic: ChangeTopic | None, sql: str, *parameters: object) -> int:
        return self._write_many(topic, sql, [parameters])

    def _insert(self, topic: ChangeTopic, sql: str, rows: list[tuple[Any, ...]], most: int) -> None:
        """Insert so many rows to a statement, in which ``{rows}`` stands for their values.

        Other threads have the interpreter while a long statement runs. The driver keeps each
        statement that it has seen, so there are only two lengths.
        """
        slots, odd = f"({', '.join('?' * len(rows[0]))})", len(rows) % most
        self._write_many(topic, sql.format(rows=slots), rows[:odd])
        starts = range(odd, len(rows), most)
        values = [tuple(chain.from_iterable(rows[start : start + most])) for start in starts]
        self._write_many(topic, sql.format(rows=", ".join([slots] * most)), values)

    def _write_many(self, topic: ChangeTopic | None, sql: str, rows: list[tuple[Any, ...]]) -> int:
        if not rows:
            return 0
        with closing(self._connection.cursor()) as cursor:
            cursor.executemany(sql, rows)
            changed = cursor.rowcount
        if changed and topic:
            self._touched.add(topic)
        return changed
