"""Each outcome is explained in the window, and its way forward works by clicks."""

import zipfile

import pytest

from holdfast.domain.outbox_views import OutboxView
from holdfast.domain.records import InspectionPhase
from holdfast.services import syncing
from holdfast.services.office import people
from holdfast.services.supervising import inspection_decisions
from tests.support.town import PASSWORD
from tests.support.traffic import PUSH, forge

DEPOT = "North Depot"


@pytest.fixture
def inspection(town):
    """Signed, and waiting on the laptop."""
    made = town.assign(DEPOT)
    town.inspector.submit(made, notes="Loose rail")
    return made


def take(window, step):
    """From the item's menu, or its one button."""
    if step in (each.text for each in window.row(DEPOT).actions):
        window.press(DEPOT, step)
    else:
        window.press(DEPOT, "More")
        window.pick(step)


def test_cancelling_waiting_work_gives_the_draft_back_and_discarding_asks_first(
    town, inspection, open_window, tmp_path
):
    ines = town.inspector
    window = open_window(ines, sending=False)
    window.go("Waiting for connection")
    take(window, "Cancel sending")
    window.click("Cancel sending")
    window.sees("Nothing is waiting to be sent")

    window.go("Saved on this device")
    take(window, "Discard")
    window.click("Export a copy first")
    window.give_file(tmp_path / "mine.zip")
    window.wait((tmp_path / "mine.zip").exists, "the export")
    window.click("Go back")
    assert ines.content(inspection).notes == "Loose rail"
    take(window, "Discard")
    window.click("Discard")
    window.sees("No drafts")

    ines.sync()
    assert town.record(inspection).revisions == ()
    with zipfile.ZipFile(tmp_path / "mine.zip") as copy:
        assert any(b"Loose rail" in copy.read(name) for name in copy.namelist())


def test_delivered_work_shows_its_receipt_and_can_be_recalled(town, inspection, open_window):
    window = open_window(town.inspector)
    window.go("Delivered")
    window.press(DEPOT, "Details")
    window.sees(f"No. {town.record(inspection).head.position}, received")
    window.click("Close")
    take(window, "Recall")
    window.click("Recall")
    window.sees("The inspection is still open.")
    assert town.record(inspection).phase is InspectionPhase.OPEN


def test_a_lapsed_sign_in_is_renewed_from_the_item(town, inspection, open_window):
    people.change_person(town.admin.laptop, "Ines", sign_out=True)
    window = open_window(town.inspector)
    window.go("Sign in to continue")
    window.press(DEPOT, "Sign in")
    window.type("Password", "not the password")
    window.click("Sign in")
    window.sees("name and password do not match")
    window.type("Password", PASSWORD)
    window.click("Sign in")
    window.go("Delivered")
    window.row(DEPOT)
    assert len(town.record(inspection).revisions) == 1


def test_an_unknown_outcome_is_waived_only_after_a_warning(town, inspection, open_window):
    ines = town.inspector
    ines.link.lose_next_request(path=PUSH)
    ines.sync_once()
    window = open_window(ines, sending=False)
    window.go("Checking outcome")
    window.sees("may already have arrived")
    take(window, "Stop waiting")
    window.sees("could record it twice")
    window.click("Stop waiting")
    window.sees("Every outcome is known")
    assert ines.views() == {OutboxView.SAVED: 1}


def test_work_for_a_cancelled_inspection_moves_to_a_new_one(town, inspection, open_window):
    inspection_decisions.cancel(town.admin.laptop, inspection, "Closed down")
    window = open_window(town.inspector)
    window.go("Review what changed")
    window.sees("was cancelled at the office", "the office has a copy")
    take(window, "Move to a new inspection")
    window.click("Move to a new inspection")
    window.sees("Loose rail")
    window.click("Finish")
    window.type("Your signature", "Ines")
    window.click("Is absent")
    window.click("Submit")
    window.go("Delivered")
    assert window.row("You withdrew your version").key == inspection
    moved = window.row("It awaits approval").key
    assert town.record(moved).content.notes == "Loose rail"


