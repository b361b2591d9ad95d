import errno
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from sqlalchemy.exc import OperationalError

from holdfast.domain.errors import Refused
from holdfast.vault import database
from holdfast.vault.base_store import BaseStore
from holdfast.vault.database import open_engine, storage_errors, transaction

KEY = bytes(range(32))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "odd ?#% náme" / "vault.db" if sys.platform != "win32" else tmp_path / "v.db"


@pytest.fixture
def engine(path):
    engine = open_engine(path, KEY)
    write(engine, "CREATE TABLE notes (text)")
    yield engine
    engine.dispose()


def write(engine, sql):
    with storage_errors(), engine.begin() as connection:
        connection.exec_driver_sql(sql)


def read(engine, sql):
    with engine.connect().execution_options(reading=True) as connection:
        return connection.exec_driver_sql(sql).scalar()


def test_the_files_show_no_text_and_plain_sqlite_cannot_open_them(engine, path):
    write(engine, "INSERT INTO notes VALUES ('mouse droppings')")
    for file in path.parent.glob("*.db*"):
        assert b"droppings" not in file.read_bytes()
        assert sys.platform == "win32" or file.stat().st_mode & 0o777 == 0o600
    engine.dispose()
    with closing(sqlite3.connect(path)) as plain, pytest.raises(sqlite3.DatabaseError):
        plain.execute("SELECT * FROM notes")


def test_commits_are_durable_and_nothing_spills_to_temporary_files(engine):
    wanted = {"journal_mode": "wal", "synchronous": 2, "temp_store": 2, "auto_vacuum": 2}
    assert {name: read(engine, f"PRAGMA {name}") for name in wanted} == wanted


@pytest.mark.parametrize(("key", "keep"), [(bytes(32), None), (KEY, 100), (KEY, 5000)])
def test_a_wrong_key_or_cut_off_file_is_refused_and_left_untouched(engine, path, key, keep, capfd):
    engine.dispose()
    before = path.read_bytes()[:keep]
    path.write_bytes(before)
    with pytest.raises(Refused) as caught:
        open_engine(path, key)
    assert (caught.value.code, path.read_bytes()) == ("damaged-vault", before)
    assert capfd.readouterr().err == ""


def test_work_committed_just_before_a_kill_survives_a_wrong_key(engine, path):
    engine.dispose()
    script = f"""
import os, pathlib, sys
from holdfast.vault.database import open_engine
with open_engine(pathlib.Path(sys.argv[1]), {KEY!r}).begin() as connection:
    connection.exec_driver_sql("INSERT INTO notes VALUES ('last words')")
os._exit(9)"""
    subprocess.run([sys.executable, "-c", script, path])
    with pytest.raises(Refused):
        open_engine(path, bytes(32))
    assert read(engine, "SELECT text FROM notes") == "last words"


def test_a_writer_shuts_out_other_writers_from_the_start_but_no_reader(engine, path, monkeypatch):
    monkeypatch.setattr(database, "BUSY_SECONDS", 0)
    with engine.begin():
        other = open_engine(path, KEY)
        assert read(other, "SELECT count(*) FROM notes") == 0
        with pytest.raises(Refused) as caught:
            write(other, "INSERT INTO notes VALUES (1)")
    assert caught.value.code == "vault-busy"
    write(other, "INSERT INTO notes VALUES (1)")
    other.dispose()


def test_threads_and_processes_that_start_together_lose_no_update(path):
    script = f"""
import pathlib, sys
from concurrent.futures import ThreadPoolExecutor
from holdfast.vault.database import open_engine
engine = open_engine(pathlib.Path(sys.argv[1]), {KEY!r})
def count(_):
    with engine.begin() as connection:
        connection.exec_driver_sql("CREATE TABLE IF NOT EXISTS counts (n)")
        n = connection.exec_driver_sql("SELECT count(*) FROM counts").scalar()
        connection.exec_driver_sql("INSERT INTO counts VALUES (?)", (n,))
list(ThreadPoolExecutor(4).map(count, range(20)))"""
    with ThreadPoolExecutor() as pool:
        list(pool.map(subprocess.check_call, [[sys.executable, "-c", script, path]] * 3))
    engine = open_engine(path, KEY)
    assert read(engine, "SELECT count(DISTINCT n) FROM counts") == 60
    engine.dispose()


def test_a_full_disk_is_named_and_work_carries_on_when_there_is_room(engine):
    read(engine, "PRAGMA max_page_count = 10")
    with pytest.raises(Refused) as caught:
        write(engine, "INSERT INTO notes VALUES (zeroblob(100000))")
    assert caught.value.code == "disk-full"
    read(engine, "PRAGMA max_page_count = 1000")
    write(engine, "INSERT INTO notes VALUES (zeroblob(100000))")
    assert read(engine, "SELECT count(*) FROM notes") == 1


@pytest.mark.parametrize(("number", "code"), [(errno.ENOSPC, "disk-full"), (errno.EIO, "storage")])
def test_the_systems_own_errors_are_put_in_words(number, code):
    with pytest.raises(Refused) as caught, storage_errors():
        raise OSError(number, "as the system says it")
    assert caught.value.code == code


def test_a_mistake_in_a_query_passes_through_without_its_values(engine):
    with pytest.raises(OperationalError) as caught, storage_errors(), engine.begin() as connection:
        connection.exec_driver_sql("INSERT INTO nowhere VALUES (?)", ("private",))
    assert "private" not in str(caught.value)


@pytest.mark.parametrize("reading", [True, False])
def test_rows_left_unread_do_not_disturb_a_later_transaction(engine, path, reading):
    """As after Cancel, whose traceback keeps a half-read stream until some later moment."""
    sql = "SELECT text FROM notes ORDER BY rowid"
    write(engine, "INSERT INTO notes VALUES ('a'), ('b'), ('c')")
    with transaction(engine, reading=reading) as connection:
        abandoned = BaseStore(connection, set())._stream(sql)
        next(abandoned)
    elsewhere = open_engine(path, KEY)
    write(elsewhere, "INSERT INTO notes VALUES ('d')")
    elsewhere.dispose()
    with transaction(engine, reading=True) as connection:
        rows = BaseStore(connection, set())._stream(sql)
        first = next(rows)
        del abandoned
        assert [first, *rows] == [("a",), ("b",), ("c",), ("d",)]
