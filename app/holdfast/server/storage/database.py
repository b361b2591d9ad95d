"""Transactions and bulk statements, on SQLite or PostgreSQL."""

import json
import threading
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Final, Literal, TypeVar

import sqlalchemy as sa
from pydantic import BaseModel
from sqlcipher3 import dbapi2 as sqlite3

from holdfast.domain.errors import Refused
from holdfast.files.disk_space import is_full
from holdfast.i18n import _
from holdfast.protocol.office_key import derive
from holdfast.server.metrics import WRITE_SECONDS

_SQLITE_UNAVAILABLE: Final = frozenset(
    {
        sqlite3.SQLITE_BUSY,
        sqlite3.SQLITE_LOCKED,
        sqlite3.SQLITE_FULL,
        sqlite3.SQLITE_IOERR,
        sqlite3.SQLITE_CANTOPEN,
        sqlite3.SQLITE_READONLY,
    }
)
#: SQLSTATE classes: connection, rollback, resources, locks, shutdown and system errors; and
#: a read-only database, as a standby is until a failover is complete.
_POSTGRES_UNAVAILABLE: Final = ("08", "40", "53", "55", "57", "58", "25006")
_POSTGRES_DISK_FULL: Final = "53100"
#: An advisory lock that every connection to PostgreSQL shares.
_OPEN_OFFICE: Final = int.from_bytes(b"holdfast")
_SQLITE_LIST: Final = sa.select(
    sa.func.json_each(sa.bindparam("listed", type_=sa.Text)).table_valued("value").c.value
)
_POSTGRES_LIST: Final = sa.any_(sa.bindparam("listed", type_=sa.ARRAY(sa.Text)))


class StorageBusy(Exception):
    """The database or file store is locked, full or out of reach: no fault of the request."""


class StorageFull(StorageBusy):
    """The database or file store has no room."""


def database_url(folder: Path, setting: str) -> sa.URL:
    if "://" not in setting:
        return sa.URL.create("sqlite", database=str((folder / setting).resolve()))
    if setting.startswith(("postgres://", "postgresql://", "postgresql+psycopg://")):
        try:
            return sa.make_url(setting).set(drivername="postgresql+psycopg")
        except (sa.exc.ArgumentError, ValueError):
            pass
    message = _("The database must be a file name or a URL like postgresql://user@host/name.")
    raise Refused("bad-config", message)


class Database:
    def __init__(self, url: sa.URL, lock_seconds: float, key: bytes | None = None) -> None:
        """``key`` encrypts a SQLite file, its log and the copies that it makes."""
        self._sqlite = url.get_backend_name() == "sqlite"
        #: Where its files are, if they are on this machine.
        self.folder = Path(str(url.database)).parent if self._sqlite else None
        self._lock_seconds = lock_seconds
        # Writers queue here, where it is fair and holds no connection, not in SQLite's sleep loop.
        self._turn = threading.Lock()
        if self._sqlite:
            self.engine = _sqlite_engine(url, lock_seconds, key)
        else:
            self.engine = _postgres_engine(url, lock_seconds)

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        """One snapshot, however many queries read it."""
        with self._connection() as connection:
            if self._sqlite:
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        """Commits durably at the end of the block, and rolls back if it raises."""
        if not self._turn.acquire(timeout=self._lock_seconds):
            raise StorageBusy
        try:
            with WRITE_SECONDS.time(), self._connection() as connection:
                if self._sqlite:
                    connection.exec_driver_sql("BEGIN IMMEDIATE")
                yield connection
                connection.commit()
        finally:
            self._turn.release()

    @contextmanager
    def alone(self) -> Iterator[sa.Connection]:
        """A write transaction, refused if a server has the database open."""
        self.engine.dispose()
        try:
            with self._connection() as connection:
                if not (_sqlite_alone if self._sqlite else _postgres_alone)(connection):
                    message = _("The office is being served. Stop every server of it first.")
                    raise Refused("office-in-use", message)
                yield connection
                connection.commit()
        finally:
            self.engine.dispose()

    @contextmanager
    def _connection(self) -> Iterator[sa.Connection]:
        try:
            with self.engine.connect() as connection:
                yield connection
        except sa.exc.TimeoutError as error:
            raise StorageBusy from error
        except sa.exc.DBAPIError as error:
            if error.connection_invalidated or _unavailable(error):
                raise (StorageFull if self._is_out_of_room(error) else StorageBusy) from error
            raise

    def _is_out_of_room(self, error: sa.exc.DBAPIError) -> bool:
        if self.folder is None:
            return getattr(error.orig, "sqlstate", None) == _POSTGRES_DISK_FULL
        code = getattr(error.orig, "sqlite_errorcode", 0) & 0xFF
        unexplained = code in (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN)
        return code == sqlite3.SQLITE_FULL or (unexplained and is_full(self.folder))


def _sqlite_alone(connection: sa.Connection) -> bool:
    # With a write-ahead log, even an idle connection holds a lock that stands in the way of this.
    try:
        for statement in ("PRAGMA busy_timeout=0", "PRAGMA locking_mode=EXCLUSIVE"):
            connection.exec_driver_sql(statement)
        connection.exec_driver_sql("BEGIN EXCLUSIVE")
    except sa.exc.OperationalError:
        return False
    return True


