import threading
import zipfile
from functools import partial

import pytest
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QApplication,
    QFileDialog,
    QLineEdit,
    QPushButton,
    QRadioButton,
    QTextEdit,
)
from shiboken6 import isValid

from holdfast.domain.content import Finding, Verdict
from holdfast.domain.outbox_views import OutboxView
from holdfast.domain.records import ConflictResolution, InspectionPhase
from holdfast.services.delivery import merge_reviews
from holdfast.services.inspecting import photos_and_comments
from holdfast.services.supervising import inspection_decisions
from holdfast.ui.errors import ErrorDialog
from holdfast.ui.photos.strip import PhotoTile
from holdfast.ui.review.field_card import MergeFieldCard
from holdfast.ui.review.value_views import DiffTextView
from tests.support.forms import publish
from tests.unit.photos.test_photos import picture, saved

NOTES = "Boiler room is tidy. Rail is loose."


@pytest.fixture
def disputed(town):
    """Ines and Sam chose different verdicts, and changed different sentences of the notes."""
    ines, sam = town.inspector, town.supervisor
    inspection = town.assign("North Depot", verdict="conditional", notes=NOTES, office_notes="Key")
    ines.submit(inspection, verdict="pass", notes="Boiler room is tidy. Rail is mended.")
    revise(sam, inspection, verdict="violation", notes="Boiler room is cluttered. Rail is loose.")
    ines.sync()
    sam.sync()
    return inspection


def revise(person, inspection, **fields):
    person.sync()
    person.save(inspection, **fields)
    person.sync()


def review_in(open_window, person, inspection, conflict=None):
    window = open_window(person, sending=False)
    window.navigator.review(inspection, conflict)
    window.sees("Sign and send")
    return window


def can_sign(window):
    window.settle()
    return next(b for b in window.all(QPushButton) if b.text() == "Sign and send").isEnabled()


def chosen(window):
    window.settle()
    return [radio.accessibleName() for radio in window.all(QRadioButton) if radio.isChecked()]


def result(window, label):
    return window.find(QTextEdit, f"{label}: Result").toPlainText()


def sign(window, told="Signed."):
    window.click("Sign and send")
    window.click("Sign")
    window.sees(told)


def test_nothing_is_preselected_and_the_signed_result_holds_both_edits(town, disputed, open_window):
    ines, (held,) = town.inspector, town.record(disputed).open_conflicts
    window = review_in(open_window, ines, disputed)

    window.sees("Sam revised it", "Changed: Verdict, Notes.", "Conditional", "1 field unchanged")
    assert window.screen.progress.text() == "1 choice left, 1 merged for you"
    assert (chosen(window), can_sign(window)) == ([], False)
    assert window.find(DiffTextView, "Notes: Yours").marked == ["mended"]
    assert window.find(DiffTextView, "Notes: Before").marked == ["tidy", "loose"]
    assert "Office-only notes: Key" not in window.text()
    window.click("1 field unchanged")
    window.sees("Office-only notes: Key")

    window.click("Verdict: Office")
    sign(window)
    ines.sync()

    record = town.record(disputed)
    assert record.content.notes == "Boiler room is cluttered. Rail is mended."
    assert record.content.verdict is Verdict.VIOLATION
    assert (record.head.replaces, record.open_conflicts) == (held.id, ())
    assert ines.views() == {OutboxView.DELIVERED: 1}


def test_a_reload_that_ends_after_signing_is_not_shown_as_a_failure(town, disputed, open_window):
    window = review_in(open_window, town.inspector, disputed)
    window.click("Verdict: Office")
    window.click("Sign and send")
    sign_button, screen = window.find(QPushButton, "Sign"), window.screen
    window.settle()
    worker, slow_disk = window.navigator.worker, threading.Event()
    worker.run(partial(slow_disk.wait, 60))
    QApplication.sendEvent(screen, QShowEvent())  # It reloads, as it does after any write.
    window.click(sign_button)
    window.wait(lambda: not isValid(screen), "the review to close")

    slow_disk.set()
    window.settle()
    told = [each for each in QApplication.allWidgets() if isinstance(each, ErrorDialog)]
    assert [each.message for each in told if each.isVisible()] == []
    assert town.inspector.views() == {OutboxView.WAITING: 1}


def test_a_long_review_shows_every_field_in_order_also_after_the_office_moves(town, open_window):
    ines, sam, names = town.inspector, town.supervisor, [f"q{n}" for n in range(12)]
    rows = "".join(f"\ninteger | {name} | Count {name}" for name in names)
    checklist = publish(town, f"type | name | label{rows}")
    inspection = town.assign("North Depot", checklist=checklist)
    ines.submit(inspection, answers=dict.fromkeys(names, "1"))
    revise(sam, inspection, answers=dict.fromkeys(names, "2"))
    ines.sync()
    window = review_in(open_window, ines, inspection)

    def in_order():
        cards = sorted(window.all(MergeFieldCard), key=lambda card: card.y())
        contested = [card.field.info.label for card in cards if card.field.contested]
        return contested == [f"Count {name}" for name in names]

    window.wait(in_order, "every count, in order")
    revise(sam, inspection, answers={name: "32"[n % 2] for n, name in enumerate(names)})
    ines.sync()
    window.sees("It changed again at the office")
    window.wait(in_order, "every count, in order")


