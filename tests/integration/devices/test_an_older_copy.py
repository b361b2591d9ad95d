"""A laptop's folder is put back from a copy that was made before its work was sent."""

import shutil

import pytest

from holdfast.services.delivery import actions
from holdfast.services.devices.bundle_import import import_bundle
from holdfast.services.devices.own_work_export import export_sealed
from holdfast.services.devices.unlock_methods import OwnersPassword
from holdfast.vault.copy_detection import VaultCopyDetector
from holdfast.vault.folders import LaptopFolder
from tests.integration.devices.laptops import revisions, shell
from tests.support.commands import PASSWORD, Terminal


def copy_of(terminal):
    """Returns the function that puts it back."""
    copy = shutil.copytree(terminal.home, terminal.home.with_name("copy"))

    def put_back():
        shutil.rmtree(terminal.home)
        copy.rename(terminal.home)

    return put_back


def view(terminal, inspection):
    return terminal("outbox", "show", inspection)["view"]


@pytest.mark.parametrize("whole_disk", [False, True])
def test_cancelling_what_was_sent_since_ends_as_delivered(town, monkeypatch, whole_disk):
    visit = town.assign("Mill")
    town.inspector.submit(visit, notes="Loose rail")
    ines = shell(town.inspector)
    put_back = copy_of(ines)
    ines("sync")
    put_back()
    town.inspector.link.cut()
    if whole_disk:
        # An image of the disk keeps even what the file system knows of each file.
        monkeypatch.setattr(VaultCopyDetector, "is_copy", lambda _self: False)
        assert "next sync makes sure" in ines.text("outbox", "cancel", visit)
    else:
        assert not ines("outbox", "cancel", visit)["cancelled"]
        assert view(ines, visit) == "checking"
        assert "put back from a copy" in ines.refused("logout")["message"]
        assert "may hold" in ines.refused("device", "wipe", "Ines", "--yes")["message"]
    shown = ines("inspections", "show", visit)
    assert (shown["draft"], shown["notes"]) == (True, "Loose rail")

    town.inspector.link.restore()
    ines("sync")

    item = ines("outbox", "show", visit)
    assert item["view"] == "delivered" and "before your cancellation" in item["explanation"]
    assert not ines("inspections", "show", visit)["draft"]
    assert revisions(town, visit) == ["Ines"]


def test_cancelling_what_never_left_ends_as_a_draft(town):
    visit = town.assign("Mill")
    town.inspector.submit(visit, notes="Loose rail")
    ines = shell(town.inspector)
    copy_of(ines)()
    ines("outbox", "cancel", visit)
    ines("sync")

    assert (view(ines, visit), revisions(town, visit)) == ("saved", [])
    ines("inspections", "submit", visit, "--sign", "Ines")
    assert ines("outbox", "cancel", visit)["cancelled"]


def test_cancelling_what_the_office_holds_as_a_conflict_ends_in_review(town):
    visit = town.assign("Mill")
    town.inspector.submit(visit, notes="Loose rail")
    town.admin.save(visit, office_notes="Ask for the permit")
    town.admin.sync()
    ines = shell(town.inspector)
    put_back = copy_of(ines)
    ines("sync")
    put_back()
    ines("outbox", "cancel", visit)
    ines("sync")

    item = ines("outbox", "show", visit)
    assert item["view"] == "review" and "the office has a copy" in item["explanation"]


@pytest.mark.parametrize(("final", "set_aside"), [("Mice in the store", 0), ("Rats", 1)])
def test_a_draft_that_was_submitted_since_gives_way_and_loses_no_words(town, final, set_aside):
    visit = town.assign("Mill")
    town.inspector.edit(visit, notes="Mice")
    ines = shell(town.inspector)
    put_back = copy_of(ines)
    town.time.advance(minutes=1)
    town.inspector.restart()
    town.inspector.submit(visit, notes=final)
    town.inspector.sync()
    town.inspector.laptop.close()
    put_back()

    assert view(ines, visit) == "checking"
    assert not ines("sync")["views"]["saved"]

    shown = ines("inspections", "show", visit)
    assert (shown["phase"], shown["draft"], shown["notes"]) == ("submitted", False, final)
    assert ["Notes: Mice" in each["text"] for each in ines("device", "versions")] == [
        True
    ] * set_aside


def test_a_copy_of_a_vault_that_an_import_has_just_made_is_noticed(town):
    visit = town.assign("Mill")
    town.inspector.edit(visit, notes="Mice")
    export_sealed(town.inspector.laptop, bundle := town.folder / "ines.holdfast")
    home = LaptopFolder(town.folder / "spare")
    import_bundle(home, bundle, OwnersPassword(PASSWORD))
    ines = Terminal(home.path, "Ines")
    assert view(ines, visit) == "saved"

    copy_of(ines)()

    assert view(ines, visit) == "sign-in"


def test_a_restored_office_is_told_again_of_what_was_cancelled_unsent(town):
    visit, ines = town.assign("Mill"), town.inspector
    town.back_up()
    operation = ines.submit(visit)
    export_sealed(ines.laptop, bundle := town.folder / "ines.holdfast")
    # As in a folder that was copied before the export, and so knows of no attempt.
    with ines.laptop.write() as work:
        entry = work.outbox.get(operation)
        entry.attempted = False
        work.outbox.update([entry])
    actions.cancel(ines.laptop, visit)
    ines.sync()
    town.put_back()
    spare = town.laptop_for("Ines", "spare")
    import_bundle(spare.home, bundle, OwnersPassword(PASSWORD))
    spare.sync()

    ines.sync()

    assert "before your cancellation" in ines.item(visit).explanation
