"""Which passwords may be set, and replacing one that someone else chose."""

import subprocess
import sys
from unittest.mock import patch

import httpx
import pytest
from PySide6.QtWidgets import QApplication

from holdfast.domain.errors import Refused
from holdfast.protocol.passwords import require_good_password
from holdfast.services.imports.people_import import first_password
from holdfast.services.joining import sign_in
from holdfast.vault.folders import LaptopFolder
from holdfast.vault.keys import VaultKeys
from tests.support.commands import PASSWORD, Terminal
from tests.support.window import unlock

GIVEN, OWN = "chosen by the admin", "gravel tulip harbour"
ASKED = "Choose your own password"


@pytest.mark.parametrize(
    "password",
    [
        *("password", "12345678", "123456789", "qwerty123", "iloveyou", "1q2w3e4r", "sunshine"),
        *("Password1!", "P@ssw0rd", "Welcome123", "Summer2024!", "password ", "ｐａｓｓｗｏｒｄ"),
        *("abcdefghij", "01021990", "a" * 1000, "holdfast1"),
        *("Ines Moreno", "ines.moreno1", "MorenoInes2026!", "1nesm0ren0"),
    ],
    ids=lambda password: ascii(password[:16]),
)
def test_common_passwords_and_ones_own_name_are_refused(password):
    with pytest.raises(Refused) as caught:
        require_good_password(password, "Ines Moreno")
    assert caught.value.code == "weak-password"


def test_ordinary_good_passwords_are_accepted():
    good = ["a long password", PASSWORD, "xk3j9fqz", "Ines takes her tea cold", OWN * 40]
    for password in [*good, "три зелёных чайника", first_password()]:
        require_good_password(password, "Ines Moreno")


def test_the_lists_are_not_loaded_to_unlock_or_to_serve():
    modules = "holdfast.services.joining.sign_in, holdfast.server.access.authentication"
    program = f"import sys, {modules}; sys.exit('zxcvbn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


@pytest.mark.parametrize("weak", ["password", "Quillfeather1"])
def test_no_command_sets_a_weak_password(town, tmp_path, weak):
    name, url = "Zofia Quillfeather", town.server.url
    admin = Terminal(town.admin.home.path, "Ada")
    careless = Terminal(town.admin.home.path, "Ada", new_password=weak)
    own = Terminal(tmp_path / "laptop", name, new_password=weak)

    refusals = [careless.refused("users", "add", name, "--role", "admin")]
    (sheet := tmp_path / "people.csv").write_text(f"name,password\n{name},{weak}\n")
    assert "leave it blank" in careless.text("users", "import", sheet)
    admin("users", "add", name, "--role", "admin")
    own("login", url)
    refusals += [
        careless.refused("server", "init", tmp_path / "new", "--admin", name),
        careless.refused("users", "set", name, "--reset-password"),
        careless.refused("server", "reset-admin", town.folder / "office", name),
        own.refused("password"),
    ]
    signed_in = httpx.post(
        f"{url}/api/v1/sign-in", json={"name": name, "password": PASSWORD, "device": "script"}
    ).json()
    by_api = httpx.put(
        f"{url}/api/v1/people/{signed_in['me']['id']}/password",
        json={"password": weak, "current": PASSWORD},
        headers={"Authorization": f"Bearer {signed_in['token']}"},
    )

    assert {each["code"] for each in [*refusals, by_api.json()]} == {"weak-password"}
    assert not (tmp_path / "new").exists()


def test_a_common_password_that_was_set_before_still_signs_in(town, tmp_path):
    with patch("holdfast.protocol.passwords._LEAST_GUESSES", 0):
        Terminal(town.admin.home.path, "Ada", new_password="password")("password")
    ada = Terminal(tmp_path / "laptop", "Ada", "password")
    ada("login", town.server.url)
    assert ada("sync")["link"] == "online"


