import textwrap

import pytest
from PySide6.QtWidgets import QApplication

from holdfast.protocol.invitations import Invitation
from holdfast.server.access import self_signed_certificate
from holdfast.services import hosting
from holdfast.vault.folders import LaptopFolder
from tests.integration.devices.laptops import open_tab, users
from tests.integration.hosted.desk import plain_remains
from tests.support.commands import PASSWORD, Terminal
from tests.support.folders import files_under
from tests.support.ports import reserved_port
from tests.support.town import RunningOffice


def with_own_certificate(town, made_in):
    made_in.mkdir(exist_ok=True)
    pem = self_signed_certificate.ensure(made_in)
    server = RunningOffice(town.folder / "office", town.time, ssl_certfile=str(pem))
    town.closing.callback(server.close)
    return server.url


def test_an_invitation_lets_a_laptop_trust_the_offices_own_certificate_and_no_other(town):
    office, admin = town.folder / "office", Terminal(town.admin.home.path)
    url, laptop = with_own_certificate(town, office), Terminal(town.folder / "second", "Ada")
    assert "join with an invitation" in laptop.refused("login", url, status=3)["message"]
    text = admin("invite", "--address", url)["invitation"]
    assert admin("server", "invite", office, "--address", url, "--own-certificate") == {
        "invitation": text
    }

    invitation, impostor = Invitation.in_text(text), with_own_certificate(town, town.folder / "x")
    for change, code, status in (
        ({"address": impostor}, "certificate", 3),
        ({"office": "another"}, "different-office", 1),
        ({"recovery_public_key": "age1other"}, "old-invitation", 1),
    ):
        changed = invitation.replace(**change).to_text()
        assert laptop.refused("login", changed, status=status)["code"] == code
    assert admin.refused("invite", "--address", impostor, status=3)["code"] == "certificate"
    for damaged in (text[:-40], text[:100] + text[101:]):
        assert laptop.refused("login", damaged)["code"] == "bad-invitation"
    assert users(laptop) == []

    as_mailed = textwrap.indent("\r\n".join(textwrap.wrap(text, 70)), "> ")
    laptop("login", f"Here you are:\r\n{as_mailed}\r\n\r\nKind regards")
    assert laptop("sync")["link"] == "online"
    assert laptop("invite")["invitation"] == text
    # The next person at this laptop needs only the address, and orders still reach it.
    admin("users", "add", "Ines", "--role", "inspector")
    Terminal(laptop.home, "Ines")("login", url)
    admin("device", "order-wipe", "Ines")
    assert laptop("device", "check-in")["wiped"] == ["Ines"]


def test_with_an_installed_invitation_a_person_only_signs_in(town, launch, monkeypatch):
    office, admin = town.folder / "office", Terminal(town.admin.home.path)
    url = with_own_certificate(town, office)
    text = admin("invite", "--address", url)["invitation"]
    monkeypatch.setenv("HOLDFAST_INVITATION", text)
    window = launch(LaptopFolder(town.folder / "window"))
    window.sees("This laptop is set up for your office")
    window.type("Your name", "Ada")
    window.type("Password", PASSWORD)
    window.click("Sign in")
    window.sees("Last synced")
    window.window.close()
    assert Terminal(town.folder / "script", "Ada")("login")["user"] == "Ada"

    # Its certificate and its office's id are held to, as if it had been pasted.
    laptop = Terminal(town.folder / "second", "Ada")
    other = Invitation.in_text(text).replace(office="another").to_text()
    monkeypatch.setenv("HOLDFAST_INVITATION", other)
    assert laptop.refused("login", url)["code"] == "different-office"
    # One that is out of date stops nobody who has a newer one, nor the next person there.
    laptop("login", text)
    laptop("login", url)

    monkeypatch.setenv("HOLDFAST_INVITATION", text[:-40])
    laptop("login", url)
    launch(LaptopFolder(town.folder / "third")).sees("installed on this laptop is cut short")


@pytest.fixture
def free_ports(monkeypatch):
    monkeypatch.setattr(hosting, "_USUAL_PORT", reserved_port())
    monkeypatch.setattr(hosting, "_USUAL_SHARED_PORT", reserved_port())


def test_an_office_started_in_the_window_proves_its_key_and_takes_a_second_laptop(
    launch, tmp_path, free_ports
):
    home, saved = LaptopFolder(tmp_path / "desk"), tmp_path / "key.txt"
    desk = launch(home)
    desk.patience = 120
    desk.click("Start an office on this computer")
    for name, text in (("Office name", "Inventon"), ("Your name", "Ada")):
        desk.type(name, text)
    desk.type("Password", PASSWORD)
    desk.type("Password again", PASSWORD)
    (drive := tmp_path / "drive").mkdir()
    desk.type("Folder for backups", str(drive))
    desk.click("Start the office")
    desk.click("Save the key…")
    desk.give_file(home.path / "office" / "copy.txt")
    desk.click("Save it here to print")
    desk.sees("must not stay with the office's files")
    desk.click("Save the key…")
    desk.give_file(drive / "key.txt")
    desk.click("Save it here to print")
    desk.sees("would find their key too")
    desk.click("Save the key…")
    desk.give_file(saved)
    desk.sees("on the same disk as the office")
    desk.click("Cancel")
    assert not saved.exists()
    desk.click("Save the key…")
    desk.give_file(saved)
    desk.click("Save it here to print")
    desk.sees("opened a test bundle")
    assert not any(b"AGE-SECRET" in data for data in files_under(home.path).values())

    desk.go("Office")
    open_tab(desk, "Devices")
    desk.click("Invite a laptop")
    desk.type("This computer's name on the network", "127.0.0.1")
    desk.sees("will answer other laptops")
    desk.click("Make the invitation")
    desk.sees("It holds no secret")
    desk.click("Copy")
    invitation = QApplication.clipboard().text()
    assert Invitation.in_text(invitation).address.startswith("https://127.0.0.1:")

    second = launch(LaptopFolder(tmp_path / "second"))
    second.click("Join an office")
    second.type("Invitation or address", invitation)
    second.type("Your name", "Ada")
    second.type("Password", PASSWORD)
    second.click("Sign in")
    second.sees("Last synced")
    second.window.close()
    laptop = Terminal(tmp_path / "second")
    laptop("device", "export", "Ada", tmp_path / "ada.holdfast", "--recovery-key", saved)
    # Neither the first computer's private port, nor the second's address with its certificate.
    for_a_portal = [f"{Invitation.in_text(invitation).address}/api/v1/public/inspections.csv"]
    assert laptop("public", "schedule", "--run", "daily")["addresses"] == for_a_portal
    desk.click("Close")
    open_tab(desk, "Public")
    desk.click("Addresses…")
    desk.sees(*for_a_portal, "Only this computer can reach these")
    desk.click("Close")

    desk.window.close()
    desk.wait(lambda: laptop.run("invite").status == 3, "the office to stop")
    again = launch(home)
    again.patience = 120
    again.sees("is locked, so work waits. It opens for Ada")
    assert laptop.run("sync").json["link"] == "locked"
    again.type("Password", PASSWORD)
    again.click("Unlock")
    again.wait(lambda: laptop.run("invite").status == 0, "the office to answer again")
    assert laptop("sync")["link"] == "online"
    assert plain_remains(home.path) == []
    again.go("Office")
    open_tab(again, "Devices")
    again.click("Invite a laptop")
    again.click("Stop answering other laptops")
    again.wait(lambda: laptop.run("invite").status == 3, "the office to stop answering")
