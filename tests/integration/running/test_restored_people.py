"""Access that was taken away after a backup does not come back with it."""

import shutil

import pytest
from PySide6.QtWidgets import QTabBar

from holdfast.domain.records import Role
from holdfast.services.directory import find_person, read_directory
from holdfast.services.office import people
from holdfast.vault.folders import LaptopFolder
from tests.integration.running.test_backup import code_of, sign_in_again
from tests.support.commands import Terminal


@pytest.fixture
def ada(town):
    return Terminal(town.admin.home.path, "Ada")


@pytest.fixture
def restore(town, ada, tmp_path):
    """Ines and Sam are in the backup. After it, Ines is disabled and Sam no longer supervises."""
    folder, file, key = town.folder / "office", tmp_path / "backup", tmp_path / "key.txt"
    shutil.copy(town.recovery_key, key)
    assert (town.inspector.name, town.supervisor.name) == ("Ines", "Sam")
    people.change_person(town.admin.laptop, "Sam", roles=[Role.SUPERVISOR, Role.INSPECTOR])
    ada("server", "backup", folder, file)
    people.change_person(town.admin.laptop, "Ines", disabled=True)
    people.change_person(town.admin.laptop, "Sam", roles=[Role.INSPECTOR, Role.IT])

    def restore(*, disk_lost):
        told = {}

        def while_stopped():
            if disk_lost:
                shutil.rmtree(folder)
            told.update(ada("server", "restore", folder, file, "--recovery-key", key))

        town.restart_server(while_stopped)
        return told

    return restore


def at_the_office(town, name):
    town.admin.sync()
    return find_person(read_directory(town.admin.laptop), name)


def test_the_office_that_is_replaced_tells_the_restore(town, ada, restore):
    assert sorted(restore(disk_lost=False)["kept_restricted"]) == ["Ines", "Sam"]
    sign_in_again(town.admin)
    assert "stays so, for: Ines, Sam" in ada.text("users", "confirm", "--dry-run")
    assert ada("users", "confirm")["restricted_again"] == []
    assert code_of(sign_in_again, town.inspector) == "wrong-password"
    assert at_the_office(town, "Sam").roles == (Role.INSPECTOR,)


def test_with_the_office_lost_the_admins_laptop_remembers(town, ada, restore):
    assert restore(disk_lost=True)["kept_restricted"] is None
    sign_in_again(town.admin)
    said = ada.text("users", "confirm", "--dry-run")
    assert "Ines was disabled" in said
    assert "Sam had lost: Supervisor" in said
    assert code_of(sign_in_again, town.inspector) == "people-unconfirmed"

    assert ada("users", "confirm")["restricted_again"] == ["Ines", "Sam"]
    assert code_of(sign_in_again, town.inspector) == "wrong-password"
    assert at_the_office(town, "Sam").roles == (Role.INSPECTOR,)

    people.change_person(town.admin.laptop, "Ines", disabled=False)
    assert ada("users", "confirm")["restricted_again"] == []


def test_it_remembers_a_change_that_it_never_fetched_back(town, ada, restore, monkeypatch):
    people.change_person(town.admin.laptop, "Ines", disabled=False)
    with monkeypatch.context() as link_fails:
        link_fails.setattr("holdfast.services.online_actions._pull", lambda _syncer: None)
        people.change_person(town.admin.laptop, "Ines", disabled=True)
    restore(disk_lost=True)
    sign_in_again(town.admin)
    assert ada("users", "confirm", "--give-back", "Sam")["restricted_again"] == ["Ines"]
    assert Role.SUPERVISOR in at_the_office(town, "Sam").roles


def test_an_admin_who_was_replaced_does_not_come_back(town, restore):
    people.change_person(town.admin.laptop, "Sam", roles=[Role.ADMIN])
    people.change_person(town.supervisor.laptop, "Ada", disabled=True)
    assert restore(disk_lost=False)["has_an_admin"] is False
    assert code_of(sign_in_again, town.admin) == "wrong-password"


def test_welcome_says_when_a_restore_leaves_no_admin(town, restore, launch, monkeypatch, tmp_path):
    monkeypatch.setattr("holdfast.services.hosting._USUAL_PORT", 0)
    people.change_person(town.admin.laptop, "Sam", roles=[Role.ADMIN])
    people.change_person(town.supervisor.laptop, "Ada", disabled=True)
    desk = tmp_path / "desk"
    town.restart_server(lambda: shutil.copytree(town.folder / "office", desk / "office"))
    window = launch(LaptopFolder(desk))
    window.patience = 90

    window.click("Restore an office from a backup")
    window.type("Backup file", str(tmp_path / "backup"))
    window.type("Recovery key file", str(tmp_path / "key.txt"))
    window.click("Restore")

    window.sees("Every admin in the backup has lost that role")
    window.click("OK")
    window.sees("Welcome")


@pytest.mark.parametrize("open_already", [False, True])
def test_the_window_points_them_out_and_the_admin_chooses(town, restore, open_window, open_already):
    if not open_already:
        restore(disk_lost=True)
        sign_in_again(town.admin)
    window = open_window(town.admin, sending=False)
    window.go("Office")
    bar = window.find(QTabBar, "Parts of the office")
    window.wait(bar.count)
    window.open_tab(bar, [bar.tabText(place) for place in range(bar.count())].index("People"))
    if open_already:
        window.settle()
        restore(disk_lost=True)
        sign_in_again(town.admin)
    window.sees("restored from a backup", "Ines was disabled; Sam had lost: Supervisor")
    window.click("Confirm the list")
    window.click("Sam had lost: Supervisor")
    window.click("Confirm")
    window.settle()
    assert "restored from a backup" not in window.text()
    assert at_the_office(town, "Ines").disabled
    assert Role.SUPERVISOR in at_the_office(town, "Sam").roles
    sign_in_again(town.supervisor)
