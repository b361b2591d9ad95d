"""What the window puts off, so that it answers at once, is still done."""

import gc
import subprocess
import sys
import weakref

import pytest
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QLabel, QTabWidget, QWidget

from holdfast.services.laptop import ChangeTopic
from holdfast.ui.frame import garbage_collector
from holdfast.ui.frame.auto_reload import AutoReloader
from holdfast.ui.widgets.page import LazyTab
from holdfast.ui.worker import BackgroundWorker

PRELOAD = """
import sys
from holdfast.ui.frame import preloading
from holdfast.ui.startup import create_application
from holdfast.ui.worker import BackgroundWorker

def busy():
    asked.append("holdfast.ui.frame.workspace" in sys.modules)
    return len(asked) <= 5

application, asked, preloading._PAUSE_MS = create_application(), [], 0
worker = BackgroundWorker()
preloading.ModulePreloader(application, busy).start(worker)
while "holdfast.ui.device.screen" not in sys.modules:
    application.processEvents()
print(asked[:6] == [False] * 6, "holdfast.ui.inspection.screen" in sys.modules)
"""


def test_screens_are_loaded_ahead_but_not_during_a_sync():
    ran = subprocess.run(
        [sys.executable, "-c", PRELOAD], capture_output=True, text=True, timeout=120, check=True
    )
    assert ran.stdout.split() == ["True", "True"]
    assert "Traceback" not in ran.stderr


def test_a_tab_is_made_once_when_it_is_first_shown(qtbot):
    tabs, made = QTabWidget(), []
    qtbot.addWidget(tabs)
    tabs.addTab(QWidget(), "First")
    tabs.addTab(LazyTab(lambda: made.append(QLabel("Log")) or made[-1]), "Second")
    tabs.show()
    assert made == []
    for place in (1, 0, 1):
        tabs.setCurrentIndex(place)
    assert [each.isVisible() for each in made] == [True]


@pytest.mark.parametrize("written_since", [False, True])
def test_what_was_read_ahead_is_read_again_only_after_a_write(qtbot, written_since):
    page, worker, reads = QWidget(), BackgroundWorker(), []
    qtbot.addWidget(page)
    AutoReloader(page, worker, [ChangeTopic.SITES], lambda: reads.append(1)).note_reading()
    worker.changed.emit(frozenset([ChangeTopic.SITES if written_since else ChangeTopic.NOTICES]))
    page.show()
    assert len(reads) == written_since
    page.hide()
    page.show()
    assert len(reads) == written_since + 1


def test_a_full_collection_waits_for_the_sync_to_end(qtbot, monkeypatch):
    class Ring:
        pass

    def syncing():
        asked.append(alive() is not None)
        return len(asked) < 5

    monkeypatch.setattr(garbage_collector, "_PAUSE_MS", 1)
    monkeypatch.setattr(garbage_collector, "_PAUSE_IN_A_SYNC_MS", 1)
    monkeypatch.setattr(garbage_collector, "_TICKS_TO_A_FULL_ONE", 2)
    ring, asked, parent = Ring(), [], QObject()
    ring.itself, alive = ring, weakref.ref(ring)
    gc.collect()
    running = garbage_collector.QtThreadGarbageCollector(parent, syncing)
    try:
        del ring
        qtbot.waitUntil(lambda: alive() is None)
    finally:
        running.stop()
    assert asked[:5] == [True] * 5
