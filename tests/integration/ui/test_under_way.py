"""Locking, cancelling and typing while a job is under way."""

import threading

import keyring
import pytest
from keyring.backends import SecretService
from PySide6.QtWidgets import QAbstractButton, QCheckBox, QPlainTextEdit

from holdfast.domain.outbox_views import OutboxView
from holdfast.domain.records import InspectionPhase
from holdfast.services.devices import wiping
from holdfast.services.inspecting import submitting
from holdfast.services.joining import sign_in
from holdfast.services.vaults import is_remembered
from tests.support.forms import open_form, write
from tests.support.town import PASSWORD
from tests.support.traffic import PUSH
from tests.support.window import unlock


@pytest.fixture(autouse=True)
def _no_job_is_slow(monkeypatch):
    """After two seconds a progress dialog would cover a held job, and take the keys."""
    monkeypatch.setattr("holdfast.ui.worker._SLOW_MILLISECONDS", 10**8)


@pytest.fixture
def deciding(town, open_window, go_on):
    """Sam reads a submitted inspection, on a link that holds up what he sends."""
    sam, inspection = town.supervisor, town.assign("North Depot")
    town.inspector.submit(inspection)
    town.inspector.sync()
    sam.sync()
    window = open_window(sam, sending=False)
    window.navigator.record(inspection)
    sam.link.before_forwarding(lambda _request: go_on.wait(60), path=PUSH)
    return window, inspection


def test_a_decision_made_behind_the_lock_screen_is_told_after_unlocking(town, deciding, go_on):
    window, inspection = deciding
    window.click("Approve")
    window.window.lock()
    go_on.set()
    window.wait(lambda: town.record(inspection).phase is not InspectionPhase.SUBMITTED)
    assert "North Depot" not in window.text()

    unlock(window, "Sam")

    window.sees("North Depot is approved")
    window.find(QAbstractButton, "Report…")


@pytest.mark.parametrize("locked", [False, True])
def test_a_busy_dialog_stays_until_it_can_say_what_happened(town, deciding, go_on, locked):
    window, inspection = deciding
    window.click("Return…")
    window.type("Reason", "No photo")
    window.click("Return it")
    dialog = window.front()
    if locked:
        window.window.lock()
        unlock(window, "Sam")

    window.keys("Escape")
    dialog.close()

    assert window.front() is dialog
    assert not (dialog.cancel_button.isEnabled() or dialog.action_button.isEnabled())
    go_on.set()
    window.sees("Returned to the inspector.")
    assert town.record(inspection).phase is InspectionPhase.OPEN


def test_a_wipe_ends_though_its_password_is_cleared_meanwhile(
    town, open_window, go_on, monkeypatch
):
    def on_a_slow_disk(*given, **named):
        go_on.wait(60)
        return wipe(*given, **named)

    wipe = wiping.wipe
    monkeypatch.setattr(wiping, "wipe", on_a_slow_disk)
    window = open_window(town.inspector, sending=False)
    window.click("Lock")
    window.click("This laptop")
    window.press("Ines", "Wipe")
    window.type("Ines's password", PASSWORD)
    window.click("Wipe")

    window.type("Ines's password", "")
    go_on.set()

    window.sees("Ines's vault is wiped")


def test_nothing_can_be_typed_while_the_inspection_is_being_submitted(
    town, open_window, go_on, monkeypatch
):
    def on_a_slow_disk(*given):
        go_on.wait(60)
        return submit(*given)

    submit = submitting.submit_inspection
    monkeypatch.setattr(submitting, "submit_inspection", on_a_slow_disk)
    ines, inspection = town.inspector, town.assign("North Depot")
    window = open_form(open_window, ines, inspection)
    window.click("Finish")
    window.click("Pass")
    write(window, "Ines")
    back = window.find(QAbstractButton, "Back")
    window.click("Is absent")
    window.click("Submit")

    window.click(back)

    editable = [each for each in window.all(QPlainTextEdit) if each.isEnabled()]
    go_on.set()
    assert editable == []
    window.sees("Signed and submitted")
    window.find(QAbstractButton, "Done")
    assert ines.views() == {OutboxView.WAITING: 1}


@pytest.fixture
def prompt(go_on):
    """A keyring that, once ``locked``, waits for its own prompt to be answered."""

    class Prompting(SecretService.Keyring):
        priority = 1
        locked = False
        asked = threading.Event()

        def get_password(self, _service, name):
            if self.locked:
                self.asked.set()
                go_on.wait(120)
            return secrets.get(name)

        def set_password(self, _service, name, secret):
            secrets[name] = secret

    secrets = {}
    keyring.set_keyring(made := Prompting())
    return made


def test_the_password_unlocks_while_the_keyring_waits(town, launch, prompt, go_on):
    sign_in.remember_on_this_laptop(town.inspector.laptop, True)
    prompt.locked = True
    window = launch(town.inspector.home)
    window.wait(prompt.asked.is_set)

    unlock(window, "Ines")

    workspace = window.window.workspace
    go_on.set()
    window.settle()
    assert window.window.workspace is workspace


def test_asking_to_be_remembered_does_not_hold_up_unlocking(town, launch, prompt, go_on):
    prompt.locked = True
    window = launch(town.inspector.home)
    window.settle()
    window.click(window.find(QCheckBox))

    unlock(window, "Ines")

    go_on.set()
    window.wait(lambda: is_remembered(town.inspector.laptop.vault.folder))
