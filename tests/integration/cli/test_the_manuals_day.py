"""The manual's worked example runs as it is printed."""

import os
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

PAGE = Path(__file__).parents[3] / "docs" / "commands.md"


@pytest.mark.skipif(sys.platform == "win32" or not shutil.which("bash"), reason="It needs bash.")
def test_the_day_in_commands_ends_with_the_work_delivered(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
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
