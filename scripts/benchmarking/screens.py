"""The real window on a laptop with 100,000 sites, 20,000 inspections and 2,000 outbox items."""

import os
import resource
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Final

from PySide6.QtCore import QEvent, QEventLoop, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QTabWidget

from benchmarking import town, workload
from holdfast.demo.window_driver import WindowDriver
from holdfast.domain.content import Finding
from holdfast.domain.link_state import LinkState
from holdfast.domain.notice_status_text import NoticeDisplayStatus
from holdfast.domain.notices import NoticeChannel
from holdfast.domain.outbox_views import OutboxView
from holdfast.domain.sites import SiteDetails
from holdfast.services import sites
from holdfast.services.complaints import intake
from holdfast.services.delivery import outbox
from holdfast.services.inspecting import drafting
from holdfast.services.laptop import Laptop
from holdfast.services.office import office_settings
from holdfast.services.supervising import case_decisions, inspection_decisions, notices, queues
from holdfast.ui.frame.main_window import MainWindow
from holdfast.ui.frame.screen_registry import PAGES
from holdfast.ui.startup import create_application
from holdfast.ui.widgets.search_box import SearchBox
from holdfast.ui.worker import BackgroundWorker
from holdfast.vault.folders import LaptopFolder
from tests.support.proxy.fault_proxy import FaultProxy

SITES, INSPECTIONS, QUEUED = 100_000, 20_000, 2_000
RUNS = 3
_SEARCHES: Final = ("c", "food", "clean str", "4711", "1099999", "nowhere")
#: These tabs open at once, and then count the whole city as a job of its own.
_COUNTED_LATER: Final = ("Plan", "Figures")
_ROUTINE_DAYS: Final = {"High": 14, "Medium": 365, "Low": 730}
#: At the Unlock screen, as if a password were being typed.
_PASSWORD_MS: Final = 3000
Figures = dict[str, float]


