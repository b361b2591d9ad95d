"""The manual's worked example, and its other commands, run as they are printed."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.commands import Terminal
from tests.support.ports import reserved_port

ROOT = Path(__file__).parents[3]
PAGE = ROOT / "docs" / "commands.md"
#: What runs until it is stopped, or needs Windows, PostgreSQL or a bucket; and what runs it.
RUN_ELSEWHERE = {
    "server run": "tests/integration/cli/test_the_manuals_day.py",
    "server move": "tests/integration/running/test_beyond_one_machine.py",
    "server install-service": "packaging/windows/check_installer.py",
    "server remove-service": "packaging/windows/check_installer.py",
}


@pytest.mark.skipif(sys.platform == "win32" or not shutil.which("bash"), reason="It needs bash.")
def test_the_day_in_commands_ends_with_the_work_delivered(tmp_path):
    port = str(reserved_port())
    first, *rest = re.findall(r"```sh\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)
    wait = 'trap "kill $!" EXIT; until grep -q Serving errors; do kill -0 $!; sleep 0.1; done'
    script = "\n".join(["set -e; exec 2>errors", first, wait, *rest]).replace("8750", port)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

    ran = subprocess.run(
        ["bash", "-c", script], cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True
    )

    assert ran.returncode == 0, (tmp_path / "errors").read_text()
    assert b"Delivered (1)" in ran.stdout
    assert (tmp_path / "report.pdf").read_bytes().startswith(b"%PDF")
    assert (tmp_path / "records.xlsx").read_bytes().startswith(b"PK")


def test_the_commands_on_the_other_pages_run_in_their_order(town, tmp_path):
    office, shell = tmp_path / "another office", Terminal(town.admin.home.path, town.admin.name)
    given = {"OFFICE": office, "FILE": tmp_path / "backup", "KEY": office / "recovery-key.txt"}
    ran, left = set(), set()
    for page in sorted({*ROOT.glob("docs/*.md")} - {PAGE}):
        for line in re.findall(r"(?m)(?:^|`)holdfast ([^`\n]+)", page.read_text(encoding="utf-8")):
            words = line.split()
            command = " ".join(words[:2])
            if command in RUN_ELSEWHERE:
                left.add(command)
            else:
                shell.text(*(given.get(word, word) for word in words))
                ran.add(command)

    assert {"server init", "server restore", "device check-in"} <= ran
    assert left == set(RUN_ELSEWHERE)
    assert all((ROOT / each).is_file() for each in RUN_ELSEWHERE.values())
