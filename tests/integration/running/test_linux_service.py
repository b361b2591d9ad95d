"""The manual's lines for a Linux service, run as root over a private copy of the system's folders.

No systemd is running there, so the units' commands are read from their files and run as printed.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from tests.support.commands import PASSWORD

ROOT = Path(__file__).parents[3]
CANNOT = 77
#: It borrows the tests' packages in place of installing, which packaging/check_wheel.py does.
PRIVATE_SYSTEM = f"""
umask 022
trap 'exit {CANNOT}' ERR
mount -t tmpfs tmpfs "$SCRATCH"
for each in etc opt var; do
  layer=$SCRATCH/$each
  mkdir "$layer" "$layer.work"
  mount -t overlay overlay -o "lowerdir=/$each,upperdir=$layer,workdir=$layer.work" /$each
done
/usr/bin/python3 -m venv --without-pip /opt/holdfast
packages=$(echo /opt/holdfast/lib/*/site-packages)
echo "import site; site.addsitedir('$PACKAGES')" > "$packages/borrowed.pth"
sed '1c#!/opt/holdfast/bin/python' "$PROGRAM" > /opt/holdfast/bin/holdfast
chmod 755 /opt/holdfast/bin/holdfast
runuser -u nobody -- /opt/holdfast/bin/python -c 'import holdfast, pydantic_core'
trap - ERR
set -e
"""
STARTED = """
systemctl --root=/ is-enabled holdfast.service holdfast-backup.timer
systemd-analyze verify /etc/systemd/system/holdfast*
. {options}
runuser -u holdfast -- {serve} --host 127.0.0.1 --port 0 2>"$SCRATCH/log" &
until grep Serving "$SCRATCH/log"; do kill -0 $!; sleep 0.1; done
runuser -u holdfast -- {back_up}
stat -c '%U %a %n' /var/backups/holdfast/*
"""
#: Its processes end with the shell.
APART = ("unshare", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc")


def setting(unit, name):
    text = (ROOT / "packaging" / "server" / unit).read_text("utf-8").replace("\\\n", " ")
    return re.search(rf"(?m)^{name}=-?(.*)", text)[1].replace("$$", "$").replace("%%", "%")


@pytest.mark.skipif(
    not all(map(shutil.which, ("unshare", "runuser", "useradd", "systemd-analyze"))),
    reason="It needs Linux with systemd's programs.",
)
def test_the_manuals_lines_make_an_office_that_the_units_serve_and_back_up(tmp_path):
    if subprocess.run([*APART, "true"], capture_output=True).returncode:
        pytest.skip("It needs root, with the right to mount.")
    page = (ROOT / "docs" / "server.md").read_text("utf-8")
    lines = re.search(r"(?s)```sh\n(useradd .*?)```", page)[1]
    started = STARTED.format(
        options=shlex.quote(setting("holdfast.service", "EnvironmentFile")),
        serve=setting("holdfast.service", "ExecStart"),
        back_up=setting("holdfast-backup.service", "ExecStart"),
    )
    script = PRIVATE_SYSTEM + lines.replace("enable --now", "--root=/ enable") + started
    given = {
        "SCRATCH": str(tmp_path),
        "PACKAGES": sysconfig.get_path("purelib"),
        "PROGRAM": str(Path(sys.executable).with_name("holdfast")),
        "HOLDFAST_NEW_PASSWORD": PASSWORD,
    }

    ran = subprocess.run(
        [*APART, "bash", "-c", script],
        cwd=ROOT,
        env={"PATH": os.environ["PATH"], **given},
        capture_output=True,
        text=True,
    )

    if ran.returncode == CANNOT:
        pytest.skip("It needs overlay mounts, and a system Python that can load these packages.")
    assert ran.returncode == 0, ran.stderr
    for said in ("holdfast-invitation.", "enabled\nenabled\n", "Serving at https://"):
        assert said in ran.stdout
    assert re.search(r"holdfast 600 /var/backups/holdfast/office-[1-7]\.", ran.stdout)
