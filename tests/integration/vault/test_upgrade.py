import itertools
import multiprocessing
import os
import shutil
import subprocess
import sys

import pytest
import sqlalchemy as sa

from holdfast.domain.errors import Refused
from holdfast.vault.database import open_engine
from holdfast.vault.folders import VaultFolder
from holdfast.vault.migrations.history import REVISIONS, Migration
from holdfast.vault.upgrade import copy_before_upgrade, prepare

KEY = bytes(range(32))
ATTEMPTED = b'{"notes": "mouse droppings"}'
OLD = (REVISIONS[-1].name, [("a", ATTEMPTED)], [("a",)])
NEW = ("rehearsal", [("a", ATTEMPTED, 0)], [("a",)])


def tables():
    metadata = sa.MetaData()
    parent = sa.Column("id", sa.Text, primary_key=True)
    sa.Table("parents", metadata, parent, sa.Column("body", sa.LargeBinary))
    sa.Table("children", metadata, sa.Column("parent", sa.ForeignKey(parent, ondelete="CASCADE")))
    return metadata


def rebuild_parents(op):
    with op.batch_alter_table("parents", recreate="always") as batch:
        batch.add_column(sa.Column("tries", sa.Integer, server_default="0"))


def upgrade(engine, folder, change=rebuild_parents):
    prepare(engine, folder, tables(), (*REVISIONS, Migration("rehearsal", change)))


def state(path):
    engine = open_engine(path, KEY)
    with engine.begin() as connection:
        version, parents, children = (
            connection.exec_driver_sql(f"SELECT * FROM {table}").all()
            for table in ("alembic_version", "parents", "children")
        )
    engine.dispose()
    return version[0][0], parents, children


@pytest.fixture
def folder(tmp_path):
    return VaultFolder(tmp_path / "vault")


@pytest.fixture
def engine(folder):
    engine = open_engine(folder.database, KEY)
    prepare(engine, folder, tables())
    with engine.begin() as connection:
        connection.exec_driver_sql("INSERT INTO parents VALUES ('a', ?)", (ATTEMPTED,))
        connection.exec_driver_sql("INSERT INTO children VALUES ('a')")
    yield engine
    engine.dispose()


def test_a_new_vault_is_made_whole_or_not_at_all(folder):
    engine, broken = open_engine(folder.database, KEY), tables()
    sa.event.listen(broken, "after_create", sa.DDL("CREATE NONSENSE"))
    with pytest.raises(sa.exc.OperationalError):
        prepare(engine, folder, broken)
    assert sa.inspect(engine).get_table_names() == []
    prepare(engine, folder, tables())
    engine.dispose()
    assert state(folder.database) == (REVISIONS[-1].name, [], [])


def test_a_current_vault_costs_one_query_and_no_alembic(engine, folder):
    script = f"""
import pathlib, sys, sqlalchemy
from holdfast.vault import database, folders, upgrade
folder = folders.VaultFolder(pathlib.Path(sys.argv[1]))
engine = database.open_engine(folder.database, {KEY!r})
sqlalchemy.event.listen(engine, "before_cursor_execute", lambda *call: print(call[2].split()[0]))
upgrade.prepare(engine, folder, sqlalchemy.MetaData())
print("alembic" in sys.modules)"""
    told = subprocess.check_output([sys.executable, "-c", script, folder.path], text=True)
    assert told.split() == ["BEGIN", "SELECT", "False"]


def test_an_upgrade_keeps_bytes_and_the_children_of_a_rebuilt_table(engine, folder):
    upgrade(engine, folder)
    assert state(folder.database) == NEW
    assert not copy_before_upgrade(folder).exists()
    with engine.begin() as connection:
        assert connection.exec_driver_sql("PRAGMA foreign_keys").scalar() == 1


@pytest.mark.parametrize("mistake", ["DELETE FROM parents", "NONSENSE"])
def test_a_failed_upgrade_changes_nothing_and_leaves_an_encrypted_copy(engine, folder, mistake):
    with pytest.raises(Refused) as caught:
        upgrade(engine, folder, lambda op: (rebuild_parents(op), op.execute(mistake)))
    assert caught.value.code == "upgrade-failed"
    assert b"droppings" not in copy_before_upgrade(folder).read_bytes()
    assert state(folder.database) == state(copy_before_upgrade(folder)) == OLD


def test_an_older_release_declines_a_newer_vault_without_writing(engine, folder):
    upgrade(engine, folder)
    engine.dispose()
    before = folder.database.read_bytes()
    older = open_engine(folder.database, KEY)
    with pytest.raises(Refused) as caught:
        prepare(older, folder, tables())
    older.dispose()
    assert (caught.value.code, folder.database.read_bytes()) == ("needs-update", before)


def upgrade_until_killed(folder, fatal_step):
    engine, steps = open_engine(folder.database, KEY), itertools.count()

    def step(*call):
        if call[2:3] and call[2].startswith(("PRAGMA", "SELECT")):
            return
        if next(steps) == fatal_step:
            os._exit(9)

    for moment in ("before_cursor_execute", "commit", "close_detached"):
        sa.event.listen(engine, moment, step)
    upgrade(engine, folder)


@pytest.mark.skipif(sys.platform != "linux", reason="forks a process for each step")
def test_a_kill_at_each_step_of_an_upgrade_leaves_the_old_vault_or_the_new(
    engine, folder, tmp_path
):
    # Imported once here, rather than by every child.
    import alembic.operations  # noqa: F401

    engine.dispose()
    found = []
    for step in itertools.count():
        trial = VaultFolder(shutil.copytree(folder.path, tmp_path / str(step)))
        forking = multiprocessing.get_context("fork")
        child = forking.Process(target=upgrade_until_killed, args=(trial, step))
        child.start()
        child.join()
        if child.exitcode != 9:
            break
        found.append(state(trial.database))
        again = open_engine(trial.database, KEY)
        upgrade(again, trial)
        again.dispose()
        assert state(trial.database) == NEW
        assert not copy_before_upgrade(trial).exists()
    assert child.exitcode == 0
    assert found == [OLD] * (step - 1) + [NEW]
