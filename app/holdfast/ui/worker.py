"""Runs service calls away from the Qt thread and brings their results back to it."""

import threading
import weakref
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from holdfast.domain.errors import Refused
from holdfast.domain.job_progress import JobCancelled, ProgressReporter, reporting_to
from holdfast.i18n import _
from holdfast.ui import errors
from holdfast.ui.widgets.dialogs import Dialog, FormDialog
from holdfast.ui.widgets.progress_dialog import ProgressDialog

T = TypeVar("T")
Failed = Callable[[Refused], object]
#: How long a job that is usually quick may take before its progress dialog appears.
_SLOW_MILLISECONDS = 2000


@dataclass(eq=False)
class _Task:
    future: Future[Any]
    then: Callable[[Any], object] | None
    owner: QObject | None
    failed: Failed | None
    progress: ProgressReporter | None = None
    dialog: ProgressDialog | None = None
    #: What to call if it was cancelled.
    stopped: Callable[[], object] | None = None
    is_read: bool = False


class _Bell(QObject):
    """Wakes a worker on the Qt thread. It outlives them: signalling a dying one would crash."""

    _rung = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._rung.connect(self._answer, Qt.ConnectionType.QueuedConnection)

    def ring(self, worker: "weakref.ref[BackgroundWorker]", _future: object) -> None:
        self._rung.emit(worker)

    def _answer(self, reference: "weakref.ref[BackgroundWorker]") -> None:
        if (worker := reference()) and isValid(worker):
            worker.deliver_finished()


_bell = cache(_Bell)


