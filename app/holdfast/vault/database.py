"""The encrypted database file, shared safely between threads and processes."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Final

import sqlcipher3
from sqlalchemy import URL, Connection, Engine, PoolProxiedConnection, create_engine, event
from sqlalchemy.exc import DBAPIError

from holdfast.domain.errors import Refused
from holdfast.domain.job_progress import (
    JobCancelled,
    current_reporter,
    show_progress,
    stop_if_cancelled,
)
from holdfast.files.disk_space import is_full
from holdfast.i18n import _
from holdfast.vault import safe_file_writes
from holdfast.vault.base_store import STREAMS

BUSY_SECONDS: Final = 30
_PRAGMAS: Final = (
    "synchronous = FULL",
    "fullfsync = ON",
    "temp_store = MEMORY",
    "foreign_keys = ON",
    # A page that leaves the cache must be decrypted again, but each connection fills its own.
    "cache_size = -8000",
    # Otherwise the log stays as large as the biggest photo ever saved.
    "journal_size_limit = 8388608",
)
# SQLite's primary result codes.
_BUSY, _READONLY, _IOERR, _CORRUPT, _FULL, _CANTOPEN, _NOTADB = 5, 8, 10, 11, 13, 14, 26
#: A full disk shows as this when the write-ahead log's index has to grow.
_IOERR_SHMSIZE: Final = 4874
_INTERRUPT: Final = 9
_INSTRUCTIONS_BETWEEN_CHECKS: Final = 500
_MOST_PAGES_A_STEP: Final = 4096

# With no adapter, the driver takes seven times as long to decide that it can bind these.
sqlcipher3.register_adapter(type(None), lambda nothing: nothing)
sqlcipher3.register_adapter(bool, int)


def open_engine(path: Path, key: bytes, *, alone: bool = False) -> Engine:
    """Open the file, making it if there is none.

    A transaction takes the write lock as it begins, so it never fails half way for want of it.
    One on a connection with ``execution_options(reading=True)`` takes none and never waits.

    ``alone`` keeps the log's index in memory, so that reading needs no room on the disk. It keeps
    other processes out until the engine is closed. Windows does not offer it.
    """
    if len(key) != 32:
        # SQLCipher would quietly take any other length as a passphrase.
        raise ValueError("A vault's key is 32 bytes.")
    engine = create_engine(
        URL.create("sqlite", database=str(path)),
        module=sqlcipher3,
        hide_parameters=True,
        # For saving and for syncing. A long job's is closed afterwards, which frees its cache.
        pool_size=2,
        max_overflow=-1,
        pool_use_lifo=True,
        connect_args={"isolation_level": None, "check_same_thread": False, "timeout": BUSY_SECONDS},
    )
    if alone:

        @event.listens_for(engine, "do_connect")
        def exclusively(_dialect: Any, _record: Any, names: list[str], options: Any) -> None:
            names[0], options["uri"] = f"{path.absolute().as_uri()}?vfs=unix-excl", True

    event.listen(engine, "connect", lambda driver, _record: _unlock(driver, key), insert=True)
    event.listen(engine, "begin", _begin)
    try:
        with storage_errors(path.parent):
            safe_file_writes.make_private_folder(path.parent)
            safe_file_writes.create_private(path)
            _use_write_ahead_log(engine, path)
    except BaseException:
        engine.dispose()
        raise
    return engine


@contextmanager
def transaction(engine: Engine, *, reading: bool) -> Iterator[PoolProxiedConnection]:
    """On the driver's own connection. The pool rolls back whatever was not committed."""
    with closing(engine.raw_connection()) as connection:
        connection.cursor().execute(_begin_statement(reading))
        try:
            yield connection
        finally:
            # One left half read would hold the next transaction to this one's view of the vault.
            for cursor in connection.info.pop(STREAMS, ()):
                cursor.close()
        if not reading:
            connection.commit()


