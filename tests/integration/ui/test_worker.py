import threading
import weakref
from types import SimpleNamespace

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication, QPushButton, QWidget
from shiboken6 import delete

from holdfast.domain.errors import Refused
from holdfast.ui.errors import ErrorDialog
from holdfast.ui.frame.auto_reload import keep_current
from holdfast.ui.widgets.progress_dialog import ProgressDialog
from holdfast.ui.worker import BackgroundWorker


@pytest.fixture
def worker(qapp):
    worker = BackgroundWorker()
    yield worker
    worker.close()
    for dialog in shown(ErrorDialog):
        dialog.accept()


def shown(kind):
    return [w for w in QApplication.topLevelWidgets() if isinstance(w, kind) and w.isVisible()]


def raising(error):
    def job():
        raise error

    return job


def test_a_worker_that_only_its_slow_job_refers_to_goes_without_a_crash(qtbot, monkeypatch):
    monkeypatch.setattr("holdfast.ui.worker._SLOW_MILLISECONDS", 0)
    worker = BackgroundWorker()
    worker.run_long(lambda _progress: None, title_if_slow="Slow")
    worker.close()
    alive = weakref.ref(worker)
    del worker

    def is_gone():
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        return alive() is None

    qtbot.waitUntil(is_gone)
    assert not shown(ProgressDialog)


def test_jobs_run_in_turn_elsewhere_and_are_answered_on_the_qt_thread(qtbot, worker):
    here, answers = threading.get_ident(), []
    for number in range(20):
        worker.run(
            lambda number=number: (number, threading.get_ident() == here),
            then=lambda result: answers.append((*result, threading.get_ident() == here)),
        )
    assert not worker.idle
    qtbot.waitUntil(lambda: worker.idle)
    assert answers == [(number, False, True) for number in range(20)]


@pytest.mark.parametrize("gone", [False, True])
def test_a_refused_read_is_told_only_while_its_screen_is_there(worker, gone):
    screen, read = QWidget(), raising(Refused("role-needed", "Not for you."))
    context = SimpleNamespace(laptop=None, worker=worker)
    keep_current(screen, context, [], lambda _laptop: read(), pytest.fail)
    screen.show()
    if gone:
        delete(screen)
    worker.flush()
    assert [each.message for each in shown(ErrorDialog)] == ([] if gone else ["Not for you."])
    if not gone:
        delete(screen)


@pytest.mark.parametrize("error", [Refused("offline", "No link."), KeyError()])
def test_a_slow_read_that_outlives_its_screen_tells_only_of_a_fault(qtbot, worker, error):
    screen = QWidget()
    worker.run_long_call(raising(error), owner=screen, failed=pytest.fail, is_read=True)
    delete(screen)
    qtbot.waitUntil(lambda: worker.idle)
    assert len(shown(ErrorDialog)) == isinstance(error, KeyError)


def test_a_deleted_owner_is_not_called_but_its_save_is_made(worker):
    owner, events = QWidget(), []
    worker.run(lambda: events.append("saved"), then=events.append, owner=owner)
    delete(owner)
    worker.flush()
    assert events == ["saved"]


def test_a_failure_is_still_told_when_its_owner_has_gone(worker):
    owner, heard = QWidget(), []
    worker.run(raising(Refused("full", "The disk is full.")), owner=owner, failed=heard.append)
    delete(owner)
    worker.flush()
    assert heard == []
    assert [dialog.message for dialog in shown(ErrorDialog)] == ["The disk is full."]


def test_the_same_refusal_is_shown_once(worker):
    for _ in range(3):
        worker.run(raising(Refused("full", "The disk is full.")))
    worker.flush()
    (dialog,) = shown(ErrorDialog)
    dialog.findChild(QPushButton).click()
    assert not shown(ErrorDialog)


def test_an_unexpected_error_is_logged_and_told_without_its_words(worker, caplog):
    heard = []
    worker.run(raising(ValueError("mice in the flour")), failed=heard.append)
    worker.flush()
    assert heard[0].code == "unexpected"
    assert "ValueError" in caplog.text
    assert "test_worker.py" in caplog.text
    assert "mice" not in caplog.text + heard[0].message


def test_flush_waits_for_jobs_that_answers_queue(worker):
    done = []
    worker.run(lambda: 1, then=lambda one: worker.run(lambda: one + 1, then=done.append))
    worker.flush()
    assert done == [2]


def test_saving_does_not_wait_for_long_work_which_can_be_cancelled(qtbot, worker):
    go_on, events = threading.Event(), []

    def slow(progress):
        progress(1, 4, "Reading")
        go_on.wait(30)
        progress(2, 4)

    worker.run_long(slow, title="Importing", then=events.append, failed=events.append)
    worker.run(lambda: "saved", then=events.append)
    worker.flush()
    (dialog,) = shown(ProgressDialog)
    qtbot.waitUntil(lambda: dialog.bar.value() == 250)
    dialog.cancel_button.click()
    go_on.set()
    qtbot.waitUntil(lambda: worker.idle)
    assert events == ["saved"]
    assert not shown(ProgressDialog) + shown(ErrorDialog)


def test_long_work_that_finishes_despite_a_cancel_is_answered(qtbot, worker):
    results = []
    worker.run_long(lambda _progress: "sent", then=results.append).cancel()
    qtbot.waitUntil(lambda: results == ["sent"])