def _postgres_alone(connection: sa.Connection) -> bool:
    try:
        connection.exec_driver_sql("SET LOCAL lock_timeout = 1000")
        connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_OPEN_OFFICE})")
    except sa.exc.OperationalError:
        return False
    return True


def _unavailable(error: sa.exc.DBAPIError) -> bool:
    if isinstance(error.orig, sqlite3.Error):
        return getattr(error.orig, "sqlite_errorcode", 0) & 0xFF in _SQLITE_UNAVAILABLE
    state = getattr(error.orig, "sqlstate", None)
    if state is None:
        return isinstance(error, sa.exc.OperationalError)
    return bool(state.startswith(_POSTGRES_UNAVAILABLE))


def _sqlite_engine(url: sa.URL, lock_seconds: float, key: bytes | None) -> sa.Engine:
    # SQLite gives its side files the mode of this one, and reports a place that it cannot use.
    with suppress(OSError):
        Path(str(url.database)).touch(mode=0o600, exist_ok=False)
    engine = sa.create_engine(
        url,
        # Python's own SQLite may be old enough to damage a write-ahead log as it resets one.
        module=sqlite3,
        hide_parameters=True,
        max_overflow=-1,
        # The most recently used connection has the warmest page cache.
        pool_use_lifo=True,
        connect_args={"isolation_level": None, "timeout": lock_seconds},
    )

    # The size takes effect in a new file. Inspections fill a page of the usual size one at a time.
    first = f"key=\"x'{derive(key, 'database').hex()}'\"" if key else "page_size=16384"

    @sa.event.listens_for(engine, "connect", insert=True)
    def configure(connection: sqlite3.Connection, _record: object) -> None:
        for pragma in (
            first,
            "journal_mode=WAL",
            "synchronous=FULL",
            "fullfsync=ON",
            "temp_store=MEMORY",
            "cache_size=-32000",
        ):
            connection.execute(f"PRAGMA {pragma}")

    return engine


def _postgres_engine(url: sa.URL, lock_seconds: float) -> sa.Engine:
    engine = sa.create_engine(
        url,
        hide_parameters=True,
        isolation_level="READ COMMITTED",
        pool_pre_ping=True,
        pool_size=10,
        pool_timeout=lock_seconds,
        connect_args={
            "connect_timeout": 10,
            "client_encoding": "utf8",
            "fallback_application_name": "holdfast",
            "keepalives_idle": 30,
            "tcp_user_timeout": 60_000,
        },
    )

    @sa.event.listens_for(engine, "connect")
    def configure(connection: Any, _record: object) -> None:
        connection.execute(f"SET lock_timeout = {max(1, round(lock_seconds * 1000))}")
        # A server that freezes or drops off the network must not keep the history locked.
        connection.execute("SET idle_in_transaction_session_timeout = '60s'")
        # A receipt promises that the work is on disk.
        if connection.execute("SHOW synchronous_commit").fetchone()[0] == "off":
            connection.execute("SET synchronous_commit = on")
        connection.execute(f"SELECT pg_advisory_lock_shared({_OPEN_OFFICE})")
        connection.commit()

    return engine


def rows_among(
    connection: sa.Connection,
    query: sa.Select[*tuple[Any, ...]],
    column: sa.ColumnElement[Any],
    values: Collection[str],
) -> list[Any]:
    """The query's rows whose column holds one of the values, however many those are."""
    if not values:
        return []
    sqlite = connection.dialect.name == "sqlite"
    listed = json.dumps(list(values)) if sqlite else list(values)
    return list(connection.execute(_among(query, column, sqlite), {"listed": listed}).all())


# Building a query costs more than running it, so those that every sync runs are kept.
@lru_cache(maxsize=256)
def _among(query: sa.Select[Any], column: sa.ColumnElement[Any], sqlite: bool) -> sa.Select[Any]:
    return query.where(column.in_(_SQLITE_LIST) if sqlite else column == _POSTGRES_LIST)


@cache
def select_once(*columns: sa.ColumnElement[Any] | sa.Table) -> sa.Select[*tuple[Any, ...]]:
    """``select`` of tables or their columns, built only the first time."""
    return sa.select(*columns)


_Record = TypeVar("_Record", bound=BaseModel)


def records_among(
    connection: sa.Connection, model: type[_Record], column: sa.Column[Any], values: Collection[str]
) -> list[_Record]:
    """The parsed ``record`` of each row whose column holds one of the values."""
    rows = rows_among(connection, select_once(column.table.c.record), column, values)
    return [model.model_validate_json(record) for (record,) in rows]


def write_rows(
    connection: sa.Connection,
    table: sa.Table,
    rows: Sequence[tuple[Any, ...]],
    existing: Literal["fail", "replace", "keep"] = "fail",
) -> None:
    """Write whole rows, given in the table's column order, without per-row work in SQLAlchemy."""
    if not rows:
        return
    slot = "?" if connection.dialect.name == "sqlite" else "%s"
    names = table.columns.keys()
    statement = (
        f"INSERT INTO {table.name} ({', '.join(names)}) VALUES ({', '.join([slot] * len(names))})"
    )
    if existing == "keep":
        statement += " ON CONFLICT DO NOTHING"
    elif existing == "replace":
        keys = table.primary_key.columns.keys()
        changes = ", ".join(f"{name} = excluded.{name}" for name in names if name not in keys)
        statement += f" ON CONFLICT ({', '.join(keys)}) DO UPDATE SET {changes}"
    connection.exec_driver_sql(statement, list(rows))
