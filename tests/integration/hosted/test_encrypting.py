"""An office that 0.1.0 hosted is encrypted whole, whenever the power goes."""

import hashlib
import os
import shutil
import stat
import sys
from contextlib import closing
from types import SimpleNamespace

import pyrage
import pytest

from holdfast.domain.errors import Refused
from holdfast.protocol.office_key import read_encryption
from holdfast.server.access import self_signed_certificate
from holdfast.server.office import Office
from holdfast.server.running.encrypting import encrypt_office
from holdfast.server.running.setup import init_office
from holdfast.server.storage import database_copy, migrations
from holdfast.server.storage.file_store import EncryptedFileStore
from tests.integration.hosted.desk import MAIL_PASSWORD, plain_remains, plain_rows, rows_in
from tests.support.commands import PASSWORD, Terminal
from tests.support.town import RunningOffice

KEY = bytes(range(32))


def litter(desk):
    """All that 0.1.0 could leave in the folder."""
    office = desk.office
    shutil.copy(desk.recovery_key, office / "recovery-key.txt")
    self_signed_certificate.ensure(office)
    (office / ".restoring-x").mkdir()
    for name in ("office.db.before_restore_1", ".restoring-x/office.db"):
        (office / name).write_bytes(b"SQLite format 3, damaged: Guard rails")
    photo = next(office.glob("files/58/*"))
    for ending in ("part", "unfinished"):
        shutil.copy(photo, f"{photo}.0a0a0a0a.{ending}")


def contents(folder):
    with Office.open(folder, key=KEY) as office, office.database.reading() as connection:
        rows = rows_in(connection.exec_driver_sql)
        files = {each: office.files.read(each) for each in office.files.hashes()}
        assert all(office.files.size(each) == len(files[each]) for each in files)
        return rows, files, office.config.smtp.password, self_signed_certificate.public_part(folder)


@pytest.mark.skipif(sys.platform == "win32", reason="a locked database cannot be copied there")
def test_a_kill_at_any_step_loses_nothing_and_leaves_nothing_plain(desk, tmp_path, monkeypatch):
    litter(desk)
    rows, certificate = (
        plain_rows(desk.office / "office.db"),
        self_signed_certificate.public_part(desk.office),
    )
    files = {p.name: p.read_bytes() for p in desk.office.glob("files/*/*") if not p.suffix}
    identity = pyrage.x25519.Identity.from_str(desk.recovery_key.read_text().split()[-1])
    assert len({mark for _file, mark in plain_remains(desk.office)}) == 8
    images = {}

    def keeping_an_image(step):
        def stepping(*arguments, **options):
            paths = sorted(each for each in desk.office.rglob("*") if each.is_file())
            state = tuple((p, hashlib.md5(p.read_bytes()).digest()) for p in paths)
            if state not in images:
                images[state] = shutil.copytree(desk.office, tmp_path / f"killed-{len(images)}")
            return step(*arguments, **options)

        return stepping

    with monkeypatch.context() as patch:
        for name in ("fsync", "replace", "unlink", "rmdir"):
            patch.setattr(os, name, keeping_an_image(getattr(os, name)))
        patch.setattr(database_copy, "write_rows", keeping_an_image(database_copy.write_rows))
        encrypt_office(desk.office, KEY)

    assert len(images) > 20
    for folder in (*images.values(), desk.office):
        if read_encryption(folder) is None:
            assert plain_rows(folder / "office.db") == rows
        encrypt_office(folder, KEY)

        found, *rest = contents(folder)
        assert [row[2] for row in found.pop("events") - rows["events"]] == ["office-encrypted"]
        assert found == {name: each for name, each in rows.items() if name != "events"}
        assert rest == [files, MAIL_PASSWORD, certificate]
        assert plain_remains(folder, *(each.encode() for each in files)) == []
        assert not any(path.name in files for path in folder.rglob("*"))
        aside = (folder / "office.db.before_restore_1.age").read_bytes()
        assert pyrage.decrypt(aside, [identity]).endswith(b"Guard rails")
        assert (folder / "recovery-key.unsaved").exists()


