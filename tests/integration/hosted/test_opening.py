"""Who opens the office on this computer, and what everyone is told while it is locked."""

import subprocess
import sys
import time
from types import SimpleNamespace

import pytest

from holdfast.domain.errors import Refused
from holdfast.services.hosted.keyholders import UnlockedVaultInfo
from holdfast.services.hosted.processes import answers
from holdfast.services.hosting import HostedOffice, HostedOfficeState, HostedOfficeStatus
from holdfast.services.joining import sign_in
from holdfast.vault import hosted_office_key
from holdfast.vault.folders import LaptopFolder
from tests.integration.hosted.desk import plain_remains
from tests.support.commands import PASSWORD
from tests.support.window import unlock
from tests.system.releases import contents

KILLED_WINDOW = """
import os, sys
from pathlib import Path
from holdfast.services.hosted.processes import answers
from holdfast.services.hosting import HostedOffice
from holdfast.vault.folders import LaptopFolder

hosted = HostedOffice(LaptopFolder(Path(sys.argv[1])))
hosted.open_with_recovery_key(Path(sys.argv[2]))
os._exit(0 if answers(hosted.address()) else 1)
"""


def until(condition):
    give_up = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < give_up
        time.sleep(0.05)


def person(desk, name):
    with sign_in.unlock(desk.home.find(name), PASSWORD) as laptop:
        return UnlockedVaultInfo.of(laptop)


@pytest.fixture
def hosted(desk):
    desk.ada("server", "encrypt", desk.office)
    yield (hosted := HostedOffice(desk.home))
    hosted.stop()


def test_the_window_encrypts_it_for_an_admin_and_only_the_key_opens_it_after_her_wipe(desk, launch):
    window = launch(desk.home)
    window.patience = 120
    window.sees("not encrypted yet")
    unlock(window, "Ada")
    window.sees("is now encrypted")
    window.sees("Last synced")
    held = desk.release.manifest["office"]
    served = contents.office_contents(
        SimpleNamespace(url=desk.address), "Ada", PASSWORD, held["files"]
    )
    assert contents.missing(held, served) == []
    key = window.window.hosted.key
    assert plain_remains(desk.home.path, key, key.hex().encode()) == []

    window.click("Lock")
    window.click("This laptop")
    window.press("Ada", "Wipe")
    window.sees("only the recovery key opens it")
    window.type("Ada's password", PASSWORD)
    window.click("Wipe")
    window.sees("Ada's vault is wiped")
    window.wait(lambda: not answers(desk.address), "the office to lock")
    window.window.show_entry_screen()
    window.sees("Only the recovery key opens it")
    unlock(window, "Ines")
    window.click("Later")
    window.sees("The office is locked, so your work waits")

    window.click("Lock")
    window.click("Someone else")
    window.click("Open the office with the recovery key")
    window.type("Recovery key file", str(desk.recovery_key))
    window.click("Open the office")
    window.sees("it will need the recovery key again")
    window.click("Join an office")
    window.type("Your name", "Ada")
    window.type("Password", PASSWORD)
    window.click("Sign in")
    window.wait(lambda: window.window.hosted.standing().holders == ("Ada",), "Ada's key")


def test_the_only_admin_gets_past_a_forgotten_password_and_keeps_her_vault(desk, hosted, launch):
    new, key = "a forgetful admin's second try", person(desk, "Ada").vault_key
    window = launch(desk.home)
    window.patience = 120
    window.sees("It opens for Ada")
    window.click("Forgot your password?")
    window.click("I am the admin, and have the recovery key…")
    window.click("Also give an admin a new password")
    assert "Admin's name" not in window.text()
    window.click("Also give an admin a new password")
    window.type("Recovery key file", str(desk.recovery_key))
    for name in ("New password", "New password again"):
        window.type(name, new)
    window.click("Open the office")
    window.sees("Ask your administrator")
    window.type("New password", new)
    window.click("Sign in")
    window.sees("Last synced")

    assert window.window.session.laptop.vault.key == key


def test_a_damaged_office_is_named_and_no_new_one_is_offered_over_it(desk, hosted):
    (desk.office / "encryption.json").write_text("{")

    assert not hosted.can_be_started()
    with pytest.raises(Refused, match="json is damaged"):
        hosted.start()


def test_the_key_follows_the_role_and_the_recovery_key(desk, hosted, tmp_path):
    hosted.start()
    hosted.open_for(person(desk, "Ines"))
    assert hosted.standing() == HostedOfficeStatus(HostedOfficeState.LOCKED, ("Ada",))
    assert desk.ines.run("sync").json["link"] == "locked"

    hosted.open_for(person(desk, "Ada"))
    hosted.open_for(person(desk, "Ines"))
    assert hosted.standing() == HostedOfficeStatus(HostedOfficeState.OPEN, ("Ada",))

    desk.ada("sync")
    desk.ada("users", "set", "Ines", "--role", "it")
    desk.ines("login", desk.address)
    hosted.open_for(it := person(desk, "Ines"))
    assert hosted.standing().holders == ("Ada", "Ines")
    (kept,) = it.folder.path.glob("office-key-*")
    copy = kept.read_bytes()

    desk.ada("users", "set", "Ines", "--role", "inspector")
    until(lambda: hosted.standing().holders == ("Ada",))
    hosted.open_for(it)
    assert hosted.standing().holders == ("Ada",)

    desk.ada("device", "replace-key", new := tmp_path / "new-key.txt")
    assert hosted_office_key.key_by_recovery_key(desk.office, new.read_text()) == hosted.key
    with pytest.raises(Refused, match="does not open this office"):
        hosted_office_key.key_by_recovery_key(desk.office, desk.recovery_key.read_text())

    hosted.stop()
    kept.write_bytes(copy)
    invite = ("server", "invite", desk.office, "--address", "https://office.invalid")
    assert desk.ines.refused(*invite)["code"] == "not-entitled"
    assert not kept.exists()


def test_the_office_closes_with_a_window_that_is_killed(desk, hosted):
    script = (sys.executable, "-c", KILLED_WINDOW, desk.home.path, desk.recovery_key)
    subprocess.run(script, check=True, timeout=120)

    until(lambda: not answers(desk.address))
    until(lambda: not (desk.office / "office.db-wal").exists())


def test_an_office_whose_start_was_killed_is_set_aside_by_the_next(tmp_path):
    home = tmp_path
    HostedOffice(LaptopFolder(home)).create("Inventon", "Ada", PASSWORD)
    assert plain_remains(home, b"Inspections") == []
    again = HostedOffice(LaptopFolder(home))
    assert again.can_be_started()

    again.create("Inventon", "Ada", PASSWORD)

    assert not again.can_be_started()
    assert len(list(home.glob("office*/office.db"))) == 2
