"""Migrations lead from each release's tables to today's, and one more is rehearsed on them."""

import re
import shutil
import sqlite3
from contextlib import closing
from functools import partial

import pytest
import sqlalchemy as sa

from holdfast.domain.errors import Refused
from holdfast.server.access.authentication import is_password_given
from holdfast.server.office import Office
from holdfast.server.running.setup import init_office
from holdfast.server.storage import migrations
from holdfast.vault import upgrade
from holdfast.vault.folders import VaultFolder
from holdfast.vault.keys import new_key
from holdfast.vault.migrations.history import REVISIONS, Migration
from holdfast.vault.vault import Vault
from tests.system.releases import contents
from tests.system.releases.contents import missing
from tests.system.releases.frozen import FIRST_RELEASE_ONLY


def schema(engine):
    """Tables by their parts, since one that was altered is spelled differently from a new one."""
    found = {}
    with engine.connect() as connection:
        ask = connection.exec_driver_sql
        for kind, name, sql in ask("SELECT type, name, sql FROM sqlite_master").all():
            words = re.findall(r"[^\s\"]+?\b|[^\s\"]", sql or "")
            if kind == "table" and "VIRTUAL" not in words:
                found[name] = (
                    ask(f"PRAGMA table_xinfo({name})").all(),
                    sorted(row[2:] for row in ask(f"PRAGMA foreign_key_list({name})")),
                    [words.count(each) for each in ("AUTOINCREMENT", "CHECK", "COLLATE")],
                )
            else:
                found[name] = (words, ask(f"PRAGMA index_info({name})").all())
    return found


def differences(old, new):
    return sorted(name for name in old | new if old.get(name) != new.get(name))


@pytest.fixture(scope="module")
def new_vault(tmp_path_factory):
    with closing(Vault(VaultFolder(tmp_path_factory.mktemp("vault")), new_key())) as vault:
        return schema(vault.engine)


@pytest.fixture(scope="module")
def new_office(tmp_path_factory):
    folder = tmp_path_factory.mktemp("office")
    init_office(folder, "Ada", "an invented password")
    with Office.open(folder) as office:
        return schema(office.database.engine)


@pytest.fixture
def home(release):
    return release.home(release.manifest["bundle_of"])


def test_an_upgraded_vault_has_the_tables_of_a_new_one(release, home, new_vault):
    upgraded = schema(release.open_vault(home).vault.engine)
    assert differences(upgraded, new_vault) == [], "Add a migration: see releasing.md."


def test_an_upgraded_office_has_the_tables_of_a_new_one(release, new_office):
    with Office.open(release.office) as office:
        upgraded = schema(office.database.engine)
    assert differences(upgraded, new_office) == [], "Add a migration: see releasing.md."


@FIRST_RELEASE_ONLY
def test_an_upgraded_office_knows_who_has_yet_to_choose_their_own_password(release):
    """The admin chose everyone's, and here Omar has since changed his."""
    with closing(sqlite3.connect(release.office / "office.db")) as old, old:
        ids = dict(old.execute("SELECT json_extract(record, '$.name'), id FROM people"))
        changed = "INSERT INTO events VALUES (NULL, '2026-01-01', 'password-changed', ?1, ?1, '')"
        old.execute(changed, (ids["Omar"],))

    with Office.open(release.office) as office, office.database.reading() as connection:
        given = [is_password_given(connection, ids[name]) for name in ("Ada", "Ines", "Omar")]

    assert given == [False, True, False]


def rebuilding(table, **options):
    """The most that a migration does: every row is moved to a new table."""

    def migrate(op):
        with op.batch_alter_table(table, recreate="always", table_kwargs=options) as batch:
            batch.add_column(sa.Column("rehearsal", sa.Text))

    return migrate


def failing(op):
    op.drop_table("inspections")
    op.drop_table("no_such_table")


def require_whole_vault(release, laptop):
    held = release.manifest["vaults"][release.manifest["bundle_of"]]
    assert missing(held["work"], contents.own_work(laptop, held["work"]["files"])) == []
    assert missing(held["standing"], contents.standing(laptop)) == []


def require_whole_office(release, folder):
    manifest, files = release.manifest, release.manifest["office"]["files"]
    server = release.serve(folder)
    found = contents.office_contents(server, manifest["admin"], manifest["password"], files)
    assert missing(manifest["office"], found) == []


def test_a_vault_keeps_a_copy_until_its_migration_has_worked(release, home, new_vault, monkeypatch):
    def next_release(migrate):
        revisions = (*REVISIONS, Migration("rehearsal", migrate))
        prepare = partial(upgrade.prepare, revisions=revisions)
        monkeypatch.setattr("holdfast.vault.vault.prepare", prepare)

    next_release(failing)
    with pytest.raises(Refused, match="as it was"):
        release.open_vault(home)
    copy, spare = upgrade.copy_before_upgrade(home.find(None)), release.home("spare")
    shutil.copytree(home.path, spare.path)
    shutil.copy(copy, spare.find(None).database)

    next_release(rebuilding("outbox", sqlite_autoincrement=True))
    laptop = release.open_vault(home)
    require_whole_vault(release, laptop)
    assert differences(schema(laptop.vault.engine), new_vault) == ["outbox"]
    assert not copy.exists()

    monkeypatch.setattr("holdfast.vault.vault.prepare", upgrade.prepare)
    require_whole_vault(release, release.open_vault(spare))


def test_an_office_keeps_a_copy_until_its_migration_has_worked(release, new_office, monkeypatch):
    today, copy = migrations.MIGRATIONS, release.office / "office.db.before-upgrade"
    spare = shutil.copytree(release.office, release.folder / "spare")

    monkeypatch.setattr(migrations, "MIGRATIONS", (*today, failing))
    with pytest.raises(Refused) as caught:
        Office.open(release.office)
    assert caught.value.code == "upgrade-failed"
    shutil.copy(copy, spare / "office.db")

    monkeypatch.setattr(migrations, "MIGRATIONS", (*today, rebuilding("inspections")))
    with Office.open(release.office) as office:
        assert differences(schema(office.database.engine), new_office) == ["inspections"]
    assert not list(release.office.glob("*before-upgrade*"))
    require_whole_office(release, release.office)

    monkeypatch.setattr(migrations, "MIGRATIONS", today)
    require_whole_office(release, spare)


def test_an_office_is_not_migrated_if_its_copy_cannot_be_made(release, monkeypatch):
    ran = []
    monkeypatch.setattr(migrations, "MIGRATIONS", (*migrations.MIGRATIONS, ran.append))
    (release.office / "office.db.before-upgrade").mkdir()

    with pytest.raises(Refused, match="Nothing was changed"):
        Office.open(release.office)

    assert ran == []
    assert not list(release.office.glob("*.unfinished"))


def test_a_trigger_lost_by_rebuilding_a_table_is_noticed(release, new_office, monkeypatch):
    monkeypatch.setattr(migrations, "MIGRATIONS", (*migrations.MIGRATIONS, rebuilding("events")))
    with Office.open(release.office) as office:
        assert "events_no_delete" in differences(schema(office.database.engine), new_office)