def prepare(folder: Path) -> None:
    town.make_office(folder)
    with town.serving(folder) as address, town.sign_in(folder, address) as laptop:
        with town.sign_in(folder, address, "other") as other:
            _make_a_review_and_a_notice(laptop, other)
        office_settings.change_settings(laptop, {}, intervals=_ROUTINE_DAYS)
        places = town.add_sites(laptop, SITES)[:: SITES // INSPECTIONS]
        inspections = town.assign(laptop, places)
        town.submit(laptop, inspections[QUEUED:])
        _make_a_complaint_and_a_case(laptop, places[-1])
        town.sync(laptop)
        town.submit(laptop, inspections[:QUEUED])


def _make_a_complaint_and_a_case(laptop: Laptop, site: str) -> None:
    case_decisions.open_case(laptop, site)
    intake.add_complaint(laptop, intake.ComplaintInput("Mice were seen in the shop.", site))


def _make_a_review_and_a_notice(laptop: Laptop, other: Laptop) -> None:
    town.sync(laptop)
    depot = sites.add_site(laptop, SiteDetails(name="North Depot", address="1 Depot Road"))
    town.sync(laptop)
    approved, disputed = (
        inspection_decisions.assign(laptop, depot, workload.FORM, town.NAME) for _ in range(2)
    )
    town.sync(other)
    town.submit(other, [disputed])
    town.sync(other)
    # A notice needs something to correct.
    owed = (Finding(id="rail", text="The rail on the loading dock is loose."),)
    drafting.edit_draft(
        laptop, approved, lambda _checklist, content: content.replace(findings=owed)
    )
    town.submit(laptop, [approved, disputed])
    town.sync(laptop)
    inspection_decisions.approve(laptop, approved)
    notices.document(laptop, notices.prepare(laptop, approved, NoticeChannel.PRINT))


def browse_then_push(folder: Path, address: str) -> Figures:
    _launch()
    laptop = town.unlock(folder, address)
    with _offline(laptop, address):
        window = _open(LaptopFolder(folder / "laptop"), laptop)
        figures = _screens(window, laptop)
        _answered(window, partial(window.workspace.page, OutboxView.WAITING))
    figures["memory after browsing, MB"] = _peak_memory()
    figures["longest stall while pushing, ms"] = _longest_stall(window)
    town.require(not outbox.count_views(laptop)[OutboxView.WAITING], "some still wait")
    return figures | {"memory after browsing and pushing, MB": _close(window)}


def pull_afresh(folder: Path, address: str) -> Figures:
    _launch()
    laptop = town.sign_in(folder, address, "new")
    with _offline(laptop, address):
        window = _open(LaptopFolder(folder / "new"), laptop)
        _answered(window, partial(window.workspace.page, "sites"))
    stall = _longest_stall(window)
    town.require(bool(sites.search_sites(laptop, "1099999", 1)), "the last site is missing")
    return {"longest stall in a first pull, ms": stall, "memory after it, MB": _close(window)}


@contextmanager
def _offline(laptop: Laptop, address: str) -> Iterator[None]:
    with FaultProxy(address) as link:
        link.cut()
        town.point_at(laptop, link.url)
        yield
        town.point_at(laptop, address)


def _launch() -> None:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    os.environ.setdefault("QT_LOGGING_RULES", "default.warning=false")
    create_application()


def _open(home: LaptopFolder, laptop: Laptop) -> MainWindow:
    window = MainWindow(home)
    window.resize(1366, 768)
    window.start()
    _rest(_PASSWORD_MS)
    window.enter(laptop)
    WindowDriver(window).sees("No connection since")
    _rest(3000)
    return window


def _rest(milliseconds: int) -> None:
    """Not QTest.qWait, which keeps the interpreter's lock and so starves the worker."""
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def _close(window: MainWindow) -> float:
    window.close()
    return _peak_memory()


def _peak_memory() -> float:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (2**20 if sys.platform == "darwin" else 2**10)


def _answered(window: MainWindow, act: Callable[[], object], long_jobs: bool = True) -> float:
    """Milliseconds until every read that this set off has been shown."""
    workers = window.findChildren(BackgroundWorker)
    began = time.perf_counter()
    act()
    # As the application's own loop would, which ``processEvents`` leaves out.
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    QApplication.processEvents()
    if long_jobs:
        while not all(each.idle for each in workers):
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    else:
        for each in workers:
            each.flush()
    QApplication.processEvents()
    return 1000 * (time.perf_counter() - began)


def _screens(window: MainWindow, laptop: Laptop) -> Figures:
    go, hands, times = window.workspace, WindowDriver(window), dict[str, list[float]]()
    (record,) = queues.queue_rows(laptop, queues.DeskQueue.SUBMITTED, limit=1)
    (waiting,) = outbox.list_items(laptop, OutboxView.WAITING, 1)
    (disputed,) = outbox.list_items(laptop, OutboxView.REVIEW)
    (notice,) = notices.at_stages(laptop, NoticeDisplayStatus)
    with laptop.read() as work:
        (case,), (complaint,) = work.cases.all(), work.complaints.all()

    def timed(name: str, act: Callable[[], object], long_jobs: bool = True) -> None:
        times.setdefault(name, []).append(_answered(window, act, long_jobs))

    def search(box: SearchBox, text: str) -> None:
        box.setText(text)
        QTest.keyClick(box, Qt.Key.Key_Return)

    def every_tab(within: str, tabs: QTabWidget) -> None:
        for place in reversed(range(tabs.count())):
            name = f"{within}: {tabs.tabText(place)}"
            counts = tabs.tabText(place) in _COUNTED_LATER
            timed(name, partial(tabs.setCurrentIndex, place), long_jobs=not counts)
            if counts:
                timed(f"{name}, then its counting", lambda: None)
            if isinstance(inner := tabs.currentWidget(), QTabWidget):
                every_tab(name, inner)

    for _run in range(RUNS):
        for page in reversed(PAGES):
            timed(page.name, partial(go.page, page.key))
            for tabs in hands.all(QTabWidget)[:1]:
                every_tab(page.name, tabs)
            for text in _SEARCHES if page.key == "sites" else ():
                timed(f"search for “{text}”", partial(search, hands.find(SearchBox), text))
        timed("a site", partial(go.site, sites.search_sites(laptop, "1000000", 1)[0].id))
        timed("a record", partial(go.record, record.inspection))
        timed("a form", partial(go.inspection, waiting.key))
        timed("a review", partial(go.review, disputed.key))
        timed("a case", partial(go.case, case.id))
        timed("a complaint", partial(go.complaint, complaint.id))
        timed("a checklist to edit", partial(go.checklist, workload.FORM))
        timed("a new complaint", go.new_complaint)
        window.findChildren(QDialog)[-1].reject()
        timed("a notice", partial(go.notice, notice.id), long_jobs=False)
        timed("then its PDF", lambda: None)
    return {
        f"{name}, ms (first time {runs[0]:.0f})": statistics.median(runs)
        for name, runs in times.items()
    }


def _longest_stall(window: MainWindow) -> float:
    """The longest that a 5 ms timer went unserved, until the sync has ended."""
    loop, timer = QEventLoop(), QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer)
    last, longest = time.perf_counter(), 0.0

    def tick() -> None:
        nonlocal last, longest
        now, status = time.perf_counter(), window.session.status
        last, longest = now, max(longest, now - last - 0.005)
        if status.link is LinkState.ONLINE and not status.working:
            loop.quit()

    timer.timeout.connect(tick)
    timer.start()
    window.session.sync_now()
    loop.exec()
    return 1000 * longest
