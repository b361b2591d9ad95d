"""The real main window on a laptop of the ``town``, worked by clicks and keys::

    def test_...(town, open_window):
        town.assign("North Depot")
        window = open_window(town.inspector)
        window.press("North Depot", "Start")
        window.type("Notes", "Loose rail")
        window.go("Saved on this device")
        window.sees("North Depot")
        window.screenshot(tmp_path / "saved.png")

The steps are those of ``WindowDriver``. The window's own sender runs, so wait for
what it does with ``sees`` or ``wait``; with ``sending=False`` only ``person.sync()`` sends.
A test fails if the window runs SQL on the Qt thread, or meets an error that it did not expect.
"""

import gc
import logging
import sys
import threading

import pytest

from tests.support.town import PASSWORD


def _drive(window):
    from PySide6 import QtWidgets
    from PySide6.QtCore import Qt
    from PySide6.QtTest import QTest

    from holdfast.demo.window_driver import WindowDriver

    class Window(WindowDriver):
        @property
        def screen(self):
            return self.window.workspace.current_screen()

        @property
        def navigator(self):
            """To begin a test at a screen: ``window.navigator.record(id)``."""
            return self.window.workspace

        def give_file(self, path):
            """Type a path into the file dialog that is open."""
            self.wait(lambda: isinstance(self.front(), QtWidgets.QFileDialog), "a file dialog")
            name = self.front().findChild(QtWidgets.QLineEdit, "fileNameEdit")
            # The focus comes after the dialog. Until then Qt selects each folder that is typed.
            self.wait(name.hasFocus, "the focus")
            name.selectAll()
            QTest.keyClicks(name, str(path))
            QTest.keyClick(name, Qt.Key.Key_Return)

        def pick(self, text):
            """Click an entry of the menu that is open."""

            def entry():
                menus = (
                    each for each in self.window.findChildren(QtWidgets.QMenu) if each.isVisible()
                )
                return next(((m, a) for m in menus for a in m.actions() if a.text() == text), None)

            menu, action = self.wait(entry, f"“{text}” in a menu")
            QTest.mouseClick(
                menu, Qt.MouseButton.LeftButton, pos=menu.actionGeometry(action).center()
            )
            QtWidgets.QApplication.processEvents()

    return Window(window)


def unlock(window, name, password=PASSWORD):
    window.press(name)
    window.type("Password", password)
    window.keys("Return")
    window.wait(lambda: window.window.workspace, "the workspace")


@pytest.fixture
def watched_window_code(caplog):
    from sqlalchemy import Pool, event

    offences = []

    def note(*_checkout):
        if threading.current_thread() is threading.main_thread():
            frame = sys._getframe()
            while frame := frame.f_back:
                if frame.f_globals.get("__name__", "").startswith("holdfast.ui."):
                    offences.append(f"{frame.f_code.co_filename}:{frame.f_lineno}")
                    return

    event.listen(Pool, "checkout", note)
    yield offences
    event.remove(Pool, "checkout", note)
    assert not offences, f"SQL ran on the Qt thread, from {sorted(set(offences))}"
    unexpected = [
        record.getMessage()
        for record in caplog.get_records("call")
        if record.name == "holdfast.ui.errors" and record.levelno >= logging.ERROR
    ]
    assert not unexpected


@pytest.fixture
def launch(qtbot, watched_window_code):
    """``launch(home)`` opens the window as starting Holdfast does, at Welcome or Unlock."""
    from PySide6.QtCore import QEvent
    from PySide6.QtWidgets import QApplication

    from holdfast.ui.frame.main_window import MainWindow
    from holdfast.ui.startup import create_application

    create_application()
    windows = []

    def open_at(home, laptop=None):
        window = MainWindow(home)
        windows.append(window)
        window.resize(1366, 768)
        if laptop:
            window.enter(laptop)
            window.show()
        else:
            window.start()
        return _drive(window)

    yield open_at
    for window in windows:
        window.close()
        window.deleteLater()
    # Here, on the Qt thread, before a server's thread meets what the windows left behind.
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()


@pytest.fixture
def open_window(town, launch, monkeypatch):
    """``open_window(person)`` opens their workspace, already unlocked."""
    from holdfast.services.syncing import BackgroundSync

    def open_for(person, *, sending=True):
        with monkeypatch.context() as patch:
            if not sending:
                patch.setattr(BackgroundSync, "start", lambda _sender: None)
            window = launch(person.home, person.laptop)
            window.wait(lambda: window.window.workspace, "the workspace")
        window.settle()
        return window

    return open_for
