"""What is typed in the form stays, whatever the office or the disk does meanwhile."""

import pytest
from PySide6.QtWidgets import QApplication, QPlainTextEdit, QPushButton

from holdfast.domain.outbox_views import OutboxView
from holdfast.domain.records import InspectionPhase
from holdfast.services.inspecting import photos_and_comments
from tests.integration.devices.laptops import open_tab, picture
from tests.support.forms import open_form, publish, submit, write

LONG = "The rail is loose. " * 4000


@pytest.fixture
def refused(town, open_window, disk, monkeypatch):
    """An open form whose last words the disk had no room for."""
    monkeypatch.setattr("holdfast.ui.frame.save_retry.RETRY_MS", 50)
    inspection = town.assign("North Depot")
    window = open_form(open_window, town.inspector, inspection)
    window.type("Notes", "Saved. ")
    window.wait(lambda: town.inspector.content(inspection).notes == "Saved. ")
    disk["pages"] = 1
    QApplication.clipboard().setText(LONG)
    window.keys("Ctrl+V")
    window.sees("The disk is full", "Not saved yet")
    return window, inspection


def test_a_sync_under_the_open_form_keeps_text_and_focus_and_comes_to_review(town, open_window):
    ines, inspection = town.inspector, town.assign("North Depot", notes="Boiler is tidy. Rail")
    window = open_form(open_window, ines, inspection)
    notes = window.type("Notes", " is lo", replace=False)
    town.admin.save(inspection, notes="Boiler is rusty. Rail", verdict="violation")
    town.admin.sync()

    ines.sync()

    window.sees("The office changed this inspection after you began")
    assert QApplication.focusWidget() is notes
    write(window, "ose.")
    assert notes.toPlainText() == "Boiler is tidy. Rail is loose."
    window.click("Finish")
    assert "Submit" not in [each.text() for each in window.all(QPushButton)]
    window.click("Review")
    window.sees("Boiler is rusty. Rail is loose.")
    assert town.record(inspection).content.notes == "Boiler is rusty. Rail"


def test_a_sync_before_the_first_key_does_not_move_the_base_either(town, open_window):
    ines, inspection = town.inspector, town.assign("North Depot")
    window = open_form(open_window, ines, inspection)
    town.admin.save(inspection, notes="Ask for the key")
    town.admin.sync()
    ines.sync()

    window.type("Notes", "Loose rail")

    window.sees("The office changed this inspection after you began")
    ines.submit(inspection)
    ines.sync()
    assert ines.views() == {OutboxView.REVIEW: 1}
    assert town.record(inspection).content.notes == "Ask for the key"


def test_a_full_disk_is_named_the_text_stays_and_saving_carries_on(town, refused, disk):
    window, inspection = refused
    write(window, "More.")
    assert window.find(QPlainTextEdit, "Notes").toPlainText() == f"Saved. {LONG}More."
    assert town.inspector.content(inspection).notes == "Saved. "
    assert "reset" not in window.text().lower()

    disk["pages"] = 10**6

    window.wait(lambda: window.screen.saved.text() == "Saved on this device")
    assert "The disk is full" not in window.text()
    submit(window)
    town.inspector.sync()
    assert town.record(inspection).content.notes == f"Saved. {LONG}More."


def test_text_that_the_disk_refused_outlives_leaving_the_form(town, refused, disk):
    window, inspection = refused
    window.go("Today")
    window.press("North Depot")
    window.sees(LONG, "The disk is full")
    window.go("Today")

    disk["pages"] = 10**6

    window.wait(lambda: town.inspector.content(inspection).notes == f"Saved. {LONG}")


def test_quitting_with_text_that_the_disk_refused_asks_first(town, refused, disk):
    window, inspection = refused
    window.window.lock()

    window.window.close()

    window.sees("North Depot", "is not saved")
    window.click("Cancel")
    assert window.window.isVisible()
    disk["pages"] = 10**6
    assert window.window.close()
    town.inspector.restart()
    assert town.inspector.content(inspection).notes == f"Saved. {LONG}"


def test_quitting_anyway_keeps_what_was_saved_before(town, refused, disk):
    window, inspection = refused
    window.window.close()

    window.click("Quit")

    window.wait(lambda: not window.window.isVisible(), "the window to close")
    disk["pages"] = 10**6
    town.inspector.restart()
    assert town.inspector.content(inspection).notes == "Saved. "


def test_half_a_date_survives_a_restart_and_is_never_submitted(town, open_window):
    ines = town.inspector
    inspection = town.assign("North Depot", checklist=publish(town, "type|name|label\ndate|d|Day"))
    window = open_form(open_window, ines, inspection)
    write(window, "2026-03-")
    window.window.close()
    ines.restart()

    window = open_form(open_window, ines, inspection)

    window.sees("2026-03-", "is not a date")
    window.click("Finish")
    window.click("Pass")
    write(window, "Ines")
    window.click("Submit")
    window.sees("is not a date")
    ines.sync()
    assert town.record(inspection).phase is InspectionPhase.OPEN


@pytest.fixture
def photo(town):
    return photos_and_comments.store_photo(town.inspector.laptop, picture())


def test_freeing_space_spares_a_photo_that_only_a_refused_save_names(town, disk, photo, refused):
    window, inspection = refused
    window.screen.filling.update(photos=(photo,))
    assert not window.screen.flush()

    window.go("This laptop")
    open_tab(window, "Your vault")
    window.click("Free space")
    window.sees("freed")
    disk["pages"] = 10**6

    window.wait(lambda: town.inspector.content(inspection).photos)
    with town.inspector.laptop.read() as work:
        assert work.files.read(photo.sha256)