def test_two_numbers_are_a_choice_and_the_result_can_be_written_by_hand(town, open_window):
    ines, sam = town.inspector, town.supervisor
    inspection = town.assign("North Depot", verdict="pass", notes="Gauge reads 100 psi")
    ines.submit(inspection, notes="Gauge reads 200 psi")
    revise(sam, inspection, notes="Gauge reads 105 psi")
    ines.sync()
    window = review_in(open_window, ines, inspection)

    assert (result(window, "Notes"), can_sign(window)) == ("", False)
    window.click("Notes: Keep both")
    window.settle()
    assert result(window, "Notes") == "Gauge reads 200 psi\n\nGauge reads 105 psi"
    window.type("Notes: Result", "<b>200</b> psi & rising")
    sign(window)
    ines.sync()

    assert town.record(inspection).content.notes == "<b>200</b> psi & rising"


def test_a_merged_field_can_be_overridden_and_choices_survive_a_restart(
    town, disputed, open_window
):
    ines = town.inspector
    window = review_in(open_window, ines, disputed)
    window.click("Verdict: Yours")
    window.click("Notes: Yours")
    window.settle()
    window.window.close()
    ines.restart()

    window = review_in(open_window, ines, disputed)
    assert chosen(window) == ["Verdict: Yours", "Notes: Yours"]
    assert result(window, "Notes") == "Boiler room is tidy. Rail is mended."
    window.click("Notes: Undo choice")
    assert chosen(window) == ["Verdict: Yours"]
    assert result(window, "Notes") == "Boiler room is cluttered. Rail is mended."


def test_when_the_base_moves_again_choices_that_apply_stay_and_typed_words_are_offered(
    town, disputed, open_window
):
    ines, sam = town.inspector, town.supervisor
    window = review_in(open_window, ines, disputed)
    window.click("Verdict: Yours")
    window.type("Notes: Result", "In my own words.")
    window.click("Sign and send")
    window.sees("Sign the result")
    revise(sam, disputed, notes="Boiler room is flooded. Rail is loose.")
    ines.sync()
    window.click("Sign")

    window.sees("changed again", "you had written: “In my own words.”")
    assert ines.views() == {OutboxView.REVIEW: 1}
    assert chosen(window) == ["Verdict: Yours"]
    assert result(window, "Notes") == "Boiler room is flooded. Rail is mended."
    window.click("Use it")
    sign(window)
    ines.sync()
    assert town.record(disputed).content.notes == "In my own words."


def test_of_two_who_settle_at_once_the_first_wins_and_the_other_is_told(
    town, disputed, open_window
):
    ines, sam, (held,) = town.inspector, town.supervisor, town.record(disputed).open_conflicts
    window = review_in(open_window, sam, disputed, held.id)
    window.click("Verdict: Office")
    window.settle()
    review = merge_reviews.open_review(ines.laptop, disputed)
    review = merge_reviews.choose_side(ines.laptop, review, merge_reviews.MergeSide.MINE)
    first = merge_reviews.resolve(ines.laptop, review, ines.signer)
    ines.sync()

    sign(window, told="This review ended while it was open")

    assert town.record(disputed).head.id == first


def test_a_return_is_shown_with_its_reason(town, open_window):
    ines, sam, inspection = town.inspector, town.supervisor, town.assign("North Depot")
    ines.submit(inspection, notes="First")
    ines.sync()
    sam.sync()
    inspection_decisions.return_to_inspector(sam.laptop, inspection, "The meter photo is missing")
    ines.submit(inspection, notes="Second")
    ines.sync()

    window = review_in(open_window, ines, inspection)
    window.sees("Sam returned it", "Reason: “The meter photo is missing”", "only you changed")
    sign(window)
    ines.sync()

    record = town.record(inspection)
    assert (record.phase, record.content.notes) == (InspectionPhase.SUBMITTED, "Second")


def test_leaving_it_for_a_supervisor_who_settles_it_on_the_same_screen(
    town, disputed, open_window, tmp_path
):
    ines, sam, (held,) = town.inspector, town.supervisor, town.record(disputed).open_conflicts
    window = review_in(open_window, ines, disputed)
    window.click("Export mine")
    dialog = window.wait(lambda: window.window.findChild(QFileDialog))
    dialog.findChild(QLineEdit, "fileNameEdit").setText(str(tmp_path / "mine.zip"))
    window.click("&Save")
    window.sees("Exported to mine.zip")
    with zipfile.ZipFile(tmp_path / "mine.zip") as export:
        assert any(b"Rail is mended" in export.read(name) for name in export.namelist())
    window.click("Leave for supervisor")
    window.sees("Left for a supervisor")

    window = review_in(open_window, sam, disputed, held.id)
    window.sees("Ines signed their version")
    window.click("Verdict: Ines")
    sign(window, told="Settled")
    ines.sync()

    record = town.record(disputed)
    assert (record.phase, record.conflicts[0].settled) == (
        InspectionPhase.SUBMITTED,
        ConflictResolution.MERGED,
    )
    assert record.content.verdict is Verdict.PASS
    assert record.content.signature().name == "Sam"
    assert OutboxView.REVIEW not in ines.views()


