"""The status line, locking, quitting and a second launch."""

import os
import subprocess
from datetime import timedelta

import pytest

from holdfast.domain.outbox_views import OutboxView
from holdfast.ui.single_instance import SingleInstance
from tests.support.commands import PROGRAM
from tests.support.networks import behind_tls, point_at
from tests.support.town import PASSWORD
from tests.support.traffic import PUSH

OBSTACLES = {
    "No connection since": lambda _town, ines: ines.link.cut(),
    "Wi-Fi sign-in page": lambda _town, ines: ines.link.portal(),
    "server is busy": lambda _town, ines: ines.link.unavailable(),
    "proxy did not let": lambda _town, ines: ines.link.demand_proxy_password(),
    "certificate is not trusted": lambda town, ines: point_at(ines.laptop, behind_tls(town).url),
}


@pytest.mark.parametrize("words", OBSTACLES)
def test_an_obstacle_is_one_quiet_status_and_the_work_waits(town, open_window, words):
    ines, inspection = town.inspector, town.assign("North Depot")
    ines.submit(inspection)
    OBSTACLES[words](town, ines)
    window = open_window(ines)

    window.sees(words)
    window.wait(lambda: window.count("Waiting for connection") == 1, "the count")
    assert window.front() is window.window
    assert town.record(inspection).revisions == ()


def test_a_wrong_clock_is_pointed_out(town, open_window):
    town.inspector.clock.error = timedelta(days=365)
    open_window(town.inspector).sees("clock is 365 days fast")


def test_locking_hides_the_work_and_sending_goes_on(town, open_window):
    ines, inspection = town.inspector, town.assign("North Depot")
    ines.submit(inspection)
    ines.link.cut()
    window = open_window(ines)
    window.go("Waiting for connection")
    window.keys("Ctrl+L")
    window.sees("1 not delivered")
    assert "North Depot" not in window.text()

    ines.link.restore()
    town.time.advance(minutes=5)
    window.window.session.sync_now()
    window.wait(lambda: "not delivered" not in window.text(), "the delivery")
    window.type("Password", PASSWORD)
    window.click("Unlock")
    window.sees("Nothing is waiting to be sent")
    assert len(town.record(inspection).revisions) == 1


def test_quitting_does_not_wait_for_a_silent_server(town, open_window):
    ines, inspection = town.inspector, town.assign("North Depot")
    ines.submit(inspection)
    # Without a way to break off, closing would outlast the test's own time limit.
    ines.laptop.syncer.session.link.patience = 10_000
    silence = ines.link.go_silent(path=PUSH)
    window = open_window(ines)
    assert silence.wait()

    window.keys("Ctrl+Q")

    assert not window.window.isVisible()
    ines.link.heal()
    ines.restart()
    assert ines.views() == {OutboxView.CHECKING: 1}
    ines.sync()
    assert len(town.record(inspection).revisions) == 1


def test_a_second_launch_raises_the_first_window_and_leaves(qtbot, tmp_path):
    first = SingleInstance(tmp_path)
    assert first.claim()
    try:
        environment = os.environ | {"HOLDFAST_HOME": str(tmp_path)}
        with qtbot.waitSignal(first.wanted, timeout=60_000):
            second = subprocess.Popen(PROGRAM, env=environment)
        assert second.wait(60) == 0
    finally:
        first.release()
