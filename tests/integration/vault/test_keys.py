import errno
import itertools
import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import keyring
import pyrage
import pytest
from keyring.backend import KeyringBackend
from keyring.backends import SecretService, fail
from keyring.errors import KeyringLocked

from holdfast.domain.errors import Refused
from holdfast.vault import keys as keys_module
from holdfast.vault.folders import VaultFolder
from holdfast.vault.keyfile import KeyFile
from holdfast.vault.keys import VaultKeys, key_by_recovery, new_key
from tests.support.passwords import CHEAP, REAL_COST

KEY = new_key()


@pytest.fixture
def folder(tmp_path):
    return VaultFolder(tmp_path / "vault")


@pytest.fixture
def keys(folder):
    keys = VaultKeys(folder)
    keys.create(KEY, "old")
    return keys


def refusal(action, *arguments):
    with pytest.raises(Refused) as caught:
        action(*arguments)
    return caught.value.code


def test_a_password_opens_at_the_cost_it_was_set_with(folder, monkeypatch):
    monkeypatch.setattr(keys_module, "ARGON2_COST", REAL_COST)
    keys = VaultKeys(folder)
    keys.create(KEY, "caf\u00e9 au lait")
    assert json.loads(folder.keys.read_text())["slots"]["password"]["argon2id"]["memory_cost"] >= (
        64 * 1024
    )
    monkeypatch.setattr(keys_module, "ARGON2_COST", CHEAP)
    assert keys.unlock("cafe\u0301 au lait") == KEY
    assert refusal(keys.unlock, "cafe au lait") == "wrong-password"


def test_keys_are_never_made_over_a_vault_or_half_of_one(keys, folder):
    assert refusal(keys.create, new_key(), "new") == "vault-exists"
    assert keys.unlock("old") == KEY
    folder.keys.unlink()
    folder.database.touch()
    assert refusal(keys.create, new_key(), "new") == "vault-exists"
    assert refusal(keys.unlock, "old") == "damaged-keys"


def test_another_key_is_never_wrapped_in_the_vaults_place(keys):
    assert refusal(keys.set_password, new_key(), "new") == "wrong-key"
    assert keys.unlock("old") == KEY


def test_the_offices_secret_lets_a_forgotten_password_be_replaced(keys):
    assert refusal(keys.unlock_with_office_secret, "secret") == "wrong-secret"
    keys.set_office_secret(KEY, "secret")
    assert refusal(keys.unlock_with_office_secret, "other") == "wrong-secret"
    keys.set_password(keys.unlock_with_office_secret("secret"), "new")
    assert keys.unlock("new") == KEY
    assert refusal(keys.unlock, "old") == "wrong-password"


def test_only_the_offices_recovery_key_recovers_the_vault(keys, folder):
    def recover(text):
        return key_by_recovery(KeyFile.read(folder.keys), text)

    identity = pyrage.x25519.Identity.generate()
    public = str(identity.to_public())
    assert keys.recovery_public_key is None
    assert refusal(recover, str(identity)) == "no-recovery"
    assert refusal(keys.set_recovery, KEY, "age1nonsense") == "bad-recovery-key"
    keys.set_recovery(KEY, public)
    before = folder.keys.read_bytes()

    for wrong in (str(pyrage.x25519.Identity.generate()), public, "", str(identity)[:-1]):
        assert refusal(recover, wrong) == "wrong-recovery-key"
    assert recover(f"\ufeff# public key: {public}\r\n{identity}\r\n") == KEY
    assert (keys.recovery_public_key, folder.keys.read_bytes()) == (public, before)


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (b"", "damaged-keys"),
        (b'{"version": 1, "key_id": "a", "slo', "damaged-keys"),
        (b"[1]", "damaged-keys"),
        (b'{"version": 2}', "needs-update"),
    ],
)
def test_an_unreadable_key_file_is_never_replaced(keys, folder, content, code):
    folder.keys.write_bytes(content)
    assert refusal(keys.unlock, "old") == refusal(keys.set_password, KEY, "new") == code
    assert keys.from_keyring() is None
    assert folder.keys.read_bytes() == content


def test_a_damaged_slot_is_not_called_a_wrong_password_and_spares_the_others(keys, folder):
    keys.set_office_secret(KEY, "secret")
    folder.keys.write_text(folder.keys.read_text().replace('"time_cost": 1', '"time_cost": 9'))
    assert refusal(keys.unlock, "old") == "damaged-keys"
    assert keys.unlock_with_office_secret("secret") == KEY


def test_changes_made_at_once_are_all_kept(keys):
    with ThreadPoolExecutor() as pool:
        for number in range(3):
            changes = (keys.set_password, keys.set_office_secret)
            for change in [pool.submit(each, KEY, str(number)) for each in changes]:
                change.result()
            assert keys.unlock(str(number)) == keys.unlock_with_office_secret(str(number))


def test_a_full_disk_leaves_the_old_password_working(keys, folder, monkeypatch):
    def no_room(_handle):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", no_room)
        assert refusal(keys.set_password, KEY, "new") == "disk-full"
    assert keys.unlock("old") == KEY
    assert not list(folder.path.glob("*.unfinished"))
    keys.set_password(KEY, "new")
    assert keys.unlock("new") == KEY


