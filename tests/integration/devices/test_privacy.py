import base64
import os
import shutil
import subprocess
import sys
import time

import keyring
import pytest
from keyring.backends import SecretService

from holdfast.services.inspecting import photos_and_comments
from tests.integration.devices.laptops import leave_work, picture, shell
from tests.support.commands import PASSWORD, Terminal
from tests.support.folders import files_under

MARKER = "Zanzibarquux"
WORK_THEN_DIE = """
import logging, os, pathlib, sys
home, inspection, photo, marker, password, log = sys.argv[1:]
logging.basicConfig(filename=log, level=logging.DEBUG)
from holdfast.domain.drafts import SignatureInput
from holdfast.services.joining import sign_in
from holdfast.services.devices import diagnostics
from holdfast.services.inspecting import drafting, photos_and_comments, reporting
from holdfast.services import sites, syncing, vaults
from holdfast.services.inspecting import submitting
home = vaults.LaptopFolder(pathlib.Path(home))
laptop = sign_in.sign_in(home, home.find(None).read_label().address, "Ines", password)
def write(_checklist, content):
    return content.replace(notes=marker, verdict="pass")
drafting.edit_draft(laptop, inspection, write)
stored = photos_and_comments.store_photo(laptop, pathlib.Path(photo).read_bytes(), marker)
photos_and_comments.attach_photos(laptop, inspection, [stored])
assert sites.search_sites(laptop, marker, 5)
assert photos_and_comments.stored_picture(laptop, stored.sha256, 64)
assert reporting.report_pages(reporting.read_report(laptop, inspection), 30)
submitting.submit_inspection(laptop, inspection, SignatureInput("Ines"))
assert syncing.sync_until_done(laptop).link == "online"
photos_and_comments.add_evidence(laptop, inspection, marker)
diagnostics.write_diagnostics(home, pathlib.Path(log).with_suffix(".json"), laptop)
print(laptop.account().token, laptop.vault.key.hex(), stored.sha256, flush=True)
os._exit(9)
"""
# A bus that starts no service by itself, so no second keyring and no prompt can appear.
PRIVATE_BUS = """<busconfig><type>session</type><listen>unix:tmpdir=/tmp</listen>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/>
</policy></busconfig>"""


def test_a_kill_leaves_no_text_photo_password_or_token_readable_on_disk(town):
    inspection, watched = town.assign(f"{MARKER} Cafe"), town.folder / "watched"
    ines, photo = shell(town.inspector), town.folder / "photo.jpg"
    photo.write_bytes(picture())
    watched.mkdir()
    folders = ("HOME", "TMPDIR", "TEMP", "XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME")
    given = (ines.home, inspection, photo, MARKER, PASSWORD, watched / "debug.log")
    child = subprocess.run(
        [sys.executable, "-c", WORK_THEN_DIE, *given],
        env=os.environ | dict.fromkeys(folders, str(watched)),
        cwd=watched,
        capture_output=True,
        text=True,
    )
    assert child.returncode == 9, child.stderr
    token, key, sha256 = child.stdout.split()
    left = files_under(ines.home) | files_under(watched)
    assert {"vault.db-wal", "debug.json"} <= {path.name for path in left}
    assert b"HTTP Request" in left[watched / "debug.log"]

    pixels = photos_and_comments.fetch_file(town.admin.laptop, sha256)[-200:-152]
    secrets = [pixels, base64.b64encode(pixels), bytes.fromhex(key), b"\xff\xd8\xff\xe0\0\x10JFIF"]
    for text in (MARKER, MARKER.lower(), PASSWORD, token, key):
        secrets += [text.encode(), text.encode("utf-16-le")]
    assert [(path, each) for path, data in left.items() for each in secrets if each in data] == []


@pytest.fixture
def secret_service(tmp_path, monkeypatch):
    """GNOME's keyring, on a bus of its own."""
    if not (shutil.which("dbus-daemon") and shutil.which("gnome-keyring-daemon")):
        pytest.skip("needs dbus-daemon and gnome-keyring-daemon")
    import secretstorage

    (tmp_path / "bus.conf").write_text(PRIVATE_BUS)
    start_bus = ["dbus-daemon", f"--config-file={tmp_path / 'bus.conf'}", "--print-address"]
    start_keyring = ["gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets"]
    with subprocess.Popen(start_bus, stdout=subprocess.PIPE, text=True) as bus:
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", bus.stdout.readline().strip())
        monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path))
        daemon = subprocess.Popen(start_keyring, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL)
        try:
            daemon.stdin.write(b"login password")
            daemon.stdin.close()
            with secretstorage.dbus_init() as connection:
                while not secretstorage.check_service_availability(connection):
                    assert daemon.poll() is None
                    time.sleep(0.02)
                keyring.set_keyring(SecretService.Keyring())
                yield secretstorage.get_default_collection(connection)
        finally:
            daemon.terminate()
            daemon.wait()
            bus.terminate()


def test_a_real_keyring_opens_the_vault_and_the_password_does_when_it_is_emptied_or_locked(
    town, secret_service
):
    leave_work(town)
    typed, untyped = shell(town.inspector), shell(town.inspector, password="")
    keys = town.inspector.laptop.vault.folder.keys

    def only_the_password_opens():
        before = keys.read_bytes()
        assert "HOLDFAST_PASSWORD" in untyped.refused("outbox", "list", status=2)["message"]
        assert len(typed("outbox", "list")) == 2
        assert keys.read_bytes() == before

    typed("device", "remember")
    assert len(untyped("outbox", "list")) == 2
    untyped("logout", "--keep")
    assert list(secret_service.get_all_items()) == []
    only_the_password_opens()

    typed("login", town.server.url, "--remember")
    (item,) = secret_service.get_all_items()
    item.delete()
    only_the_password_opens()

    ada = Terminal(town.folder / "another laptop", "Ada")
    ada("login", town.server.url, "--remember")
    ada("device", "wipe", "Ada", "--yes")
    assert list(secret_service.get_all_items()) == []

    typed("device", "remember")
    secret_service.lock()
    only_the_password_opens()


def test_with_no_keyring_the_password_opens_the_vault_and_no_key_is_written(town):
    leave_work(town)
    ines, keys = shell(town.inspector), town.inspector.laptop.vault.folder.keys
    before = keys.read_bytes()

    assert ines.refused("device", "remember")["code"] == "no-keyring"

    assert len(ines("outbox", "list")) == 2
    assert keys.read_bytes() == before