def test_a_good_password_is_judged_once_and_any_other_each_time(town):
    laptop = town.admin.laptop
    keys, key = VaultKeys(laptop.vault.folder), laptop.vault.key

    def is_weak(password):
        sign_in.judge_password(laptop, password)
        return laptop.has_weak_password

    keys.set_password(key, OWN)
    assert not is_weak(OWN)
    with patch.object(sign_in, "require_good_password", side_effect=AssertionError):
        assert not is_weak(OWN)
    keys.set_password(key, "password")
    assert [is_weak("password"), is_weak("password")] == [True, True]
    keys.offer_password(key, OWN)
    assert [is_weak(OWN), is_weak("password")] == [False, True]


@pytest.fixture
def newcomer(town):
    """Has signed in by command, with the password that the admin chose."""
    ines = town.inspector
    admin = Terminal(town.admin.home.path, "Ada", new_password=GIVEN)
    admin("users", "set", "Ines", "--reset-password")
    ines.laptop.close()
    shell = Terminal(ines.home.path, "Ines", GIVEN, new_password=GIVEN)
    shell("login", ines.link.url)
    return shell


def change(window, current, new):
    window.type("Current password", current)
    window.type("New password", new)
    window.type("New password again", new)
    window.click("Change")


def is_left_alone(window):
    window.sees("Last synced")
    window.settle()
    return QApplication.activeModalWidget() is None


def test_the_window_has_a_given_password_replaced_at_first_use(town, launch, newcomer):
    newcomer("password")
    assert newcomer("sync")["link"] == "online"
    window = launch(town.inspector.home)
    unlock(window, "Ines", GIVEN)
    window.sees(ASKED)
    window.click("Lock")
    window.sees("No connection is needed.")

    unlock(window, "Ines", GIVEN)
    window.sees(ASKED)
    change(window, GIVEN, GIVEN)
    window.sees("is the current one")
    change(window, GIVEN, "12345678")
    window.sees("too common")
    change(window, GIVEN, OWN)
    window.sees("Your password is changed.")

    window.click("Lock")
    unlock(window, "Ines", OWN)
    assert is_left_alone(window)
    assert newcomer.refused("outbox", "list")["code"] == "wrong-password"


def test_a_weak_password_from_before_is_asked_about_until_it_is_changed(town, launch, tmp_path):
    with patch("holdfast.protocol.passwords._LEAST_GUESSES", 0):
        Terminal(town.admin.home.path, "Ada", new_password="password")("password")
    joining = launch(LaptopFolder(tmp_path / "new"))
    joining.click("Join an office")
    joining.type("Invitation or address", town.server.url)
    joining.type("Your name", "Ada")
    joining.type("Password", "password")
    joining.click("Sign in")
    joining.sees("Choose a stronger password")
    joining.click("Lock")

    window = launch(town.admin.home)
    unlock(window, "Ada", "password")
    window.sees("Choose a stronger password")
    window.click("Lock")

    unlock(window, "Ada", "password")
    change(window, "password", OWN)
    window.sees("Your password is changed.")

    window.click("Lock")
    unlock(window, "Ada", OWN)
    assert is_left_alone(window)


def test_with_no_connection_the_change_waits_and_the_work_does_not(town, launch, newcomer):
    town.inspector.link.cut()
    window = launch(town.inspector.home)
    unlock(window, "Ines", GIVEN)
    window.sees(ASKED)

    window.click("Later")

    assert window.window.workspace and QApplication.activeModalWidget() is None


def test_a_password_changed_on_another_laptop_is_not_asked_for_again(town, launch, newcomer):
    other = Terminal(town.folder / "other", "Ines", GIVEN, new_password=OWN)
    other("login", town.server.url)
    other("password")
    window = launch(town.inspector.home)
    unlock(window, "Ines", GIVEN)
    window.wait(lambda: is_left_alone(window), "no dialog")


def test_a_reset_password_is_replaced_after_signing_in_again(town, open_window):
    window = open_window(town.inspector)
    admin = Terminal(town.admin.home.path, "Ada", new_password=GIVEN)
    admin("users", "set", "Ines", "--reset-password")
    window.click("Sync now")
    window.click("Sign in again")
    window.type("Password", GIVEN)
    window.click("Sign in")
    window.sees(ASKED)