KILLED_CHANGE = """
import itertools, os, pathlib, sys
from holdfast.vault import keys, folders
keys.ARGON2_COST.update(time_cost=1, memory_cost=8, parallelism=1)
steps = itertools.count()
def fatal(real):
    return lambda *args: os._exit(9) if next(steps) == int(sys.argv[2]) else real(*args)
os.open, os.fsync, os.replace = map(fatal, (os.open, os.fsync, os.replace))
vault = keys.VaultKeys(folders.VaultFolder(pathlib.Path(sys.argv[1])))
vault.set_password(vault.unlock("old"), "new")
"""


def test_a_kill_at_each_step_of_a_password_change_leaves_one_password_working(keys, folder):
    def opens(password):
        try:
            return keys.unlock(password) == KEY
        except Refused:
            return False

    for step in itertools.count():
        child = subprocess.run([sys.executable, "-c", KILLED_CHANGE, folder.path, str(step)])
        assert opens("old") != opens("new")
        if child.returncode != 9:
            break
        keys.set_password(KEY, "old")
    assert step >= 3
    assert opens("new")
    assert not list(folder.path.glob("*.unfinished"))


class InMemory:
    # Keeps these classes out of keyring's own search for a backend.
    viable = False
    priority = 0

    def __init__(self):
        self.secrets, self.locked = {}, False

    def get_password(self, service, name):
        if self.locked:
            raise KeyringLocked
        return self.secrets.get(name)

    def set_password(self, service, name, secret):
        if self.locked:
            raise KeyringLocked
        self.secrets[name] = secret

    def delete_password(self, service, name):
        del self.secrets[name]


class SystemKeyring(InMemory, SecretService.Keyring):
    pass


class PlainText(InMemory, KeyringBackend):
    pass


def test_the_password_still_opens_when_the_keyring_is_locked_emptied_or_missing(
    keys, folder, monkeypatch
):
    system = SystemKeyring()
    monkeypatch.setattr(keyring, "get_keyring", lambda: system)
    keys.remember(KEY)
    assert keys.from_keyring() == KEY
    before = folder.keys.read_bytes()

    system.locked = True
    assert keys.from_keyring() is None
    assert refusal(keys.remember, KEY) == "no-keyring"
    system.locked, system.secrets = False, {}
    assert (keys.from_keyring(), system.secrets) == (None, {})
    monkeypatch.setattr(keyring, "get_keyring", fail.Keyring)
    assert keys.from_keyring() is None
    assert (keys.unlock("old"), folder.keys.read_bytes()) == (KEY, before)


def test_a_plain_text_backend_is_given_nothing(keys, monkeypatch):
    plain = PlainText()
    monkeypatch.setattr(keyring, "get_keyring", lambda: plain)
    assert refusal(keys.remember, KEY) == "no-keyring"
    assert plain.secrets == {}


REAL_KEYRING = """
import pathlib, subprocess, sys, time, secretstorage
from holdfast.vault import keys, folders
daemon = subprocess.Popen(
    ["gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets"],
    stdin=subprocess.PIPE, stdout=subprocess.DEVNULL)
try:
    daemon.stdin.write(b"login password")
    daemon.stdin.close()
    bus = secretstorage.dbus_init()
    while not secretstorage.check_service_availability(bus):
        assert daemon.poll() is None
        time.sleep(0.02)
    vault = keys.VaultKeys(folders.VaultFolder(pathlib.Path(sys.argv[1])))
    key = vault.unlock("old")
    vault.remember(key)
    collection = secretstorage.get_default_collection(bus)
    print("remembered", vault.from_keyring() == key)
    vault.forget()
    print("forgotten", vault.from_keyring(), list(collection.get_all_items()))
    vault.remember(key)
    for item in collection.get_all_items():
        item.delete()
    print("emptied", vault.from_keyring())
    vault.remember(key)
    collection.lock()
    print("locked", vault.from_keyring())
finally:
    daemon.terminate()
"""
# A bus that starts no service by itself, so no second keyring and no prompt can appear.
PRIVATE_BUS = """<busconfig><type>session</type><listen>unix:tmpdir=/tmp</listen>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/>
</policy></busconfig>"""


@pytest.mark.skipif(
    not (shutil.which("dbus-run-session") and shutil.which("gnome-keyring-daemon")),
    reason="needs dbus-run-session and gnome-keyring-daemon",
)
def test_a_real_gnome_keyring_remembers_forgets_and_locks(keys, folder, tmp_path):
    (tmp_path / "bus.conf").write_text(PRIVATE_BUS)
    session = ["dbus-run-session", f"--config-file={tmp_path / 'bus.conf'}", "--"]
    child = subprocess.run(
        [*session, sys.executable, "-c", REAL_KEYRING, folder.path],
        env={"PATH": os.environ["PATH"], "HOME": str(tmp_path), "XDG_RUNTIME_DIR": str(tmp_path)},
        capture_output=True,
        text=True,
        timeout=60,
    )
    told = ["remembered True", "forgotten None []", "emptied None", "locked None"]
    assert child.stdout.splitlines() == told, child.stderr
    assert keys.unlock("old") == KEY
