import os
import shutil
import subprocess
import sys

import pytest

from holdfast.domain.errors import Refused
from holdfast.ui.single_instance import SingleInstance

START = """
from holdfast.domain.errors import Refused
from holdfast.ui.startup import create_application
try:
    print(create_application().platformName())
except Refused as refusal:
    print(refusal.message)
"""
HOLD = """
import pathlib, sys
from holdfast.ui.single_instance import SingleInstance
from PySide6.QtCore import QCoreApplication
application = QCoreApplication([])
instance = SingleInstance(pathlib.Path(sys.argv[1]))
print(instance.claim(), flush=True)
instance.wanted.connect(lambda: print("wanted", flush=True))
application.exec()
"""
linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux can lack these")


def start(*before, **variables):
    unset = ("QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY")
    environment = {name: value for name, value in os.environ.items() if name not in unset}
    command = [*before, sys.executable, "-c", START]
    ended = subprocess.run(command, env=environment | variables, text=True, capture_output=True)
    assert ended.returncode in (0, 1), "Qt aborted"
    return ended.stdout + ended.stderr


@linux
@pytest.mark.parametrize("variables", [{}, {"DISPLAY": "nonsense"}, {"QT_QPA_PLATFORM": "typo"}])
def test_without_a_display_it_says_what_to_do(variables):
    said = start(**variables)
    assert said.startswith("Holdfast found no display")
    assert "holdfast --help" in said


@linux
@pytest.mark.parametrize("library", ["libEGL.so.1", "libxcb-cursor.so.0"])
def test_a_library_that_will_not_load_is_named_with_what_to_install(tmp_path, library):
    (tmp_path / library).touch()
    said = start(LD_LIBRARY_PATH=str(tmp_path), DISPLAY="nonsense")
    assert said.startswith("Holdfast's window needs a system library")
    assert library in said
    assert "apt install" in said


@linux
@pytest.mark.skipif(not shutil.which("xvfb-run"), reason="needs xvfb")
def test_it_starts_on_a_real_display():
    assert start("xvfb-run", "-a").strip() == "xcb"


def test_a_second_launch_calls_the_first_and_a_kill_leaves_no_lock(qapp, tmp_path):
    mine, elsewhere = SingleInstance(tmp_path), SingleInstance(tmp_path / "other")
    command = [sys.executable, "-c", HOLD, tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as first:
        try:
            assert first.stdout.readline() == "True\n"
            assert not mine.claim()
            assert first.stdout.readline() == "wanted\n"
            assert elsewhere.claim()
        finally:
            first.kill()
    assert mine.claim()
    mine.release()
    elsewhere.release()


def test_a_folder_that_cannot_be_made_is_refused(qapp, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(Refused, match="cannot write"):
        SingleInstance(tmp_path / "file" / "laptop").claim()
