"""Backing up and restoring an encrypted office, with no plain copy on any disk."""

import pytest
from sqlalchemy import func, select

from holdfast.server.access.self_signed_certificate import ensure, public_part
from holdfast.server.office import Office
from holdfast.server.running import encrypting
from holdfast.server.running.backup import back_up
from holdfast.server.running.restore import restore
from holdfast.server.storage import tables
from holdfast.server.storage.history import record_event
from holdfast.vault.hosted_office_key import key_by_recovery_key
from holdfast.vault.keys import new_key
from tests.integration.hosted.desk import MAIL_PASSWORD, plain_remains
from tests.support.commands import Terminal


def key_of(desk, folder):
    return key_by_recovery_key(folder, desk.recovery_key.read_text())


def opened(desk, folder):
    return Office.open(folder, key=key_of(desk, folder))


def held_by(office):
    with office.database.reading() as connection:
        kinds = (tables.inspections, tables.people, tables.passwords, tables.decisions)
        rows = [set(connection.execute(select(table))) for table in kinds]
    return rows, {each: office.files.read(each) for each in office.files.hashes()}


def searching(folder):
    """A report of progress that looks for plain copies each time it is called."""

    def report(*_progress):
        assert plain_remains(folder) == []

    return report


@pytest.fixture
def out(desk, tmp_path):
    ensure(desk.office, None)
    desk.ada("server", "encrypt", desk.office)
    (folder := tmp_path / "out").mkdir()
    return folder


@pytest.mark.parametrize("with_key", [True, False])
def test_it_is_backed_up_while_open_and_comes_back_encrypted(desk, out, with_key):
    file, new = out / "backup", out / "new"
    with opened(desk, desk.office) as office:
        # Only in the write-ahead log, for as long as the office is open.
        with office.database.writing() as connection:
            record_event(connection, office.now(), "latest", None)
        held = held_by(office)
        if with_key:
            back_up(desk.office, file, searching(out), office.key)
        else:
            run = Terminal(out, password="").run_apart("server", "backup", desk.office, file)
            assert run.json["files"] == len(held[1]) == 2

    restore(new, file, searching(out), desk.recovery_key.read_text())

    assert plain_remains(out) == []
    with opened(desk, new) as office, office.database.reading() as connection:
        assert held_by(office) == held
        assert connection.scalar(select(func.count()).where(tables.events.c.kind == "latest")) == 1
        assert office.config.smtp.password == MAIL_PASSWORD
        ensure(new, office.key)
    assert public_part(new) == public_part(desk.office)


def test_a_file_that_rotted_unopened_is_reported_by_the_restore(desk, out):
    with opened(desk, desk.office) as office:
        hashes = set(office.files.hashes())
    next((desk.office / "files").glob("*/*")).write_bytes(b"Rot")
    desk.ines("server", "backup", desk.office, out / "backup")
    key = ("--recovery-key", desk.recovery_key)
    restored = desk.ines("server", "restore", out / "new", out / "backup", *key, "--unencrypted")
    assert (restored["files"], len(restored["lacking"]), restored["encrypted"]) == (1, 1, False)
    with Office.open(out / "new") as office:
        assert {*office.files.hashes(), *restored["lacking"]} == hashes
    assert MAIL_PASSWORD in (out / "new" / "office.toml").read_text()


def test_the_first_releases_backup_goes_over_it_without_a_plain_copy(desk, out):
    key = key_of(desk, desk.office)
    with opened(desk, desk.office) as office:
        held = held_by(office)
    backup = desk.release.folder / "backup.zip"
    assert desk.ines.refused("server", "restore", desk.office, backup)["code"] == "office-locked"

    restore(desk.office, backup, searching(desk.office), key=key)

    assert plain_remains(desk.office) == []
    with Office.open(desk.office, key=key) as office:
        assert held_by(office) == held


def test_a_restore_is_not_undone_by_finishing_an_interrupted_encryption(
    desk, tmp_path, monkeypatch
):
    def killed(_path):
        raise SystemExit

    back_up(desk.office, file := tmp_path / "backup")
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(encrypting, "_swap_database", killed)
        encrypting.encrypt_office(desk.office, new_key())
    key = ("--recovery-key", desk.recovery_key)

    desk.ada("server", "restore", desk.office, file, *key)
    desk.ada("server", "encrypt", desk.office, *key)

    with opened(desk, desk.office) as office, office.database.reading() as connection:
        assert "backup-restored" in connection.scalars(select(tables.events.c.kind)).all()
    assert plain_remains(desk.office) == []