def give_space_back(engine: Engine) -> None:
    """Deleted rows only free pages inside the file. This shortens the file, and empties its log."""
    folder, pages = Path(str(engine.url.database)).parent, 16
    with storage_errors(folder), outside_transaction(engine) as driver:
        total = _free_pages(driver)
        # The pages that a step moves pass through the log, in room that earlier steps have freed.
        while _empty_log(driver) and (left := _free_pages(driver)):
            show_progress(max(0, total - left), total, _("Giving the space back…"))
            before = driver.execute("PRAGMA page_count").fetchone()
            driver.executescript(f"PRAGMA incremental_vacuum({pages})")
            if driver.execute("PRAGMA page_count").fetchone() == before:
                break
            pages = min(pages + pages // 2, _MOST_PAGES_A_STEP)


def _free_pages(driver: Any) -> int:
    return int(driver.execute("PRAGMA freelist_count").fetchone()[0])


@contextmanager
def interruptible_statements(connection: PoolProxiedConnection) -> Iterator[None]:
    """Let Cancel end a slow statement, and with it the transaction."""
    driver: Any = connection.driver_connection
    job, interrupted = current_reporter(), False

    def interrupt_once() -> bool:
        # The statements that tidy up afterwards must run.
        nonlocal interrupted
        if interrupted:
            return False
        interrupted = job.may_stop_anywhere
        return interrupted

    driver.set_progress_handler(interrupt_once, _INSTRUCTIONS_BETWEEN_CHECKS)
    try:
        yield
    except sqlcipher3.Error as error:
        if getattr(error, "sqlite_errorcode", 0) == _INTERRUPT:
            raise JobCancelled from None
        raise
    finally:
        driver.set_progress_handler(None, 0)
    stop_if_cancelled()


def _empty_log(driver: Any) -> bool:
    """False if a reader still needs it."""
    return not driver.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]


@contextmanager
def outside_transaction(engine: Engine) -> Iterator[Any]:
    """The driver's own connection, for the statements that SQLite refuses in a transaction."""
    pooled = engine.raw_connection()
    try:
        yield pooled.driver_connection
    finally:
        pooled.close()


@contextmanager
def storage_errors(folder: Path | None = None) -> Iterator[None]:
    """Turn the failures of disk and file into words. Mistakes in a query pass through."""
    try:
        with safe_file_writes.disk_errors():
            yield
    except (DBAPIError, sqlcipher3.Error) as error:
        refusal = _refusal(error.orig if isinstance(error, DBAPIError) else error, folder)
        if refusal is None:
            raise
        raise refusal from error


def damaged_vault() -> Refused:
    return Refused(
        "damaged-vault",
        _(
            "This vault is damaged, or the key belongs to another. Nothing was changed. "
            "Keep the vault's folder as it is and ask IT to recover it."
        ),
    )


def _refusal(error: BaseException | None, folder: Path | None) -> Refused | None:
    extended = getattr(error, "sqlite_errorcode", 0)
    code = extended & 0xFF
    if code == _FULL or extended == _IOERR_SHMSIZE:
        return safe_file_writes.disk_full()
    # SQLite says only "disk I/O error" of a quota, or of a side file that it could not make.
    if code in (_IOERR, _CANTOPEN) and folder and is_full(folder):
        return safe_file_writes.disk_full()
    if code in (_CORRUPT, _NOTADB):
        return damaged_vault()
    if code in (_IOERR, _READONLY, _CANTOPEN):
        return safe_file_writes.storage_fault(str(error))
    if code == _BUSY:
        message = _("Another Holdfast is keeping this vault busy. Try again in a moment.")
        return Refused("vault-busy", message)
    return None


def _unlock(driver: Any, key: bytes) -> None:
    try:
        driver.execute("PRAGMA cipher_log_level = NONE")
        driver.execute(f"PRAGMA key = \"x'{key.hex()}'\"")
        if driver.execute("PRAGMA cipher_status").fetchone() not in [("1",), (1,)]:
            message = _("This copy of Holdfast cannot encrypt, so it saves nothing. Reinstall it.")
            raise Refused("no-encryption", message)
        # A wrong key shows only on the first read.
        driver.execute("SELECT count(*) FROM sqlite_master").fetchone()
        for pragma in _PRAGMAS:
            driver.execute(f"PRAGMA {pragma}")
    except BaseException:
        driver.close()
        raise


def _use_write_ahead_log(engine: Engine, path: Path) -> None:
    """Both settings stay in the file, and both write, so they are made only once."""
    with outside_transaction(engine) as driver:
        if driver.execute("PRAGMA journal_mode").fetchone() == ("wal",):
            return
        from filelock import FileLock

        # Of two processes that change the mode at once, SQLite fails one without waiting.
        with FileLock(
            path.with_suffix(".lock"),
            timeout=BUSY_SECONDS,
            mode=safe_file_writes.file_mode(path.parent),
        ):
            driver.execute("PRAGMA auto_vacuum = INCREMENTAL")
            driver.execute("PRAGMA journal_mode = WAL").fetchone()


def _begin(connection: Connection) -> None:
    reading = connection.get_execution_options().get("reading", False)
    connection.exec_driver_sql(_begin_statement(reading))


def _begin_statement(reading: bool) -> str:
    return "BEGIN" if reading else "BEGIN IMMEDIATE"
