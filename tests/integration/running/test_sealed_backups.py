"""A backup opens only with the recovery key, and says what is wrong when it does not."""

import hashlib
import io
import json
import sys
import tarfile
import zipfile
from contextlib import closing

import pyrage
import pytest
from pyrage import x25519

from holdfast.server.office import Office
from holdfast.server.running import backup_file
from holdfast.services.devices import recovery_keys
from tests.integration.hosted.desk import plain_remains
from tests.support.commands import PASSWORD, Terminal
from tests.support.town import RunningOffice
from tests.system.releases import contents
from tests.system.releases.frozen import FOLDER, RECOVERY_KEY, Thawed


@pytest.fixture
def old(tmp_path):
    with Thawed(FOLDER / "0.1.0", tmp_path / "release") as release:
        yield release


@pytest.fixture
def it(tmp_path):
    """A shell with no secret."""
    return Terminal(tmp_path / "it", password="")


@pytest.fixture
def sealed(old, it, tmp_path):
    (file := tmp_path / "backups" / "monday").parent.mkdir()
    it("server", "backup", old.office, file)
    return file


def everything_in(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_the_first_releases_backup_needs_no_key_and_the_next_is_sealed(old, it, tmp_path):
    first, second, file = tmp_path / "first", tmp_path / "second", tmp_path / "out" / "backup"
    file.parent.mkdir()
    it("server", "restore", first, old.folder / "backup.zip")
    it("server", "backup", first, file)
    assert plain_remains(file.parent, b"office.toml") == []
    assert not zipfile.is_zipfile(file)
    assert sys.platform == "win32" or file.stat().st_mode & 0o077 == 0
    assert it.refused("server", "restore", second, file)["code"] == "recovery-key-needed"
    assert not second.exists()

    it("server", "restore", second, file, "--recovery-key", old.folder / RECOVERY_KEY)
    held = old.manifest["office"]
    with closing(RunningOffice(second, old.time)) as server:
        served = contents.office_contents(server, "Ada", PASSWORD, held["files"])
    for notice in served["notices"].values():
        notice["timeline"] = [each for each in notice["timeline"] if each["fact"] != "restored"]
    assert contents.missing(held, served) == []


def test_after_its_first_line_it_is_a_tar_archive_that_age_opens(old, sealed):
    words = (old.folder / RECOVERY_KEY).read_text().split()
    identity = x25519.Identity.from_str(next(w for w in words if w.startswith("AGE-SECRET")))
    line, _, rest = sealed.read_bytes().partition(b"\n")
    plain = pyrage.decrypt(rest, [identity])
    assert json.loads(line)["recovery_public_key"] == str(identity.to_public())
    assert b"AGE-SECRET-KEY" not in plain
    with tarfile.open(fileobj=io.BytesIO(plain)) as archive:
        assert {f"files/{each}" for each in old.manifest["office"]["files"]} < {*archive.getnames()}


def test_a_cut_or_altered_backup_is_refused_and_changes_nothing(old, it, sealed, tmp_path):
    def flipped(place):
        return whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :]

    whole, bad, before = sealed.read_bytes(), tmp_path / "bad", everything_in(old.office)
    key = ("--recovery-key", old.folder / RECOVERY_KEY)
    assert it("server", "restore", old.office, sealed, "--dry-run")["opened"] is False
    assert it("server", "restore", old.office, sealed, "--dry-run", *key)["opened"] is True
    places = (whole.index(b"age1") + 9, whole.index(b'"made_at"') + 14, 600, -70_000, -1)
    cases = [(flipped(place % len(whole)), "damaged or altered") for place in places]
    cases += [(whole[:size], "cut short") for size in (0, 100, 512, len(whole) // 2, -1)]
    for data, words in (*cases, (whole + b"\0", "damaged or altered")):
        bad.write_bytes(data)
        for options in (key, ("--dry-run",)):
            error = it.refused("server", "restore", old.office, bad, *options)
            assert (error["code"], words in error["message"]) == ("bad-backup", True), error
    assert everything_in(old.office) == before


@pytest.mark.parametrize("lost", [16, 70_000])
def test_damage_is_found_though_the_heading_was_made_to_match(old, it, sealed, lost):
    body, before = sealed.read_bytes()[512:-lost], everything_in(old.office)
    heading = backup_file.read_heading(sealed).replace(size=len(body), sha256="")
    digest = hashlib.sha256(body + heading.to_line()).hexdigest()
    sealed.write_bytes(heading.replace(sha256=digest).to_line() + body)
    key = ("--recovery-key", old.folder / RECOVERY_KEY)
    assert it.refused("server", "restore", old.office, sealed, *key)["code"] == "bad-backup"
    assert everything_in(old.office) == before


def test_a_damaged_backup_of_the_first_release_changes_nothing(old, it, tmp_path):
    before, bad = everything_in(old.office), tmp_path / "bad.zip"
    with zipfile.ZipFile(old.folder / "backup.zip") as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    for victim in members:
        without = {name: data for name, data in members.items() if name != victim}
        for altered in (members | {victim: b"Other"}, without):
            with zipfile.ZipFile(bad, "w") as archive:
                for name, data in altered.items():
                    archive.writestr(name, data)
            assert it.refused("server", "restore", old.office, bad)["code"] == "bad-backup", victim
    assert everything_in(old.office) == before


def test_each_backup_names_its_key_and_a_restore_keeps_the_newer(town, it, tmp_path):
    folder, older, newer = town.folder / "office", tmp_path / "older", tmp_path / "newer"
    old_key, new_key, no_key = town.recovery_key, tmp_path / "new.txt", tmp_path / "empty.txt"
    no_key.touch()
    old_public = town.server.office.info.recovery_public_key
    it("server", "backup", folder, older)
    new_public = recovery_keys.replace_key(town.admin.laptop, PASSWORD, new_key)
    it("server", "backup", folder, newer)

    for file, key, needed in (
        (older, new_key, old_public),
        (newer, old_key, new_public),
        (newer, no_key, new_public),
    ):
        error = it.refused("server", "restore", tmp_path / "drill", file, "--recovery-key", key)
        assert (error["code"], needed in error["message"]) == ("wrong-recovery-key", True)
    assert not (tmp_path / "drill").exists()

    town.restart_server(lambda: it("server", "restore", folder, older, "--recovery-key", old_key))
    assert town.server.office.info.recovery_public_key == new_public


def test_a_backup_that_fails_part_way_leaves_the_last_one(old, it, sealed):
    resource = pytest.importorskip("resource")
    before, limits = everything_in(sealed.parent), resource.getrlimit(resource.RLIMIT_FSIZE)
    with Office.open(old.office) as office:
        office.files.put(hashlib.sha256(large := bytes(9_000_000)).hexdigest(), large)
    resource.setrlimit(resource.RLIMIT_FSIZE, (5_000_000, limits[1]))
    try:
        error = it.refused("server", "backup", old.office, sealed)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert "File too large" in error["message"]
    assert everything_in(sealed.parent) == before