def test_an_office_that_is_served_or_has_no_room_stays_as_it_was(desk, monkeypatch):
    rows = plain_rows(desk.office / "office.db")
    with closing(RunningOffice(desk.office, desk.release.time)):
        assert desk.ada.refused("server", "encrypt", desk.office)["code"] == "office-in-use"
    monkeypatch.setattr(shutil, "disk_usage", lambda _path: SimpleNamespace(free=1000))
    assert desk.ada.refused("server", "encrypt", desk.office)["code"] == "disk-full"

    assert read_encryption(desk.office) is None
    assert plain_rows(desk.office / "office.db") == rows


def test_commands_open_it_for_an_admin_or_the_recovery_key_and_nobody_else(desk, tmp_path):
    invite = ("server", "invite", desk.office, "--address", "https://office.invalid")
    assert desk.ines.refused("server", "encrypt", desk.office)["code"] == "not-entitled"
    desk.ada("server", "encrypt", desk.office)
    assert plain_remains(desk.home.path) == []
    assert "# Ask Ada." in (desk.office / "office.toml").read_text()

    desk.ada(*invite, "--own-certificate")
    assert plain_remains(desk.home.path) == []
    assert desk.ines.refused(*invite)["code"] == "office-locked"
    assert Terminal(desk.home.path, "Ada", "a guess").refused(*invite)["code"] == "wrong-password"
    (other := tmp_path / "other.txt").write_text(str(pyrage.x25519.Identity.generate()))
    assert desk.ines.refused(*invite, "--recovery-key", other)["code"] == "wrong-recovery-key"

    assert "only the recovery key" in desk.ada.text("device", "wipe", "Ada", "--yes")
    assert Terminal(desk.home.path).refused(*invite)["code"] == "office-locked"
    Terminal(desk.home.path)(*invite, "--recovery-key", desk.recovery_key)


def test_the_only_way_in_is_not_wiped_before_the_recovery_key_is_saved(desk):
    shutil.copy(desk.recovery_key, desk.office / "recovery-key.txt")
    desk.ada("server", "encrypt", desk.office)

    assert desk.ada.refused("device", "wipe", "Ada", "--yes")["code"] == "only-way-in"
    desk.ines("device", "wipe", "Ines", "--yes")
    desk.ada("server", "encrypt", desk.office)


def test_a_server_of_its_own_is_not_encrypted(tmp_path):
    init_office(tmp_path / "office", "Ada", PASSWORD)
    refused = Terminal(tmp_path / "home").refused("server", "encrypt", tmp_path / "office")
    assert refused["code"] == "not-hosted"


def test_the_copy_made_before_an_upgrade_is_encrypted_and_whole(tmp_path, monkeypatch):
    def fail(_operations):
        raise RuntimeError

    init_office(folder := tmp_path / "office", "Ada", PASSWORD, key=KEY)
    with monkeypatch.context() as patch, pytest.raises(Refused, match="up to date"):
        patch.setattr(migrations, "MIGRATIONS", (*migrations.MIGRATIONS, fail))
        Office.open(folder, key=KEY)

    assert plain_remains(folder) == []
    (folder / "office.db.before-upgrade").replace(folder / "office.db")
    Office.open(folder, key=KEY).close()


def test_a_file_that_is_damaged_or_swapped_fails_its_hash(tmp_path):
    store = EncryptedFileStore(tmp_path, KEY)
    one, two = (hashlib.sha256(each).hexdigest() for each in (b"one", b"two"))
    store.put(one, b"one")
    store.put(two, b"two")
    shutil.copy(store.path(one), store.path(two))

    assert (store.read(one), store.read(two)) == (b"one", b"")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no modes")
def test_an_office_is_its_owners_alone_wherever_it_was_made_and_however_it_was_left(tmp_path):
    def loose():
        paths = (folder, *folder.rglob("*"))
        return [each.name for each in paths if stat.S_IMODE(each.stat().st_mode) & 0o077]

    (folder := tmp_path / "office").mkdir()
    folder.chmod(0o755)
    init_office(folder, "Ada", PASSWORD)
    assert loose() == []
    with Office.open(folder) as office:
        office.files.put(hashlib.sha256(b"photo").hexdigest(), b"photo")
        assert (folder / "office.db-wal").exists()
        assert loose() == []
        for path in (folder, *folder.rglob("*")):
            path.chmod(0o755)
        Office.open(folder).close()
        assert loose() == []