def test_an_inspector_may_give_up_their_version(town, disputed, open_window):
    ines, before = town.inspector, town.record(disputed).content
    window = review_in(open_window, ines, disputed)
    window.click("Keep the office's version")
    window.click("Keep it")
    window.sees("The office's version stands.")
    ines.sync()

    record = town.record(disputed)
    assert (record.content, record.open_conflicts) == (before, ())
    assert OutboxView.REVIEW not in ines.views()


def test_an_inspector_is_told_that_the_supervisor_kept_the_offices_version(
    town, disputed, open_window
):
    ines, sam, (held,) = town.inspector, town.supervisor, town.record(disputed).open_conflicts
    window = review_in(open_window, sam, disputed, held.id)
    window.click("Keep the office's version")
    window.click("Keep it")
    window.sees("The office's version stands.")
    ines.sync()

    window = review_in(open_window, ines, disputed)
    window.sees("Sam kept the office's version. What you signed was not applied.")
    assert "Leave for supervisor" not in window.text()
    assert town.record(disputed).conflicts[0].settled is ConflictResolution.OFFICE


ROOMS = """
type         | name  | label
begin repeat | rooms | Rooms
text         | room  | Room
end repeat   |       |
"""


def test_deleted_against_edited_is_a_choice_and_the_rows_that_both_added_stay(town, open_window):
    ines, sam = town.inspector, town.supervisor
    attic, cellar, hall, porch, rail, bulb = (ines.clock.new_id() for _each in range(6))

    def rooms(named):
        return {"rooms": " ".join(named)} | {f"rooms[{k}].room": v for k, v in named.items()}

    loose, dead = Finding(id=rail, title="Loose rail"), Finding(id=bulb, title="Dead bulb")
    first = {"answers": rooms({attic: "Attic", cellar: "Cellar"}), "findings": (loose, dead)}
    inspection = town.assign("North Depot", checklist=publish(town, ROOMS), verdict="pass", **first)
    ines.submit(inspection, answers=rooms({attic: "Attic, damp", hall: "Hall"}), findings=(dead,))
    theirs = rooms({cellar: "Cellar", porch: "Porch"})
    revise(sam, inspection, answers=theirs, findings=(loose.replace(text="Two bolts gone"), dead))
    ines.sync()
    window = review_in(open_window, ines, inspection)

    window.sees("Deleted", "Room: Attic, damp", "Two bolts gone", "Room: Hall", "Room: Porch")
    assert window.screen.progress.text().startswith("2 choices left")
    assert (chosen(window), can_sign(window)) == ([], False)
    window.click("Rooms, row 1: Yours")
    assert not can_sign(window)
    window.click("Finding “Loose rail”: Office")
    sign(window)
    ines.sync()

    content = town.record(inspection).content
    assert content.answers == rooms({attic: "Attic, damp", porch: "Porch", hall: "Hall"})
    assert {f.title: f.text for f in content.findings} == {
        "Loose rail": "Two bolts gone",
        "Dead bulb": "",
    }


def test_a_supervisors_own_edit_meets_the_same_review_and_can_go_on_in_the_form(town, open_window):
    ines, sam = town.inspector, town.supervisor
    inspection = town.assign("North Depot", notes=NOTES)
    sam.save(inspection, notes="Boiler room is cluttered. Rail is loose.")
    photo = photos_and_comments.store_photo(ines.laptop, saved(picture()))
    rail = Finding(id=ines.clock.new_id(), title="Rail", photos=(photo,))
    ines.submit(inspection, notes="Boiler room is tidy. Rail is gone.", findings=(rail,))
    ines.sync()
    sam.sync()
    window = review_in(open_window, sam, inspection)

    window.sees("Ines submitted it")
    assert window.find(PhotoTile).photo == photo
    window.click("Edit in the form")
    window.sees("Finish")

    assert sam.content(inspection).notes == "Boiler room is cluttered. Rail is gone."
    assert sam.views() == {OutboxView.SAVED: 1}


def test_settling_into_an_approved_inspection_is_an_amendment_with_a_reason(town, open_window):
    ines, sam, inspection = town.inspector, town.supervisor, town.assign("North Depot")
    ines.submit(inspection, notes="First")
    ines.sync()
    sam.sync()
    inspection_decisions.approve(sam.laptop, inspection)
    held = ines.submit(inspection, notes="Second")
    ines.sync()
    sam.sync()
    window = review_in(open_window, sam, inspection, held)

    window.click("Take all of their version")
    sign(window, told="Give a reason for amending it.")
    window.type("Reason for amending", "Arrived late")
    window.click("Sign")
    window.sees("Settled")

    head = town.record(inspection).head
    assert (head.phase, head.reason, head.content.notes) == ("submitted", "Arrived late", "Second")
