"""A command changes or ends a draft while its form is open."""

import pytest
from PySide6.QtWidgets import QApplication, QLineEdit, QPlainTextEdit

from holdfast.domain.records import InspectionPhase
from holdfast.services.delivery import actions
from holdfast.services.inspecting import form_session, submitting
from holdfast.services.inspecting.photos_and_comments import store_photo
from holdfast.services.supervising import inspection_decisions
from holdfast.ui.frame.screen_registry import AMEND
from holdfast.ui.photos.strip import PhotoTile
from tests.support.commands import Terminal
from tests.support.forms import open_form, publish, submit, write
from tests.unit.photos.test_photos import picture, saved

NEVER = 10**8


@pytest.fixture
def holdfast(town):
    return Terminal(town.inspector.home.path, "Ines")


@pytest.fixture
def inspection(town):
    return town.assign("North Depot")


@pytest.fixture
def begin(town, open_window, inspection, monkeypatch):
    """An open form with saved notes. With ``look_ms=NEVER`` only a key reveals a change."""

    def opened(look_ms=20):
        monkeypatch.setattr("holdfast.ui.inspection.screen._LOOK_MS", look_ms, raising=False)
        window = open_form(open_window, town.inspector, inspection)
        window.type("Notes", "Loose rail")
        window.wait(lambda: draft(town, inspection) and window.screen.flush())
        return window

    return opened


def draft(town, inspection):
    with town.inspector.laptop.read() as work:
        return work.drafts.get(inspection)


def test_the_next_key_keeps_what_commands_added(town, inspection, begin, holdfast):
    window, photo = begin(NEVER), town.folder / "rail.jpg"
    photo.write_bytes(saved(picture()))
    holdfast("inspections", "attach", inspection, photo)
    holdfast("inspections", "finding", inspection, "--title", "Gas smell", "--location", "Cellar")
    holdfast("inspections", "edit", inspection, "--notes", "Loose rail. Wet floor")

    write(window, " upstairs")

    window.sees("changed outside this window", "Wet floor", "upstairs")
    window.find(PhotoTile)
    assert QApplication.focusWidget() is window.find(QPlainTextEdit, "Notes")
    submit(window)
    town.inspector.sync()
    content = town.record(inspection).content
    assert [(f.title, f.location) for f in content.findings] == [("Gas smell", "Cellar")]
    assert len(content.photos) == 1
    assert all(words in content.notes for words in ("Loose rail", "Wet floor", "upstairs"))


def test_the_form_shows_a_change_with_no_key_pressed(town, open_window, holdfast, monkeypatch):
    monkeypatch.setattr("holdfast.ui.inspection.screen._LOOK_MS", 20, raising=False)
    inspection = town.assign("Mill", checklist=publish(town, "type|name|label\ninteger|n|Beds"))
    window = open_form(open_window, town.inspector, inspection)
    write(window, "12")
    window.screen.flush()

    holdfast("inspections", "edit", inspection, "--answer", "n=40")

    window.wait(lambda: window.find(QLineEdit, "Beds").text() == "40")


def test_a_change_that_was_not_seen_is_never_signed(town, inspection, begin, holdfast):
    window = begin(NEVER)
    window.click("Finish")
    window.click("Pass")
    write(window, "Ines Okafor")
    window.click("Is absent")
    window.screen.flush()
    holdfast("inspections", "edit", inspection, "--verdict", "violation")

    window.click("Submit")

    window.sees("changed outside this window", "must be signed again")
    town.inspector.sync()
    assert town.record(inspection).phase is InspectionPhase.OPEN


