"""Runs the real ``holdfast`` commands, in this process or in their own, and a real server.

``ada = office.admin``; ``ada("sites", "list")`` gives the JSON of a command that must succeed;
``ada.run(...)`` any outcome; ``ada.text(...)`` what a person reads; ``ada.start(...)`` a process.
"""

import io
import json
import os
import subprocess
import sys
import time
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import httpx

from holdfast.cli.dispatch import run_command
from tests.support.ports import reserved_port

PASSWORD = "correct horse battery"
PROGRAM = (sys.executable, "-m", "holdfast")


@dataclass(frozen=True)
class Ran:
    status: int
    stdout: str
    stderr: str

    @property
    def json(self):
        return json.loads(self.stdout)

    @property
    def error(self):
        return self.json["error"]


class Terminal:
    """One person's shell. With the ``town`` fixture: ``Terminal(p.home.path, p.name)``."""

    def __init__(self, home, user="", password=PASSWORD, new_password=PASSWORD):
        self.home, self.user = Path(home), user
        self.environment = {
            "HOLDFAST_HOME": str(home),
            "HOLDFAST_USER": user,
            "HOLDFAST_PASSWORD": password,
            "HOLDFAST_NEW_PASSWORD": new_password,
        }

    def __call__(self, *arguments):
        ran = self.run(*arguments)
        assert ran.status == 0, ran
        return ran.json

    def refused(self, *arguments, status=1):
        """The error document of a command that must end with this status."""
        ran = self.run(*arguments)
        assert ran.status == status, ran
        return ran.error

    def text(self, *arguments):
        ran = self.run(*arguments, as_json=False)
        assert ran.status == 0, ran
        return ran.stdout

    def run(self, *arguments, as_json=True):
        out, err = io.StringIO(), io.StringIO()
        with patch.dict(os.environ, self.environment), redirect_stdout(out), redirect_stderr(err):
            status = run_command([*map(str, arguments), *(["--json"] if as_json else [])])
        return Ran(status, out.getvalue(), err.getvalue())

    def start(self, *arguments, **streams):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
        return subprocess.Popen(
            [*PROGRAM, *map(str, arguments)],
            env=os.environ | self.environment,
            stdin=subprocess.DEVNULL,
            encoding="utf-8",
            **streams,
        )

    def run_apart(self, *arguments):
        with self.start(*arguments, "--json") as process:
            out, err = process.communicate(timeout=280)
        return Ran(process.returncode, out, err)


class ServerProcess:
    """``holdfast server run``. It keeps its port when it is stopped and started again."""

    def __init__(self, folder, *options):
        self.folder, self.options = Path(folder), options
        self.log = self.folder.with_name(f"{self.folder.name}.log")
        self.port, self.process = reserved_port(), None

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def start(self):
        with self.log.open("w") as log:
            self.process = Terminal(self.folder.parent).start(
                "server", "run", self.folder, "--port", self.port, *self.options,
                stdout=log, stderr=log,
            )  # fmt: skip
        deadline = time.monotonic() + 120
        while f"Serving at {self.url}\n" not in self.log.read_text():
            assert self.process.poll() is None, self.log.read_text()
            assert time.monotonic() < deadline, "the server did not start"
            time.sleep(0.02)
        httpx.get(f"{self.url}/api/v1/health", timeout=120).raise_for_status()
        return self

    def stop(self, *, kill=False):
        if self.process:
            self.process.kill() if kill else self.process.terminate()
            self.process.wait(30)
            self.process = None

    def __enter__(self):
        return self.start()

    def __exit__(self, *_exception):
        self.stop()


class CommandOffice:
    """An office made by commands alone, for ``with``. Ada, its ``admin``, holds every role."""

    def __init__(self, folder):
        self.folder = Path(folder)
        self.admin = self.terminal("Ada")
        made = self.admin("server", "init", self.folder / "office", "--admin", "Ada")
        self.recovery_key = Path(made["recovery_key"])
        self.server = ServerProcess(self.folder / "office")

    def terminal(self, name):
        return Terminal(self.folder / "laptops" / name, name)

    def hire(self, name, role, *options):
        self.admin("users", "add", name, "--role", role, *options)
        person = self.terminal(name)
        person("login", self.server.url)
        return person

    def __enter__(self):
        try:
            self.server.start()
            self.admin("login", self.server.url)
        except BaseException:
            self.server.stop()
            raise
        return self

    def __exit__(self, *_exception):
        self.server.stop()
