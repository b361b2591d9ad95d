"""Saving and starting, each beside the least that the same job could cost."""

import os
import statistics
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from typing import Final

import sqlcipher3

from benchmarking import town, workload
from holdfast.services.inspecting import drafting, form_session

_SAVES: Final = 2000
_LAUNCHES: Final = 5
_BARE_WINDOW: Final = """
from PySide6.QtWidgets import QApplication, QLineEdit
application = QApplication([])
window = QLineEdit(echoMode=QLineEdit.EchoMode.Password)
window.show()
application.exec()
"""
_HOLDFAST: Final = "from holdfast.__main__ import main; main()"
#: Stands in for the event loop, and prints the clock once a password can be typed. It loads Qt
#: before Holdfast does, so it takes PySide's import hook out, as ``create_application`` would.
_UNTIL_SHOWN: Final = """
import builtins, os, time
pythons_own = builtins.__import__
from PySide6.QtWidgets import QApplication, QLineEdit
builtins.__import__ = pythons_own
def until_shown(*_):
    while True:
        QApplication.processEvents()
        box = QApplication.focusWidget()
        asks = isinstance(box, QLineEdit) and box.echoMode() == QLineEdit.EchoMode.Password
        if asks and box.isVisible() and box.window().windowHandle().isExposed():
            print(time.perf_counter(), flush=True)
            os._exit(0)
QApplication.exec = until_shown
"""


def prepare(folder: Path) -> str:
    """A laptop with one inspection assigned, whose id this returns."""
    town.make_office(folder)
    with town.serving(folder) as address, town.sign_in(folder, address) as laptop:
        return town.assign(laptop, town.add_sites(laptop, 1))[0]


def save(folder: Path, inspection: str) -> tuple[float, float]:
    """The 99th percentiles, ours and the baseline's. They take turns, to meet the same disk."""
    ours, bare = [], []
    with (
        town.unlock(folder, "http://127.0.0.1") as laptop,
        closing(sqlcipher3.connect(folder / "bare.db", isolation_level=None)) as plain,
    ):
        plain.executescript(
            f"""PRAGMA key = "x'{"00" * 32}'"; PRAGMA journal_mode = WAL;
            PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
            CREATE TABLE IF NOT EXISTS drafts (id INTEGER PRIMARY KEY, content TEXT)"""
        )
        opened = form_session.open_writing(laptop, inspection)
        content = opened.sheet.content.replace(**next(workload.visits(1)))
        questions = list(content.answers)
        for number in range(_SAVES):
            answer = ("compliant", "not-observed")[number // len(questions) % 2]
            answers = content.answers | {questions[number % len(questions)]: answer}
            content = content.replace(answers=answers)
            text = content.to_json()
            began = time.perf_counter()
            opened = form_session.keep_writing(laptop, opened, content, {}, "") or opened
            saved = time.perf_counter()
            plain.execute("REPLACE INTO drafts VALUES (1, ?)", (text,))
            bare.append(time.perf_counter() - saved)
            ours.append(saved - began)
        stored = drafting.open_sheet(laptop, inspection).content
        town.require(stored.answers == content.answers, "the last answer was not saved")
    return statistics.quantiles(ours, n=100)[-1], statistics.quantiles(bare, n=100)[-1]


def start(folder: Path) -> tuple[float, float]:
    """Medians of launches in turn, after one that leaves bytecode as an install does."""
    environment = {"QT_QPA_PLATFORM": "offscreen", **os.environ}
    environment["HOLDFAST_HOME"] = str(folder / "laptop")
    environment.pop("PYTHONDONTWRITEBYTECODE", None)

    def launch(program: str) -> float:
        # The program reads the clock, since a wait with a timeout looks only every 50 ms.
        command = [sys.executable, "-c", _UNTIL_SHOWN + program]
        began = time.perf_counter()
        return float(subprocess.check_output(command, env=environment, timeout=60)) - began

    turns = [(launch(_HOLDFAST), launch(_BARE_WINDOW)) for _turn in range(1 + _LAUNCHES)]
    ours, bare = map(statistics.median, zip(*turns[1:], strict=True))
    return ours, bare