def test_nor_is_one_that_comes_between_the_last_save_and_the_submission(
    town, inspection, begin, monkeypatch
):
    window, real = begin(NEVER), submitting.submit_inspection

    def overtaken(*arguments):
        town.inspector.edit(inspection, notes="All is well")
        return real(*arguments)

    monkeypatch.setattr(submitting, "submit_inspection", overtaken)
    window.click("Finish")
    window.click("Pass")
    write(window, "Ines Okafor")
    window.click("Is absent")
    window.click("Submit")
    window.settle()

    town.inspector.sync()
    assert town.record(inspection).phase is InspectionPhase.OPEN


def test_a_submission_by_command_ends_the_form_and_cancelling_it_reopens_it(
    town, inspection, begin, holdfast
):
    window = begin()
    holdfast("inspections", "edit", inspection, "--verdict", "pass")
    operation = holdfast("inspections", "submit", inspection, "--sign", "Ines")["operation"]

    window.sees("submitted outside this window", "Before you leave")
    assert draft(town, inspection) is None

    holdfast("outbox", "cancel", operation)

    assert window.find(QPlainTextEdit, "Notes").toPlainText() == "Loose rail"


def test_keys_after_a_submission_by_command_build_on_it(town, inspection, begin, holdfast):
    window = begin(NEVER)
    holdfast("inspections", "edit", inspection, "--verdict", "pass")
    operation = holdfast("inspections", "submit", inspection, "--sign", "Ines")["operation"]

    write(window, " upstairs")

    window.sees("This is already submitted")
    kept = draft(town, inspection)
    assert (kept.basis.step, kept.content.verdict) == (operation, "pass")
    assert kept.content.notes == "Loose rail upstairs"


def test_a_discarded_draft_comes_back_only_when_asked_for(town, inspection, begin):
    window = begin(NEVER)
    actions.discard(town.inspector.laptop, inspection)

    write(window, " upstairs")

    window.sees("was discarded", "is not saved")
    assert draft(town, inspection) is None
    window.click("Bring it back as it was shown")
    assert window.find(QPlainTextEdit, "Notes").toPlainText() == "Loose rail upstairs"


def test_a_draft_that_is_brought_back_names_no_photo_that_is_gone(
    town, inspection, begin, holdfast
):
    window, laptop = begin(NEVER), town.inspector.laptop
    window.screen.filling.update(photos=(store_photo(laptop, saved(picture())),))
    window.screen.flush()
    actions.discard(laptop, inspection)
    holdfast("device", "free-space")

    write(window, " upstairs")
    window.click("Bring it back as it was shown")

    window.sees("Some photos were cleared away")
    kept = draft(town, inspection).content
    assert (kept.notes, kept.photos) == ("Loose rail upstairs", ())


def test_the_form_of_a_discarded_draft_can_be_closed(town, inspection, begin):
    window = begin()
    actions.discard(town.inspector.laptop, inspection)

    window.click("Close")

    window.row("North Depot")
    assert draft(town, inspection) is None


def test_the_news_of_a_change_can_be_dismissed(town, inspection, begin):
    window = begin()
    town.inspector.edit(inspection, office_notes="Ring first")
    window.sees("changed outside this window")

    window.click("OK")

    assert "changed outside this window" not in window.text()


def test_an_amendment_keeps_what_was_written_to_it_meanwhile(town, inspection, open_window):
    town.inspector.submit(
        inspection, verdict="violation", follow_up=town.time.now.astimezone().date()
    )
    town.inspector.sync()
    town.admin.sync()
    laptop = town.admin.laptop
    inspection_decisions.approve(laptop, inspection)
    window = open_form(open_window, town.admin, inspection, AMEND)
    other = form_session.open_writing(laptop, inspection, amending=True)
    form_session.keep_writing(
        laptop, other, other.sheet.content.replace(office_notes="Rang"), {}, "Typo"
    )

    window.type("Notes", "Two rails")
    window.screen.flush()

    kept = form_session.open_writing(laptop, inspection, amending=True)
    assert (kept.sheet.content.notes, kept.sheet.content.office_notes) == ("Two rails", "Rang")
    assert kept.reason == "Typo"
    window.sees("Rang")
