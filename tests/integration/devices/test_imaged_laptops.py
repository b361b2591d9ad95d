"""Laptops that were imaged from one folder, and so share its credential."""

import json
import platform
import shutil

import httpx
import pytest
from sqlalchemy import update

from holdfast.domain.records import Role
from holdfast.server.storage.tables import devices
from holdfast.services.office import people
from tests.support.commands import PASSWORD, Terminal


class Machine(Terminal):
    """A shell on a computer of this name."""

    def __init__(self, town, name, user="Ines", folder=None):
        super().__init__(town.folder / (folder or name), user)
        self.town, self.name = town, name

    def run(self, *arguments, **options):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(platform, "node", lambda: self.name)
            return super().run(*arguments, **options)

    def imaged_to(self, name, user="Ines"):
        shutil.copytree(self.home, self.town.folder / name)
        return Machine(self.town, name, user)

    def vaults(self):
        return [each["user"] for each in self("device", "list")]

    def check_in(self):
        return self("device", "check-in")["wiped"]


class Fleet:
    def __init__(self, town):
        self.town, self.admin = town, Terminal(town.admin.home.path, "Ada")

    def devices(self):
        return [each for each in self.admin("device", "fleet") if each["user"] != "Ada"]

    def wipes(self):
        return sorted(((d["laptop_name"], d["wipe"]) for d in self.devices()), key=str)

    def order(self, laptop_name):
        (device,) = (each["id"] for each in self.devices() if each["laptop_name"] == laptop_name)
        self.admin("device", "order-wipe", device)
        return device

    def as_under_the_first_release(self):
        with self.town.server.office.database.writing() as connection:
            connection.execute(update(devices).values(place=None))


@pytest.fixture
def fleet(town):
    return Fleet(town)


@pytest.fixture
def first(town):
    people.add_person(town.admin.laptop, "Ines", PASSWORD, [Role.INSPECTOR])
    machine = Machine(town, "field-1")
    machine("login", town.server.url)
    return machine


@pytest.mark.parametrize("first_release", [False, True])
def test_a_sibling_without_the_vault_does_not_answer_for_it(town, fleet, first, first_release):
    shutil.copytree(first.home / "offices", town.folder / "field-2" / "offices")
    sibling = Machine(town, "field-2")
    sibling("login", town.server.url)
    if first_release:
        fleet.as_under_the_first_release()
    device = fleet.order("field-1")

    assert sibling.check_in() == []
    # What 0.1.0 says of any vault that it does not have.
    secret = json.loads(next(sibling.home.glob("offices/*.json")).read_text())["secret"]
    path = f"{town.server.url}/api/v1/laptop/orders/{device}/gone"
    said = httpx.post(path, json={"lines": []}, headers={"Authorization": f"Bearer {secret}"})
    assert said.status_code == 204
    assert fleet.wipes() == [("field-1", "ordered"), ("field-2", None)]

    assert first.check_in() == ["Ines"]
    assert fleet.wipes() == [("field-1", "wiped"), ("field-2", None)]
    assert (first.vaults(), sibling.vaults()) == ([], ["Ines"])


@pytest.mark.parametrize("first_release", [False, True])
def test_each_copy_of_a_vault_is_a_device_with_its_own_orders(town, fleet, first, first_release):
    sibling = first.imaged_to("field-2")
    if first_release:
        fleet.as_under_the_first_release()
    sibling("sync")
    assert "field-2 (a copy)" in fleet.admin.text("device", "fleet")
    assert "Find a copy of a vault" in fleet.admin.text("audit")
    fleet.order("field-1")

    assert sibling.check_in() == []
    assert fleet.wipes() == [("field-1", "ordered"), ("field-2", None)]
    assert first.check_in() == ["Ines"]
    sibling("login", town.server.url)
    assert sibling("sync")["wiped"] == []
    assert fleet.wipes() == [("field-1", "wiped"), ("field-2", None)]


def test_an_order_for_a_copy_ends_the_shared_sign_in_and_spares_the_original(town, fleet, first):
    sibling = first.imaged_to("field-2")
    sibling.check_in()
    fleet.order("field-2")

    assert first.check_in() == []
    ended = sibling.run("sync").json
    assert (ended["link"], ended["wiped"]) == ("sign-in", ["Ines"])
    assert fleet.wipes() == [("field-1", None), ("field-2", "wiped")]


@pytest.mark.parametrize("copy_comes_first", [True, False])
def test_a_copy_that_the_office_never_saw_is_wiped_as_well(fleet, first, copy_comes_first):
    sibling = first.imaged_to("field-2")
    fleet.order("field-1")

    if copy_comes_first:
        assert sibling.check_in() == ["Ines"]
        assert fleet.wipes() == [("field-1", "ordered"), ("field-2", "wiped")]
    assert first.check_in() == ["Ines"]
    sibling.check_in()

    assert fleet.wipes() == [("field-1", "wiped"), ("field-2", "wiped")]
    assert first.vaults() == sibling.vaults() == []


def test_a_whole_disks_image_is_told_apart_by_the_computers_name(town, fleet, first):
    Machine(town, "field-2", folder="field-1").check_in()
    assert fleet.wipes() == [("field-1", None), ("field-2", None)]


def test_a_wiped_vault_that_is_put_back_is_wiped_again(fleet, first):
    backup = first.imaged_to("backup")
    fleet.order("field-1")
    first.check_in()
    shutil.copytree(backup.home, first.home, dirs_exist_ok=True)

    assert first.check_in() == ["Ines"]


def test_wiping_a_copy_at_its_laptop_says_nothing_of_the_original(fleet, first):
    unseen, listed = first.imaged_to("field-2"), first.imaged_to("field-3")
    listed.check_in()

    listed("device", "wipe", "Ines", "--yes")

    assert fleet.wipes() == [("field-1", None), ("field-3", "absent")]
    fleet.order("field-1")
    unseen("device", "wipe", "Ines", "--yes")
    unseen.check_in()
    assert fleet.wipes() == [("field-1", "ordered"), ("field-3", "absent")]
    first("device", "wipe", "Ines", "--yes")
    first.check_in()
    assert fleet.wipes() == [("field-1", "absent"), ("field-3", "absent")]


def test_signing_in_on_a_copy_leaves_the_original_signed_in(town, fleet, first):
    sibling = first.imaged_to("field-2")
    sibling.check_in()

    own = sibling("login", town.server.url)["device"]

    assert first("sync")["link"] == sibling("sync")["link"] == "online"
    assert [each["copy_of"] for each in fleet.devices()] == [None, None]
    fleet.admin("device", "revoke", own)
    assert (first("sync")["link"], sibling.run("sync").json["link"]) == ("online", "sign-in")


@pytest.mark.parametrize("damaged", ["label.json", "keys.json"])
def test_a_copy_with_a_damaged_file_still_obeys(fleet, first, damaged):
    sibling = first.imaged_to("field-2")
    sibling.check_in()
    next(sibling.home.glob(f"vaults/*/{damaged}")).write_text("{")
    fleet.order("field-2")

    assert len(sibling.check_in()) == 1
    assert fleet.wipes() == [("field-1", None), ("field-2", "wiped")]