class BackgroundWorker(QObject):
    """One background thread that runs jobs in the order given. Use it from the Qt thread::

        worker.run(partial(sites.search, text), then=self._show, owner=self)

    A job must not touch a widget. ``then`` gets its result on the Qt thread, unless ``owner`` has
    been deleted; the job itself always runs. ``failed`` gets a ``Refused``, whatever was raised.
    A failure with no ``failed``, or no owner left, goes to ``errors.present``. Only a refusal
    of a job marked ``is_read`` goes with its owner: it lost nothing, and its screen has been left.
    """

    #: For whoever finishes a write to emit, with what changed, so that screens can refresh.
    changed = Signal(object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._thread = ThreadPoolExecutor(max_workers=1, thread_name_prefix="worker")
        self._queued: deque[_Task] = deque()
        self._long: list[_Task] = []
        self._holding = False
        self._wake = partial(_bell().ring, weakref.ref(self))

    @property
    def idle(self) -> bool:
        """Every job, long ones too, has run and been answered, unless it is held."""
        return not self._queued and (self._holding or not self._long)

    def run(
        self,
        job: Callable[[], T],
        *,
        then: Callable[[T], object] | None = None,
        owner: QObject | None = None,
        failed: Failed | None = None,
        is_read: bool = False,
    ) -> None:
        future = self._thread.submit(job)
        self._queued.append(_Task(future, then, owner, failed, is_read=is_read))
        future.add_done_callback(self._wake)

    def after_queued(self, then: Callable[[], object], owner: QObject) -> None:
        """Call ``then`` once every ``run`` job given so far has been answered."""
        self.run(lambda: None, then=lambda _nothing: then(), owner=owner)

    def run_long(
        self,
        job: Callable[[ProgressReporter], T],
        *,
        title: str = "",
        then: Callable[[T], object] | None = None,
        owner: QWidget | None = None,
        failed: Failed | None = None,
        title_if_slow: str = "",
        stopped: Callable[[], object] | None = None,
        is_read: bool = False,
    ) -> ProgressReporter:
        """Run network or slow work on a thread of its own, so that saving never waits for it.

        A job that a person waits for is covered by a progress dialog with Cancel: at once if it
        has a ``title``, and after two seconds with a ``title_if_slow`` or a waiting dialog as its
        owner. ``domain.job_progress`` says where it stops. Then only ``stopped`` is called. A job
        that reaches its end anyway is answered as usual.
        """
        if isinstance(owner, Dialog) and owner.is_waiting:
            title_if_slow = title_if_slow or owner.windowTitle()
        progress = ProgressReporter()
        future: Future[T] = Future()
        task = _Task(future, then, owner, failed, progress, stopped=stopped, is_read=is_read)
        self._long.append(task)
        future.add_done_callback(self._wake)

        def cover() -> None:
            awaited = task in self._long and not (future.done() or self._holding)
            if awaited and (owner is None or isValid(owner)):
                task.dialog = ProgressDialog(owner, title or title_if_slow, progress)
                task.dialog.open()

        def work() -> None:
            try:
                with reporting_to(progress if title or title_if_slow else None):
                    future.set_result(job(progress))
            except BaseException as error:
                future.set_exception(error)

        if title:
            cover()
        elif title_if_slow:
            # Not a child timer: ``cover`` may be the last to refer to this worker, and Qt crashes
            # if deleting a child deletes its parent.
            QTimer.singleShot(_SLOW_MILLISECONDS, self, cover)
        # A daemon, so that a stalled network call cannot keep Holdfast from quitting.
        threading.Thread(target=work, name="long-job", daemon=True).start()
        return progress

    def run_long_call(
        self,
        job: Callable[[], T],
        title: str = "",
        *,
        then: Callable[[T], object] | None = None,
        owner: QWidget | None = None,
        failed: Failed | None = None,
        title_if_slow: str = "",
        is_read: bool = False,
    ) -> None:
        """As ``run_long``, for a job that takes no reporter. ``failed`` hears of a Cancel too."""
        stopped = Refused("cancelled", _("Cancelled. Nothing was changed."))
        self.run_long(
            lambda _p: job(),
            title=title,
            title_if_slow=title_if_slow,
            then=then,
            owner=owner,
            failed=failed,
            stopped=partial(failed, stopped) if failed else None,
            is_read=is_read,
        )

    def run_form(
        self,
        dialog: FormDialog,
        job: Callable[[], T],
        then: Callable[[T], object] | None = None,
        *,
        long: bool = False,
    ) -> None:
        """Run a form's job. Success closes the form and calls ``then``; a refusal shows in it."""

        def succeeded(result: T) -> None:
            dialog.accept()
            if then:
                then(result)

        dialog.set_waiting(True)
        if long:
            self.run_long_call(job, then=succeeded, owner=dialog, failed=dialog.fail)
        else:
            self.run(job, then=succeeded, owner=dialog, failed=dialog.fail)

    def flush(self) -> None:
        """Wait until every ``run`` job has run and been answered."""
        while self._queued:
            wait([self._queued[0].future])
            self._deliver(self._queued.popleft())

    def hold(self) -> None:
        """While locked: long jobs go on, and are answered only after ``resume``."""
        self._holding = True
        self.flush()

    def resume(self) -> None:
        self._holding = False
        for task in self._long:
            self._wake(task.future)

    def close(self) -> None:
        """Before quitting: cancel the long jobs and flush the others."""
        while self._long:
            task = self._long.pop()
            if task.progress:
                task.progress.cancel()
            self._dismiss(task)
        self.flush()

    def deliver_finished(self) -> None:
        # One at a time, and each job wakes this once, so a callback that raises holds up no other.
        if self._queued and self._queued[0].future.done():
            self._deliver(self._queued.popleft())
        elif not self._holding and (task := next((t for t in self._long if t.future.done()), None)):
            self._long.remove(task)
            self._dismiss(task)
            self._deliver(task)

    def _dismiss(self, task: _Task) -> None:
        if task.dialog and isValid(task.dialog):
            task.dialog.accept()

    def _deliver(self, task: _Task) -> None:
        alive = task.owner is None or isValid(task.owner)
        error = task.future.exception()
        if error is None:
            if alive and task.then:
                task.then(task.future.result())
        elif isinstance(error, JobCancelled):
            if alive and isinstance(task.owner, Dialog):
                task.owner.set_waiting(False)
            if alive and task.stopped:
                task.stopped()
        elif alive and task.failed:
            task.failed(errors.as_refusal(error))
        elif alive or not (task.is_read and isinstance(error, Refused)):
            errors.present(error, task.owner if alive and isinstance(task.owner, QWidget) else None)