def test_reassigned_work_is_left_for_a_supervisor(town, inspection, open_window):
    town.hire("Omar", "inspector")
    inspection_decisions.reassign(town.admin.laptop, inspection, "Omar")
    window = open_window(town.inspector)
    window.go("Review what changed")
    window.sees("was given to Omar")
    take(window, "Leave for supervisor")
    window.sees("You left your version with the office")
    assert len(town.record(inspection).open_conflicts) == 1
    assert window.count("Delivered") == 0


def test_the_offices_version_can_be_kept(town, inspection, open_window):
    town.admin.save(inspection, notes="Closed today")
    town.admin.sync()
    window = open_window(town.inspector)
    window.go("Review what changed")
    window.row(DEPOT, "Review")
    take(window, "Keep the office's version")
    window.click("Keep the office's version")
    window.sees("Nothing needs your review")
    window.wait(lambda: not town.record(inspection).open_conflicts, "the conflict to close")
    assert town.record(inspection).content.notes == "Closed today"


def test_expired_work_is_confirmed_and_sent_again(town, inspection, open_window):
    for days in (15, 16):
        town.time.advance(days=days)
        syncing.refresh(town.inspector.laptop)
        syncing.refresh(town.admin.laptop)
    window = open_window(town.inspector)
    window.go("Review what changed")
    window.sees("Confirm that it still stands")
    take(window, "Send again")
    window.click("Send again")
    window.go("Delivered")
    window.row(DEPOT)
    assert town.record(inspection).content.notes == "Loose rail"


def test_invalid_work_reopens_in_the_form(town, open_window):
    ines, inspection = town.inspector, town.assign(DEPOT)
    operation = ines.submit(inspection, notes="Loose rail")
    forge(ines, operation, lambda sent: sent["payload"]["content"].pop("signatures"))
    window = open_window(ines)
    window.go("Review what changed")
    window.sees("signature is missing")
    take(window, "Correct it")
    window.type("Your signature", "Ines")
    window.click("Is absent")
    window.click("Submit")
    window.go("Delivered")
    window.row(DEPOT)
    assert town.record(inspection).content.notes == "Loose rail"


def test_work_that_the_server_fails_on_can_be_tried_again(town, inspection, open_window):
    def at_the_office(sql):
        with town.server.office.database.writing() as connection:
            connection.exec_driver_sql(sql)

    at_the_office(
        "CREATE TRIGGER f BEFORE INSERT ON inspections BEGIN SELECT RAISE(ABORT,'f'); END"
    )
    town.inspector.sync()
    at_the_office("DROP TRIGGER f")
    window = open_window(town.inspector)
    window.go("Review what changed")
    window.sees("Outcome unknown", "failed on this four times")
    take(window, "Try again")
    window.go("Delivered")
    window.row(DEPOT)
    assert len(town.record(inspection).revisions) == 1


def test_a_site_added_twice_is_swapped_for_the_offices(town, open_window):
    ines = town.inspector
    ines.link.cut()
    window = open_window(ines)
    window.go("Sites")
    window.click("Add a site")
    window.type("Name", "Pop-up Grill")
    window.type("Address", "7 Canal St")
    window.click("Add")
    window.click("Start an inspection")
    window.choose("Checklist", "General inspection")
    window.click("Start")
    window.click("Pass")
    window.click("Finish")
    window.type("Your signature", "Ines")
    window.click("Is absent")
    window.click("Submit")
    window.sees("Signed and submitted")
    existing = town.add_site("POP-UP GRILL", "7 canal st")
    ines.link.restore()
    window.click("Sync now")

    window.go("Review what changed")
    window.sees("waits for this review", "Last synced")
    window.press("Choose the existing site", "Choose the site")
    window.sees("entered or corrected for the other one are dropped")
    window.press("POP-UP GRILL")
    window.click("Use this site")
    window.go("Delivered")
    assert town.record(window.row("It awaits approval").key).site == existing
