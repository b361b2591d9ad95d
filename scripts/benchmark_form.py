"""Times the real form, in the real window over a real vault, on 500 invented questions.

Each time runs from the click or key until the window has been painted.
"""

import os
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from benchmark_checklists import definition
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from holdfast.checklists.loading import load_checklist
from holdfast.demo.server import ThreadedServer
from holdfast.demo.window_driver import WindowDriver
from holdfast.domain.sites import SiteDetails
from holdfast.server.running.setup import init_office
from holdfast.services import sites, syncing
from holdfast.services.inspecting import drafting
from holdfast.services.joining import accounts
from holdfast.services.laptop import Laptop
from holdfast.services.office import publishing
from holdfast.sync.clock import Clock
from holdfast.ui.frame.main_window import MainWindow
from holdfast.ui.inspection.screen import InspectionScreen
from holdfast.ui.startup import create_application
from holdfast.vault.home import LaptopFolder

PASSWORD = "an invented password"
OPENINGS = 7


@contextmanager
def invented_laptop(folder: Path, home: LaptopFolder) -> Iterator[tuple[Laptop, list[str]]]:
    """With a draft at each of a few sites."""
    init_office(folder, "Ada", PASSWORD, name="Inventon")
    with closing(ThreadedServer(folder, Clock().now)) as server:
        laptop = accounts.sign_in(home, server.url, "Ada", PASSWORD)
        syncing.refresh(laptop)
        key = publishing.publish_checklist(laptop, load_checklist(definition())).key
        facts = (SiteDetails(name=f"Depot {n}", address=f"{n} Mill Road") for n in range(OPENINGS))
        places = [sites.add_site(laptop, each) for each in facts]
        drafts = [drafting.start_inspection(laptop, place, key) for place in places]
        syncing.sync_until_done(laptop)
        yield laptop, drafts


class Stopwatch:
    def __init__(self) -> None:
        self.times: dict[str, list[tuple[float, float]]] = {}

    def time(self, title: str, action: Callable[[], object]) -> None:
        wall, processor = time.perf_counter(), time.process_time()
        action()
        # The first pass lays out, and the second paints.
        QApplication.processEvents()
        QApplication.processEvents()
        taken = (time.perf_counter() - wall, time.process_time() - processor)
        self.times.setdefault(title, []).append(taken)

    def report(self) -> None:
        print(f"{'ms, elapsed (processor)':34}{'runs':>5}{'median':>18}{'slowest':>18}")
        for title, times in self.times.items():
            figures = (
                "{:.1f} ({:.1f})".format(*(1000 * pick(each) for each in zip(*times, strict=True)))
                for pick in (statistics.median, max)
            )
            print(f"{title:34}{len(times):5}", *(f"{each:>17}" for each in figures))


def press(key: str) -> None:
    if focus := QApplication.focusWidget():
        QTest.keyClicks(focus, key)


def rest() -> None:
    """Until the window has nothing left to do, as it has between a person's keys."""
    while True:
        loop, before = QEventLoop(), time.process_time()
        QTimer.singleShot(150, loop.quit)
        loop.exec()
        if time.process_time() - before < 0.002:
            return


def measure(window: MainWindow, drafts: list[str]) -> Stopwatch:
    hands, watch = WindowDriver(window), Stopwatch()
    workspace = hands.wait(lambda: window.workspace)
    hands.wait(window.isActiveWindow)

    def open_form(draft: str) -> None:
        workspace.inspection(draft)
        workspace.worker.flush()

    for draft in drafts:
        workspace.page("today")
        hands.settle()
        watch.time("Open" if watch.times else "Open, the first time", partial(open_form, draft))
        rest()
    screen = workspace.current_screen()
    assert isinstance(screen, InspectionScreen)
    assert screen.view
    for n in range(0, 100, 3):
        for title, question, key in (
            ("Answer compliant", "clean", "1"),
            ("Type a digit that totals use", "load", "4"),
            ("Answer, raising a finding", "sound", "2"),
        ):
            screen.view.go_to(f"answers.{question}{n}")
            rest()
            watch.time(title, partial(press, key))
            assert screen.filling.form.item(f"{question}{n}").value
        rest()
        watch.time("Type in a finding", partial(press, "x"))
    return watch


def main() -> None:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    create_application()
    with tempfile.TemporaryDirectory() as folder:
        home = LaptopFolder(Path(folder) / "laptop")
        with invented_laptop(Path(folder) / "office", home) as (laptop, drafts):
            window = MainWindow(home)
            window.resize(1366, 768)
            window.enter(laptop)
            window.show()
            try:
                measure(window, drafts).report()
            finally:
                window.close()


if __name__ == "__main__":
    main()
