"""Reads that take long in a city can be stopped, and hold nothing else up."""

import threading
import time

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from holdfast.domain.link_state import LinkState
from holdfast.services.office import office_settings
from holdfast.services.syncing import SyncStatus, stored_status
from holdfast.ui import worker
from holdfast.ui.desk.plan import coming_due
from holdfast.ui.widgets.inputs import NumberInput, days_unit
from holdfast.ui.widgets.progress_dialog import ProgressDialog
from tests.integration.ui.test_desk import at_the_desk


def test_the_first_pull_is_paused_while_work_is_still_sent(town, open_window):
    ines, visit = town.inspector, town.assign("North Depot")
    ines.sync()
    ines.submit(visit)
    with ines.laptop.write() as work:
        work.facts.set_sync_state(work.facts.sync_state().replace(pulled_at=None))
    town.add_site("Kiosk")
    window = open_window(ines, sending=False)
    session = window.window.workspace._session
    session._keep_status(stored_status(ines.laptop, SyncStatus(LinkState.ONLINE)))
    window.click("Pause")
    ines.link.forget_requests()
    session._sender.start()
    window.wait(lambda: session.status.since, "a round")
    window.sees("Fetching is paused")
    assert town.record(visit).phase == "submitted"
    assert not [each for each in ines.link.requests if "/changes" in each.path]
    window.click("Resume")
    window.sees("Last synced")
    assert not window.window.workspace.status_line.pause_button.isVisible()
    with ines.laptop.read() as work:
        assert work.sites.named("Kiosk")


def test_a_slow_map_of_due_sites_is_cancelled_and_read_again(town, open_window, monkeypatch):
    office_settings.change_settings(town.admin.laptop, {}, intervals={"High": 90})
    town.add_site("Kiosk", risk="High")
    window = open_window(town.admin, sending=False)
    at_the_desk(window, "Plan")
    window.sees("1 site is due")
    due, saved = window.find(coming_due.ComingDueList), threading.Event()

    def a_city(_laptop, _wanted, progress):
        for done in range(1000):
            progress(done, 1000, "")
            time.sleep(0.02)

    with monkeypatch.context() as patch:
        patch.setattr(worker, "_SLOW_MILLISECONDS", 0)
        patch.setattr(coming_due, "read_due_sites", a_city)
        window.click("Map")
        due.context.worker.run(saved.set)
        assert saved.wait(5)
        window.wait(lambda: due.findChild(ProgressDialog), "its progress")
        QTest.mouseClick(due.findChild(ProgressDialog).cancel_button, Qt.MouseButton.LeftButton)
        window.wait(due.table.isVisible, "the list again")
    assert [each.name for each in due.table.rows()] == ["Kiosk"]
    window.click("Map")
    window.sees("1 site is due", "1 site has no position")

    days = NumberInput(0, 999, days_unit)
    days.setValue(1)
    assert days.text() == "1 day"
    days.selectAll()
    QTest.keyClicks(days, "145")
    assert days.text() == "145 days"
